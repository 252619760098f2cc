"""Faults that are planted among the stages of `--keep-v1`. The gate has to stop or report each."""

import pytest
from ocmigrate.keep_v1 import stages
from ocmigrate.plans import Options
from ocmigrate.run.planning import plan_target

from tests.support import target_at, write_tree

FILES = {
    ".git/HEAD": "",
    "opencode.json": {
        "permission": {"*": "ask", "bash": {"*": "allow", "rm *": "deny"}, "ta?k": "deny", "lsp": "deny"},
        "agent": {"a": {"prompt": "A.", "temperature": 0.2}, "off": {"disable": True}},
        "provider": {"own": {"options": {"baseURL": "http://127.0.0.1:9/v1"}, "models": {"m": {}}}},
        "mcp": {"db": {"type": "local", "command": ["true"], "enabled": False}},
    },
    ".opencode/agents/b.md": "---\ndisabled: false\npermission:\n  webfetch: deny\n---\nB.\n",
}


def planned(root, monkeypatch, planted):
    monkeypatch.setattr(stages, "STAGES", planted)
    return plan_target(target_at(write_tree(root, FILES)), Options(read_global=False, keep_v1=True))


def config_of(bench):
    return bench.draft_at("opencode.json").root


def assign(*path, value):
    return lambda bench: config_of(bench).entry_at(*path).assign(value)


def add(*path, key, value):
    return lambda bench: (config_of(bench).entry_at(*path).node if path else config_of(bench)).add(key, value)


def move_last(*path):
    return lambda bench: (entry := config_of(bench).entry_at(*path)).parent.adopt(entry)


def test_without_a_fault_there_is_no_error(tmp_path, monkeypatch):
    plan = planned(tmp_path, monkeypatch, stages.STAGES)
    assert plan.status == "pending"
    assert [finding.message for finding in plan.findings if finding.severity == "error"] == []


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("v1-changed", assign("permission", "bash", "rm *", value="ask")),
        ("v1-changed", assign("permission", "bash", "*", value="deny")),
        ("v1-changed", assign("permission", "lsp", value="allow")),
        ("v1-changed", move_last("permission", "*")),
        ("v1-changed", add("permission", key="task", value={"a": "ask"})),
        ("v1-changed", add("permission", key="webfetch", value={"*": "ask"})),
        ("v1-changed", add(key="permissions", value=[])),
        ("v1-changed", assign("agent", "a", "mode", value="subagent")),
        ("v1-changed", assign("agent", "a", "temperature", value=0.9)),
        ("v1-changed", assign("agent", "off", "disable", value=False)),
        ("v1-changed", add("agent", key="new", value={})),
        ("v1-changed", add("agent", "a", key="system", value="Sent as an option.")),
        ("v1-changed", assign("mcp", "db", "enabled", value=True)),
        ("v1-changed", add(key="instructions", value=["OTHER.md"])),
        ("widening", add("permission", key="shell", value="allow")),
        ("widening", add("permission", key="patch", value="allow")),
        ("setting-changed", assign("providers", "own", "settings", "baseURL", value="http://127.0.0.1:8")),
        ("setting-changed", add("mcp", key="servers", value={"db": {"type": "local", "command": ["true"]}})),
        ("self-check-failed", lambda bench: config_of(bench).entry_at("permission", "lsp").retire()),
    ],
)
def test_a_wrong_edit_stops_the_write(tmp_path, monkeypatch, code, fault):
    plan = planned(tmp_path, monkeypatch, (*stages.STAGES, fault))
    assert (plan.status, plan.changes) == ("failed", ())
    assert code in {finding.code for finding in plan.findings}


@pytest.mark.parametrize("name", ["add_rules_for_v2", "ask_for_code", "keep_definitions", "copy_settings"])
def test_a_stage_that_does_nothing_is_reported(tmp_path, monkeypatch, name):
    rest = tuple(stage for stage in stages.STAGES if stage.__name__ != name)
    assert len(rest) == len(stages.STAGES) - 1
    codes = {finding.code for finding in planned(tmp_path, monkeypatch, rest).findings}
    assert codes & {"restriction-unkept", "widening", "agent-differs", "setting-unkept"}
