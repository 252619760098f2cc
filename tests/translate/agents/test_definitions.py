"""Agents: their fields, and what V1 merged from their layers."""

import pytest

from tests.samples import markdown
from tests.translate.support import AGENT, migrate


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("maxSteps: 3\ndisable: false", {"mode": "all", "steps": 3, "disabled": False}),
        ("mode: primary\nmodel: p/m\nvariant: high\nname: a", {"mode": "primary", "model": "p/m#high"}),
        ("mode: subagent\nmodel: sonnet", {"mode": "subagent"}),
        ("mode: subagent\ncolor: error", {"mode": "subagent", "color": "#e06c75"}),
        ("mode: subagent\ncolor: Blue", {"mode": "subagent", "color": "#0000ff"}),
        ("mode: subagent\ncolor: bluish\nanything: [1]", {"mode": "subagent"}),
        ("description: Use when: asked\nanything: 1", {"description": "Use when: asked", "mode": "all"}),
    ],
)
def test_an_agent_file_ends_with_native_keys_only(header, expected, tmp_path):
    body = "\n  Body --- with\ttabs: and no final newline"
    result = migrate(tmp_path, {AGENT: markdown(header, body)})
    assert result.data(AGENT) == expected
    assert result.text(AGENT).endswith(f"\n---\n{body}")


def test_an_agent_with_no_header_gains_one(tmp_path):
    result = migrate(tmp_path, {AGENT: "Just a prompt.\n"}, assume_v1=True)
    assert result.text(AGENT) == "---\nmode: all\n---\nJust a prompt.\n"


def test_a_header_that_is_a_line_too_low_is_reported_and_not_buried(tmp_path):
    result = migrate(
        tmp_path, {AGENT: (text := "\n" + markdown("permission:\n  bash: deny"))}, assume_v1=True
    )
    assert result.text(AGENT) == text
    assert "unread-rules" in result.codes


def test_a_variant_survives_a_layer_that_changes_the_model(tmp_path):
    files = {
        "opencode.json": {"agent": {"a": {"model": "p/old", "variant": "high"}}},
        AGENT: markdown("model: p/new"),
    }
    assert migrate(tmp_path, files).data(AGENT)["model"] == "p/new#high"


def test_a_disabled_agent_is_not_revived_by_its_markdown(tmp_path):
    files = {"opencode.json": {"agent": {"a": {"disable": True}}}, AGENT: markdown("description: d")}
    assert migrate(tmp_path, files).data(AGENT)["disabled"] is True


def test_a_mode_and_an_agent_of_one_name_become_one_entry(tmp_path):
    config = {
        "agent": {"a": {"steps": 1, "permission": {"bash": "deny"}}},
        "mode": {"a": {"tools": {"edit": False}}},
    }
    agent = migrate(tmp_path, {"opencode.json": config}).data("opencode.json")["agents"]["a"]
    assert (agent["steps"], agent["mode"]) == (1, "primary")
    assert [rule["action"] for rule in agent["permissions"]] == ["shell", "edit"]


@pytest.mark.parametrize(
    ("files", "code"),
    [
        (
            {
                ".opencode/skills/a/SKILL.md": markdown("name: a"),
                ".opencode/skills/a/b/SKILL.md": markdown("name: b"),
            },
            "skill-lost",
        ),
        ({".opencode/skills/browser/SKILL.md": markdown("name: browser")}, "skill-lost"),
        ({".opencode/skills/README.md": "About."}, "skill-appears"),
        ({".opencode/agent/general.md": markdown("mode: all")}, "narrower"),
        ({AGENT: markdown("steps: 1"), ".opencode/agents/a.md": markdown("steps: 2")}, "file-shadowed"),
    ],
)
def test_what_no_edit_can_keep_is_reported(files, code, tmp_path):
    assert code in migrate(tmp_path, files, assume_v1=True).codes


def test_a_mode_that_lost_to_a_file_in_the_mode_folder_is_not_written_into_that(tmp_path):
    files = {
        ".opencode/agents/docs.md": markdown("permission:\n  edit: deny"),
        "pkg/opencode.json": {"agent": {"docs": {"mode": "subagent"}}},
        "pkg/.opencode/mode/docs.md": markdown("tools:\n  bash: false"),
    }
    assert "mode" not in migrate(tmp_path, files).data("pkg/.opencode/mode/docs.md")
