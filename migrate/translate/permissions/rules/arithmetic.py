"""Comparing and combining the rule lists of one action. In each list the last matching rule decides."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, product
from operator import ne

from ....checks.search import Decisions, EffectTest, overruled, winning_examples
from ....opencode.patterns import literal_prefix, matches, matches_plain, may_end_alike, plain_patterns
from ....opencode.platforms import team_homes
from .lists import PATH_ACTIONS, TOOLS, NativeRule, Rules, reserved_names
from .placeholders import widest

_STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}
# An exact combination of two lists may be this many times as long as they are, plus the spare rules.
_MOST_GROWTH = 3
_SPARE_RULES = 100
_MOST_SHARED_PATTERNS = 1000


class _TooManyPatterns(Exception):
    """What two patterns share takes exponentially many patterns to say, in the number of their stars."""


def _is_wider(before: str, after: str) -> bool:
    """An effect that is not known, such as `{env:X}`, is taken at its worst on either side."""
    return before != after and _STRICTNESS.get(after, 0) < _STRICTNESS.get(before, 2)


def _impossible_calls(action: str) -> tuple[str, ...]:
    """Patterns for what V2 never asks about."""
    if action == TOOLS:
        return "", *reserved_names()
    if action in PATH_ACTIONS:
        return "", "../*", "/:/*"  # Only a rule for any drive would single out the last.
    return ("",)


class Arithmetic:
    """Operations on the lists of one action."""

    def __init__(self, action: str, home: str) -> None:
        self.action = action
        self.homes = team_homes(home)
        self.excluded = _impossible_calls(action)

    def _overruled(self, left: Rules, right: Rules, counts: EffectTest) -> list[int]:
        """The indices of the left rules that decide some call otherwise than the right list does."""
        if left == right:
            return []
        unknown = self._unknown(left + right)
        if not unknown:
            return self._overruled_as_text(left, right, counts)
        # A rule with a placeholder may or may not match a call, and at most two rules win it.
        matching: list[tuple[NativeRule, ...]] = [(), *combinations(unknown, 1)]
        matching += [pair for pair in combinations(unknown, 2) if pair[0].effect != pair[1].effect]
        found = []
        for rules in matching:
            found += self._overruled_as_text(self._widened(left, rules), self._widened(right, rules), counts)
        return list(dict.fromkeys(found))

    def _unknown(self, rules: Rules) -> list[NativeRule]:
        """Those whose pattern has a placeholder."""
        with_braces = dict.fromkeys(rule for rule in rules if "{" in rule.resource or "{" in rule.action)
        return [rule for rule in with_braces if _at_its_widest(rule) != rule]

    def _widened(self, rules: Rules, chosen: Rules) -> Rules:
        """Gives the chosen patterns all that they may match, whatever the effect that follows them."""
        patterns = {rule[:2] for rule in chosen}
        widened = list(rules)
        for at, rule in enumerate(rules):
            if rule[:2] in patterns:
                widened[at] = _at_its_widest(rule)
        return tuple(widened)

    def _overruled_as_text(self, left: Rules, right: Rules, counts: EffectTest) -> list[int]:
        left_decisions, left_index = self._decisions(left)
        right_decisions, _ = self._decisions(right)
        return [left_index[at] for at in overruled(left_decisions, right_decisions, self.excluded, counts)]

    def widens(self, before: Rules, after: Rules) -> bool:
        return bool(self._overruled(before, after, _is_wider))

    def can_win(self, rules: Rules) -> set[int]:
        """The indices of the rules that decide some call."""
        decisions, index = self._decisions(rules)
        return {index[at] for at in winning_examples(decisions, self.excluded)}

    def strictest(self, first: Rules, *others: Rules) -> Rules:
        """A list that gives each call the strictest of the lists' decisions.

        Where the exact list would be far longer than these, a stricter one stands in for it.
        """
        result = first
        for other in others:
            if not self.widens(other, result):
                continue
            if self.widens(result, other):
                result = self._combined(result, other) or self._stricter_than_both(result, other)
            else:
                result = other
        return result

    def missing(self, wanted: Rules, present: Rules) -> Rules:
        """The rules of `wanted` to repeat after `present`, so that the two decide alike."""
        chosen: set[int] = set()
        while True:
            repeated = tuple(wanted[at] for at in sorted(chosen))
            needed = self._overruled(wanted, present + repeated, ne)
            if not needed:
                return repeated
            chosen.update(needed)

    def _patterns(self, rule: NativeRule) -> tuple[str, ...]:
        return _patterns_of(rule, self.action, self.homes)

    def _decisions(self, rules: Rules) -> tuple[Decisions, list[int]]:
        """Each plain pattern with its effect, and the index of the rule that each comes from."""
        decisions = []
        rule_index = []
        for at, rule in enumerate(rules):
            for pattern in _patterns_of(rule, self.action, self.homes):
                decisions.append((pattern, rule.effect))
                rule_index.append(at)
        return tuple(decisions), rule_index

    def _winners_with_prefixes(self, rules: Rules) -> list[tuple[NativeRule, str]]:
        winners = [rules[at] for at in sorted(self.can_win(rules))]
        return [(rule, self._prefix(rule)) for rule in winners]

    def _prefix(self, rule: NativeRule) -> str:
        """What every call that it matches starts with."""
        prefixes = [literal_prefix(pattern) for pattern in self._patterns(rule)]
        if all(prefix.startswith(prefixes[0]) for prefix in prefixes):
            return prefixes[0]
        return ""

    def _combined(self, left: Rules, right: Rules) -> Rules:
        """The last pair that matches a call holds the last match of each list. Empty if that fails."""
        if self._unknown(left + right):
            return ()  # No pattern says where a placeholder overlaps with another rule.
        longest = _SPARE_RULES + _MOST_GROWTH * (len(left) + len(right))
        combined: list[NativeRule] = []
        pairs = product(self._winners_with_prefixes(left), self._winners_with_prefixes(right))
        for (ours, our_prefix), (theirs, their_prefix) in pairs:
            if not (our_prefix.startswith(their_prefix) or their_prefix.startswith(our_prefix)):
                continue
            effect = ours.effect
            if _is_wider(theirs.effect, ours.effect):
                effect = theirs.effect
            try:
                combined.extend(rule._replace(effect=effect) for rule in self._overlap(ours, theirs))
            except _TooManyPatterns:
                return ()
            if len(combined) > longest:
                return ()
        result = tuple(combined)
        # What two patterns share in one system's home is written with `~`, which stands for every home.
        is_about_home = any(rule.resource.startswith("~") for rule in result)
        if is_about_home and (self.widens(left, result) or self.widens(right, result)):
            return ()
        return result

    def _stricter_than_both(self, left: Rules, right: Rules) -> Rules:
        """Builds on the left list, unless that takes a closing `*`, which would cancel every allow."""
        on_left = self._with_restrictions_last(left, right)
        if not self._has_catch_all(on_left[len(left) :]):
            return on_left
        on_right = self._with_restrictions_last(right, left)
        if self._has_catch_all(on_right[len(right) :]):
            return on_left
        return on_right

    def _has_catch_all(self, rules: Rules) -> bool:
        return any("*" in self._patterns(rule) for rule in rules)

    def _with_restrictions_last(self, left: Rules, right: Rules) -> Rules:
        """Repeats each restriction that would be lifted, which also cancels the exceptions to it."""
        repeated: dict[NativeRule, None] = {}
        while True:
            result = left + tuple(sorted(repeated, key=lambda rule: _STRICTNESS.get(rule.effect, 0)))
            lifted = [*self._lifted(left, result), *self._lifted(right, result)]
            if all(rule in repeated for rule in lifted):
                return result
            repeated |= dict.fromkeys(lifted)

    def _lifted(self, before: Rules, after: Rules) -> list[NativeRule]:
        return [before[at] for at in self._overruled(before, after, _is_wider)]

    def _overlap(self, ours: NativeRule, theirs: NativeRule) -> Iterator[NativeRule]:
        """Rules for the calls that both match. Their effect is for the caller to set."""
        our_patterns, their_patterns = self._patterns(ours), self._patterns(theirs)
        pairs = list(product(our_patterns, their_patterns))
        if not any(may_end_alike(*pair) for pair in pairs):
            return
        if _lies_within(our_patterns, their_patterns):
            yield ours
        elif _lies_within(their_patterns, our_patterns):
            yield theirs
        else:
            shared = [pattern for pair in pairs for pattern in _intersection(*pair)]
            yield from dict.fromkeys(map(self._rule_matching, shared))

    def _rule_matching(self, plain_pattern: str) -> NativeRule:
        pattern = plain_pattern
        if pattern.endswith(" *"):
            pattern += "*"  # One star would be optional.
        if self.action == TOOLS:
            return NativeRule(pattern, "*", "")
        for home in self.homes:
            if self.action in PATH_ACTIONS and pattern.startswith(home + "/"):
                pattern = "~" + pattern.removeprefix(home)
        return NativeRule(self.action, pattern, "")


@lru_cache(maxsize=1024)
def _patterns_of(rule: NativeRule, action: str, homes: tuple[str, ...]) -> tuple[str, ...]:
    if action == TOOLS:
        return plain_patterns(rule.action)
    if rule.action != action and not matches(rule.action, action):
        return ()  # Only some values of its placeholder name this action.
    if action in PATH_ACTIONS:
        head, slash, rest = rule.resource.partition("/")
        if head in ("~", "$HOME", "{env:HOME}"):
            return tuple(plain for home in homes for plain in plain_patterns(home + slash + rest))
    return plain_patterns(rule.resource)


def _at_its_widest(rule: NativeRule) -> NativeRule:
    return NativeRule(widest(rule.action), widest(rule.resource), rule.effect)


def _lies_within(inner: tuple[str, ...], outer: tuple[str, ...]) -> bool:
    for pattern in inner:  # Mostly one plain example shows that it does not, and spares the search.
        example = pattern.replace("*", "x").replace("?", "x")
        if not any(matches_plain(other, example) for other in outer):
            return False
    decisions = tuple((pattern, "") for pattern in inner)
    return not winning_examples(decisions, outer)


def _distinct(patterns: Iterable[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(patterns))
    if len(distinct) > _MOST_SHARED_PATTERNS:
        raise _TooManyPatterns
    return distinct


@lru_cache(maxsize=1 << 14)
def _intersection(left: str, right: str) -> tuple[str, ...]:
    """Plain patterns that together match exactly what both of these match."""
    if not left or not right:
        if (left + right).strip("*"):
            return ()
        return ("",)
    if left == "*":
        return (right,)
    if right == "*":
        return (left,)
    if left[0] == right[0] == "*":
        rests = (*_intersection(left[1:], right), *_intersection(left, right[1:]))
        return _distinct("*" + rest.lstrip("*") for rest in rests)
    if right[0] == "*":
        left, right = right, left
    if left[0] == "*":
        star_takes_nothing = _intersection(left[1:], right)
        star_takes_one = [right[0] + rest for rest in _intersection(left, right[1:])]
        return _distinct((*star_takes_nothing, *star_takes_one))
    if left[0] == "?":
        first = right[0]
    elif right[0] in ("?", left[0]):
        first = left[0]
    else:
        return ()
    return tuple(first + rest for rest in _intersection(left[1:], right[1:]))
