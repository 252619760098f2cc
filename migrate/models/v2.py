"""What V2 makes of a stack of files, its compatibility layer and its silent drops included.

V2 keeps the files apart, converts each by itself, and joins their rule lists.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ..opencode.behaviours import V1_RULES
from ..opencode.permissions import BuiltInRule, permission_facts
from ..opencode.releases import Release, Traits, v2_releases
from ..setups import Setup, Source, once_for_each_setup
from .guards import loaded_guards
from .rules import Agent, Block, Reading, Rule, Unread, built_in
from .stacks import v2_stack
from .v1_merge import mcp_servers
from .v2_definitions import (
    V2Definition,
    ignored_fields,
    json_definitions,
    markdown_definition,
    why_agent_is_dropped,
    why_command_is_dropped,
)
from .v2_rules import native_rules as native_rules
from .v2_rules import top_level_rules, v1_agent_rules


class _ShippedBlocks(NamedTuple):
    defaults: Block
    by_agent: dict[str, Block]
    closing: Block


def read_v2(setup: Setup, start: str = "", release: Release | None = None) -> Reading:
    """By default, the reading of the newest release. All users of the set-up share that one."""
    if release is None:
        reading, _ = _newest_reading(setup, start)
        return reading
    return _read(setup, start, Traits(release), release.closing_rules)


@once_for_each_setup
def _newest_reading(setup: Setup, start: str) -> tuple[Reading, Traits]:
    newest = v2_releases()[0]
    traits = Traits(newest)
    return _read(setup, start, traits, newest.closing_rules), traits


def _read(setup: Setup, start: str, traits: Traits, closing_rules: tuple[BuiltInRule, ...]) -> Reading:
    reading = Reading({}, {})
    top_rules: list[Rule] = []
    definitions: list[V2Definition] = []
    sources = v2_stack(setup, start)
    reading.guards = loaded_guards(setup.files, sources)
    for source in sources:
        if source.kind == "config":
            top_rules += top_level_rules(source, traits)
            definitions += _read_config(source, reading)
        elif source.kind == "command":
            _read_command(source, reading)
        elif source.kind != "skill":
            definitions.append(markdown_definition(source, traits))
    _build_agents(reading, Block(2, top_rules, "top"), definitions, traits, _shipped_blocks(closing_rules))
    if V1_RULES in reading.guards:
        from .held_rules import add_held_rules  # Few set-ups have this guard.

        add_held_rules(reading, setup.files)
    return reading


def _read_config(source: Source, reading: Reading) -> list[V2Definition]:
    """Adds its commands and servers to the reading, and returns its definitions of agents."""
    root = source.document.root
    rules = root.get("permissions")
    if rules and rules.node.kind != "list":
        reading.ignored.append(Unread(source, rules, "it is not a list of rules"))
    for entry in root.members_at("command") + root.members_at("commands"):
        reading.commands[entry.key] = source
    reading.servers = tuple(dict.fromkeys([*reading.servers, *mcp_servers(root)]))
    definitions, replaced = json_definitions(source)
    reading.ignored += replaced
    return definitions


def _read_command(source: Source, reading: Reading) -> None:
    if drop := why_command_is_dropped(source):
        reading.dropped.append(drop)
    else:
        reading.commands[source.name] = source


def _build_agents(
    reading: Reading, top: Block, definitions: Iterable[V2Definition], traits: Traits, shipped: _ShippedBlocks
) -> None:
    for name, facts in permission_facts().v2.agents.items():
        reading.agents[name] = Agent(name, facts.mode, (shipped.defaults, shipped.by_agent[name], top))
    for definition in definitions:
        name = definition.name
        if drop := why_agent_is_dropped(definition, traits):
            reading.dropped.append(drop)
            continue
        reading.ignored += ignored_fields(definition)
        if switch := definition.switch:
            reading.agents.pop(name, None)
            reading.disabled[name] = definition.source, switch
            continue
        # Any later layer revives an agent, with nothing of what it had before.
        agent = reading.agents.setdefault(name, Agent(name, "primary", (shipped.defaults, top)))
        if reading.disabled.pop(name, None):
            agent.is_revived = True
        agent.blocks += (_block_of(definition, traits),)
        _add_fields(agent, definition)
    for agent in reading.agents.values():
        with_rules = [block for block in agent.blocks if block.rules]
        agent.blocks = (*with_rules, shipped.closing)
    reading.blank = Agent("", "primary", (shipped.defaults, top, shipped.closing))


def _block_of(definition: V2Definition, traits: Traits) -> Block:
    if definition.native:
        return Block(2, native_rules(definition.node, definition.source), "agent")
    return Block(2, v1_agent_rules(definition.node, definition.source, traits), "agent")


def _add_fields(agent: Agent, definition: V2Definition) -> None:
    node = definition.node
    agent.definitions.append((definition.source, definition.entry))
    if definition.always_primary:
        agent.mode = "primary"
    elif mode := node.value_at("mode"):
        agent.mode = mode
    if hidden := node.get("hidden"):
        agent.hidden = hidden.value is True
    prompt = definition.prompt
    if prompt is not None:
        agent.prompt = prompt


@cache
def _shipped_blocks(closing_rules: tuple[BuiltInRule, ...]) -> _ShippedBlocks:
    facts = permission_facts().v2
    by_agent = {name: built_in(2, agent.rules) for name, agent in facts.agents.items()}
    return _ShippedBlocks(built_in(2, facts.defaults), by_agent, built_in(2, closing_rules))


def distinct_readings(setup: Setup, start: str) -> dict[str, Reading]:
    """The newest release's reading, and each other one that differs in more than its closing rules."""
    newest, *older = v2_releases()
    reading, traits = _newest_reading(setup, start)
    readings = {newest.version: reading}
    if not traits.mattered:
        return readings
    for release in older:
        reading = read_v2(setup, start, release)
        if _essence(reading) != _essence(readings[newest.version]):
            readings[release.version] = reading
    return readings


def _essence(reading: Reading) -> object:
    agents = []
    for agent in reading.agents.values():
        *blocks, _closing = agent.blocks
        agents.append((agent.name, agent.mode, [block.rules for block in blocks]))
    return agents, list(reading.commands)


def tool_policies(setup: Setup, start: str) -> list[Rule]:
    """Hard limits on `action:resource`. The last match wins, and the lowest file comes last."""
    configs = [source for source in v2_stack(setup, start) if source.kind == "config"]
    configs.sort(key=lambda source: not source.place.is_managed)  # Its policies alone are read first.
    rules = []
    for source in reversed(configs):
        for item in source.document.root.members_at("policies"):
            action, resource, effect = map(item.node.value_at, ("action", "resource", "effect"))
            if action == "tool.use" and isinstance(resource, str) and effect in ("allow", "deny"):
                rules.append(Rule.written(action, resource, effect, source, item, native=True))
    return rules
