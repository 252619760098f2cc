"""What each model makes of small set-ups. `tests/live/` shows that the real programs agree."""

import pytest
from ocmigrate.models.baseline import read_baseline
from ocmigrate.models.calls import Calls, expanded, project_deciding
from ocmigrate.models.rules import Block, Rule, written_rules
from ocmigrate.models.stacks import v1_stack, v2_stack
from ocmigrate.models.v1 import read_v1
from ocmigrate.models.v2 import distinct_readings, read_v2, tool_policies
from ocmigrate.opencode.releases import v2_releases

from tests.in_memory import CONFIG, GLOBAL, HOME, OWN_CONFIG, native, setup_of, v1
from tests.samples import markdown, rules

AGENT = ".opencode/agents/a.md"
INNER = ".opencode/opencode.json"
LAYERS = [
    OWN_CONFIG,
    f"{GLOBAL}/config.json",
    f"{GLOBAL}/agents/a.md",
    "~/.opencode/opencode.json",
    "/above/opencode.json",
    "app/.opencode/opencode.json",
    "app/opencode.json",
    "app-other/opencode.json",
    AGENT,
    INNER,
    CONFIG,
]


def written(blocks):
    return [str(rule) for block in blocks for rule in block.rules if rule.file]


def paths(stack, start, **fields):
    return [source.path for source in stack(setup_of(dict.fromkeys(LAYERS, "{}"), **fields), start)]


def test_the_order_in_which_v1_reads():
    assert paths(v1_stack, "app") == [
        f"{GLOBAL}/config.json",
        OWN_CONFIG,
        CONFIG,
        "app/opencode.json",
        f"{GLOBAL}/agents/a.md",
        "app/.opencode/opencode.json",
        INNER,
        AGENT,
        "~/.opencode/opencode.json",
    ]


def test_the_order_in_which_v2_reads():
    assert paths(v2_stack, "app", below_home=True) == [
        OWN_CONFIG,
        f"{GLOBAL}/agents/a.md",
        "/above/opencode.json",
        CONFIG,
        "app/opencode.json",
        "~/.opencode/opencode.json",
        INNER,
        AGENT,
        "app/.opencode/opencode.json",
    ]
    assert "~/.opencode/opencode.json" not in paths(v2_stack, "app")


@pytest.mark.parametrize("stack", [v1_stack, v2_stack])
@pytest.mark.parametrize(
    ("start", "inside"), [("app", True), ("app/x", True), ("app-other", False), ("", False)]
)
def test_a_folder_counts_only_for_the_starts_inside_it(stack, start, inside):
    assert ("app/opencode.json" in paths(stack, start)) == inside


@pytest.mark.parametrize(
    ("lower", "upper", "on_v1", "on_v2"),
    [
        (v1(bash={"*": "ask", "a": "deny"}), v1(bash={"*": "allow"}), "bash * allow|bash a deny", None),
        (v1(bash="deny"), v1(bash={"a": "allow"}), "bash a allow", "shell * deny|shell a allow"),
        (v1(bash={"a": "deny"}), v1(bash="ask"), "bash * ask", "shell a deny|shell * ask"),
        (
            v1(bash={"*": "ask", "10": "ask"}),
            v1(bash={"9": "deny"}),
            "bash 9 deny|bash 10 ask|bash * ask",
            None,
        ),
        ({"permission": "ask"}, {}, "* * ask", "* * ask"),
        ({"tools": {"write": False, "patch": True}}, {}, "edit * allow", "edit * deny|edit * allow"),
        (v1(bash="ask"), {"tools": {"bash": False}}, "bash * ask", "shell * ask|shell * deny"),
        (
            {"agent": {"build": {"tools": {"write": False, "bash": True}} | v1(bash="ask")}},
            {},
            "edit * deny|bash * ask",
            "edit * deny|shell * ask",
        ),
        ({"mode": {"build": v1(bash="ask")}}, {"agent": {"build": v1(bash="deny")}}, "bash * ask", None),
        ({"agents": {"build": native("shell * ask") | v1(bash="deny")}}, {}, "", "shell * ask"),
    ],
)
def test_v1_merges_and_v2_joins(lower, upper, on_v1, on_v2):
    setup = setup_of({CONFIG: lower, INNER: upper})
    assert "|".join(written(read_v1(setup).agents["build"].blocks)).replace('"', "") == on_v1
    if on_v2 is not None:
        assert "|".join(written(read_v2(setup).agents["build"].blocks)).replace('"', "") == on_v2


@pytest.mark.parametrize(
    ("files", "on_v1", "on_v2"),
    [
        ({AGENT: "Hi.\n"}, ("all", "Hi.", False), ("primary", "Hi.", False)),
        ({".opencode/modes/a.md": markdown("mode: all")}, *[("primary", "Prompt.", False)] * 2),
        ({CONFIG: {"mode": {"a": {"mode": "all"}}}}, *[("primary", None, False)] * 2),
        (
            {
                CONFIG: {"agent": {"a": {"mode": "subagent", "prompt": "p", "hidden": True}}},
                INNER: {"agent": {"a": {}}},
            },
            *[("subagent", "p", True)] * 2,
        ),
    ],
)
def test_the_fields_of_an_agent(files, on_v1, on_v2):
    agents = [read(setup_of(files)).agents["a"] for read in (read_v1, read_v2)]
    assert [(agent.mode, agent.prompt, agent.hidden) for agent in agents] == [on_v1, on_v2]


def test_v1_goes_by_name_and_v2_by_path():
    setup = setup_of({AGENT: markdown("name: b"), ".opencode/commands/c.md": markdown("name: d")})
    before, after = read_v1(setup), read_v2(setup)
    assert (list(before.agents)[-1], list(before.commands)) == ("b", ["d"])
    assert (list(after.agents)[-1], list(after.commands)) == ("a", ["c"])
    assert before.agents["b"].where == (AGENT, 1, "agent.b")


def test_only_v2_revives_an_agent_by_a_later_layer():
    setup = setup_of({CONFIG: {"agent": {"a": {"disable": True}}}, AGENT: "Hi."})
    assert ("a" in read_v1(setup).agents, list(read_v1(setup).disabled)) == (False, ["a"])
    assert ("a" in read_v2(setup).agents, list(read_v2(setup).disabled)) == (True, [])


@pytest.mark.parametrize("name", ["build", "explore"])
def test_v1_opens_the_folders_of_references(name):
    references = {"a": "/a/", "b": {"path": "~/b"}, "c": "owner/repo"}
    agent = read_v1(setup_of({CONFIG: {"references": references}})).agents[name]
    outside = [rule.resource for rule in agent.rules if rule.action == "external_directory"]
    assert outside[-4:-1] == ["/a/*", "~/b/*", "~/.local/share/opencode/repos/github.com/owner/repo/*"]


@pytest.mark.parametrize(("effect", "reopened"), [("deny", False), ("ask", True)])
def test_v1_reopens_its_output_folder_unless_that_very_pattern_is_denied(effect, reopened):
    permission = v1(external_directory={"~/.local/share/opencode/tool-output/*": effect})
    assert (read_v1(setup_of({CONFIG: permission})).agents["build"].rules[-1].effect == "allow") == reopened


@pytest.mark.parametrize(
    ("config", "actions"),
    [
        ({"subagent_depth": 0}, []),
        ({"subagent_depth": 1}, []),
        ({"experimental": {"subagent_depth": 2}}, ["task"]),
        ({"subagent_depth": 2} | v1(task="ask"), []),
        ({"subagent_depth": 2, "experimental": {"primary_tools": ["bash"]}}, ["task", "bash"]),
        (
            {"subagent_depth": 2, "experimental": {"primary_tools": ["bash"]}} | native("subagent * ask"),
            ["bash"],
        ),
    ],
)
def test_what_is_denied_to_an_agent_while_it_is_spawned(config, actions):
    spawned = read_baseline(setup_of({CONFIG: config})).agents["general"].spawned
    assert [rule.plain for block in spawned for rule in block.rules] == [
        (name, "*", "deny") for name in actions
    ]


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        (AGENT, "", "empty"),
        (AGENT, markdown("model: sonnet"), "no provider"),
        (AGENT, markdown("permissions:\n  bash: deny"), "not a list"),
        (AGENT, markdown("temperature: 1\ncolor: red"), "neither hex nor"),
        (AGENT, markdown("temperature: 1\ncolor: accent\nmodel: sonnet"), None),
        (AGENT, markdown("color: '#aabbcc'\nmodel: a/b"), None),
        (".opencode/commands/a.md", markdown("model: sonnet"), "no provider"),
    ],
)
def test_what_every_release_drops_whole(path, text, reason):
    for release in v2_releases():
        reading = read_v2(setup_of({path: text}), "", release)
        assert ("a" in reading.agents | reading.commands) == (reason is None)
        assert [reason in drop.reason for drop in reading.dropped] == [True] * (reason is not None)


def test_a_release_has_a_reading_of_its_own_only_where_it_differs():
    assert len(distinct_readings(setup_of({AGENT: "Hi."}), "")) == 1
    setup = setup_of({AGENT: markdown("color: accent")})
    kept = [release.native_agents_take_theme_colors for release in v2_releases()]
    assert ["a" in read_v2(setup, "", release).agents for release in v2_releases()] == kept
    assert len(distinct_readings(setup, "")) > 1


@pytest.mark.parametrize(
    "files",
    [
        {CONFIG: {"permission": {"apply_patch": "deny"}}},
        {CONFIG: {"agent": {"a": {"tools": {"apply_patch": False}}}}},
        {AGENT: markdown("temperature: 1\npermissions: [{action: shell, resource: x, effect: deny}]")},
    ],
)
def test_each_trait_brings_in_the_older_release(files):
    assert list(distinct_readings(setup_of(files), "")) == [release.version for release in v2_releases()]


@pytest.mark.parametrize(
    ("upper", "expected"),
    [
        ([("b", "ask")], [("*", "allow"), ("a", "deny"), ("b", "ask")]),
        ([("b", "ask"), ("**", "deny"), ("c", "allow")], [("*", "deny"), ("c", "allow")]),
    ],
)
def test_rules_before_the_last_one_for_everything_do_not_decide(upper, expected):
    lower = [("dead", "deny"), ("*", "allow"), ("a", "deny")]
    blocks = [Block(2, [Rule("shell", *rule) for rule in part], "top") for part in (lower, upper)]
    decisions, deciding = project_deciding(blocks, Calls("bash", "shell"), HOME)
    assert list(decisions) == expected
    assert [rule.effect for rule in deciding] == [effect for _, effect in expected]


@pytest.mark.parametrize(
    ("config", "field", "reason"),
    [
        ({"agents": {"a": {"prompt": "p", "system": "p", "model": "a/b#c"}}}, "agents.a.prompt", "as native"),
        ({"agents": {"a": {"request": {}}}}, "agents.a.request", "model option"),
        ({"agent": {"a": {"top_p": 1, "name": "a", "model": "a/b"}}}, "agent.a.top_p", "model option"),
        ({"agent": {"a": {"system": "p", "description": "#1"}}}, "agent.a.system", "as V1"),
        ({"agent": {"a": {"model": "a/b#c"}}}, "agent.a.model", "as V1"),
        ({"agent": {"a": {}}, "agents": {"a": {}}}, "agent.a", "agents.a replaces it"),
        ({"permissions": {"bash": "deny"}}, "permissions", "not a list"),
    ],
)
def test_what_v2_ignores(config, field, reason):
    (ignored,) = read_v2(setup_of({CONFIG: config})).ignored
    assert ignored.entry.field == field
    assert reason in ignored.reason


def test_the_lowest_file_has_the_last_policy():
    files = {OWN_CONFIG: {"policies": rules("tool.use a deny")}}
    files[CONFIG] = {"policies": rules("tool.use b allow", "provider.use c deny", "tool.use d ask")}
    assert [rule.resource for rule in tool_policies(setup_of(files), "")] == ["b", "a"]


def test_the_baseline_has_a_list_for_each_order_of_the_dialects():
    config = v1(a="deny") | native("b * deny") | {"agent": {"build": v1(c="deny") | native("d * deny")}}
    agent = read_baseline(setup_of({CONFIG: config})).agents["build"]
    orders = ["".join(rule[0] for rule in written(blocks)) for blocks in (agent.blocks, *agent.also)]
    assert orders == ["abcd", "badc"]


def test_the_baseline_has_a_list_without_leftovers():
    agent = read_baseline(
        setup_of({CONFIG: {"agents": {"a": {"mode": "subagent"} | v1(bash="allow")}}})
    ).agents["a"]
    assert (agent.mode, written(agent.blocks)) == ("subagent", ['bash "*" allow'])
    assert list(map(written, agent.also)) == [[]]


@pytest.mark.parametrize(
    ("lower", "upper", "runs"),
    [
        ({"agents": {"a": {"disabled": True}}}, {}, False),
        ({"agents": {"a": {"disable": True}}}, {}, False),
        ({"agents": {"a": {"disabled": False, "disable": True}}}, {}, False),
        ({"agent": {"a": {"disabled": True}}}, {"agent": {"a": {"disable": False}}}, False),
        ({"agent": {"a": {"disable": True}}}, {"agents": {"a": {}}}, False),
        ({"agent": {"a": {"disable": True}}}, {"agents": {"a": {"disabled": False}}}, True),
        ({"agent": {"a": {"disable": True}}}, {"agent": {"a": {"disable": False}}}, True),
    ],
)
def test_the_baseline_heeds_the_switch_of_either_dialect(lower, upper, runs):
    assert ("a" in read_baseline(setup_of({CONFIG: lower, INNER: upper})).agents) == runs


@pytest.mark.parametrize(
    ("action", "pattern", "on_v1", "on_v2"),
    [
        ("read", "~", HOME, HOME),
        ("read", "~/a", f"{HOME}/a", f"{HOME}/a"),
        ("read", "~a", "~a", "~a"),
        ("read", "$HOME/a", f"{HOME}/a", f"{HOME}/a"),
        ("read", "$HOMEa", f"{HOME}a", "$HOMEa"),
        ("shell", "~/a", f"{HOME}/a", "~/a"),
        ("shell", "ls {env:HOME}", f"ls {HOME}", f"ls {HOME}"),
    ],
)
def test_how_each_version_expands_home(action, pattern, on_v1, on_v2):
    assert [expanded(Rule(action, pattern, "deny"), version, HOME) for version in (1, 2)] == [on_v1, on_v2]


@pytest.mark.parametrize(("action", "shown"), [("read", 'read "~/a"'), ("shell", 'shell "/home/you/a"')])
def test_a_call_is_shown_with_nobodys_home(action, shown):
    assert Calls(action, action).shown(f"{HOME}/a", HOME) == shown


def test_a_switch_that_is_false_switches_nothing_off():
    assert "a" in read_v2(setup_of({CONFIG: {"agents": {"a": {"disabled": False}}}})).agents


def test_a_native_entry_belongs_to_the_baseline_and_keeps_the_mode_below_it():
    files = {OWN_CONFIG: {"agent": {"a": {"mode": "subagent"}}}, CONFIG: {"agents": {"a": native("a * ask")}}}
    reading = read_baseline(setup_of(files))
    agent = reading.agents["a"]
    assert (agent.mode, agent.where) == ("subagent", (CONFIG, 3, "agents.a"))
    assert [entry.field for _, entry in agent.definitions] == ["agent.a", "agents.a"]
    assert list(written_rules(reading).values()) == [agent]


def test_every_dot_folder_beats_a_deeper_plain_one_on_v2():
    deep = "a/rather/deep/package"
    setup = setup_of({INNER: {}, f"{deep}/opencode.json": {}})
    assert v2_stack(setup, deep)[-1].path == INNER


def test_of_two_files_with_one_name_v1_takes_a_single_one():
    files = {AGENT: markdown("name: b\npermission: deny"), ".opencode/agents/b.md": "Hi."}
    assert written(read_v1(setup_of(files)).agents["b"].blocks) == []


def test_v2_reads_on_after_a_definition_that_it_drops():
    agents = {"a": {"model": "sonnet"}, "b": {"model": {"providerID": "p", "model": "m"}}}
    reading = read_v2(setup_of({CONFIG: {"agents": agents}}))
    assert ("a" in reading.agents, "b" in reading.agents) == (False, True)


def test_an_agent_that_a_native_entry_switches_on_again_has_its_v1_rules():
    files = {
        CONFIG: {"agent": {"a": {"disable": True} | v1(bash="deny")}},
        INNER: {"agents": {"a": {"disabled": False}}},
    }
    assert written(read_baseline(setup_of(files)).agents["a"].blocks) == ['bash "*" deny']
