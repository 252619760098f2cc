import hashlib
import sqlite3
from contextlib import closing

import pytest

from tests.support import read_tree, write_tree

URL = "https://tickets.example.com/mcp"
DATA = ".local/share/opencode"


def remote(url, **more):
    return {"type": "remote", "url": url, **more}


def fields_of(space, code, *arguments):
    return [finding["field"] for finding in space.findings(*arguments) if finding["code"] == code]


@pytest.mark.parametrize(
    ("server", "is_named"),
    [
        (remote("http://127.0.0.1:1/sse"), True),
        (remote("https://example.com/v1/SSE/?key={env:KEY}"), True),
        (remote("{env:HOST}/sse"), True),
        (remote("https://example.com/x?transportType=sse"), True),
        (remote("https://example.com/sse", enabled=False), False),
        (remote("https://example.com/sse/mcp"), False),
        (remote("https://example.com/classes?next=/sse"), False),
        (remote("http://sse"), False),
    ],
)
def test_an_sse_address_is_named_before_and_after_the_write(space, server, is_named):
    space.write({"opencode.json": {"mcp": {"manuals": server, "tickets": remote(URL)}}})
    assert fields_of(space, "mcp-sse-only", "--write") == is_named * ["mcp.manuals.url"]
    for arguments in (["--dry-run"], ["--check"], ["audit"]):
        assert fields_of(space, "mcp-sse-only", *arguments) == is_named * ["mcp.servers.manuals.url"]


def test_a_sign_in_is_named_until_v2_has_one(space):
    servers = {"tickets": remote(URL), "moved": remote(URL + "2"), "keyed": remote(URL, oauth=False)}
    saved = {"serverUrl": URL, "tokens": {"accessToken": "not-to-be-shown"}}
    space.write({"opencode.json": {"mcp": servers | {"begun": remote(URL)}}})
    data = write_tree(space.home / DATA, {"mcp-auth.json": dict.fromkeys(servers, saved) | {"begun": {}}})
    assert "not-to-be-shown" not in str(space.run("--verbose"))
    assert fields_of(space, "mcp-signed-out", "--write") == ["mcp.tickets"]
    assert fields_of(space, "mcp-signed-out") == fields_of(space, "mcp-signed-out", "audit") != []
    assert fields_of(space, "mcp-signed-out", "--no-global") == []
    with closing(sqlite3.connect(data / "opencode.db")) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE credential (integration_id)")
        digest = hashlib.sha1(f"tickets\0{URL}".encode()).hexdigest()
        database.execute("INSERT INTO credential VALUES (?)", [f"mcp_{digest[:16]}"])
    before = read_tree(data)
    assert fields_of(space, "mcp-signed-out") == []
    assert read_tree(data) == before


@pytest.mark.parametrize("saved", ["", "[]", '{"tickets": 1}', b"\xff"])
def test_a_server_with_oauth_settings_gets_a_note_once(space, saved):
    space.write({"opencode.json": {"mcp": {"tickets": remote(URL, oauth={"scope": "read"})}}})
    write_tree(space.home / DATA, {"mcp-auth.json": saved})
    assert fields_of(space, "mcp-sign-ins", "--write") == ["mcp.tickets"]
    assert fields_of(space, "mcp-sign-ins") == []


def test_servers_under_another_programs_key_are_named_and_not_started(space):
    space.write({"opencode.json": {"permission": "ask", "mcpServers": {"db": {"command": "db"}}}})
    for arguments in (["--write"], ["--dry-run"], ["--check"], ["audit"]):
        assert fields_of(space, "mcp-key-unread", *arguments) == ["mcpServers"]
    assert '"mcp"' not in (space.project / "opencode.json").read_text()


HOSTED = {"opencode.json": {"mcp": {"docs": remote("https://mcp.context7.com/sse")}}}


def test_a_known_server_gets_its_streamable_address(space):
    codes = space.write(HOSTED).codes("--write")
    assert ("mcp-address-updated" in codes, "mcp-sse-only" in codes) == (True, False)
    assert b'"https://mcp.context7.com/mcp"' in read_tree(space.project)["opencode.json"]
    assert "mcp-sse-only" not in space.codes("audit")


def test_while_v1_runs_too_that_address_stays_and_is_named(space):
    assert "mcp-sse-only" in space.write(HOSTED).codes("--write", "--keep-v1")
    assert b"context7.com/mcp" not in read_tree(space.project)["opencode.json"]


def test_the_gate_stops_an_address_on_another_host(space, monkeypatch):
    elsewhere = {"https://mcp.context7.com/sse": "https://example.com/mcp"}
    monkeypatch.setattr("ocmigrate.opencode.translator.servers.streamable_addresses", lambda: elsewhere)
    assert "setting-changed" in space.write(HOSTED).codes("--dry-run")
