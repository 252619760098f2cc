"""One layer's rules, from V1 maps to native lists."""

import pytest

from tests.samples import lines, markdown, rules
from tests.support import migrated

OUTPUT = ["~/.local/share/opencode/tool-output/*", "~/.local/share/opencode/shell/*"]


def convert(tmp_path, config, **options):
    result = migrated(tmp_path, {"opencode.json": config}, **{"v2_defaults": True, **options})
    return lines(result.data("opencode.json")["permissions"]), result


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (
            {"permission": {"bash": {"*": "deny", "npm run lint": "allow"}}},
            ["shell * deny", "shell npm run lint allow"],
        ),
        ({"permission": {"task": "deny", "my_*": "ask"}}, ["subagent * deny", "my_* * ask"]),
        ({"permission": {"bash": {"*": "allow", "2024": "deny"}}}, ["shell 2024 deny", "shell * allow"]),
        ({"permission": {"bash*": "deny"}}, ["bash* * deny", "shell * deny"]),
        ({"permission": "deny"}, ["* * deny", *(f"external_directory {folder} allow" for folder in OUTPUT)]),
        ({"permission": {"edit": {"../*": "deny"}}}, ["edit /* deny", "edit ?:/* deny"]),
        ({"permission": {"bash": {"~/x *": "ask"}}}, ["shell ~/x * ask"]),
        ({"permission": {"bash": {"*": "deny", "~/x": "ask"}}}, ["shell * deny", "shell ~/x ask"]),
        ({"tools": {"write": False, "edit": False}}, ["edit * deny"]),
        (
            {"tools": {"bash": True}, "permission": {"edit": "ask", "bash": "deny"}},
            ["shell * deny", "edit * ask"],
        ),
        ({"permission": {}}, []),
    ],
)
def test_conversion(config, expected, tmp_path):
    assert convert(tmp_path, config)[0] == expected


@pytest.mark.parametrize(
    ("config", "expected", "code"),
    [
        ({"permission": {"write": "deny"}}, ["edit * deny"], "rule-woken"),
        ({"permission": {"shell": {"rm *": "deny"}}}, ["shell rm * deny"], "rule-woken"),
        ({"permission": {"read": {"~/.ssh/*": "deny"}}}, ["read ~/.ssh/* deny"], "rule-woken"),
        ({"permissions": {"bash": "deny"}}, ["shell * deny"], "rule-woken"),
        ({"permissions": rules("task * deny")}, ["subagent * deny"], "rule-woken"),
        ({"permission": {"write": "allow"}}, [], "dormant-allow"),
        ({"permission": {"edit": {"*": "deny", "/tmp/*": "allow"}}}, ["edit * deny"], "dormant-allow"),
        ({"permission": {"edit": "deny", "write": "deny"}}, ["edit * deny"], "rule-redundant"),
        ({"permission": {"edit": "ask", "write": "deny"}}, ["edit * ask"], "dormant-rule"),
        ({"permission": {"write": "ask"}}, ["edit * ask"], "rule-woken"),
        ({"permission": {"write": {"*.md": "allow", "*": "deny"}}}, [], "dormant-rule"),
        ({"permission": {"edit": {"*": "deny", "~/x": "ask"}}}, ["edit * deny"], "dormant-rule"),
        ({"tools": {"apply_patch": False}}, [], "dormant-rule"),
        ({"tools": {"write": False, "edit": True}}, ["edit * allow"], "restriction-discarded"),
        ({"permission": {"lsp": "deny"}}, [], "no-form-needed"),
        ({"permission": {"Bash": "deny"}}, ["Bash * deny"], "idle-action"),
    ],
)
def test_rules_that_did_nothing_in_v1(config, expected, code, tmp_path):
    converted, result = convert(tmp_path, config)
    assert converted == expected
    assert code in result.codes


def test_a_refused_block_is_printed_in_a_form_that_works(tmp_path):
    _, result = convert(tmp_path, {"permission": {"write": {"*.md": "allow", "*": "deny"}}})
    assert 'edit "*" deny; edit "*.md" allow' in result.found("dormant-rule")[0].message


def test_a_path_ask_stays_without_lifting_the_deny_of_plan(space):
    assert (
        space.write({"opencode.json": {"permission": {"edit": {"~/notes/*": "ask"}}}}).run("--write").code
        == 0
    )
    assert [space.effect(agent, "edit", "~/notes/a") for agent in ("build", "plan", "explore")] == [
        "ask",
        "deny",
        "deny",
    ]


def test_a_wildcard_does_not_reach_the_renamed_actions(space):
    assert (
        space.write({"opencode.json": {"permission": {"bash": "deny", "s*": "allow"}}}).run("--write").code
        == 0
    )
    assert space.effect("build", "shell", "ls") == "deny"


def test_an_allowlist_keeps_its_mcp_tools(tmp_path):
    server = {"type": "local", "command": ["true"]}
    converted, _ = convert(
        tmp_path, {"mcp": {"docs": server}, "permission": {"*": "deny", "docs_*": "allow"}}
    )
    assert "execute * allow" in converted


def test_a_blanket_allow_is_kept_and_counted(tmp_path):
    files = {
        "opencode.json": {"permission": {"bash": {"rm *": "deny", "sudo *": "deny"}}},
        ".opencode/agents/smart.md": markdown("tools:\n  bash: true"),
    }
    (finding,) = migrated(tmp_path, files).found("blanket-allow")
    assert (finding.file, finding.line) == (".opencode/agents/smart.md", 3)
    assert "cancels 2 top-level rules" in finding.message


def test_both_forms_keep_their_restrictions(space):
    config = {
        "permission": {"bash": {"rm *": "deny", "git *": "allow"}},
        "permissions": rules("shell * ask", "shell git push * deny"),
    }
    assert "rules-conflict" in space.write({"opencode.json": config}).codes("--write")
    calls = ("rm x", "git push", "git status", "ls")
    assert [space.effect("build", "shell", call) for call in calls] == ["deny", "deny", "ask", "ask"]


def test_a_v1_rule_is_repeated_after_a_native_one_that_would_lift_it(tmp_path):
    converted, _ = convert(tmp_path, {"permission": {"bash": "deny"}, "permissions": rules("* * allow")})
    assert converted == ["shell * deny", "* * allow", "shell * deny"]


def test_v1_rules_left_in_a_native_entry_restrict_and_never_lift(space):
    config = {
        "permission": {"bash": "deny"},
        "agents": {"a": {"permission": {"bash": "allow", "edit": "deny"}}},
    }
    assert "rules-conflict" in space.write({"opencode.json": config}).codes("--write")
    assert [space.effect("a", action, "x") for action in ("shell", "edit")] == ["deny", "deny"]


def test_of_two_switches_the_one_that_disables_wins(tmp_path):
    result = migrated(tmp_path, {"opencode.json": {"agent": {"a": {"disable": True, "disabled": False}}}})
    assert result.data("opencode.json")["agents"]["a"] == {"disabled": True}


def test_markdown_rules_make_the_json_refuse_v1(tmp_path):
    result = migrated(
        tmp_path, {".opencode/agent/a.md": markdown("permission:\n  edit: deny")}, v2_defaults=True
    )
    assert result.data(".opencode/opencode.json")["permissions"] == []
    assert "v1-refuses" in result.codes


def test_files_of_both_versions_are_left_alone_unless_v1_is_assumed(space):
    space.write({".opencode/agents/a.md": markdown("description: Helps")})
    assert space.run("--dry-run").out == ""
    assert "maybe-v1" in space.codes("--dry-run")
    assert "+mode: all" in space.run("--dry-run", "--assume-v1").out


def test_no_entry_revives_a_disabled_plan(tmp_path):
    result = migrated(tmp_path, {"opencode.json": {"agent": {"plan": {"disable": True}}}})
    assert result.data("opencode.json")["agents"] == {"plan": {"disabled": True}}


@pytest.mark.parametrize(
    ("header", "effects", "code"),
    [
        ("permission:\n  edit: deny\nwebfetch: deny # offline", ["deny"], "rule-woken"),
        ("webfetch: ask # offline", ["ask"], "rule-woken"),
        ("permission:\n  webfetch: deny\nwebfetch: deny # offline", ["deny"], "rule-redundant"),
        ('permission:\n  "*": deny\nwebfetch: ask # offline', [], "dormant-rule"),
    ],
)
def test_a_restriction_that_is_indented_too_little_wakes_unless_it_widens(tmp_path, header, effects, code):
    path = ".opencode/agents/a.md"
    result = migrated(tmp_path, {path: f"---\nmode: subagent\n{header}\n---\nA.\n"}, v2_defaults=True)
    rules = result.data(path)["permissions"]
    assert [rule["effect"] for rule in rules if rule["action"] == "webfetch"] == effects
    assert (code in result.codes, "restriction-unenforced" in result.codes) == (True, False)
    assert "# offline" in result.text(path)
