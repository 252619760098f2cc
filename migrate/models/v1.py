"""What V1 makes of a stack of files: it deep-merges them all, and then builds the agents."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..opencode.permissions import permission_facts
from ..setups import Setup, Source
from .paths.open_folders import opened_by_v1
from .rules import Agent, Block, Origin, Reading, Rule, built_in
from .stacks import identity as identity
from .stacks import v1_stack
from .v1_merge import (
    Leaf,
    Tree,
    agent_tree,
    branch,
    config_tree,
    merge,
    tools_as_permission,
    value_at,
)
from .v1_merge import mcp_servers as mcp_servers


class _SharedBlocks(NamedTuple):
    open_folders: Block
    top: Block
    denies_long_output: bool


class _BuiltInBlocks(NamedTuple):
    before_references: Block
    after_references: Block
    by_agent: dict[str, Block]
    closing: Block


def read_v1(
    setup: Setup, start: str = "", *, keep_disabled: bool = False, leftovers: bool = False
) -> Reading:
    """With `leftovers`, V1 rules in native `agents` entries count too, although V1 ignored them."""
    sources = v1_stack(setup, start)
    config = _merged(sources, leftovers=leftovers)
    origins = _origins(sources)
    configured = _configured_agents(config)
    permission = merge(tools_as_permission(branch(config, "tools")), branch(config, "permission"))
    open_folders = Block(1, opened_by_v1(setup, start, sources), "built-in")
    top = Block(1, _rules(permission), "top")
    shared = _SharedBlocks(open_folders, top, _denies_long_output(top))

    reading = Reading({}, _commands(sources), servers=tuple(branch(config, "mcp")))
    for name in dict.fromkeys([*permission_facts().v1.agents, *configured]):
        fields = branch(configured, name)
        switch = fields.get("disable")
        if isinstance(switch, Leaf) and switch.value is True:
            reading.disabled[name] = switch.source, switch.entry
        if keep_disabled or name not in reading.disabled:
            reading.agents[name] = _agent(name, fields, shared, config)
            reading.agents[name].definitions = origins.get(name, [])
    reading.blank = _agent("", {}, shared, config)
    return reading


def _merged(sources: Sequence[Source], *, leftovers: bool) -> Tree:
    config: Tree = {}
    for source in sources:
        if source.kind == "config":
            config = merge(config, config_tree(source))
            if leftovers:
                config = _with_leftovers(config, source)
        elif source.kind != "command":
            agent = agent_tree(source.document.root, source)
            agent["prompt"] = source.document.body.strip()
            if source.kind == "mode":
                agent["mode"] = "primary"
            config = merge(config, {"agent": {identity(source): agent}})
    return config


def _with_leftovers(config: Tree, source: Source) -> Tree:
    root = source.document.root
    for entry in root.members_at("agents"):
        key = "mode" if root.entry_at("mode", entry.key) else "agent"
        permission = agent_tree(entry.node, source)["permission"]
        config = merge(config, {key: {entry.key: {"permission": permission}}})
    return config


def _origins(sources: Sequence[Source]) -> dict[str, list[Origin]]:
    origins: dict[str, list[Origin]] = {}
    for source in sources:
        if source.kind == "config":
            root = source.document.root
            for entry in root.members_at("agent") + root.members_at("mode"):
                origins.setdefault(entry.key, []).append((source, entry))
        elif source.kind != "command":
            origins.setdefault(identity(source), []).append((source, None))
    return origins


def _commands(sources: Sequence[Source]) -> dict[str, Source]:
    commands: dict[str, Source] = {}
    for source in sources:
        if source.kind == "config":
            commands |= {entry.key: source for entry in source.document.root.members_at("command")}
        elif source.kind == "command":
            commands[identity(source)] = source
    return commands


def _configured_agents(config: Tree) -> Tree:
    """The entries of `mode` are primary agents, and beat those of `agent` from whichever file."""
    modes = branch(config, "mode")
    primaries: Tree = {name: {**branch(modes, name), "mode": "primary"} for name in modes}
    return merge(branch(config, "agent"), primaries)


def _agent(name: str, fields: Tree, shared: _SharedBlocks, config: Tree) -> Agent:
    own = Block(1, _rules(branch(fields, "permission")), "agent")
    agent = Agent(name, "all", _blocks(name, shared, own), hidden=value_at(fields, "hidden") is True)
    if mode := value_at(fields, "mode"):
        agent.mode = str(mode)
    elif shipped := permission_facts().v1.agents.get(name):
        agent.mode = shipped.mode
    prompt = value_at(fields, "prompt")
    if isinstance(prompt, str):
        agent.prompt = prompt
    if while_spawned := list(_rules_while_spawned(agent, config)):
        agent.spawned = (Block(1, while_spawned, "spawn"),)
    return agent


def _blocks(name: str, shared: _SharedBlocks, own: Block) -> tuple[Block, ...]:
    shipped = _built_in_blocks()
    references, top, denies_long_output = shared
    blocks = [shipped.before_references, references, shipped.after_references]
    if name in shipped.by_agent:
        blocks.append(shipped.by_agent[name])
    if name == "explore":  # Its own rules close every outside folder again.
        blocks.append(references)
    blocks += [top, own]
    if not denies_long_output and not _denies_long_output(own):
        blocks.append(shipped.closing)
    return tuple([block for block in blocks if block.rules])


def _denies_long_output(block: Block) -> bool:
    closing = permission_facts().v1.last
    denied = closing.action, closing.resource, "deny"
    return any(rule.plain == denied for rule in block.rules)


def _rules_while_spawned(agent: Agent, config: Tree) -> Iterator[Rule]:
    # At depth 1 no subagent can delegate, whatever its rules say.
    may_nest = value_at(config, "subagent_depth") not in (None, 0, 1)
    if may_nest and not any(rule.action == "task" for rule in agent.rules):
        yield Rule("task", "*", "deny", exception="defaults")
    reserved = config.get("primary_tools")
    if isinstance(reserved, Leaf):
        for tool in reserved.entry.node.members():
            yield Rule.written(tool.value, "*", "deny", reserved.source, tool)


@cache
def _built_in_blocks() -> _BuiltInBlocks:
    facts = permission_facts().v1
    return _BuiltInBlocks(
        before_references=built_in(1, facts.first),
        after_references=built_in(1, facts.defaults),
        by_agent={name: built_in(1, agent.rules) for name, agent in facts.agents.items()},
        closing=built_in(1, [facts.last]),
    )


def is_closing(block: Block) -> bool:
    """Whether it is the built-in rule that follows all written ones."""
    return block is _built_in_blocks().closing


def _rules(permission: Tree) -> list[Rule]:
    rules = []
    for action, patterns in permission.items():
        if not isinstance(patterns, dict):
            patterns = {"*": patterns}
        for resource, leaf in patterns.items():
            assert isinstance(leaf, Leaf)  # Validation has shown it.
            effect, source, entry = leaf
            rules.append(Rule.written(action, resource, str(effect), source, entry))
    return rules
