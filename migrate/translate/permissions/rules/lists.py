"""Native rules, and lists of them split by the action that they decide."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from ....opencode.patterns import matches
from ....opencode.permissions import permission_facts
from ....opencode.translator.actions import action_names
from .placeholders import widest

READ_RESOURCE = "opencode_read_mcp_resource"
LIST_RESOURCES = "opencode_list_mcp_resources"
TOOLS = ""
"""Stands for all MCP and custom tools, which are told apart by their action and have no resource."""
FILE_ACTIONS = ("read", "edit")
PATH_ACTIONS = ("read", "edit", "external_directory")
"""V2 expands `~` in a rule that names exactly one of these."""


class NativeRule(NamedTuple):
    action: str
    resource: str
    effect: str

    def __str__(self) -> str:
        return f'{self.action} "{self.resource}" {self.effect}'


Rules = tuple[NativeRule, ...]
Meaning = tuple[tuple[str, NativeRule], ...]
"""Each action that a rule decides, with the rule as it acts there."""
RulesByAction = dict[str, Rules]
"""Each rule names exactly that action, except under TOOLS, or has a placeholder that may name it."""
Stack = list[RulesByAction]
"""The parts of one list, lowest first."""


@cache
def actions() -> tuple[str, ...]:
    """TOOLS is first, because a rule for it can match the other actions too."""
    return TOOLS, *action_names().renamed.values(), READ_RESOURCE, LIST_RESOURCES


@cache
def reserved_names() -> tuple[str, ...]:
    """The names that are not those of an MCP or custom tool."""
    facts = permission_facts()
    return (
        *action_names().renamed,
        *actions(),
        *facts.no_form,
        *action_names().dormant_keys,
        *facts.v2.only_actions,
    )


@lru_cache(maxsize=1024)
def _matched_actions(pattern: str) -> tuple[str, ...]:
    return tuple(action for action in actions()[1:] if matches(pattern, action))


@lru_cache(maxsize=1024)
def as_v2_reads(rule: NativeRule) -> Meaning:
    if rule.action and rule.action in actions():
        return ((rule.action, rule),)
    return tuple(_in_each_action(rule))


def _in_each_action(rule: NativeRule) -> Iterator[tuple[str, NativeRule]]:
    if rule.action not in reserved_names() and matches(rule.resource, "*"):
        yield TOOLS, NativeRule(rule.action, "*", rule.effect)
    if widest(rule.action) != rule.action:
        yield from ((action, rule) for action in _matched_actions(widest(rule.action)))
    for action in _matched_actions(rule.action):
        if action == rule.action:
            yield action, rule
            continue
        home_stays_unexpanded = action in PATH_ACTIONS and rule.resource.startswith(("~", "$HOME"))
        if not home_stays_unexpanded:
            yield action, NativeRule(action, rule.resource, rule.effect)


def group_by_action(pairs: Iterable[tuple[str, NativeRule]]) -> RulesByAction:
    lists: dict[str, list[NativeRule]] = {}
    for action, rule in pairs:
        lists.setdefault(action, []).append(rule)
    return {action: tuple(rules) for action, rules in lists.items()}


def split_by_action(rules: Iterable[NativeRule]) -> RulesByAction:
    return group_by_action(chain.from_iterable(map(as_v2_reads, rules)))


def rules_for(action: str, stack: Stack) -> Rules:
    rules: Rules = ()
    for part in stack:
        rules += part.get(action, ())
    return rules


def joined(stack: Stack) -> RulesByAction:
    """`rules_for` each action."""
    lists: RulesByAction = dict.fromkeys(actions(), ())
    for part in stack:
        for action, rules in part.items():
            lists[action] = lists.get(action, ()) + rules
    return lists


def in_words(rules: Iterable[NativeRule]) -> str:
    return "; ".join(str(rule) for rule in rules)
