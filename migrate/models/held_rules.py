"""The lists of rules that the guard of `--keep-v1` goes by. A call gets the strictest of their decisions."""

from collections.abc import Sequence

from ..opencode.behaviours import LIST_FILE, V1_RULES
from ..setups import Files
from .guards import listed_in
from .rules import STRICTNESS, Agent, Block, Reading, Rule


def add_held_rules(reading: Reading, files: Files) -> None:
    assert reading.blank
    for folder in reading.guards[V1_RULES]:
        path = f"{folder}/{LIST_FILE}"
        data = listed_in(files, folder)[V1_RULES]
        if not isinstance(data, dict) or not isinstance(data.get("agents", {}), dict):
            continue
        defaults = rules_in(data.get("defaults"), path)
        for agent in (*reading.agents.values(), reading.blank):
            own = data.get("agents", {}).get(agent.name, data.get("others"))
            *blocks, closing = with_defaults(agent, defaults)
            agent.held += ((*blocks, Block(2, rules_in(own, path), "agent"), closing),)


def with_defaults(agent: Agent, defaults: Sequence[Rule]) -> tuple[Block, ...]:
    """They follow the built-in rules, so that every written one overrides them."""
    *blocks, closing = agent.blocks
    built_in = [block for block in blocks if block.level == "built-in"]
    written = [block for block in blocks if block.level != "built-in"]
    return (*built_in, Block(2, defaults, "top"), *written, closing)


def rules_in(listed: object, path: str) -> list[Rule]:
    """Nothing is counted on from a list that has been damaged."""
    if not isinstance(listed, list):
        return []
    rules = []
    for item in listed:
        if not isinstance(item, dict):
            return []
        action, resource, effect = (item.get(key) for key in ("action", "resource", "effect"))
        if not (isinstance(action, str) and isinstance(resource, str) and effect in tuple(STRICTNESS)):
            return []
        rules.append(Rule(action, resource, str(effect), path, 1, None, native=True))
    return rules
