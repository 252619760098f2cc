"""What `--keep-v1` writes and reports. `migrated` also checks that a second run changes nothing."""

import json

import pytest
from ocmigrate.plans import Options
from ocmigrate.run.planning import plan_target

from tests.support import migrated, read_tree, run, target_at, write_tree

BEHAVIOURS = ".opencode/v1-bridge/behaviours/behaviours.json"
RECORD = ".opencode/keep-v1.json"
SERVER = {"type": "local", "command": ["true"]}
PROVIDER = {"options": {"baseURL": "http://127.0.0.1:9/v1"}, "models": {"m": {}}}
GUARD = (
    'export const Guard = async () => ({ "tool.execute.before": async () => { throw new Error("no") } })\n'
)
# V1 keeps `read` in the first place, where the later `*` overrules it. V2 reads it last.
OVERRULED = {
    "opencode.json": {"permission": {"read": {"secret": "allow"}, "*": {"secret": "deny"}}},
    "opencode.jsonc": {"permission": {"read": {"secret": "allow"}}},
}
# A native key makes V2 2.2.5 ignore the block beside it.
UNREAD_BLOCK = {".opencode/agents/a.md": "---\ndisabled: false\npermission:\n  webfetch: deny\n---\nA.\n"}


def kept(root, files, kind="project", **options):
    return migrated(root, files, kind, keep_v1=True, **options)


def only_written(root, files, **options):
    """Without the restored defaults, which most of these tests are not about."""
    return kept(root, files, v2_defaults=True, **options)


@pytest.fixture
def ocmigrate(tmp_path, monkeypatch):
    (tmp_path / "project/.git").mkdir(parents=True)
    return lambda *arguments: run(monkeypatch, tmp_path / "project", *arguments, home=tmp_path / "home")


def test_a_small_project_gets_v1s_defaults_in_v1s_words_and_no_other_file(tmp_path):
    files = {"opencode.json": {"permission": {"bash": "ask"}, "agent": {"a": {"prompt": "A."}}}}
    result = kept(tmp_path, files)
    config = result.data("opencode.json")
    assert list(read_tree(tmp_path)) == ["opencode.json"]
    assert config["agent"]["a"] == {"mode": "all", "prompt": "A."}
    assert config["agent"]["plan"]["permission"]["task"] == {"general": "deny"}
    assert next(iter(config["permission"]["external_directory"].items())) == ("*", "ask")
    assert result.plan.proved.endswith("V1 as before, and on V2 same decisions as V1")


def test_files_that_both_versions_read_alike_stay_as_they_are(tmp_path):
    assert not only_written(tmp_path, {"opencode.json": {"permission": {"bash": "ask"}}}).plan.changes


def test_a_rule_that_misses_on_v2_is_repeated_under_a_key_that_v1_ignores(tmp_path):
    result = only_written(tmp_path, {"opencode.jsonc": '{\n  // Why\n  "permission": {"bash*": "deny"}\n}\n'})
    assert result.data("opencode.jsonc") == {"permission": {"bash*": "deny", "shell": "deny"}}
    assert "// Why" in result.text("opencode.jsonc")
    assert "rules-repeated" in result.codes


def test_the_rule_that_won_v1s_merge_is_repeated_last(tmp_path):
    result = only_written(tmp_path, OVERRULED)
    assert result.data("opencode.jsonc") == {"permission": {"read": {"secret": "deny"}}}


def test_an_allow_that_only_v2_would_follow_is_set_aside(tmp_path):
    result = only_written(tmp_path, {"opencode.json": {"permission": {"edit": "deny", "write": "allow"}}})
    assert result.data("opencode.json") == {"permission": {"edit": "deny"}}
    assert "allow-removed" in result.codes


def test_a_restriction_that_is_set_aside_is_an_error(tmp_path):
    result = only_written(tmp_path, {"opencode.json": {"permission": {"edit": "allow", "write": "deny"}}})
    assert {"restriction-removed", "restriction-unenforced"} <= set(result.codes)


def test_a_restriction_that_a_plain_migration_wakes_stays_and_is_reported(tmp_path):
    result = only_written(tmp_path, {"opencode.json": {"permission": {"write": "deny"}}})
    assert result.data("opencode.json") == {"permission": {"write": "deny"}}
    assert "narrower" in result.codes


def test_code_holds_what_no_edit_can(tmp_path):
    result = only_written(tmp_path, UNREAD_BLOCK)
    held = result.data(BEHAVIOURS)["guard-v1-rules"]
    assert held == {"agents": {"a": [{"action": "webfetch", "resource": "*", "effect": "deny"}]}}
    assert not [finding for finding in result.plan.findings if finding.severity == "error"]


def test_a_rule_for_windows_drives_is_left_to_code_since_v1_would_follow_it(tmp_path):
    result = only_written(tmp_path, {"opencode.json": {"permission": {"read": {"../*": "deny"}}}})
    assert "?:/*" not in result.data("opencode.json")["permission"]["read"]
    held = result.data(BEHAVIOURS)["guard-v1-rules"]["others"]
    assert {"action": "read", "resource": "?:/*", "effect": "deny"} in held
    assert "drive-rules" in result.codes
    assert not [finding for finding in result.plan.findings if finding.severity == "error"]


def test_one_lost_restriction_does_not_hide_what_a_placeholder_loses(tmp_path):
    files = {
        **UNREAD_BLOCK,
        "opencode.json": {"permission": {"{env:ACTION}": "ask"}},
        "opencode.jsonc": {"tools": {"write": True}},
    }
    codes = only_written(tmp_path, files, bridge=False).codes
    assert {"restriction-unkept", "placeholder-unproved"} <= set(codes)


def test_a_single_effect_in_a_global_file_stays_one_since_projects_replace_it(tmp_path):
    config = {"agent": {"docs": {"mode": "all", "permission": {"external_directory": "ask"}}}}
    result = kept(tmp_path, {"opencode.json": config}, "folder")
    assert result.data("opencode.json")["agent"]["docs"]["permission"]["external_directory"] == "ask"


def test_an_agent_that_no_edit_brings_back_is_reported_with_its_cause(tmp_path):
    files = {".opencode/agents/a.md": "---\nmode: primary\npermissions:\n  bash: ask\n---\nA.\n"}
    [finding] = only_written(tmp_path, files).found("agent-lost")
    assert (finding.severity, finding.line) == ("error", 3)
    assert "`permissions` is not a list" in finding.detail


OFF_BELOW = {
    "opencode.json": {"mcp": {"docs": {**SERVER, "enabled": False}}},
    "opencode.jsonc": {"mcp": {"docs": SERVER}},
}


def test_codemode_does_not_switch_on_a_server_that_a_lower_file_keeps_off_on_v1(tmp_path):
    servers = only_written(tmp_path, OFF_BELOW).data("opencode.jsonc")["mcp"]
    assert servers["docs"] == SERVER
    assert servers["servers"]["docs"]["disabled"] is True


def test_the_gate_stops_such_a_codemode(tmp_path, monkeypatch):
    monkeypatch.setattr("ocmigrate.keep_v1.settings._is_off_in_some_file", lambda bench, server: False)
    write_tree(tmp_path, OFF_BELOW)
    plan = plan_target(target_at(tmp_path), Options(keep_v1=True))
    assert "v1-changed" in [finding.code for finding in plan.findings]
    assert not plan.changes


def test_without_code_that_restriction_is_an_error(tmp_path):
    result = only_written(tmp_path, UNREAD_BLOCK, bridge=False)
    assert [finding.severity for finding in result.found("restriction-unkept")] == ["error"]
    assert "apart from the restrictions reported" in result.plan.proved


def test_the_global_prompt_is_held_by_code_so_that_no_project_changes_on_v1(tmp_path):
    result = kept(tmp_path, {"opencode.json": {"permission": {"bash": "ask"}}}, "folder")
    assert result.data("opencode.json")["permission"] == {"bash": "ask"}
    defaults = result.data("v1-bridge/behaviours/behaviours.json")["guard-v1-rules"]["defaults"]
    assert defaults[0] == {"action": "external_directory", "resource": "*", "effect": "ask"}


def test_an_agent_that_v2_would_drop_or_revive_is_kept_as_it_was(tmp_path):
    files = {
        "opencode.json": {"agent": {"off": {"disable": True}}},
        ".opencode/agents/off.md": "---\ndescription: Off\n---\nOff.\n",
        ".opencode/agents/a.md": "---\nmode: subagent\nmodel: sonnet\n---\nA.\n",
    }
    result = only_written(tmp_path, files)
    assert result.data(".opencode/agents/off.md")["disable"] is True
    assert result.data(".opencode/agents/a.md")["name"] == "a"
    assert "field-repeated" in result.codes


def test_a_provider_gets_a_native_copy_that_follows_its_v1_form(tmp_path):
    result = only_written(tmp_path, {"opencode.json": {"provider": {"own": PROVIDER}}})
    config = result.data("opencode.json")
    assert config["provider"] == {"own": PROVIDER}
    assert config["providers"]["own"]["package"] == "aisdk:@ai-sdk/openai-compatible"
    assert "copied-for-v2" in result.codes

    config["provider"]["own"]["options"]["baseURL"] = "http://127.0.0.1:8/v1"
    again = only_written(tmp_path, {"opencode.json": config})
    assert again.data("opencode.json")["providers"]["own"]["settings"]["baseURL"] == "http://127.0.0.1:8/v1"


def test_a_server_that_v1_switched_off_stays_off(tmp_path):
    files = {"opencode.json": {"mcp": {"db": SERVER}}, "opencode.jsonc": {"mcp": {"db": {"enabled": False}}}}
    assert only_written(tmp_path, files).data("opencode.jsonc")["mcp"]["servers"]["db"]["disabled"] is True


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("setting-differs", {"opencode.json": {"agent": {"a": {"color": "accent"}}}}),
        ("setting-opened", {"opencode.json": {"mcp": {"servers": {"db": SERVER | {"enabled": False}}}}}),
        (
            "setting-unkept",
            {"opencode.json": {"disabled_providers": ["groq"]}, "opencode.jsonc": {"disabled_providers": []}},
        ),
    ],
)
def test_a_setting_that_cannot_serve_both_is_reported(tmp_path, code, files):
    assert code in only_written(tmp_path, files).codes


def test_v1_plugins_stay_listed_and_get_wrappers(tmp_path):
    files = {"opencode.json": {"plugin": [["./guard.js", {"level": 2}]]}, "guard.js": GUARD}
    config = only_written(tmp_path, files).data("opencode.json")
    assert config["plugin"] == [["./guard.js", {"level": 2}]]
    assert config["plugins"] == [{"package": "./.opencode/v1-bridge/plugin-guard", "options": {"level": 2}}]

    config["plugin"] = []
    assert "plugins" not in only_written(tmp_path, {"opencode.json": config}).data("opencode.json")


def test_files_that_v1_refuses_are_not_touched(tmp_path):
    write_tree(tmp_path, {"opencode.json": {"permissions": []}})
    plan = plan_target(target_at(tmp_path), Options(read_global=False, keep_v1=True))
    assert (plan.status, [finding.code for finding in plan.findings]) == ("failed", ["v1-refuses-already"])


def test_reformatted_files_need_no_run(tmp_path):
    result = kept(
        tmp_path, {"opencode.json": {"permission": {"bash*": "deny"}, "provider": {"own": PROVIDER}}}
    )
    config = dict(sorted(result.data("opencode.json").items()))
    assert not kept(tmp_path, {"opencode.json": json.dumps(config)}).plan.changes


def test_a_forged_record_hides_no_rule_of_v1s(tmp_path):
    only_written(tmp_path, {"opencode.json": {"permission": {"bash*": "deny"}}})
    forged = (tmp_path / RECORD).read_text().replace("permission.shell", "permission.bash*")
    result = migrated(tmp_path, {RECORD: forged})
    assert {"action": "shell", "resource": "*", "effect": "deny"} in result.data("opencode.json")[
        "permissions"
    ]


@pytest.mark.parametrize(
    "edit",
    [
        {"permission": {"bash*": "deny"}},
        {"permission": {"write": "deny"}},
        {"permission": {"write": "allow"}},
        {"agent": {"new": {"prompt": "New."}}},
    ],
)
def test_check_fails_once_an_edit_sets_the_versions_at_odds(tmp_path, ocmigrate, edit):
    write_tree(tmp_path / "project", {"opencode.json": {"permission": {"webfetch": "ask"}}})
    assert ocmigrate("--keep-v1", "--check").code == 1
    assert ocmigrate("--keep-v1", "--write").code == 0
    assert ocmigrate("--keep-v1", "--check").code == 0
    write_tree(tmp_path / "project", {"opencode.jsonc": edit})
    assert ocmigrate("--keep-v1", "--check").code == 1
    assert ocmigrate("--keep-v1", "--write").code == 0
    assert ocmigrate("--keep-v1", "--check").code == 0


def test_check_passes_whatever_the_authors_global_settings_were(tmp_path, ocmigrate):
    personal = {"permission": {"external_directory": {"/data/*": "allow"}}}
    write_tree(tmp_path, {"home/.config/opencode/opencode.json": personal, "project/opencode.json": {}})
    assert ocmigrate("--keep-v1", "--write").code == 0
    assert ocmigrate("--keep-v1", "--check").code == 0


def test_a_plain_run_names_the_flag_where_it_locks_v1_out(tmp_path, ocmigrate):
    write_tree(tmp_path / "project", {"opencode.json": {"permission": {"bash": "ask"}}})
    assert ocmigrate("--dry-run").err.count("--keep-v1") == 1
    assert "V1 refuses" not in ocmigrate("--dry-run", "--keep-v1").err


def test_options_that_rewrite_v1s_files_are_refused(ocmigrate):
    result = ocmigrate("--keep-v1", "--tidy-folders", ".")
    assert (result.code, "cannot be used" in result.err) == (2, True)


def test_a_global_agent_gets_its_mode_in_json_where_a_project_still_overrides_it(tmp_path):
    agent = "---\ndescription: Writes\n---\nDocs.\n"
    result = only_written(tmp_path, {"agents/docs.md": agent}, kind="folder")
    assert result.text("agents/docs.md") == agent
    assert result.data("opencode.json")["agent"] == {"docs": {"mode": "all"}}


def test_an_agent_of_the_home_layer_gets_no_mode_since_that_would_outrank_every_project(tmp_path, ocmigrate):
    write_tree(tmp_path / "home/.opencode", {"agents/docs.md": "Docs.\n"})
    result = ocmigrate(str(tmp_path / "home/.opencode"), "--keep-v1", "--write", "--format", "json")
    assert (tmp_path / "home/.opencode/agents/docs.md").read_text() == "Docs.\n"
    assert "agent-differs" in [finding["code"] for finding in result.findings]


def test_a_default_that_a_placeholder_could_meet_on_v1_is_left_to_code(tmp_path):
    result = kept(tmp_path, {"opencode.json": {"permission": {"{env:ACTION}": "deny"}}})
    assert "v1-changed" not in result.codes
    assert "guard-v1-rules" in result.data(BEHAVIOURS)


def test_rules_for_v2_stay_out_of_an_empty_entry_of_the_users(tmp_path):
    files = {
        "opencode.json": {"agent": {"docs": {"mode": "subagent", "permission": {"bash*": "deny"}}}},
        "opencode.jsonc": {"agent": {"docs": {}}},
    }
    assert only_written(tmp_path, files).data("opencode.jsonc") == files["opencode.jsonc"]


def test_a_prompt_in_the_global_file_that_only_v1_reads_is_repeated_at_once(tmp_path):
    files = {"config.json": {"agent": {"plan": {"mode": "all", "prompt": "Plan."}}}, "opencode.json": {}}
    result = only_written(tmp_path, files, kind="folder")
    assert result.data("opencode.json")["agent"]["plan"] == {"mode": "all", "prompt": "Plan."}
