"""Small forms of the random set-ups in which real V2 decided otherwise than real V1, with no finding."""

import json
from pathlib import Path

import ocmigrate
import pytest
from ocmigrate import Options

from tests.run.test_sources import ASK_EDIT, DEPLOYER, GIT, GLOBAL, OUTSIDE, lay_out, migrate, on_v2, only
from tests.samples import markdown

__all__ = ["lay_out"]

RESTATING = Options(assume_v1=True, restate_global=True)


def decisions(code, findings):
    """Each as its agent and the rule that decides on V2."""
    found = [finding.data.decisions for finding in findings if finding.code == code]
    return [(decision.agent, decision.rule_after) for group in found for decision in group]


def test_an_agent_that_may_no_longer_spawn_a_renamed_one_is_named(lay_out):
    lay_out({**GIT, "project/opencode.json": {"permission": {"task": {"d*": "ask"}}}})
    lay_out({f"{GLOBAL}/agent/ship.md": DEPLOYER})
    assert ("explore", ("subagent", "ship", "deny")) in decisions("global-narrower", migrate("project"))


def test_a_command_at_home_that_only_v2_denies_is_named(lay_out):
    lay_out({f"{GLOBAL}/opencode.json": {"permission": {"bash": "ask", "*": "ask"}}})
    lay_out({**GIT, "project/opencode.json": {"permission": {"bash": {"~/bin/*": "deny"}}}})
    narrower = decisions("global-narrower", migrate("project", include_global=True, options=RESTATING))
    assert any(rule[1].endswith("/bin/*") for _, rule in narrower)


def test_a_restated_deny_does_not_turn_long_output_into_a_prompt(lay_out):
    lay_out({f"{GLOBAL}/config.json": {"mode": {"docs": {"permission": "deny"}}}})
    lay_out({f"{GLOBAL}/agents/docs.md": markdown('permission:\n  "*": ask')})
    lay_out({**GIT, "project/opencode.json": {"permission": {"*": "deny"}}})
    lay_out({"project/.opencode/agent/docs.md": markdown("permission:\n  bash: ask")})
    migrate("project", include_global=True, options=RESTATING)
    assert on_v2(("docs", "external_directory", "~/.local/share/opencode/shell/*")) == "allow"


def test_a_file_of_any_name_that_needs_code_says_that_it_gets_none(lay_out, tmp_path):
    lay_out({"team.json": {"permission": {"doom_loop": "deny"}}})
    finding = only("restriction-lost", migrate("team.json"))
    assert (finding.severity, finding.data.cause) == ("error", "guard-repeats")
    assert "plugins" not in json.loads((tmp_path / "team.json").read_text())


def test_explain_reads_each_variable_as_each_version_does(lay_out):
    lay_out({**GIT, "project/opencode.json": {"permission": {"bash": "allow"}}})
    lay_out({}, PERMISSION='{"bash": "deny"}', CONFIG_CONTENT='{"permission": {"bash": "ask"}}')
    answers = ocmigrate.explain("build", "shell", "ls", start="project")
    assert [answer.effect for answer in answers] == ["deny", "ask", "ask"]


def test_the_prompt_is_not_appended_twice(lay_out, tmp_path):
    lay_out({".opencode/agent/docs.md": markdown('permission:\n  "e*": allow')})
    lay_out({"opencode.json": {"permission": {"external_directory": "allow"}}})
    lay_out({**GIT, "project/.opencode/agents/docs.md": markdown("permission:\n  webfetch: allow")})
    lay_out({"project/pkg/opencode.json": {"permission": {"*": "ask"}}})
    migrate("project", options=RESTATING)
    assert (tmp_path / "project/.opencode/agents/docs.md").read_text().count('"/tmp/opencode/*"') == 1


NO_KEYS = {"permission": {"external_directory": {"/srv/keys/*": "deny"}}}


def test_a_rule_that_v2_does_not_read_keeps_no_default_from_being_restored(lay_out):
    lay_out({**GIT, "project/opencode.json": ASK_EDIT, "home/.opencode/opencode.json": NO_KEYS})
    migrate("project")
    assert on_v2(OUTSIDE) == "ask"


def test_a_default_that_no_run_will_restore_is_an_error(lay_out, tmp_path):
    lay_out(
        {**GIT, "project/opencode.json": ASK_EDIT, "team.json": NO_KEYS}, CONFIG=str(tmp_path / "team.json")
    )
    assert only("default-blocked", migrate("project")).severity == "error"
    assert on_v2(("build", "external_directory", "/srv/keys/x/*")) == "deny"


def test_restating_does_not_undo_the_rule_for_a_renamed_agent(lay_out):
    lay_out({**GIT, "project/opencode.json": {"permission": {"task": {"d*": "ask"}}}})
    lay_out({f"{GLOBAL}/agent/ship.md": DEPLOYER, "home/.opencode/opencode.json": ASK_EDIT})
    migrate("project", options=RESTATING)
    assert on_v2(("build", "subagent", "ship")) == "ask"


def test_a_package_gets_no_copy_of_a_guard_that_runs_above_it(lay_out, tmp_path):
    lay_out({**GIT, "project/opencode.json": {"permission": {"read": {"secrets/*": "deny"}}}})
    migrate("project")
    root = json.loads((tmp_path / "project/opencode.json").read_text())
    root["permissions"] = [rule for rule in root["permissions"] if rule["action"] != "read"]
    package = {"permission": {"read": {"keys/*": "deny"}}}
    lay_out({"project/opencode.json": root, "project/pkg/opencode.json": package})
    migrate("project")
    assert (tmp_path / "project/.opencode/v1-bridge/behaviours/guard-file-patterns.js").exists()
    assert not (tmp_path / "project/pkg/.opencode/v1-bridge").exists()


def test_a_woken_rule_does_not_answer_for_what_another_rule_narrows(lay_out):
    lay_out({**GIT, "project/opencode.json": {"permission": {"shell": "ask"}}})
    lay_out(
        {"project/.opencode/agent/twin.md": markdown('permission:\n  "*": ask\n  bash:\n    rm *: allow')}
    )
    lay_out({"project/.opencode/agents/twin.md": markdown("permission:\n  bash: allow")})
    findings = [finding for finding in migrate("project") if finding.code == "narrower"]
    calls = [decision.call_after for finding in findings for decision in finding.data.decisions]
    assert "shell" in [action for action, _ in calls]


def test_an_agent_that_a_folder_above_revives_is_an_error_until_it_is_off(lay_out):
    lay_out({"work/.opencode/agent/review.md": markdown("mode: primary")})
    lay_out({"work/app/opencode.json": {"agent": {"review": {"disable": True}}}})
    for _ in range(2):
        finding = only("agent-revived", migrate("work/app"))
        assert (finding.severity, finding.data.name) == ("error", "review")
    lay_out({"work/app/.opencode/opencode.json": {"agents": {"review": {"disabled": True}}}})
    assert "agent-revived" not in [finding.code for finding in migrate("work/app")]


def test_a_global_prompt_for_plans_that_the_project_had_lifted_is_named(lay_out):
    lay_out({f"{GLOBAL}/opencode.json": {"permission": {"edit": {"../*": "ask"}}}})
    lay_out({**GIT, "project/opencode.json": {"permission": {"edit": "allow"}}})
    narrower = decisions("global-narrower", migrate("project", include_global=True, options=RESTATING))
    assert any(agent == "plan" and rule[1].endswith("/.opencode/plan/*") for agent, rule in narrower)


def test_two_files_for_one_agent_in_a_folder_above_are_each_compared(lay_out):
    lay_out({"work/.opencode/agent/twin.md": markdown("mode: subagent")})
    lay_out({"work/.opencode/agents/twin.md": markdown("mode: subagent\npermission: allow")})
    lay_out({"work/app/opencode.json": {"permission": {"bash": "deny"}}})
    errors = [finding for finding in migrate("work/app") if finding.severity == "error"]
    assert "twin" in [decision.agent for finding in errors for decision in finding.data.decisions]


def test_general_that_a_folder_above_made_primary_is_said_to_delegate_no_more(lay_out):
    lay_out({"work/.opencode/agent/general.md": markdown("mode: all")})
    lay_out({"work/app/opencode.json": ASK_EDIT})
    assert ("general", ("subagent", "*", "deny")) in decisions("global-narrower", migrate("work/app"))


def test_an_agent_that_the_project_switches_on_again_gets_its_global_rules_restated(lay_out):
    lay_out({f"{GLOBAL}/opencode.json": {"agent": {"review": {"disable": True}}}})
    lay_out({f"{GLOBAL}/agent/review.md": markdown("permission:\n  skill: ask")})
    lay_out({**GIT, "project/opencode.json": {"agent": {"review": {"disable": False}}}})
    migrate("project", include_global=True, options=RESTATING)
    rules = json.loads(Path("project/opencode.json").read_text())["agents"]["review"]["permissions"]
    assert {"action": "skill", "resource": "*", "effect": "ask"} in rules


@pytest.mark.parametrize(
    ("name", "written", "forgotten"),
    [("general", {}, "description"), ("review", {"model": "a/b", "color": "#112233"}, "color, model")],
)
def test_what_v2_forgets_of_an_agent_that_is_switched_on_again_is_named(lay_out, name, written, forgotten):
    lay_out({f"{GLOBAL}/opencode.json": {"agent": {name: {**written, "disable": True}}}})
    lay_out({**GIT, "project/opencode.json": {"agent": {name: {"disable": False, "mode": "subagent"}}}})
    assert only("agent-differs", migrate("project")).detail.endswith(f"V2 forgets its {forgotten}.")


def test_an_agent_that_is_switched_on_again_in_full_has_lost_nothing(lay_out):
    lay_out({f"{GLOBAL}/opencode.json": {"agent": {"general": {"disable": True}}}})
    general = {"disable": False, "mode": "subagent", "description": "Helps."}
    lay_out({**GIT, "project/opencode.json": {"agent": {"general": general}}})
    assert "agent-differs" not in [finding.code for finding in migrate("project")]


def test_the_guard_is_written_where_a_migrated_global_agent_opens_the_shell(lay_out):
    explore = {"permission": {"external_directory": "ask", "s*": "deny"}}
    lay_out({f"{GLOBAL}/opencode.json": {"agent": {"explore": explore}}})
    lay_out({**GIT, "project/opencode.json": {"permission": {"*": "ask"}}})
    migrate("project", include_global=True, options=RESTATING)
    assert Path("project/.opencode/v1-bridge/behaviours/guard-shell-paths.js").exists()
