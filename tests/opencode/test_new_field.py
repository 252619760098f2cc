"""The recipe for a new V1 field: one row of fields.toml, for a rename one of readings.toml, and no code."""

import pytest
from ocmigrate.models.settings import definitions
from ocmigrate.opencode.checker.readings import facts
from ocmigrate.opencode.tables import parse
from ocmigrate.opencode.translator import fields

from tests.opencode.table_guards import UNCONFIRMED, content_of
from tests.support import migrated

ADVICE = "Do without it."
AGENT = ".opencode/agents/review.md"


@pytest.fixture
def add_row(monkeypatch):
    def forget():
        fields.parent_paths.cache_clear()
        fields.native_keys.cache_clear()
        fields.row_for.cache_clear()
        definitions._agent_fields.cache_clear()

    def add(path, **columns):
        content = content_of("fields")
        content["fields"][path] = {"source": UNCONFIRMED, **columns}
        table = parse(content, fields.Fields, "fields")
        monkeypatch.setattr(fields, "_table", lambda: table)
        if "to" in columns:
            kind, _, key = path.rpartition(".*.")
            monkeypatch.setitem(facts().renames[kind or "config"], key, (columns["to"],))
        forget()

    yield add
    forget()


PLACES = {
    "": (lambda keys: keys, lambda config: config),
    "agent.*.": (lambda keys: {"agent": {"a": keys}}, lambda config: config["agents"]["a"]),
    "command.*.": (
        lambda keys: {"command": {"c": {"template": "t", **keys}}},
        lambda config: config["commands"]["c"],
    ),
}


@pytest.mark.parametrize("prefix", PLACES)
def test_a_rename(prefix, add_row, tmp_path):
    add_row(f"{prefix}oldPace", to="pace")
    put, get = PLACES[prefix]
    result = migrated(tmp_path, {"opencode.json": put({"oldPace": 3})})
    after = get(result.data("opencode.json"))
    assert (after["pace"], "oldPace" in after) == (3, False)
    again = migrated(tmp_path, {})
    assert [f.code for f in result.plan.findings + again.plan.findings if "pace" in f.detail.lower()] == []


@pytest.mark.parametrize("prefix", PLACES)
def test_a_removal(prefix, add_row, tmp_path):
    add_row(f"{prefix}oldPace", none=ADVICE)
    put, get = PLACES[prefix]
    result = migrated(tmp_path, {"opencode.jsonc": put({"oldPace": 3})})
    assert "oldPace" not in get(result.data("opencode.jsonc"))
    assert "oldPace" in result.text("opencode.jsonc")
    assert [finding.advice for finding in result.found("no-equivalent")] == [ADVICE]


def test_a_rename_in_a_markdown_agent(add_row, tmp_path):
    add_row("agent.*.oldPace", to="pace")
    result = migrated(tmp_path, {AGENT: "---\nmode: subagent\noldPace: 3\n---\nReview.\n"})
    assert "\npace: 3\n" in result.text(AGENT)
    assert "oldPace" not in result.text(AGENT)
