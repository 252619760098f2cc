"""MCP servers, in one file and across layers."""

import pytest

LOCAL = {"type": "local", "command": ["serve"]}
REMOTE = {"type": "remote", "url": "http://127.0.0.1:9"}
UPPER = ".opencode/opencode.json"
PHASES = {"startup": 9, "catalog": 9, "execution": 9}


def mcp(**servers):
    return {"mcp": servers}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            {"a": {**LOCAL, "enabled": True, "timeout": 9}},
            {"a": {**LOCAL, "disabled": False, "timeout": PHASES}},
        ),
        ({"a": {**REMOTE, "oauth": {"clientId": "c"}}}, {"a": {**REMOTE, "oauth": {"client_id": "c"}}}),
        ({"a": {**LOCAL, "disabled": True}}, {"a": {**LOCAL, "disabled": True}}),
        ({"a": {**LOCAL, "enabled": False, "disabled": False}}, {"a": {**LOCAL, "disabled": True}}),
        ({"a": {**LOCAL, "enabled": "no"}}, {"a": {**LOCAL, "disabled": True}}),
        ({"servers": LOCAL, "timeout": REMOTE}, {"servers": LOCAL, "timeout": REMOTE}),
        ({"servers": {"a": {**REMOTE, "enabled": False}}}, {"a": {**REMOTE, "disabled": True}}),
        ({"servers": {"a": {**REMOTE, "timeout": 9}}}, {"a": {**REMOTE, "timeout": PHASES}}),
        ({"a": {"enabled": False}, "servers": {"a": LOCAL}}, {"a": {**LOCAL, "disabled": True}}),
        ({"a": {**REMOTE, "enabled": False}, "servers": {"a": LOCAL}}, {"a": {**LOCAL, "disabled": True}}),
        ({"a": {"enabled": False}}, {"a": {"type": "local", "command": [], "disabled": True}}),
    ],
)
def test_conversion(run, before, after):
    assert run({"mcp": before}).config == {"mcp": {"servers": after}}


def test_code_mode_is_mentioned_for_servers_that_run(run):
    (finding,) = run(mcp(on=LOCAL, off={**LOCAL, "enabled": False})).found("mcp-code-mode")
    assert finding.field == "mcp.on"


def test_a_switch_gets_the_definition_that_it_switched(run):
    lower = mcp(a={**LOCAL, "environment": {"KEY": "{file:./keys/a}"}}, b={**REMOTE, "enabled": False})
    result = run(lower, {UPPER: mcp(a={"enabled": False}, b={"enabled": True})})
    assert result.data(UPPER)["mcp"]["servers"] == {
        "a": {**LOCAL, "environment": {"KEY": "{file:../keys/a}"}, "disabled": True},
        "b": {**REMOTE, "disabled": False},
    }


@pytest.mark.parametrize("lower", [{"enabled": False}, {**REMOTE, "enabled": False}])
@pytest.mark.parametrize("upper", [mcp(a=LOCAL), mcp(servers={"a": LOCAL})])
def test_a_server_that_a_lower_file_had_off_stays_off(run, lower, upper):
    assert run(mcp(a=lower), {UPPER: upper}).data(UPPER)["mcp"]["servers"]["a"] == {**LOCAL, "disabled": True}


def test_the_outer_opencode_folder_still_switches_a_server_off(run):
    inner = "sub/.opencode/opencode.json"
    result = run(None, {UPPER: mcp(a={"enabled": False}), inner: mcp(a={**LOCAL, "enabled": True})})
    assert result.data(inner)["mcp"]["servers"]["a"]["disabled"] is True


def test_a_personal_server_is_kept_off_without_copying_it(run):
    result = run(mcp(a={"enabled": False}), personal=mcp(a={**REMOTE, "headers": {"A": "private-word"}}))
    assert result.config["mcp"]["servers"]["a"] == {"type": "local", "command": [], "disabled": True}


def test_personal_fields_that_no_longer_merge_are_named_but_not_copied(run):
    result = run(mcp(a=REMOTE), personal=mcp(a={**REMOTE, "headers": {"A": "private-word"}}))
    assert result.config["mcp"]["servers"]["a"] == REMOTE
    (finding,) = result.found("layers-differ")
    assert "headers.A" in finding.detail
    assert "private-word" not in finding.message


def test_a_personal_server_cannot_be_switched_on(run):
    result = run(mcp(a={"enabled": True}), personal=mcp(a={**LOCAL, "enabled": False}))
    assert "mcp" not in result.config
    assert result.found("no-equivalent")[0].field == "mcp.a"


@pytest.mark.parametrize(
    "personal", [mcp(a={"enabled": False}), mcp(servers={"a": {**LOCAL, "disabled": True}})]
)
def test_a_personal_switch_that_the_project_cancels(run, personal):
    assert [f.severity for f in run(mcp(a=LOCAL), personal=personal).found("mcp-starts")] == ["error"]
    restated = run(mcp(a=LOCAL), personal=personal, restate_global=True)
    assert restated.config["mcp"]["servers"]["a"]["disabled"] is True
    assert "mcp-starts" not in restated.codes


def test_a_subfolder_switch_under_a_higher_definition_is_an_error(run):
    result = run(None, {UPPER: mcp(a=LOCAL), "sub/opencode.json": mcp(a={**LOCAL, "enabled": False})})
    assert "disabled" not in result.data(UPPER)["mcp"]["servers"]["a"]
    assert result.found("mcp-starts")[0].file == UPPER


def test_an_unquoted_switch_keeps_its_server_in_v1_form(run):
    result = run('{"mcp": {"a": {"type": "local", "command": ["x"], "enabled": {env:ON}}}}')
    assert not result.plan.changes
    assert result.found("left-in-v1-form")[0].field == "mcp.a.enabled"


@pytest.mark.parametrize("fault", [{"command": "serve"}, {"type": "stdio"}, {"environment": {"PORT": 1}}])
def test_a_server_that_v1_could_not_read_is_set_aside(run, fault):
    result = run(mcp(a={**LOCAL, **fault, "enabled": True}, b=LOCAL))
    assert result.config == mcp(servers={"b": LOCAL})
    assert f"mcp.a.{next(iter(fault))}" in result.found("mcp-malformed")[0].detail


def test_an_incomplete_entry_was_only_a_switch(run):
    result = run(mcp(a=LOCAL), {UPPER: mcp(a={"type": "remote", "enabled": False})})
    assert result.data(UPPER)["mcp"]["servers"]["a"] == {**LOCAL, "disabled": True}


def test_an_incomplete_entry_keeps_a_personal_server_off(run):
    result = run(mcp(a={"type": "remote", "enabled": False}), personal=mcp(a=REMOTE))
    assert result.config["mcp"]["servers"]["a"] == {"type": "local", "command": [], "disabled": True}


def test_a_server_that_v2_will_drop_is_an_error(run):
    (finding,) = run(mcp(a={"type": "remote"})).found("mcp-dropped")
    assert (finding.severity, finding.line, "`url`" in finding.detail) == ("error", 3, True)
