"""Compares two readings as Windows matches: without regard to case, and with the home folder on a drive."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache

from ..models.calls import Calls, decide, known_actions, outside_paths
from ..models.guards import as_guarded
from ..models.paths.outside_files import Parent
from ..models.rules import Agent, Block, Reading, Rule
from ..opencode.patterns import matches
from ..opencode.platforms import team_homes
from .compare import ALL_WIDENINGS, Comparer, agents_in_both, kinds_of_call
from .differences import Difference

_KEEPS_ITS_CASE = r"(^\$HOME|\{(?:env|file):[^}]*\})"
_DRIVE = "c:/"
_ON_A_DRIVE = (
    outside_paths("read", Parent(1, _DRIVE)),
    outside_paths("edit", Parent(1, _DRIVE)),
    Calls("external_directory", "external_directory", _DRIVE, _DRIVE),
)


def wider_on_windows(before: Reading, after: Reading, home: str) -> Iterator[Difference]:
    """The calls that no exception covers. Raises NotProven."""
    blocks = {block for agent in before.agents.values() for block in agent.blocks}
    otherwise = {block: _actions_matched_otherwise(block) for block in blocks}
    actions = set().union(*otherwise.values())
    if not actions:
        return
    concerned = {
        name: agent for name, agent in before.agents.items() if any(map(otherwise.get, agent.blocks))
    }
    before = replace(before, agents=concerned)
    after = replace(after, agents={name: agent for name, agent in after.agents.items() if name in concerned})
    folder = _CaseFolder()
    before, after = folder.reading(before), folder.reading(as_guarded(after))
    kinds = [calls for calls in (*kinds_of_call(before, after), *_ON_A_DRIVE) if _concerns(actions, calls)]
    _, windows_home = team_homes(home)
    comparer = Comparer(kinds, windows_home.lower(), ALL_WIDENINGS)
    for old, new in agents_in_both(before, after):
        for found in comparer.guarded_differences(old, new):
            if not found.wider:
                continue
            difference = found._replace(
                before=folder.written[found.before], after=folder.written[found.after]
            )
            if not difference.exception:
                yield difference


def decide_on_windows(blocks: tuple[Block, ...], action: str, resource: str, home: str) -> Rule:
    folder = _CaseFolder()
    calls = Calls(action.lower(), action.lower())
    return folder.written[decide(folder.blocks(blocks), calls, resource.lower(), home.lower())]


def _actions_matched_otherwise(block: Block) -> set[str]:
    return {rule.action for rule in block.rules if rule.file and _matches_otherwise(rule)}


def _matches_otherwise(rule: Rule) -> bool:
    if rule != _folded(rule):
        return True
    return not rule.native and rule.resource.startswith(("~", "$HOME", "{env:HOME}"))


def _concerns(actions: Collection[str], calls: Calls) -> bool:
    patterns = [action.lower() for action in actions]
    if calls.of_tools:
        return any(pattern not in known_actions() for pattern in patterns)
    return any(matches(pattern, calls.v1_action) or matches(pattern, calls.v2_action) for pattern in patterns)


def _folded(rule: Rule) -> Rule:
    text = rule.action + rule.resource
    if text == text.lower():
        return rule
    return rule._replace(action=_lower(rule.action), resource=_lower(rule.resource))


def _lower(pattern: str) -> str:
    parts = re.split(_KEEPS_ITS_CASE, pattern)
    parts[::2] = [part.lower() for part in parts[::2]]
    return "".join(parts)


class _CaseFolder:
    """Copies readings in lower case. Agents that shared a block share its copy."""

    def __init__(self) -> None:
        self.written: dict[Rule, Rule] = {}
        """The rule behind each copy."""
        self._copies: dict[Block, Block] = {}

    def reading(self, reading: Reading) -> Reading:
        agents = {name: self._agent(agent) for name, agent in reading.agents.items()}
        return replace(reading, agents=agents, servers=tuple(name.lower() for name in reading.servers))

    def _agent(self, agent: Agent) -> Agent:
        also = tuple(map(self.blocks, agent.also))
        held = tuple(map(self.blocks, agent.held))
        blocks, spawned = self.blocks(agent.blocks), self.blocks(agent.spawned)
        return replace(agent, blocks=blocks, spawned=spawned, also=also, held=held)

    def blocks(self, blocks: tuple[Block, ...]) -> tuple[Block, ...]:
        for block in blocks:
            if block not in self._copies:
                self._copies[block] = self._block(block)
        return tuple([self._copies[block] for block in blocks])

    def _block(self, block: Block) -> Block:
        copy = _folded_built_in(block) if block.level == "built-in" else _folded_block(block)
        self.written.update(zip(copy.rules, block.rules, strict=True))
        return copy


def _folded_block(block: Block) -> Block:
    rules = tuple(map(_folded, block.rules))
    if rules == block.rules:
        return block  # With the work that has been done on it.
    return Block(block.version, rules, block.level)


_folded_built_in = lru_cache(maxsize=32)(_folded_block)
"""The same in every project."""
