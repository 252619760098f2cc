"""The kinds of call that an agent can make, in both versions' spelling, and the rules that decide them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from ..opencode.checker.tools import unchecked_on_v2, v2_actions
from ..opencode.patterns import Decisions, matches, plain_patterns, remainders
from ..opencode.permissions import permission_facts
from ..opencode.platforms import has_drive, platform_facts, team_homes
from .paths.outside_files import (
    SPLIT,
    Parent,
    distinct_parents,
    goes_by_name,
    holds_further_down,
    is_top,
    telling_patterns,
    with_split,
)
from .rules import STRICTNESS, Block, Projection, Rule, Version

PATH_ACTIONS = ("read", "edit", "external_directory")
READ_RESOURCE = "opencode_read_mcp_resource"
LIST_RESOURCES = "opencode_list_mcp_resources"
_ANY_TOOL = ""
"""Stands for the action of every MCP or custom tool."""
_NOT_BELOW = ("", "/*", "../*", "..")
"""Texts that are no path below a folder."""
_NOT_IN_PROJECT = (*_NOT_BELOW, "~*", "$HOME*", "mcp:*")
_ALL_BUT_EMPTY = ("?*",)
"""Excluding this leaves one call: the prefix itself."""
_NOT_SPLIT_ONCE = (f"*{SPLIT}*{SPLIT}*", f"{SPLIT}*", *(f"*{SPLIT}{text}" for text in _NOT_BELOW))


class Calls(NamedTuple):
    """All calls whose resource is a version's prefix followed by the same text, bar the excluded texts."""

    v1_action: str
    v2_action: str
    v1_prefix: str = ""
    v2_prefix: str = ""
    excluded: tuple[str, ...] = ("",)
    any_parent: bool = False
    """The text is a folder below V2's prefix, then SPLIT, and then what V1 has after its prefix."""

    @property
    def of_tools(self) -> bool:
        """For MCP and custom tools the text is the action, and the resource is always `*`."""
        return self.v1_action == _ANY_TOOL

    @property
    def of_resources(self) -> bool:
        """Whether they read or list the resources of MCP servers."""
        return self.v2_action in (READ_RESOURCE, LIST_RESOURCES)

    def spell(self, text: str, version: Version) -> tuple[str, str]:
        """The action and resource that a version checks."""
        if self.of_tools:
            return text, "*"
        if version == 1:
            return self.v1_action, self.v1_prefix + text.rpartition(SPLIT)[2]
        return self.v2_action, self.v2_prefix + text.replace(SPLIT, "/")

    def shown(self, text: str, home: str) -> str:
        """A call as findings name it: in V2's spelling, and with nobody's home path."""
        action, resource = self.spell(text, 2)
        if self.of_tools:
            return action
        for one_home in team_homes(home):
            if resource.lower().startswith(one_home.lower() + "/"):
                resource = _shown_home(action, one_home) + resource[len(one_home) :]
                break
        return f'{action} "{resource}"'


def _shown_home(action: str, home: str) -> str:
    if action != "shell":
        return "~"
    # In a command, `~` is another spelling.
    if has_drive(home):
        return platform_facts().systems["windows"].home
    return platform_facts().systems["linux"].home


# With no server to read from, only rules that cover every resource matter.
NO_SERVERS_RESOURCE = Calls("read", READ_RESOURCE, "mcp:…:…", "…:…", _ALL_BUT_EMPTY)


def example_of(pattern: str) -> str:
    return pattern.replace("*", "x").replace("?", "x")


@cache
def known_actions() -> tuple[str, ...]:
    """Every name that means something to either version, other than as an MCP or custom tool."""
    facts = permission_facts()
    names = (*v2_actions(), *v2_actions().values(), *facts.no_form, *unchecked_on_v2())
    return tuple(dict.fromkeys((*names, *facts.v2.only_actions)))


@cache
def tool_calls() -> Calls:
    return Calls(_ANY_TOOL, _ANY_TOOL, excluded=("", *known_actions()))


def outside_paths(action: str, parent: Parent) -> Calls:
    return Calls(action, action, "../" * parent.height, parent.path, _NOT_BELOW)


def in_any_parent(calls: Calls, before: Sequence[Sequence[Block]], home: str) -> Calls | None:
    """The same outside files under every other parent, unless these lists are never stricter there.

    V2 spells `/a/x` alike whether the parent is `/` or `/a`. V1 spells it `../a/x` or `../x`.
    """
    if not calls.v1_prefix.startswith("../") or not is_top(calls.v2_prefix):
        return None
    for blocks in before:
        if _may_be_stricter_nearby(blocks, calls, home):
            return calls._replace(excluded=_NOT_SPLIT_ONCE, any_parent=True)
    return None


def _may_be_stricter_nearby(blocks: Sequence[Block], calls: Calls, home: str) -> bool:
    """Whether V1's rules may restrict `../x` more than `../a/x`."""
    if 1 not in map(attrgetter("version"), blocks):
        return False
    strictest: int | None = 0
    for block in blocks:
        strictest = _strictest_after(block.version, _projection(block, calls, home), strictest)
        if strictest is None:
            return True
    return False


@lru_cache(maxsize=64)
def _strictest_after(version: Version, projection: Projection, strictest: int) -> int | None:
    """The strictest effect that still decides something. None if a rule tells near files from far ones."""
    decisions, rules, _ = projection
    for rule, of_rule in groupby(zip(decisions, rules, strict=True), key=itemgetter(1)):
        rests = tuple([rest for (rest, _), _ in of_rule])
        may_lift = STRICTNESS.get(rule.effect, 0) < strictest
        looks_at_folders = version == 1 and not goes_by_name(rests)
        if looks_at_folders and (may_lift or not holds_further_down(rests)):
            return None
        if "*" in rests:
            strictest = 0
        strictest = max(strictest, STRICTNESS.get(rule.effect, STRICTNESS["deny"]))
    return strictest


def all_calls(
    blocks: Collection[Block], servers: Sequence[str], parents: Sequence[Parent] = ()
) -> list[Calls]:
    """The kinds of call over which these rules have to be compared. `parents` are the project's real ones."""
    return [
        *_built_in_tool_calls(),
        *_outside_file_calls(blocks, parents),
        *_resource_calls(blocks, servers),
        tool_calls(),
    ]


@cache
def _built_in_tool_calls() -> tuple[Calls, ...]:
    kinds = []
    for v1_action, v2_action in v2_actions().items():
        if v1_action == "external_directory":
            kinds.append(Calls(v1_action, v2_action, "/", "/"))
        elif v1_action in PATH_ACTIONS:
            kinds.append(Calls(v1_action, v2_action, excluded=_NOT_IN_PROJECT))
        else:
            kinds.append(Calls(v1_action, v2_action))
    return tuple(kinds)


def _outside_file_calls(blocks: Collection[Block], parents: Sequence[Parent]) -> Iterator[Calls]:
    indexes = [block.by_action or _index(block) for block in blocks]
    for action in ("read", "edit"):
        written = {rule.resource for by_action in indexes for rule in by_action.get(action, ())}
        patterns = {plain for pattern in written for plain in plain_patterns(pattern)}
        yield from _outside_paths_told_apart(action, telling_patterns(patterns), tuple(parents))


@lru_cache(maxsize=256)
def _outside_paths_told_apart(
    action: str, telling: tuple[str, ...], parents: tuple[Parent, ...]
) -> tuple[Calls, ...]:
    """Most projects have only the built-in patterns for them."""
    return tuple(outside_paths(action, parent) for parent in distinct_parents(telling, parents))


def _resource_calls(blocks: Iterable[Block], servers: Sequence[str]) -> Iterator[Calls]:
    """V1 checked the resources of MCP servers as `read`."""
    if servers or _names_resources(blocks):
        yield Calls("read", READ_RESOURCE, "mcp:")
    else:
        yield NO_SERVERS_RESOURCE
    for name in servers:
        yield Calls("read", LIST_RESOURCES, f"mcp:{name}:*", name, _ALL_BUT_EMPTY)


def _names_resources(blocks: Iterable[Block]) -> bool:
    rules = [rule for block in blocks for rule in block.rules if "mcp:" in rule.resource]
    return any(rule.resource.startswith("mcp:") and not rule.native for rule in rules)


def expanded(rule: Rule, version: Version, home: str) -> str:
    """The pattern that a version really matches."""
    pattern = rule.resource
    # Markdown fills in nothing, but a guard's copy of a rule names home in this way.
    if "{env:HOME}" in pattern and (rule.exception or not (rule.file or "").endswith(".md")):
        pattern = pattern.replace("{env:HOME}", home)
    if not pattern.startswith(("~", "$HOME")):
        return pattern
    if version == 2 and rule.action not in PATH_ACTIONS:
        return pattern
    if pattern == "~" or pattern.startswith("~/"):
        return home + pattern.removeprefix("~")
    if pattern.startswith("$HOME"):
        rest = pattern.removeprefix("$HOME")
        if version == 1 or rest[:1] in ("", "/", "\\"):  # V1 expands even `$HOMEWORK`.
            return home + rest
    return pattern


def decide(blocks: Sequence[Block], calls: Calls, text: str, home: str) -> Rule:
    """The rule that decides one call."""
    for block in reversed(blocks):
        action, resource = calls.spell(text, block.version)
        for rule in reversed(block.rules):
            if matches(rule.action, action) and matches(expanded(rule, block.version, home), resource):
                return rule
    raise AssertionError("every list starts with a rule for everything")


class Concerns:
    """Which blocks may have a say in each of some kinds of call. Most agents' own have none in most."""

    def __init__(self, kinds: Sequence[Calls]) -> None:
        self.kinds = kinds
        self._positions: dict[Version, dict[str, list[int]]] = {1: {}, 2: {}}
        for at, calls in enumerate(kinds):
            self._positions[1].setdefault(calls.v1_action, []).append(at)
            self._positions[2].setdefault(calls.v2_action, []).append(at)
        self._by_kind: dict[tuple[Block, ...], list[tuple[Block, ...]]] = {(): [()] * len(kinds)}
        """Agents' lists begin alike, so each beginning is sorted once."""

    def by_kind(self, blocks: tuple[Block, ...]) -> list[tuple[Block, ...]]:
        by_kind = self._by_kind.get(blocks)
        if by_kind is None:
            last = blocks[-1]
            by_kind = self._by_kind[blocks] = self.by_kind(blocks[:-1]).copy()
            positions = self._positions[last.version]
            for action in last.by_action or _index(last):
                for at in positions.get(action, ()):
                    by_kind[at] += (last,)
        return by_kind


def project(blocks: Sequence[Block], calls: Calls, home: str) -> tuple[Decisions, tuple[Rule, ...]]:
    """The plain patterns that match the texts of one kind of call, and the rule behind each."""
    decisions: Decisions = ()
    rules: tuple[Rule, ...] = ()
    for block in blocks:
        block_decisions, block_rules, _ = _projection(block, calls, home)
        decisions += block_decisions
        rules += block_rules
    return decisions, rules


def project_deciding(blocks: Sequence[Block], calls: Calls, home: str) -> tuple[Decisions, tuple[Rule, ...]]:
    """The same from the last `*` on. Lists that differ only before it then share their searches."""
    decisions: Decisions = ()
    rules: tuple[Rule, ...] = ()
    for block in reversed(blocks):
        block_decisions, block_rules, last_star = _projection(block, calls, home)
        if last_star is not None:
            return block_decisions[last_star:] + decisions, block_rules[last_star:] + rules
        decisions = block_decisions + decisions
        rules = block_rules + rules
    return decisions, rules


def _projection(block: Block, calls: Calls, home: str) -> Projection:
    """Kinds that one version spells alike share it."""
    v1_action, v2_action, v1_prefix, v2_prefix, _, any_parent = calls
    if block.version == 1:
        key = v1_action, v1_prefix, any_parent, home
    else:
        key = v2_action, v2_prefix, any_parent, home
    projection = block.projections.get(key)
    if projection is None:
        projection = block.projections[key] = _project(block, *key)
    return projection


def _project(block: Block, action: str, prefix: str, any_parent: bool, home: str) -> Projection:
    version = block.version
    decisions = []
    rules: list[Rule] = []
    last_star = None
    for rule in (block.by_action or _index(block)).get(action, ()):
        patterns: Sequence[str]
        if action == _ANY_TOOL:
            patterns = _tool_patterns(rule)
        elif rule.resource == "*" and not any_parent:
            patterns = ("*",)
        else:
            patterns = plain_patterns(expanded(rule, version, home))
            if any_parent:
                patterns = [split for plain in patterns for split in _split_patterns(plain, prefix, version)]
            elif prefix:
                patterns = [rest for plain in patterns for rest in remainders(plain, prefix)]
        for pattern in patterns:
            if pattern == "*":
                last_star = len(rules)
            decisions.append((pattern, rule.effect))
            rules.append(rule)
    return tuple(decisions), tuple(rules), last_star


def _tool_patterns(rule: Rule) -> tuple[str, ...]:
    if matches(rule.resource, "*"):
        return plain_patterns(rule.action)
    return ()


def _split_patterns(pattern: str, prefix: str, version: Version) -> Iterator[str]:
    for rest in remainders(pattern, prefix):
        if version == 1 or rest == "*":
            yield f"*{SPLIT}{rest}"
        else:
            yield from with_split(rest)


def _index(block: Block) -> dict[str, list[Rule]]:
    """Files a block's rules under each action that they match."""
    by_action: dict[str, list[Rule]] = {}
    for rule in block.rules:
        for action in _actions_matched_by(rule.action):
            by_action.setdefault(action, []).append(rule)
    block.by_action = by_action
    return by_action


@lru_cache(maxsize=1024)
def _actions_matched_by(pattern: str) -> tuple[str, ...]:
    matched = [action for action in known_actions() if matches(pattern, action)]
    if pattern not in known_actions():
        matched.append(_ANY_TOOL)
    return tuple(matched)
