"""Configuration around a project, in variables and in files of any name."""

import json
from pathlib import Path

import ocmigrate
import pytest
from ocmigrate import Options
from ocmigrate.opencode import locations
from ocmigrate.report.coverage import coverage_in_brief
from ocmigrate.report.json_report import project_record

from tests.samples import rules
from tests.support import read_tree, write_tree

NO_PUSH = {"permission": {"bash": {"*": "ask", "git push *": "deny"}}}
ANY_COMMAND = {"permission": {"bash": {"*": "allow"}}}
ASK_EDIT = {"permission": {"edit": "ask"}}
WRITE_LIFTS = {"permission": {"edit": "deny", "write": "allow"}}
GLOBAL = "home/.config/opencode"
GIT = {"project/.git/HEAD": ""}
PUSH = ("build", "shell", "git push origin")
OUTSIDE = ("build", "external_directory", "/srv/x/*")
DEPLOYER = "---\nname: deployer\nmode: subagent\n---\nHelp.\n"


@pytest.fixture
def lay_out(tmp_path, monkeypatch, home):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    monkeypatch.setattr(locations, "managed_folder", lambda: tmp_path / "managed")
    monkeypatch.chdir(tmp_path)

    def write(files, **variables):
        write_tree(tmp_path, files)
        for name, value in variables.items():
            monkeypatch.setenv(f"OPENCODE_{name}", value)

    return write


def migrate(*paths, **arguments):
    """The findings of a write, after which a second run has nothing to do."""
    outcomes = ocmigrate.apply(ocmigrate.plan(*paths, **arguments))
    assert "failed" not in [outcome.status for outcome in outcomes]
    assert not any(plan.changes for plan in ocmigrate.plan(*paths, **arguments))
    return [finding for outcome in outcomes for finding in outcome.plan.findings]


def errors(findings):
    return [finding for finding in findings if finding.severity == "error"]


def only(code, findings):
    (finding,) = [finding for finding in findings if finding.code == code]
    return finding


def effects(call, start="project"):
    """On V1, and on V2, whose releases must agree."""
    on_v1, *on_v2 = ocmigrate.explain(*call, start=start)
    (effect,) = {answer.effect for answer in on_v2}
    return on_v1.effect, effect


def on_v2(call, start="project"):
    return effects(call, start)[1]


def test_the_profile_replaces_the_global_folder_on_v2(lay_out):
    lay_out({**GIT, "project/opencode.json": ASK_EDIT, f"{GLOBAL}/opencode.json": NO_PUSH})
    assert effects(PUSH) == ("deny", "deny")
    lay_out({}, CONFIG_DIR="nothing-there")
    assert effects(PUSH) == ("deny", "allow")
    (audit,) = ocmigrate.audit("project")
    dead = [finding for finding in audit.findings if finding.code == "dead-rule"]
    assert dead
    assert all("OPENCODE_CONFIG_DIR" in finding.advice and finding.data.decisions for finding in dead)
    migrate("project", options=Options(restate_global=True))
    assert on_v2(PUSH) == "deny"


def test_no_default_is_left_to_a_global_folder_that_the_profile_replaces(lay_out):
    lay_out(GIT | {"project/opencode.json": ASK_EDIT, f"{GLOBAL}/opencode.json": NO_PUSH}, CONFIG_DIR="other")
    migrate("project", include_global=True, options=Options(restate_global=True))
    assert on_v2(OUTSIDE) == "ask"


def test_a_default_that_only_the_replaced_global_folder_has_is_an_error(lay_out):
    restored = {"permissions": [{"action": "external_directory", "resource": "*", "effect": "ask"}]}
    lay_out(
        GIT | {"project/opencode.json": ASK_EDIT, f"{GLOBAL}/opencode.json": restored}, CONFIG_DIR="other"
    )
    assert any("OPENCODE_CONFIG_DIR" in finding.advice for finding in errors(migrate("project")))


def test_a_profile_that_is_the_projects_own_folder_comes_first_on_v2(lay_out):
    files = {"project/opencode.json": ANY_COMMAND, "project/.opencode/opencode.json": NO_PUSH}
    lay_out(GIT | files, CONFIG_DIR="project/.opencode")
    assert effects(PUSH) == ("deny", "allow")
    migrate("project")
    assert on_v2(PUSH) == "deny"


@pytest.mark.parametrize("name", ["team.json", "config/team.jsonc", "team.conf", "config.json"])
def test_a_config_file_of_any_name_is_migrated(lay_out, tmp_path, name):
    lay_out({**GIT, f"project/{name}": WRITE_LIFTS})
    assert not errors(migrate(f"project/{name}"))
    assert sorted(read_tree(tmp_path / "project").keys() - {".git/HEAD"}) == [name]
    lay_out({}, CONFIG=f"project/{name}")
    assert on_v2(("build", "edit", "a.txt")) == "deny"


@pytest.mark.parametrize(
    "content",
    [
        {"name": "app", "version": "1.0.0", "scripts": {}},
        {"permissions": {"allow": ["Bash(ls)"]}, "model": "opus"},
        {"$schema": "https://example.com/other.json", "agents": {}},
        {"plugins": ["react"]},
        "{ not json",
    ],
)
def test_another_programs_file_is_left_alone(lay_out, content):
    lay_out({**GIT, "project/other.json": content})
    assert not any(plan.changes for plan in ocmigrate.plan("project/other.json"))


def test_the_named_file_in_a_project_is_written_and_undone_with_it(lay_out, tmp_path):
    lay_out(
        {**GIT, "project/team.json": WRITE_LIFTS, "project/opencode.json": NO_PUSH},
        CONFIG="project/team.json",
    )
    before = read_tree(tmp_path / "project")
    (outcome,) = ocmigrate.apply(ocmigrate.plan("project"))
    assert not errors(outcome.plan.findings)
    assert on_v2(("build", "edit", "a.txt")) == "deny"
    ocmigrate.undo(outcome.run)
    assert read_tree(tmp_path / "project") == before


def test_a_named_file_elsewhere_is_proved_and_not_written(lay_out, tmp_path):
    lay_out({**GIT, "project/opencode.json": NO_PUSH, "team.json": WRITE_LIFTS}, CONFIG="team.json")
    assert only("global-unmigrated", migrate("project")).file.endswith("team.json")
    assert json.loads((tmp_path / "team.json").read_text()) == WRITE_LIFTS


@pytest.mark.parametrize(
    "runs", [[["home/project"], ["home/.opencode"]], [["home/project", "home/.opencode"]]]
)
def test_no_default_is_restored_in_the_home_layer(lay_out, runs):
    closed = {"permission": {"external_directory": "deny"}}
    lay_out({"home/project/.git/HEAD": "", "home/project/opencode.json": closed})
    lay_out({"home/.opencode/opencode.json": {"permission": {"bash": "ask"}}})
    for paths in runs:
        assert not errors(migrate(*paths))
    assert (on_v2(OUTSIDE, "home/project"), on_v2(PUSH, "home/project")) == ("deny", "ask")


def test_no_default_lands_above_a_global_rule_in_a_named_file(lay_out):
    closed = {"permission": {"external_directory": "deny"}}
    lay_out({**GIT, "team.json": ASK_EDIT, f"{GLOBAL}/opencode.json": closed}, CONFIG="team.json")
    migrate("team.json")
    assert on_v2(OUTSIDE) == "deny"


def test_a_deny_above_the_git_root_is_named(lay_out, tmp_path):
    above = {"permission": {"bash": "deny"}, "model": "acme/large"}
    lay_out({**GIT, "project/opencode.json": ASK_EDIT, "opencode.json": above})
    findings = migrate("project")
    narrower = only("global-narrower", findings)
    assert narrower.file == (tmp_path / "opencode.json").as_posix()
    assert narrower.data.decisions
    assert "sets model" in only("read-by-one-version", findings).detail


def test_an_allow_above_the_git_root_lifts_nothing(lay_out):
    lay_out({**GIT, "project/opencode.json": NO_PUSH, ".opencode/opencode.json": ANY_COMMAND})
    assert errors(ocmigrate.audit("project")[0].findings)
    assert not errors(migrate("project", options=Options(assume_v1=True, restate_global=True)))
    assert on_v2(PUSH) == "deny"


def test_a_nested_repository_keeps_v1s_decisions(lay_out):
    wide = {"permission": {"edit": "allow", "external_directory": "allow"}}
    lay_out({**GIT, "project/opencode.json": wide, "project/toolbox/.git": "gitdir: elsewhere"})
    (alone,) = ocmigrate.plan("project")
    assert [item.path for item in alone.unproved if item.path] == ["toolbox"]
    findings = migrate("project", recursive=True)
    assert not errors(findings)
    assert "outer-restated" in [finding.code for finding in findings]
    assert on_v2(("plan", "edit", "a.txt"), "project/toolbox") == "deny"
    assert on_v2(OUTSIDE, "project/toolbox") == "ask"


def test_a_nested_repository_that_nothing_lifts_gets_no_file(lay_out, tmp_path):
    lay_out({**GIT, "project/opencode.json": NO_PUSH, "project/toolbox/.git": "gitdir: elsewhere"})
    migrate("project", recursive=True)
    assert [path.name for path in (tmp_path / "project/toolbox").iterdir()] == [".git"]


@pytest.mark.parametrize(
    ("package", "mark"),
    [
        ("packages/opencode", "README.md"),
        ("opencode", "package.json"),
        ("api", "pyvenv.cfg"),
        ("api/inner", "../pyvenv.cfg"),
        ("build", "CACHEDIR.TAG"),
        ("vendor/lib", "README.md"),
    ],
)
def test_no_package_is_passed_over(lay_out, package, mark):
    folder = f"project/{package}"
    lay_out({**GIT, "project/opencode.json": NO_PUSH, f"{folder}/opencode.json": ANY_COMMAND})
    lay_out({f"{folder}/{mark}": "{}"})
    assert not errors(migrate("project"))
    assert (on_v2(PUSH, folder), on_v2(("build", "shell", "ls"), folder)) == ("deny", "allow")


@pytest.mark.parametrize("parent", ["project", "home"])
def test_without_git_the_parent_is_merged_and_not_written(lay_out, tmp_path, parent):
    app = f"{parent}/app"
    lay_out({f"{parent}/opencode.json": NO_PUSH, f"{app}/opencode.json": ANY_COMMAND})
    assert effects(PUSH, app) == ("deny", "allow")
    assert not errors(migrate(app))
    assert (on_v2(PUSH, app), on_v2(("build", "shell", "ls"), app)) == ("deny", "allow")
    assert json.loads((tmp_path / parent / "opencode.json").read_text()) == NO_PUSH


def test_holding_against_a_parent_copies_no_global_rule(lay_out, tmp_path):
    private = {"permission": {"bash": {"*": "ask", "my-script *": "deny"}}}
    lay_out({"project/opencode.json": NO_PUSH, "project/app/opencode.json": ANY_COMMAND})
    lay_out({f"{GLOBAL}/opencode.json": private})
    assert errors(migrate("project/app"))
    assert "my-script" not in (tmp_path / "project/app/opencode.json").read_text()


def test_a_rule_follows_a_global_agent_to_its_id_on_v2(lay_out):
    no_deployer = {"permission": {"task": {"deployer": "deny"}}}
    lay_out({**GIT, "project/opencode.json": no_deployer, f"{GLOBAL}/agent/ship.md": DEPLOYER})
    assert only("global-unmigrated", ocmigrate.audit("project")[0].findings).data.decisions
    findings = migrate("project")
    assert only("name-followed", findings).data.rules == (("subagent", "ship", "deny"),)
    assert not errors(findings)
    assert on_v2(("build", "subagent", "ship")) == "deny"


@pytest.mark.parametrize("entry", [{"disable": True}, {"permission": {"bash": "deny"}}])
def test_an_entry_that_misses_a_global_agent_is_an_error(lay_out, entry):
    lay_out({**GIT, "project/opencode.json": {"agent": {"deployer": entry}}})
    lay_out({f"{GLOBAL}/agent/ship.md": DEPLOYER})
    assert any("ship" in finding.detail for finding in errors(migrate("project")))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PERMISSION", {"bash": {"login swordfish": "deny"}}),
        ("CONFIG_CONTENT", {"permission": {"edit": {"swordfish": "deny"}, "write": "allow"}}),
        ("CONFIG_CONTENT", {"permission": {"edit": "swordfish"}}),
    ],
)
def test_a_variable_is_named_and_no_part_of_it_shown(lay_out, name, value):
    lay_out({**GIT, "project/opencode.json": NO_PUSH}, **{name: json.dumps(value)})
    for plan in (*ocmigrate.plan("project"), *ocmigrate.audit("project")):
        report = json.dumps(project_record(ocmigrate.Outcome(plan)))
        assert "swordfish" not in report
        assert any(finding.data.decisions or finding.code == "source-unproved" for finding in plan.findings)


def test_the_managed_folder_outranks_the_project(lay_out):
    lay_out({**GIT, "project/opencode.json": ANY_COMMAND, "managed/opencode.json": NO_PUSH})
    assert effects(PUSH) == ("deny", "deny")
    lay_out({"managed/opencode.json": "{ broken"})
    assert only("source-unproved", migrate("project")).file.endswith("managed/opencode.json")


def test_a_project_that_only_v2_is_told_to_ignore(lay_out):
    lay_out({**GIT, "project/opencode.json": NO_PUSH | {"snapshot": False}}, CONFIG_PROJECT_DISABLE="1")
    assert effects(PUSH) == ("deny", "allow")
    findings = migrate("project")
    assert only("project-disabled", findings)
    assert errors(findings)


def test_a_check_is_decided_by_the_repository_alone(lay_out):
    lay_out({**GIT, "project/opencode.json": {"permissions": rules("shell * ask")}})

    def checked():
        return list(
            ocmigrate.stream_plans(ocmigrate.find_targets(["project"], know_global=False), purpose="check")
        )

    alone = checked()
    lay_out({"opencode.json": NO_PUSH, "managed/opencode.json": NO_PUSH, "project/team.json": NO_PUSH})
    lay_out({}, CONFIG="project/team.json", PERMISSION='{"edit": "deny"}')
    assert checked() == alone


def test_the_report_lists_what_was_read_and_left_out(space):
    space.write({"opencode.json": ASK_EDIT})
    assert "Outside the proof" not in space.run("--no-global").err
    space.write_global({"opencode.json": NO_PUSH, "config.json": {}})
    assert "Outside the proof: your own settings" in space.run("--no-global").err
    assert "Outside the proof" not in space.run().err
    assert "~/.config/opencode/config.json (global, V1 only)" in space.run("--verbose").err
    (project,) = space.run("--format", "json").json["projects"]
    assert [source["layer"] for source in project["sources"]] == ["global", "global", "plain"]
    assert {"remote", "organisation"} <= {item["reason"] for item in project["outside_proof"]}


def test_an_agent_of_the_home_layer_that_changes_its_mode_is_named(lay_out):
    lay_out({"home/project/.git/HEAD": "", "home/project/opencode.json": ASK_EDIT})
    lay_out({"home/.opencode/agent/review.md": "Review.\n"})
    assert only("outer-agent-differs", migrate("home/project")).data.name == "review"


def test_a_nested_repository_is_not_written_if_the_project_around_it_cannot_be(lay_out, tmp_path):
    lay_out({**GIT, "project/opencode.json": NO_PUSH})
    lay_out({"project/toolbox/.git": "gitdir: elsewhere", "project/toolbox/opencode.json": ASK_EDIT})
    plans = ocmigrate.plan("project", recursive=True)
    (tmp_path / "project/opencode.json").write_text("{}")
    assert [outcome.written for outcome in ocmigrate.apply(plans)] == [False, False]


def test_agents_that_only_one_version_reads_are_named(lay_out):
    lay_out({**GIT, "project/opencode.json": ASK_EDIT, ".opencode/agent/above.md": "Help.\n"})
    lay_out({f"{GLOBAL}/agent/docs.md": "Write.\n"}, CONFIG_DIR="profile")
    findings = migrate("project")
    assert "above" in only("outer-agent-differs", findings).detail
    assert only("agent-lost", findings).data.name == "docs"


def test_a_default_that_a_file_above_lifts_is_restored(lay_out):
    lay_out({**GIT, "project/opencode.json": ASK_EDIT, "opencode.json": {"permission": {"e*": "allow"}}})
    lay_out({f"{GLOBAL}/opencode.json": {"permission": {"external_directory": {"/data/*": "allow"}}}})
    assert "outer-restated" in [finding.code for finding in migrate("project")]
    assert on_v2(OUTSIDE) == "ask"


def test_one_folder_that_a_file_above_opens_is_an_error_and_leaves_a_global_deny_alone(lay_out):
    above = {"permission": {"external_directory": {"/data/*": "allow"}}}
    lay_out({**GIT, "project/opencode.json": ASK_EDIT, "opencode.json": above})
    lay_out({f"{GLOBAL}/opencode.json": {"permission": {"external_directory": {"/srv/*": "deny"}}}})
    decisions = [decision for finding in errors(migrate("project")) for decision in finding.data.decisions]
    assert "external_directory" in [decision.call_after[0] for decision in decisions]
    assert on_v2(OUTSIDE) == "deny"


def decisions(code, findings):
    found = [decision for one in findings if one.code == code for decision in one.data.decisions]
    return {(decision.agent, decision.rule_before, decision.rule_after) for decision in found}


def test_an_agent_of_a_variable_that_changes_its_mode_is_named(lay_out):
    content = json.dumps({"agent": {"review": ASK_EDIT}})
    lay_out({**GIT, "project/opencode.json": ASK_EDIT}, CONFIG_CONTENT=content)
    finding = only("agent-differs", migrate("project"))
    assert (finding.field, finding.data.name) == ("OPENCODE_CONFIG_CONTENT", "review")


def test_a_global_rule_that_a_named_file_had_replaced_is_named(lay_out):
    lay_out({f"{GLOBAL}/opencode.json": {"permission": {"read": "ask"}}, **GIT})
    lay_out({"project/opencode.json": ASK_EDIT})
    lay_out({"team.json": {"permission": {"read": {"notes/*": "ask"}}}}, CONFIG="team.json")
    narrower = decisions("global-narrower", migrate("project"))
    assert ("build", ("read", "*", "allow"), ("read", "*", "ask")) in narrower


def test_an_allow_that_explore_loses_with_its_variable_is_named(lay_out):
    lay_out({**GIT, "project/opencode.json": ASK_EDIT}, PERMISSION='{"read": {"keys/*": "allow"}}')
    narrower = decisions("global-narrower", migrate("project"))
    assert ("explore", ("read", "keys/*", "allow"), ("read", "*.env", "ask")) in narrower


def test_a_rule_above_the_git_root_is_not_taken_for_v2s_own_way(lay_out):
    lay_out({**GIT, "project/opencode.json": ASK_EDIT, "opencode.json": {"permission": {"*": "ask"}}})
    lay_out({"project/.opencode/agent/review.md": "Review.\n", f"{GLOBAL}/agent/docs.md": "Write.\n"})
    lay_out({f"{GLOBAL}/opencode.json": {"permission": {"external_directory": {"/data/*": "deny"}}}})
    findings = migrate("project")
    narrower = {before for _, before, _ in decisions("global-narrower", findings)}
    assert ("external_directory", "/tmp/opencode/*", "allow") in narrower
    wider = decisions("global-unmigrated", findings)
    assert ("docs", ("question", "*", "deny"), ("*", "*", "ask")) in wider
    assert on_v2(("review", "question", "*")) == "deny"


def test_settings_from_above_the_git_root_are_compared(lay_out):
    server = {"type": "local", "command": ["true"]}
    above = {"mcp": {"docs": server}, "provider": {"acme": {"options": {"baseURL": "http://127.0.0.1:9"}}}}
    lay_out({**GIT, ".opencode/opencode.json": above})
    lay_out({"project/opencode.json": {"mcp": {"docs": {**server, "enabled": False}}}})
    findings = migrate("project")
    assert only("mcp-starts", findings).data.name == "docs"
    assert "the provider acme" in only("outer-setting-differs", findings).detail


def test_a_provider_that_only_v1_saw_refused_is_an_error(lay_out):
    lay_out({**GIT, "project/opencode.json": ASK_EDIT})
    lay_out({"home/.opencode/opencode.json": {"disabled_providers": ["acme"]}})
    assert only("provider-reopened", errors(migrate("project"))).data.name == "acme"


def test_an_agent_above_a_project_without_git_that_changes_its_name_is_named(lay_out):
    lay_out({"work/project/opencode.json": ASK_EDIT, "work/.opencode/agent/ship.md": DEPLOYER})
    finding = only("outer-agent-differs", migrate("work/project"))
    assert (finding.data.name, finding.data.new_name) == ("deployer", "ship")


def test_a_restated_rule_leaves_long_output_open(lay_out):
    asks = {"agent": {"build": {"permission": {"external_directory": {"$HOME/*": "ask"}}}}}
    lay_out({**GIT, "project/opencode.json": {"permission": {"*": "deny"}}})
    lay_out({"home/.opencode/opencode.json": asks})
    migrate("project", options=Options(assume_v1=True, restate_global=True))
    assert on_v2(("build", "external_directory", "~/.local/share/opencode/tool-output/*")) == "allow"


def test_a_config_may_be_created_only_to_keep_an_agent_off(lay_out):
    lay_out({**GIT, "project/.opencode/agent/build.md": "Build.\n"})
    lay_out({"project/pkg/opencode.json": {"agent": {"build": {"disable": True}}}})
    migrate("project", options=Options(assume_v1=True))
    assert "build" in json.loads(read_tree(Path("project/pkg"))[".opencode/opencode.json"])["agents"]


def test_a_restated_list_does_not_lift_the_prompt_of_the_global_folder(lay_out):
    own = {"permission": {"external_directory": {"~/notes/*": "deny"}, "docs_search": "ask"}}
    lay_out({**GIT, "project/opencode.json": ASK_EDIT, f"{GLOBAL}/opencode.json": own})
    lay_out({"opencode.json": {"permission": {"docs_*": "ask"}}})
    assert not errors(migrate("project", include_global=True, options=Options(restate_global=True)))
    assert on_v2(("explore", *OUTSIDE[1:])) == "ask"


def test_a_global_rule_that_the_project_replaced_does_not_let_plan_spawn_general(lay_out):
    lay_out({**GIT, "project/opencode.json": {"permission": {"task": {"team/*": "deny"}}}})
    lay_out({f"{GLOBAL}/opencode.json": {"permission": {"task": "ask"}}})
    (plan,) = ocmigrate.plan("project")
    wider = decisions("global-unmigrated", plan.findings)
    assert ("plan", "deny", "ask") in [(agent, old[2], new[2]) for agent, old, new in wider]
    migrate("project", options=Options(restate_global=True))
    assert on_v2(("plan", "subagent", "general")) == "deny"


def test_a_woken_prompt_does_not_lift_the_deny_on_the_plan_folder(lay_out):
    lay_out({**GIT, "project/opencode.json": {"permission": {"write": "ask"}}})
    migrate("project")
    assert on_v2(("plan", "edit", "~/.opencode/plan/a.md")) == "deny"


def test_plan_that_a_restated_rule_revives_in_a_nested_repository_keeps_v1s_default(lay_out):
    outer = {"agent": {"plan": {"disable": True}}}
    lay_out({**GIT, "project/opencode.json": outer, "project/toolbox/.git": "gitdir: elsewhere"})
    lay_out({f"{GLOBAL}/opencode.json": {"tools": {"edit": True}, "permission": {"bash": "deny"}}})
    lay_out({"project/toolbox/opencode.json": {"permission": {"bash": "ask"}}})
    lay_out({f"{GLOBAL}/agent/plan.md": "---\npermission:\n  webfetch: deny\n---\n"})
    options = Options(assume_v1=True, restate_global=True)
    migrate("project", recursive=True, include_global=True, options=options)
    assert on_v2(("plan", "subagent", "general"), "project/toolbox") == "deny"


def test_each_file_above_that_changes_an_agents_mode_is_named(lay_out):
    lay_out({"work/project/opencode.json": ASK_EDIT, "work/.opencode/agent/docs.md": "Write.\n"})
    lay_out({"work/.opencode/opencode.json": {"agent": {"docs": {"steps": 3}}}})
    named = [finding.file for finding in migrate("work/project") if finding.code == "outer-agent-differs"]
    assert sorted(Path(file).name for file in named) == ["docs.md", "opencode.json"]


def test_a_global_prompt_for_explore_that_misses_a_projects_mcp_resources_is_named(lay_out):
    server = {"docs": {"type": "local", "command": ["true"]}}
    lay_out({**GIT, "project/opencode.json": {"mcp": server}})
    lay_out({f"{GLOBAL}/agents/explore.md": "---\npermission:\n  read: ask\n---\n"})
    narrower = [one for one in migrate("project", include_global=True) if one.code == "global-narrower"]
    assert "opencode_read_mcp_resource" in [one.call_after[0] for it in narrower for one in it.data.decisions]


def test_a_repeated_default_that_lets_an_outer_agent_ask_questions_is_named(lay_out):
    lay_out({"work/opencode.json": {"permission": {"{env:ACTION}": "deny"}}})
    lay_out({"work/.opencode/agent/ops.md": "---\npermission:\n  bash: allow\n---\nOperate.\n"})
    lay_out({"work/project/opencode.json": {"permission": {"read": {"*.env.*": "allow"}}}})
    (plan,) = ocmigrate.plan("work/project", options=Options(assume_v1=True, restate_global=True))
    wider = decisions("global-cancelled", plan.findings)
    assert ("ops", ("question", "*", "deny"), ("question", "*", "allow")) in wider


@pytest.mark.parametrize("agent", [DEPLOYER, "---\nmode: subagent\n---\nHelp.\n"])
def test_a_default_that_a_file_above_lifts_is_named_whatever_v2_calls_the_agent(lay_out, agent):
    lay_out({"work/opencode.json": {"permission": {"*": "ask"}}, f"{GLOBAL}/agent/ship.md": agent})
    lay_out({"work/project/.git/HEAD": "", "work/project/opencode.json": ASK_EDIT})
    (plan,) = ocmigrate.plan("work/project")
    wider = [rules for _, *rules in decisions("global-unmigrated", plan.findings)]
    assert [("question", "*", "deny"), ("*", "*", "ask")] in wider


@pytest.mark.parametrize(("folder", "is_job"), [("work/.opencode", True), (GLOBAL, False)])
def test_a_broken_agent_outside_the_project_is_named(lay_out, folder, is_job):
    lay_out({f"{folder}/agent/helper.md": "---\ntools:\n  bash: false\nno pair\n---\nHelp.\n"})
    lay_out({"work/project/opencode.json": ASK_EDIT})
    (plan,) = ocmigrate.plan("work/project")
    (named,) = [item for item in plan.unproved if (item.path or "").endswith("helper.md")]
    assert "V2 drops the agent helper" in named.what
    assert ("source-unproved" in [finding.code for finding in plan.findings]) == is_job
    assert ("helper.md" in coverage_in_brief(plan)) != is_job


def test_a_rule_copied_for_another_agent_does_not_hide_that_general_cannot_delegate(lay_out):
    lay_out({f"{GLOBAL}/opencode.json": {"agent": {"docs": {"permission": {"*": "allow", "task": "deny"}}}}})
    agents = {"general": {"mode": "primary"}, "docs": {"permission": {"*": "allow"}}}
    lay_out({**GIT, "project/opencode.json": {"agent": agents}})
    findings = migrate("project", options=Options(assume_v1=True, restate_global=True))
    (copied,) = [finding for finding in findings if finding.code == "global-restated"]
    assert ("subagent", "*", "deny") in copied.data.rules
    assert ("general", ("*", "*", "allow"), ("subagent", "*", "deny")) in decisions("narrower", findings)


def test_a_global_wildcard_that_v1_kept_off_the_shell_does_not_spare_the_guard(lay_out):
    agent = {"permission": {"bash": "allow", "s*": "ask"}}
    lay_out({f"{GLOBAL}/opencode.json": {"agent": {"general": agent}}})
    lay_out({**GIT, "project/opencode.json": {"permission": {"*": "ask"}}})
    migrate("project", include_global=True)
    assert Path("project/.opencode/v1-bridge/behaviours/guard-shell-paths.js").exists()
