"""Which set-ups get which generated code, and what is reported where none may be written."""

import pytest
from ocmigrate.plans import Options
from ocmigrate.run.planning import plan_target
from ocmigrate.translate import stages
from ocmigrate.translate.generated import writing

from tests.samples import markdown
from tests.support import migrated, target_at, write_tree

LIST = ".opencode/v1-bridge/behaviours/behaviours.json"
COMMAND = ".opencode/commands/c.md"
WHITELIST = {"provider": {"anthropic": {"whitelist": ["a"]}}}
SAMPLING = {"agent": {"x": {"top_p": 0.5}}}
WRITTEN = [
    (WHITELIST, {"guard-model-whitelist": {"anthropic": ["a"]}}, "restriction-lost"),
    (SAMPLING, {"agent-sampling": {}}, "sampling-set-aside"),
    ({"agent": {"x": {"hidden": True}}}, {"hidden-subagents": {"x": True}}, "hidden-subagent"),
    ({"agent": {"compaction": {"prompt": "Short."}}}, {"compaction-prompt": {}}, "behaviour-lost"),
    ({"compaction": {"prune": True}}, {"prune-results": {"prune": True}}, "no-equivalent"),
    ({"command": {"c": {"template": "See @$1"}}}, {"command-mentions": {}}, "command-file-mention"),
    (
        {"provider": {"shop": {"models": {"m": {"headers": {"user-agent": "a/1"}}}}}},
        {"model-user-agent": {"shop/m": True}},
        "user-agent-replaced",
    ),
]


def listed(result):
    if (result.root / LIST).exists():
        return result.data(LIST)
    return {}


@pytest.mark.parametrize(("config", "behaviours", "loss"), WRITTEN)
def test_code_keeps_it_without_a_warning(migrate_config, config, behaviours, loss):
    result = migrate_config(config)
    assert listed(result) == behaviours
    assert {finding.severity for finding in result.plan.findings} == {"note"}
    assert loss not in migrate_config(None, bridge=False).codes


@pytest.mark.parametrize(("config", "behaviours", "loss"), WRITTEN)
def test_without_code_it_is_reported(migrate_config, config, behaviours, loss):
    result = migrate_config(config, bridge=False)
    assert not listed(result)
    assert loss in result.codes


@pytest.mark.parametrize(
    "config",
    [
        {"provider": {"shop": {"models": {"a": {}, "b": {}}, "whitelist": ["a"]}}},
        {"provider": {"shop": {"options": {"headers": {"User-Agent": "a/1"}}, "models": {"m": {}}}}},
        {"agent": {"x": {"mode": "primary", "hidden": True}, "compaction": {"model": "a/b"}}},
        {"agents": {"x": {"mode": "subagent", "hidden": True}}, "commands": {"c": {"template": "@a.md"}}},
    ],
)
def test_no_need_no_code(migrate_config, config):
    assert not listed(migrate_config(config))


@pytest.mark.parametrize(
    ("text", "needs_code"),
    [
        ("(@src/a.ts and more)", True),
        ("@$ARGUMENTS", True),
        ("@~/notes", True),
        ("@src", True),
        ("@PLAN.md, once it is written", True),
        ("<login>@example.com", False),
        ("@pytest.fixture", False),
        ("@types/node", False),
        ("`@src/a.ts` @ once", False),
    ],
)
def test_mentions_in_a_command_that_both_versions_read(tmp_path, text, needs_code):
    result = migrated(tmp_path, {COMMAND: markdown("description: d", text), "src/a.ts": ""})
    assert ("command-mentions" in listed(result)) == needs_code
    assert "command-file-mention" not in result.codes


@pytest.mark.parametrize(
    "provider", [{"google-vertex-anthropic": {"whitelist": ["a"]}}, {"openai": {"whitelist": ["{env:M}"]}}]
)
def test_a_whitelist_that_code_would_misread_is_reported(migrate_config, provider):
    result = migrate_config({"provider": provider})
    assert not listed(result)
    assert "models-not-hidden" in result.codes


def test_the_whitelist_that_won_is_kept(migrate_config):
    result = migrate_config(WHITELIST, {"opencode.jsonc": {"provider": {"anthropic": {"whitelist": ["b"]}}}})
    assert listed(result) == {"guard-model-whitelist": {"anthropic": ["b"]}}
    assert [finding.file for finding in result.found("whitelist-kept")] == ["opencode.jsonc"]


def drop_the_needs(job):
    job.needs.clear()


def widen_the_list(job):
    job.needs[0].data["anthropic"].append("b")


def change_the_value(job):
    job.drafts[0].root.entry_at("agents", "x", "request", "body", "top_p").assign(0.6)


@pytest.mark.parametrize(
    ("config", "slip"),
    [
        (WHITELIST, drop_the_needs),
        (WHITELIST, widen_the_list),
        (SAMPLING, drop_the_needs),
        (SAMPLING, change_the_value),
    ],
)
def test_the_gate_refuses_output_that_does_not_hold_it(tmp_path, monkeypatch, config, slip):
    order = list(stages.STAGES)
    order.insert(order.index(writing.translate), slip)
    monkeypatch.setattr(stages, "STAGES", order)
    write_tree(tmp_path, {"opencode.json": config, ".git/HEAD": ""})
    plan = plan_target(target_at(tmp_path), Options(read_global=False))
    assert "setting-changed" in [finding.code for finding in plan.findings]
    assert not plan.changes


def test_a_whitelist_in_a_subfolder_replaces_the_one_above(migrate_config):
    result = migrate_config(
        WHITELIST, {"app/opencode.json": {"provider": {"anthropic": {"whitelist": ["b"]}}}}
    )
    assert result.data(f"app/{LIST}") == {"guard-model-whitelist": {"anthropic": ["b"]}}
    assert "layers-differ" not in result.codes


def test_the_variable_for_the_cap_is_read_with_the_flag(space, monkeypatch):
    space.write({"opencode.json": SAMPLING})
    monkeypatch.setenv("OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX", "64000")
    for like_v1 in (False, True):
        plan = plan_target(target_at(space.project), Options(like_v1=like_v1))
        assert ("unread-variable" in [finding.code for finding in plan.findings]) != like_v1


def test_the_highest_switch_for_pruning_counts(tmp_path):
    def switch(value):
        return {"compaction": {"prune": value}}

    files = {"opencode.json": switch(False), ".opencode/opencode.json": switch(True)}
    result = migrated(tmp_path / "one", files)
    assert listed(result) == {"prune-results": {"prune": True}}
    assert [finding.file for finding in result.found("pruning-kept")] == [".opencode/opencode.json"]

    result = migrated(tmp_path / "two", {"opencode.json": switch(True), "app/opencode.json": switch(False)})
    assert listed(result) == {"prune-results": {"prune": True}}
    assert result.data(f"app/{LIST}") == {"prune-results": {"prune": False}}

    files = {"opencode.json": switch(True), ".opencode/opencode.json": switch(False)}
    assert not listed(migrated(tmp_path / "three", files))
