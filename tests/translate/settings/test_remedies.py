"""What V1 did by itself, and the diff makes V2 do too."""

import pytest

from tests.support import migrated, read_tree

CONFIG = "opencode.json"
SERVER = {"type": "local", "command": ["false"]}
ADDRESS = "http://127.0.0.1:9/v1"
DENY = {"action": "provider.use", "resource": "*", "effect": "deny"}
PLANNER = {"agent": {"build": {"prompt": "Plan with todowrite."}}}


def shop(**provider):
    return {"provider": {"shop": provider}}


def shop_in(result, path=CONFIG):
    return result.data(path)["providers"]["shop"]


def test_mcp_tools_stay_direct_unless_a_file_says_otherwise(tmp_path):
    files = {
        CONFIG: {"mcp": {"a": SERVER, "b": {**SERVER, "codemode": True}, "servers": {"c": SERVER}}},
        ".opencode/opencode.json": {"mcp": {"a": {"enabled": True}, "b": SERVER}},
    }
    result = migrated(tmp_path, files)
    modes = [
        {name: server.get("codemode") for name, server in result.data(path)["mcp"]["servers"].items()}
        for path in files
    ]
    assert modes == [{"a": False, "b": True, "c": None}, {"a": False, "b": True}]
    assert [finding.data.name for finding in result.found("mcp-direct-tools")] == ["a"]


def test_v2_defaults_are_accepted_on_request(tmp_path):
    config = {"mcp": {"a": SERVER}, **PLANNER, **shop(models={"m": {}})}
    result = migrated(tmp_path, {CONFIG: config}, v2_defaults=True)
    assert not any(word in result.text(CONFIG) for word in ("codemode", "experimental", "capabilities"))
    assert {"mcp-code-mode", "todo-tool-off"} <= set(result.codes)


@pytest.mark.parametrize(
    "files",
    [
        {CONFIG: PLANNER},
        {CONFIG: {"snapshot": True, "instructions": ["rules.md"]}, "rules.md": "Use TodoWrite."},
        {CONFIG: {"subagent_depth": 2}, ".opencode/command/go.md": "Use todowrite."},
    ],
)
def test_the_todo_tool_is_switched_on_where_a_file_names_it(files, tmp_path):
    result = migrated(tmp_path, files)
    assert result.data(CONFIG)["experimental"]["todo"] is True
    assert "todo-tool-kept" in result.codes


def test_the_todo_tool_is_not_hidden_by_a_higher_file(tmp_path):
    result = migrated(tmp_path, {CONFIG: PLANNER, "app/opencode.json": {"subagent_depth": 2}})
    assert result.data("app/opencode.json")["experimental"] == {"subagent_depth": 2, "todo": True}


def test_a_half_migrated_project_decides_about_the_todo_tool_itself(tmp_path):
    result = migrated(tmp_path, {CONFIG: {**PLANNER, "snapshots": True}})
    assert "experimental" not in result.data(CONFIG)
    assert "todo-tool-off" in result.codes


@pytest.mark.parametrize(
    ("name", "provider", "variables"),
    [
        ("deepseek", {"options": {"apiKey": "k"}}, []),
        ("deepseek", {"options": {"baseURL": ADDRESS}}, None),
        ("shop", {"options": {"apiKey": "k"}}, None),
        ("shop", {"options": {"apiKey": "k"}, "env": ["SHOP_KEY"]}, []),
        ("shop", {"env": ["SHOP_KEY"]}, ["SHOP_KEY"]),
    ],
)
def test_the_configured_key_wins(name, provider, variables, tmp_path):
    result = migrated(tmp_path, {CONFIG: {"provider": {name: provider}}})
    assert result.data(CONFIG)["providers"][name].get("env") == variables
    assert ("configured-key-kept" in result.codes) == (variables == [])


def test_only_a_custom_model_that_names_no_input_becomes_text_only(tmp_path):
    sees = {"modalities": {"input": ["text", "image"]}}
    providers = {"shop": {"models": {"plain": {}, "sees": sees}}, "openai": {"models": {"gpt-5": {}}}}
    result = migrated(
        tmp_path, {CONFIG: {"provider": providers}, "app/opencode.json": shop(models={"sees": {}})}
    )
    inputs = {name: model["capabilities"]["input"] for name, model in shop_in(result)["models"].items()}
    assert inputs == {"plain": ["text"], "sees": ["text", "image"]}
    assert result.data(CONFIG)["providers"]["openai"]["models"] == {"gpt-5": {}}
    assert shop_in(result, "app/opencode.json")["models"] == {"sees": {}}
    assert "text-only-model" in result.codes


def test_a_query_moves_into_the_address(tmp_path):
    options = {"baseURL": f"{ADDRESS}/", "queryParams": {"api-version": "1", "team": "a&b c"}}
    result = migrated(tmp_path, {CONFIG: shop(options=options, models={"m": {}})})
    assert shop_in(result)["settings"] == {
        "baseURL": f"{ADDRESS}/chat/completions?api-version=1&team=a%26b+c#"
    }
    assert "query-in-address" in result.codes


@pytest.mark.parametrize(
    ("query", "model"), [({"key": "{env:KEY}"}, {}), ({"v": "1"}, {"provider": {"npm": "@ai-sdk/anthropic"}})]
)
def test_a_query_that_no_single_address_can_hold_takes_code(query, model, tmp_path):
    files = {CONFIG: shop(options={"baseURL": ADDRESS, "queryParams": query}, models={"m": model})}
    result = migrated(tmp_path / "code", files)
    assert shop_in(result)["settings"] == {"baseURL": ADDRESS, "queryParams": query}
    assert result.data(".opencode/v1-bridge/behaviours/behaviours.json") == {"provider-query": {"shop": True}}
    assert {finding.severity for finding in result.plan.findings} == {"note"}

    result = migrated(tmp_path / "none", files, bridge=False)
    assert shop_in(result)["settings"] == {"baseURL": ADDRESS}
    assert "no-equivalent" in result.codes


def test_policies_that_v1_ignored_are_set_aside(tmp_path):
    result = migrated(tmp_path, {CONFIG: {"experimental": {"policies": [DENY]}}})
    assert not {"policies", "experimental"} & set(result.data(CONFIG))
    assert [finding.severity for finding in result.found("idle-policies")] == ["warning"]


def test_an_alias_gets_what_its_base_has_in_each_folder(tmp_path):
    base = {"id": "big-1", "options": {"seed": 1}, "variants": {"deep": {"top_k": 2}}}
    files = {
        CONFIG: shop(models={"big": base}),
        ".opencode/opencode.json": shop(models={"quick": {"id": "big"}}),
        "app/opencode.json": shop(models={"big": {"options": {"seed": 2}}}),
    }
    result = migrated(tmp_path, files)
    alias = shop_in(result, ".opencode/opencode.json")["models"]["quick"]
    assert (alias["body"], alias["variants"]) == ({"seed": 1}, [{"id": "deep", "body": {"top_k": 2}}])
    assert shop_in(result, "app/.opencode/opencode.json")["models"] == {"quick": {"body": {"seed": 2}}}


def test_a_cost_is_completed_from_the_lower_file(tmp_path):
    files = {
        CONFIG: shop(models={"m": {"cost": {"input": 1, "output": 2, "cache_read": 3}}}),
        "app/opencode.json": shop(models={"m": {"cost": {"input": 5, "output": 6}}}),
    }
    cost = shop_in(migrated(tmp_path, files), "app/opencode.json")["models"]["m"]["cost"]
    assert cost == {"input": 5, "output": 6, "cache": {"read": 3}}


def test_a_whitelist_hides_the_models_of_an_inner_folder(tmp_path):
    files = {CONFIG: shop(whitelist=["a"], models={"a": {}}), "app/opencode.json": shop(models={"c": {}})}
    assert shop_in(migrated(tmp_path, files), "app/opencode.json")["models"]["c"]["disabled"] is True


def test_the_terminal_settings_of_a_project_are_written_in_v2s_form(tmp_path):
    files = {
        CONFIG: {"theme": "nord", "experimental": {"disable_paste_summary": True}},
        ".opencode/tui.json": {"keybinds": {"editor_open": "ctrl+e"}},
    }
    result = migrated(tmp_path, files)
    written = result.data(".opencode/cli.json")
    del written["$schema"]
    assert written == {
        "theme": {"name": "nord"},
        "prompt": {"paste": "full"},
        "keybinds": {"prompt.editor": "ctrl+e"},
    }
    (warning,) = result.found("terminal-setting")
    assert "OPENCODE_CLI_CONFIG_CONTENT" in warning.advice


def test_terminal_settings_that_need_nothing_are_no_warning(tmp_path):
    result = migrated(tmp_path, {CONFIG: {"keybinds": {}, "tui": {"diff_style": "auto"}}})
    assert "terminal-setting" not in result.codes
    assert not (tmp_path / ".opencode").exists()


@pytest.mark.parametrize(
    ("settings", "is_job"),
    [
        ({"keybinds": {"input_paste": "ctrl+v", "app_debug": False}, "scroll_speed": 3}, False),
        ({"scroll_acceleration": {"enabled": False}}, False),
        ({"keybinds": {"input_paste": "ctrl+y"}}, True),
        ({"keybinds": {"agent_cycle": "tab"}}, True),
        ({"keybinds": {"input_paste": "ctrl+v"}, "scroll_speed": 4}, True),
        ({"mouse": False}, True),
    ],
)
def test_a_project_that_repeats_v2s_terminal_defaults_has_no_job(tmp_path, settings, is_job):
    result = migrated(tmp_path, {CONFIG: {"permission": {"bash": "ask"}}, "tui.json": settings})
    assert ("terminal-setting" in result.codes) == is_job
    assert ("needless-field" in result.codes) != is_job
    assert (tmp_path / ".opencode/cli.json").exists() == is_job


def test_a_glob_of_instructions_is_said_to_be_sorted(tmp_path):
    config = {"permission": {"bash": "ask"}, "instructions": ["a.md", "rules/*.md", "https://example.com/*"]}
    (note,) = migrated(tmp_path, {CONFIG: config}).found("instructions-sorted")
    assert note.data.name == "rules/*.md"


def test_a_config_folder_gets_its_cli_file(tmp_path):
    result = migrated(tmp_path, {CONFIG: {"theme": "nord"}}, kind="folder")
    assert result.data("cli.json")["theme"] == {"name": "nord"}
    assert "terminal-setting" not in result.codes


def test_instructions_in_a_subfolder_get_the_name_that_v2_finds(space):
    inner = {"a/CLAUDE.md": "A", "b/CONTEXT.md": "B", "c/CLAUDE.md": "old", "c/AGENTS.md": "C"}
    project = space.write({CONFIG: {"snapshot": True}, "node_modules/d/CLAUDE.md": "D", **inner}).project
    before = read_tree(project)
    assert "instructions-linked" in [
        found["code"] for found in space.run("--write", "--format", "json").findings
    ]
    texts = {path.parent.name: path.read_text() for path in project.rglob("AGENTS.md")}
    assert texts == {"a": "A", "b": "B", "c": "C"}
    assert space.run("--dry-run").out == ""
    assert space.run("undo").code == 0
    assert read_tree(project) == before


def test_a_link_that_git_checked_out_as_text_is_reported(space):
    inner = {
        "a/CLAUDE.md": "A",
        "a/AGENTS.md": "CLAUDE.md",
        "b/CLAUDE.md": "B",
        "b/AGENTS.md": "See CLAUDE.md",
    }
    space.write({CONFIG: {"snapshots": True}, **inner})
    for command in ("audit", "--dry-run"):
        findings = space.run(command, "--format", "json").findings
        assert [found["file"] for found in findings if found["code"] == "instructions-unread"] == [
            "a/AGENTS.md"
        ]
