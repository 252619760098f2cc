"""Gathers the differences that one finding can stand for."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ..models.rules import Rule
from .differences import Difference


class DifferenceGroup(NamedTuple):
    differences: list[Difference]

    @property
    def example(self) -> Difference:
        """The one that the finding's text tells of."""
        return self.differences[0]

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys(difference.agent for difference in self.differences))


def grouped(differences: Iterable[Difference]) -> list[DifferenceGroup]:
    """A group for each written rule and set of agents, so that a rule that many override is named once."""
    groups: dict[Hashable, DifferenceGroup] = {}
    for pair in _by_pair_of_rules(differences):
        key = pair.example.calls.v2_action, rule_to_show(pair.example), *pair.agents
        groups.setdefault(key, DifferenceGroup([])).differences.extend(pair.differences)
    return list(groups.values())


def rule_to_show(difference: Difference) -> Rule:
    """The rule that decided before, unless that is built in."""
    if difference.before.file:
        return difference.before
    return difference.after


def _by_pair_of_rules(differences: Iterable[Difference]) -> Iterable[DifferenceGroup]:
    pairs: dict[Hashable, DifferenceGroup] = {}
    for difference in differences:
        key = difference.calls.v2_action, _as_told(difference.before), _as_told(difference.after)
        pairs.setdefault(key, DifferenceGroup([])).differences.append(difference)
    return pairs.values()


def _as_told(rule: Rule) -> Rule | str:
    """A finding says no more of a built-in rule than its effect."""
    if rule.file:
        return rule
    return rule.effect
