"""The rules as the user wrote them: V1's reading of the V1 parts, plus the native parts.

Where both forms decide a call, the stricter wins. No single list can say that, so such an agent has two:
one with V1's rules last and one with the native rules last. An agent's V1 rules beat native top-level rules
in both, as they do in both versions.
"""

from dataclasses import replace

from ..setups import Setup, Source
from ..syntax.tree import Entry, Node
from . import v1, v2
from .rules import Agent, Block, Reading, Rule


def read_baseline(setup: Setup, start: str = "") -> Reading:
    reading = v1.read_v1(setup, start, keep_disabled=True)
    top: list[Rule] = []
    own: dict[str, list[Rule]] = {}
    read_by_v1 = {source.path for source in v1.stack(setup, start)}
    for source in v2.stack(setup, start):
        root = source.document.root
        if source.path not in read_by_v1:
            continue
        if source.kind == "config":
            top += v2.native_rules(root, source)
            reading.commands |= {entry.key: source for entry in root.members_at("commands")}
            for key in ("agent", "mode", "agents"):
                for entry in root.members_at(key):
                    _add_native(reading, own, entry.key, source, entry, entry.node, new=key == "agents")
        elif source.kind in ("agent", "mode"):
            _add_native(reading, own, v1.identity(source), source, None, root, new=False)
    reading.agents = {name: agent for name, agent in reading.agents.items() if name not in reading.disabled}
    native_top = Block(2, top, "top")
    for agent in (*reading.agents.values(), reading.blank):
        if agent and (top or own.get(agent.name)):
            _interleave(agent, native_top, Block(2, own.get(agent.name, ()), "agent"))
    return reading


def _add_native(
    reading: Reading,
    own: dict[str, list[Rule]],
    name: str,
    source: Source,
    entry: Entry | None,
    node: Node,
    *,
    new: bool,
) -> None:
    """`new` marks an entry of `agents`, which V1's reading does not hold."""
    switch = node.get("disabled") or (node.get("disable") if new else None)
    if switch and switch.value is True:
        reading.disabled[name] = source, switch
    elif switch and (new or not node.get("disable")):
        reading.disabled.pop(name, None)
    assert reading.blank
    agent = reading.agents.setdefault(name, replace(reading.blank, name=name, definitions=[]))
    if (source, entry) not in agent.definitions:
        agent.definitions.append((source, entry))
    own.setdefault(name, []).extend(v2.native_rules(node, source))
    if new:
        agent.mode = node.value_at("mode") or agent.mode
        leftovers = Block(1, v1.agent_rules(node, source), "agent")
        agent.blocks = _insert(agent.blocks, leftovers) if leftovers.rules else agent.blocks


def _insert(blocks: tuple[Block, ...], block: Block) -> tuple[Block, ...]:
    """After the written rules, and before the rule with which V1 ends every list."""
    return (*blocks[:-1], block, blocks[-1]) if v1.is_closing(blocks[-1]) else (*blocks, block)


def _interleave(agent: Agent, native_top: Block, native_own: Block) -> None:
    written = [at for at, block in enumerate(agent.blocks) if block.level != "built-in"]
    tail = agent.blocks[-1:] if v1.is_closing(agent.blocks[-1]) else ()
    head = agent.blocks[: written[0] if written else len(agent.blocks) - len(tail)]
    v1_top = tuple(block for block in agent.blocks if block.level == "top")
    v1_own = tuple(block for block in agent.blocks if block.level == "agent")
    agent.blocks = (*head, *v1_top, native_top, *v1_own, native_own, *tail)
    if written:
        agent.also = (*head, native_top, native_own, *v1_top, *v1_own, *tail)
    if any(rule.action == "subagent" for block in (native_top, native_own) for rule in block.rules):
        agent.spawned = tuple(
            Block(1, (r for r in block.rules if r.file), "spawn") for block in agent.spawned
        )
