"""Keeps a V1 allow or ask from lifting a restriction on outside files because of a parent folder's name.

`**/src/**` has to stay as it is for the project's own files. On V2 it also matches all that lies beside a
project in `~/src`. So the restrictions that it would lift are repeated after it, for absolute paths only.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain

from ....opencode.platforms import has_drive
from ..rules.arithmetic import Arithmetic
from ..rules.blocks import Clause, meaning_of
from ..rules.lists import FILE_ACTIONS, NativeRule, Rules, RulesByAction, Stack, group_by_action, rules_for
from .patterns import at_most, is_absolute, means_the_same_outside, on_any_drive, only_outside


class V1Part(dict[str, Rules]):
    """A part of a stack that comes from V1 rules, and knows which."""

    def __init__(self, clauses: Iterable[Clause]) -> None:
        self.clauses = list(clauses)
        self.may_reach_further = any(map(_may_reach_further, self.clauses))
        super().__init__(meaning_of(self.clauses))


def _may_reach_further(clause: Clause) -> bool:
    """Whether it can lift a restriction, and may match outside files on V2 that it did not match on V1."""
    if clause.effect == "deny" or clause.form == "native" or clause.pattern == "*":
        return False
    if not any(action in FILE_ACTIONS for action, _ in clause.meaning):
        return False
    return not is_absolute(clause.pattern) and not means_the_same_outside(clause.pattern)


def with_outside_restrictions(stack: Stack, woken: Collection[Clause], home: str) -> Stack:
    """The stack, made as strict about each outside file as V1 was, wherever the project lies."""
    if not any(isinstance(part, V1Part) and part.may_reach_further for part in stack):
        return stack
    # An ask is at its strictest where it matches all that it may after an allow, and little after a deny.
    cautious = [
        [_cautious_part(part, woken, effects) for part in stack] for effects in (("allow",), ("allow", "ask"))
    ]
    closing: RulesByAction = {}
    for action in FILE_ACTIONS:
        arithmetic = Arithmetic(action, home)
        as_spelt = _for_outside_files(action, stack)
        others = [_for_outside_files(action, other) for other in cautious]
        if any(arithmetic.widens(other, as_spelt) for other in others):
            # Worked out once for `/`, the list is shorter, and nearly always right for drives too.
            without_drives = arithmetic.strictest(*map(_without_drives, (*others, as_spelt)))
            closing[action] = arithmetic.strictest(_with_drives(without_drives), *others, as_spelt)
    return [*stack, closing]


def _cautious_part(part: RulesByAction, woken: Collection[Clause], effects: Collection[str]) -> RulesByAction:
    """In it, rules with these effects match only the outside files that V1 certainly gave them."""
    if not isinstance(part, V1Part):
        return part
    meaning: list[tuple[str, NativeRule]] = []
    for clause in part.clauses:
        if _may_reach_further(clause) and _effect_of(clause) in effects:
            meaning += _certain_meaning(clause)
        elif clause not in woken:
            meaning += clause.meaning
    return group_by_action(meaning)


def _effect_of(clause: Clause) -> str:
    """One that is not known may restrict as well as lift, as an ask does."""
    if clause.effect == "allow":
        return "allow"
    return "ask"


def _certain_meaning(clause: Clause) -> Iterator[tuple[str, NativeRule]]:
    for action in FILE_ACTIONS:
        if action in dict(clause.meaning):
            for pattern in at_most(clause.pattern):
                yield action, NativeRule(action, pattern, clause.effect)


def _without_drives(rules: Rules) -> Rules:
    return tuple(rule for rule in rules if not has_drive(rule.resource))


def _with_drives(rules: Rules) -> Rules:
    doubled = []
    for rule in rules:
        doubled.append(rule)
        if rule.resource.startswith("/"):
            doubled.append(rule._replace(resource=on_any_drive(rule.resource)))
    return tuple(doubled)


def _for_outside_files(action: str, stack: Stack) -> Rules:
    return tuple(chain.from_iterable(map(_only_outside, rules_for(action, stack))))


@lru_cache(maxsize=1024)
def _only_outside(rule: NativeRule) -> Rules:
    """The agents of a project share most of their rules."""
    return tuple(rule._replace(resource=pattern) for pattern in only_outside(rule.resource))
