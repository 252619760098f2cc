"""The proof of permissions, on migrations that are written by hand: faithful ones, and faulty ones."""

import pytest
from ocmigrate.findings import Decision
from ocmigrate.opencode.platforms import scratch_folders

from tests.in_memory import CONFIG, HOME, OWN_CONFIG, codes_on, native, v1, verdict_on
from tests.samples import markdown

AGENT = ".opencode/agents/a.md"
V1_DENY = "permission:\n  bash: deny"
NATIVE_DENY = "permissions:\n  - {action: shell, resource: '*', effect: deny}"
GUARDED = {CONFIG: v1(bash="deny")}


def test_a_faithful_migration():
    verdict = verdict_on(GUARDED, {CONFIG: native("shell * deny")}, changes_anything=True)
    assert (verdict.findings, verdict.stricter, verdict.unrestored) == ([], False, True)
    assert verdict.agents == {"build", "plan", "general", "explore"}
    assert [rule.plain for rule in verdict.rules] == [("shell", "*", "deny")]


def test_a_widening_in_a_start_below_the_root():
    (finding,) = verdict_on({"pkg/opencode.json": v1(bash="deny")}, {"pkg/opencode.json": native()}).findings
    assert (finding.code, finding.file, finding.line) == ("widening", "pkg/opencode.json", 3)
    assert finding.detail.endswith("for build, plan, general, explore, started in pkg.")


def test_a_widening_on_the_older_release_only():
    before = {AGENT: markdown(f"mode: all\ntemperature: 1\n{V1_DENY}")}
    assert codes_on(before, {AGENT: markdown(f"mode: all\n{NATIVE_DENY}")}) == []
    assert codes_on(before, {AGENT: markdown(f"mode: all\ntemperature: 1\n{NATIVE_DENY}")}) == ["widening"]


def test_a_rule_that_is_dead_already_in_an_unwritten_file_is_held_back():
    before = {CONFIG: v1(edit="deny", write="allow")}
    assert codes_on(before, {CONFIG: native("edit * deny")}, on_disk=before) == ["held-back"]


def test_a_rule_that_dies_by_writing_only_some_files_is_a_widening():
    inner = ".opencode/opencode.json"
    before = {CONFIG: native(), inner: v1(bash="deny")}
    moved = {CONFIG: native("shell * deny"), inner: native()}
    assert codes_on(before, moved) == []
    assert codes_on(before, moved, on_disk={**moved, CONFIG: before[CONFIG]}) == ["widening"]


def test_an_agent_that_is_wider_and_only_appears_by_writing_some_files_is_a_widening():
    before = {AGENT: markdown(f"name: b\nmode: all\n{V1_DENY}")}
    after = {".opencode/agents/b.md": markdown(f"mode: all\n{NATIVE_DENY}")}
    assert codes_on(before, after, on_disk={".opencode/agents/b.md": markdown("mode: all")}) == ["widening"]


@pytest.mark.parametrize("home", ["~", "$HOME"])
@pytest.mark.parametrize(("effect", "codes"), [("deny", ["widening"]), ("ask", [])])
def test_the_exception_for_home_in_a_command_covers_no_deny(home, effect, codes):
    before = {CONFIG: v1(bash={f"{home}/bin/x": effect})}
    after = {CONFIG: native(f"shell {home}/bin/x {effect}")}
    assert codes_on(before, after) == ["widening"]
    assert codes_on(before, after, lost_guards={"guard-shell-home"}) == codes


def test_a_deny_of_home_in_a_command_passes_with_its_absolute_spelling():
    after = {CONFIG: native("shell ~/bin/x deny", "shell /*/bin/x deny")}
    assert "widening" not in codes_on({CONFIG: v1(bash={"~/bin/x": "deny"})}, after)


@pytest.mark.parametrize(
    ("before", "after", "widens"),
    [
        ("{env:A}", "ask", True),
        ("{env:A}", "allow", True),
        ("ask", "{env:A}", True),
        ("deny", "{env:A}", True),
        ("{env:A}", "{env:B}", True),
        ("{env:A}", "{env:A}", False),
        ("{env:A}", "deny", False),
        ("allow", "{env:A}", False),
    ],
)
def test_an_effect_from_the_environment_is_taken_at_its_worst(before, after, widens):
    codes = codes_on({CONFIG: v1(bash=before)}, {CONFIG: native(f"shell * {after}")})
    assert ("widening" in codes) == widens


@pytest.mark.parametrize(
    ("permission", "lines", "call"),
    [
        ({"docs_*": "deny"}, [], ("docs_", "*")),
        ({"task": {"x": "deny"}}, ["task x deny"], ("subagent", "x")),
        ({"edit": {"../a": "deny"}}, ["edit /parent/a deny"], ("edit", "/a")),
        ({"edit": {"../a": "deny"}}, ["edit /a deny"], ("edit", "/x/a")),
        ({"edit": {"../../a": "deny"}}, ["edit /a deny"], ("edit", "/x/a")),
        ({"edit": {"../../a": "deny"}}, ["edit /parent/a deny"], ("edit", "/a")),
        (
            {"edit": {"../a": "deny"}},
            ["edit /a deny", "edit /parent/a deny", "edit ?:/* deny"],
            ("edit", "/x/a"),
        ),
        ({"edit": {"../*": "deny"}}, ["edit /* deny"], ("edit", "C:/x")),
        ({"edit": {"*": "deny", "*/a/*": "allow"}}, ["edit * deny", "edit */a/* allow"], ("edit", "/a/x")),
        ({"edit": {"*": "deny", "D*": "allow"}}, ["edit * deny", "edit D* allow"], ("edit", "D:/x")),
        ({"edit": {"*/*/*/a": "deny"}}, ["edit */*/*/a deny"], ("edit", "/x/a")),
        ({"read": {"mcp:s:a": "deny"}}, ["read mcp:s:a deny"], ("opencode_read_mcp_resource", "s:a")),
        ({"read": "deny"}, ["read * deny"], ("opencode_read_mcp_resource", "…:…")),
        ({"external_directory": {"~/a": "deny"}}, [], ("external_directory", f"{HOME}/a")),
    ],
)
def test_every_kind_of_call_is_compared(permission, lines, call):
    findings = verdict_on({CONFIG: v1(**permission)}, {CONFIG: native(*lines)}).findings
    widenings = [finding for finding in findings if finding.code == "widening"]
    decisions = [decision for finding in widenings for decision in finding.data.decisions]
    assert [decision.call_after for decision in decisions if decision.agent == "build"] == [call]


def test_listing_a_servers_resources_is_compared():
    mcp = {"mcp": {"s": {"type": "remote"}}}
    lines = ["read * deny", "opencode_read_mcp_resource * deny"]
    before = {CONFIG: mcp | v1(read="deny")}
    assert codes_on(before, {CONFIG: mcp | native(*lines)}) == ["widening"]
    assert codes_on(before, {CONFIG: mcp | native(*lines, "opencode_list_mcp_resources s deny")}) == []


def test_a_finding_carries_every_agent_start_and_rule_that_it_stands_for():
    before = {CONFIG: v1(bash={"~/x*": "deny"}), "pkg/opencode.json": {}}
    after = {CONFIG: native("shell /*a allow", "shell /*b ask"), "pkg/opencode.json": {}}
    (finding,) = (
        one for one in verdict_on(before, after).findings if one.code == "widening" and "build" in one.detail
    )
    assert "started in" not in finding.detail
    decisions = finding.data.decisions
    assert {decision.start for decision in decisions} == {"", "pkg"}
    assert {decision.agent for decision in decisions} == {"build", "plan", "general", "explore"}
    assert len(decisions) == 2 * 4 * 3
    command = f"{HOME}/xb"
    denied, asked = ("bash", f"{HOME}/x*", "deny"), ("shell", "/*b", "ask")
    assert Decision("plan", "pkg", ("bash", command), ("shell", command), denied, asked) in decisions


def test_a_narrowing_is_reported_unless_it_is_announced_or_restated():
    before, after, rule = {CONFIG: {}}, {CONFIG: native("shell x deny")}, ("shell", "x", "deny")
    assert codes_on(before, after) == ["narrower"]
    announced = verdict_on(before, after, reported_as_stricter={None: [rule]})
    assert (announced.findings, announced.stricter) == ([], True)
    for_another = verdict_on(before, after, reported_as_stricter={"docs": [rule]})
    assert [finding.code for finding in for_another.findings] == ["narrower"]
    restated = verdict_on(before, after, restated=[rule])
    assert (restated.findings, restated.stricter) == ([], False)


def test_a_restated_rule_excuses_no_widening():
    assert codes_on(GUARDED, {CONFIG: native("shell * ask")}, restated=[("shell", "*", "ask")]) == [
        "widening"
    ]


@pytest.mark.parametrize(("mode", "codes"), [("all", ["narrower"]), ("subagent", [])])
def test_general_cannot_delegate_on_v2(mode, codes):
    general = {"general": {"mode": mode}}
    assert codes_on({CONFIG: {"agent": general}}, {CONFIG: {"agents": general}}) == codes


@pytest.mark.parametrize(
    ("config", "fields", "action"),
    [
        ({}, {"restore": ["external_directory"]}, "external_directory"),
        ({}, {"restore": ["plan"]}, "subagent"),
        ({"subagent_depth": 2, "agent": {"a": {"mode": "all"}}}, {"first": True}, "subagent"),
    ],
)
def test_a_default_that_was_to_be_restored_and_is_not(config, fields, action):
    assert codes_on({CONFIG: config}, {CONFIG: config}) == []
    findings = verdict_on({CONFIG: config}, {CONFIG: config}, **fields).findings
    found = {(one.code, decision.call_after[0]) for one in findings for decision in one.data.decisions}
    assert found == {("widening", action)}


@pytest.mark.parametrize(("first", "code"), [(True, "default-left-to-global"), (False, "maybe-v1")])
def test_defaults_that_nobody_chose_to_lose(first, code):
    (finding,) = verdict_on({CONFIG: {}}, {CONFIG: {}}, first=first, chose_v2_defaults=False).findings
    assert (finding.code, finding.file, finding.line) == (code, CONFIG, 1)
    assert {decision.call_after[0] for decision in finding.data.decisions} == {
        "external_directory",
        "subagent",
    }


def test_a_rule_for_a_file_that_moves():
    before = {CONFIG: v1(edit={"old.js": "deny"}, bash={"rm old.js": "deny"})}
    kept, moves = ["edit old.js deny", "shell rm old.js deny"], {"old.js": "new.js"}
    findings = verdict_on(before, {CONFIG: native(*kept)}, moves=moves).findings
    calls = {(one.code, *decision[2:4]) for one in findings for decision in one.data.decisions}
    assert calls == {
        ("widening", ("edit", "old.js"), ("edit", "new.js")),
        ("widening", ("bash", "rm old.js"), ("shell", "rm new.js")),
    }
    both = native(*kept, "edit new.js deny", "shell rm new.js deny")
    assert "widening" not in codes_on(before, {CONFIG: both}, moves=moves)


def test_a_native_rule_for_the_path_of_an_agent_that_is_renamed():
    rules, agent = {CONFIG: native("subagent a deny")}, markdown("name: b\nmode: all")
    assert codes_on(rules | {AGENT: agent}, rules | {".opencode/agents/b.md": agent}) == ["widening"]


def test_a_rule_for_the_name_of_a_skill_that_keeps_its_folder():
    skill = {".opencode/skills/folder/SKILL.md": markdown("name: ship")}
    before = skill | {CONFIG: v1(skill={"ship": "deny"})}
    findings = verdict_on(before, skill | {CONFIG: native("skill ship deny")}).findings
    found = {(finding.code, finding.data.name, finding.data.new_name) for finding in findings}
    assert found == {("widening", "ship", "folder"), ("skill-missed", "ship", "folder")}


def test_a_rule_for_the_name_of_a_personal_skill():
    before = {"~/.config/opencode/skills/folder/SKILL.md": markdown("name: ship")}
    before[CONFIG] = v1(skill={"ship": "deny"})
    assert codes_on(before, {CONFIG: native("skill ship deny")}) == ["skill-missed"]


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ({"agent": {"a": {}}}, {}, "agent-lost"),
        ({"agent": {"a": {}}}, {"agents": {"a": {}}}, "agent-differs"),
        ({"mode": {"a": {"prompt": "p"}}}, {"agents": {"a": {"system": "q"}}}, "agent-differs"),
        ({"command": {"a": {}}}, {}, "command-lost"),
        ({"agent": {"a": {"disable": True}}}, {"agents": {"a": {}}}, "widening"),
    ],
)
def test_a_definition_that_changes(before, after, code):
    (finding,) = verdict_on({CONFIG: before}, {CONFIG: after}).findings
    assert (finding.code, finding.data.name) == (code, "a")


def test_definitions_that_stay():
    before = {"mode": {"a": {"prompt": "p"}, "b": {"prompt": "{file:b}"}}, "command": {"c": {}}}
    after = {"agents": {"a": {"system": "p"}, "b": {"system": "{file:../b}"}}, "commands": {"c": {}}}
    assert codes_on({CONFIG: before}, {CONFIG: after}) == []
    assert (
        codes_on({CONFIG: {"agent": {"a": {}}}}, {CONFIG: {"agents": {"a": {}}}}, layered_as_v1=False) == []
    )


OWN_DENY = v1(bash={"*": "allow", "rm *": "deny"})
OWN_AGENT = "~/.config/opencode/agents/a.md"
SWITCHED_OFF = {OWN_CONFIG: {"agent": {"a": {"disable": True}}}}


@pytest.mark.parametrize(
    ("personal", "before", "after", "codes"),
    [
        ({OWN_CONFIG: OWN_DENY}, v1(bash={"*": "ask"}), native("shell * ask"), ["global-cancelled"]),
        ({OWN_CONFIG: OWN_DENY}, native("shell * ask"), native("shell * ask"), ["global-overridden"]),
        ({OWN_CONFIG: v1(bash={"rm *": "deny"})}, native("shell * ask"), native("shell * ask"), []),
        ({OWN_CONFIG: v1(edit="deny", write="allow")}, {}, {}, ["global-unmigrated"]),
        (
            {OWN_CONFIG: v1(bash="deny")},
            v1(bash={"ls": "allow"}),
            native("shell ls allow"),
            ["global-narrower"],
        ),
        ({OWN_CONFIG: v1(write="deny")}, {}, {}, []),
        (
            {OWN_CONFIG: {"agents": {"build": native("shell * allow")}, "agent": {"build": v1(bash="deny")}}},
            {},
            {},
            ["global-lifts"],
        ),
        (
            {OWN_AGENT: markdown(f"name: b\n{V1_DENY}")},
            {"mode": {"b": {}}},
            {"agents": {"b": {}}},
            ["agent-differs", "global-unmigrated"],
        ),
        (SWITCHED_OFF, {"mode": {"a": {}}}, {"agents": {"a": {}}}, ["global-cancelled"]),
        (SWITCHED_OFF | {OWN_AGENT: "Hi."}, {}, {}, ["global-unmigrated"]),
        (SWITCHED_OFF, {}, {}, []),
    ],
)
def test_what_is_lost_together_with_the_users_own_layers(personal, before, after, codes):
    assert codes_on(personal | {CONFIG: before}, {CONFIG: after}) == codes


def test_a_native_project_revives_what_the_user_switched_off():
    project = {CONFIG: {"agents": {"a": {}}}}
    assert codes_on(SWITCHED_OFF | project, project, layered_as_v1=False) == ["global-overridden"]


def test_a_built_in_agent_that_the_user_switched_off_needs_no_restored_default():
    before = {OWN_CONFIG: {"agent": {"plan": {"disable": True}}}, CONFIG: {}}
    assert codes_on(before, {CONFIG: {}}, restore=["plan"]) == []


def test_what_v2_restricts_today_is_reported_once_for_each_rule():
    before = {CONFIG: v1(write="deny")}
    (finding,) = verdict_on(before, {CONFIG: native()}, changes_anything=True).findings
    assert (finding.code, finding.line) == ("wider-than-today", 3)
    assert {decision.rule_before for decision in finding.data.decisions} == {("edit", "*", "deny")}


def test_two_dialects_that_disagree():
    before = {CONFIG: v1(bash="deny") | native("shell ls allow")}
    verdict = verdict_on(before, {CONFIG: native("shell * deny")}, changes_anything=True)
    assert [finding.code for finding in verdict.findings] == ["rules-conflict"]
    assert codes_on(before, {CONFIG: native("shell * deny", "shell ls allow")}) == ["widening"]


def test_a_default_of_v1_counts_beside_native_rules():
    before = {CONFIG: native("shell * deny")}
    assert codes_on(before, {CONFIG: native("shell * deny", "read * allow")}) == ["widening"]


def test_a_leftover_that_would_lift_a_rule_is_a_conflict_and_one_that_restricts_is_none():
    def conflicts(top, leftover):
        before = {CONFIG: v1(webfetch=top) | {"agents": {"a": v1(webfetch=leftover)}}}
        return "rules-conflict" in codes_on(before, {CONFIG: {}}, changes_anything=True)

    assert (conflicts("deny", "allow"), conflicts("allow", "deny")) == (True, False)


def test_a_built_in_agent_that_the_project_defines_is_proved_although_the_user_switched_it_off():
    before = {
        OWN_CONFIG: {"agent": {"plan": {"disable": True}}},
        CONFIG: {"agent": {"plan": v1(bash="deny")}},
    }
    assert "widening" in codes_on(before, {CONFIG: {"agents": {"plan": {}}}})


def test_a_project_without_general():
    before, after = {"agent": {"general": {"disable": True}}}, {"agents": {"general": {"disabled": True}}}
    assert codes_on({CONFIG: before}, {CONFIG: after}) == []


def test_only_the_bar_on_general_is_reported_for_its_mode():
    general = {"general": {"mode": "all"}}
    (finding,) = verdict_on({CONFIG: {"agent": general}}, {CONFIG: {"agents": general}}).findings
    assert [(decision.agent, decision.call_after[0]) for decision in finding.data.decisions] == [
        ("general", "subagent")
    ]


@pytest.mark.parametrize("announced", ["web*", "webfetch"])
def test_a_narrowing_may_be_announced_as_written_or_by_its_action(announced):
    after = {CONFIG: native("web* * deny", "websearch * allow")}
    stricter = [(announced, "*", "deny"), ("websearch", "*", "allow")]
    findings = verdict_on({CONFIG: {}}, after, reported_as_stricter={None: stricter}).findings
    assert "webfetch" not in {decision.call_after[0] for one in findings for decision in one.data.decisions}


def test_a_written_allow_that_a_default_of_v2_overrides_is_narrower():
    assert codes_on({CONFIG: v1(read={"*.env": "allow"})}, {CONFIG: native()}) == ["narrower"]


def test_what_no_rule_can_allow_is_not_narrower():
    before = {CONFIG: {"agent": {"build": v1(skill="allow")}}}
    assert codes_on(before, {CONFIG: {"agents": {"build": native("skill * allow")}}}) == []


def test_a_personal_rule_is_not_held_back_with_a_file_of_the_project():
    before = {OWN_CONFIG: OWN_DENY, CONFIG: v1(bash={"*": "ask"})}
    assert codes_on(before, {CONFIG: native("shell * ask")}, on_disk=before) == ["global-cancelled"]


@pytest.mark.parametrize(
    ("config", "lines", "missed"),
    [
        (v1(skill="deny"), ["skill * deny", "skill folder allow"], True),
        (native("skill ship deny"), ["skill ship deny"], True),
        (native("skill * deny", "skill folder allow"), ["skill * deny", "skill folder allow"], False),
    ],
)
def test_a_native_list_may_allow_a_skill_by_its_folder(config, lines, missed):
    before = {"~/.config/opencode/skills/folder/SKILL.md": markdown("name: ship"), CONFIG: config}
    assert ("skill-missed" in codes_on(before, {CONFIG: native(*lines)})) == missed


def test_a_rename_is_checked_after_one_that_is_not_made():
    rules = {CONFIG: native("subagent a deny"), ".opencode/skills/folder/SKILL.md": markdown("name: ship")}
    agent = markdown("name: b\nmode: all")
    assert codes_on(rules | {AGENT: agent}, rules | {".opencode/agents/b.md": agent}) == ["widening"]


def test_each_switched_off_agent_is_checked():
    personal = {OWN_CONFIG: {"agent": {"b": {"disable": True}, "a": {"disable": True}}}}
    assert codes_on(personal | {CONFIG: {"mode": {"a": {}}}}, {CONFIG: {"agents": {"a": {}}}}) == [
        "global-cancelled"
    ]


def test_a_personal_command_is_not_the_projects_to_lose():
    assert codes_on({"~/.config/opencode/commands/a.md": markdown("name: b")}, {}) == []


def test_a_skill_is_checked_after_a_misnamed_agent():
    before = {
        OWN_AGENT: markdown("name: b"),
        "~/.config/opencode/skills/folder/SKILL.md": markdown("name: ship"),
    }
    assert "skill-missed" in codes_on(
        before | {CONFIG: v1(skill={"ship": "deny"})}, {CONFIG: native("skill ship deny")}
    )


def test_the_words_of_a_difference_in_either_dialect():
    (of_v1,) = verdict_on(GUARDED, {CONFIG: native("shell * ask")}).findings
    (of_native,) = verdict_on({CONFIG: native("shell * deny")}, {CONFIG: native("shell * ask")}).findings
    assert of_v1.detail.startswith('V1 denied shell "x" (opencode.json:3), and V2 asks about it (')
    assert of_native.detail.startswith('This rule denies shell "x", and V2 asks about it (')


def test_a_decision_has_each_pattern_as_its_version_matches_it():
    (finding,) = verdict_on({CONFIG: native("shell ~/x deny")}, {CONFIG: native()}).findings
    assert {decision.rule_before for decision in finding.data.decisions} == {("shell", "~/x", "deny")}


def test_a_subagent_is_proved_as_it_is_spawned():
    reserved = {"experimental": {"primary_tools": ["webfetch"]}}
    findings = verdict_on({CONFIG: reserved}, {CONFIG: {}}).findings
    found = {(one.code, decision.agent) for one in findings for decision in one.data.decisions}
    assert found == {("widening", "general"), ("widening", "explore")}


def test_native_markdown_rules_and_native_commands_belong_to_the_baseline():
    assert codes_on({AGENT: markdown(f"mode: all\n{NATIVE_DENY}")}, {AGENT: markdown("mode: all")}) == [
        "widening"
    ]
    assert codes_on({CONFIG: {"commands": {"a": {}}}}, {CONFIG: {}}) == ["command-lost"]


def test_a_leftover_tools_map_lifts_nothing():
    before = {CONFIG: v1(webfetch="deny") | {"agents": {"a": {"mode": "all", "tools": {"webfetch": True}}}}}
    after = {
        CONFIG: native("webfetch * deny") | {"agents": {"a": {"mode": "all"} | native("webfetch * allow")}}
    }
    assert codes_on(before, after) == ["widening"]


def test_each_list_of_a_half_migrated_agent_has_its_widenings_reported():
    before = {CONFIG: v1(webfetch="deny") | native("webfetch * ask")}
    findings = verdict_on(before, {CONFIG: native()}).findings
    assert {decision.rule_before[2] for one in findings for decision in one.data.decisions} == {"ask", "deny"}


def test_only_the_data_folders_may_be_opened_against_the_restored_prompt():
    def codes(folder):
        folders = ("~/.local/share/opencode/tool-output/*", *scratch_folders(), folder)
        after = {
            CONFIG: native(
                "external_directory * ask", *(f"external_directory {one} allow" for one in folders)
            )
        }
        return codes_on({CONFIG: {}}, after, restore=["external_directory"])

    assert (codes("~/.claude/skills/*"), codes("~/.ssh/*")) == ([], ["widening"])
