"""Finds every way in which two last-match-wins lists decide differently, over all strings.

A string on which they differ has one winning rule in each list. So for each pair of rules with different
effects, search breadth first for a string that matches both and no later rule. The result is exact, and
each example is a shortest one. There is no polynomial bound, hence the budget.
"""

from collections import deque
from collections.abc import Hashable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain, count, islice, product
from math import inf
from operator import ne
from typing import NamedTuple

from ..opencode.patterns import Decisions as Decisions
from ..opencode.patterns import literal_prefix, may_end_alike, remainders
from .automaton import Automaton
from .budget import Meter
from .budget import NotProven as NotProven
from .candidates import Candidates, suspect_pairs
from .candidates import EffectTest as EffectTest

MOST_PAIRS = 300
"""With more suspect pairs than this, a sample of them is searched, if the caller allows it."""
_FEW = 16
"""Up to this many possible rivals get an automaton of their own. More share one for the whole lists."""
_LONGEST_HEAD = len("?:/")
_BITS_A_STEP = 20_000
_COMPARISONS_A_STEP = 2
_ALL_BITS = -1
_FILLERS = "xzqjkwyv0123456789"
_FIRST_SPARE_FILLER = ord("à")
_WILDCARDS = ("*", "?")


class Disagreement(NamedTuple):
    example: str
    left: int
    right: int
    """The index of the rule that wins in each list."""


class Sampling(NamedTuple):
    """Two lists of patterns like `*word*` disagree in nearly every pair, which is more than anyone can use.

    A sample has each rule once against each kind of rule that it disagrees with.
    """

    left_kinds: tuple[Hashable, ...]
    right_kinds: tuple[Hashable, ...]
    never_omitted: EffectTest


def disagreements(
    left: Decisions,
    right: Decisions,
    excluded: tuple[str, ...] = (),
    sampling: Sampling | None = None,
    counts: EffectTest = ne,
) -> tuple[Disagreement, ...]:
    """One for each pair of rules that can both win, shortest first. `excluded` strings are not calls."""
    if left == right:
        return ()
    found, meter = _disagreements(left, right, excluded, sampling, counts)
    meter.charge()
    return found


@lru_cache(maxsize=512)
def _disagreements(
    left: Decisions,
    right: Decisions,
    excluded: tuple[str, ...],
    sampling: Sampling | None,
    counts: EffectTest,
) -> tuple[tuple[Disagreement, ...], Meter]:
    lists = Candidates(left), Candidates(right)
    search = _Search(lists, excluded)
    pairs = suspect_pairs(*lists, counts, search.meter)
    if len(pairs) <= MOST_PAIRS:
        sampling = None
    pairs = _sifted(pairs, lists, excluded, search.meter)
    found = []
    left_shown: set[tuple[int, Hashable]] = set()
    right_shown: set[tuple[int, Hashable]] = set()
    for left_index, right_index in pairs:
        left_pattern, left_effect = left[left_index]
        right_pattern, right_effect = right[right_index]
        if sampling:
            of_left = left_index, sampling.right_kinds[right_index]
            of_right = right_index, sampling.left_kinds[left_index]
            is_shown = of_left in left_shown and of_right in right_shown
            if is_shown and not sampling.never_omitted(left_effect, right_effect):
                continue
        example = search.example(left_pattern, right_pattern, (left_index, right_index))
        if example is None:
            continue
        found.append(Disagreement(example, left_index, right_index))
        if sampling:
            left_shown.add(of_left)
            right_shown.add(of_right)
    found.sort(key=lambda one: (len(one.example), one.left, one.right))
    return tuple(found), search.meter


def overruled(
    left: Decisions, right: Decisions, excluded: tuple[str, ...], counts: EffectTest
) -> tuple[int, ...]:
    """The indices of the left rules that win a string whose effect in the right list differs, and counts."""
    if left == right:
        return ()
    found, meter = _overruled(left, right, excluded, counts)
    meter.charge()
    return found


@lru_cache(maxsize=512)
def _overruled(
    left: Decisions, right: Decisions, excluded: tuple[str, ...], counts: EffectTest
) -> tuple[tuple[int, ...], Meter]:
    lists = Candidates(left), Candidates(right)
    search = _Search(lists, excluded)
    found = set()
    pairs = suspect_pairs(*lists, counts, search.meter)
    for left_index, right_index in _sifted(pairs, lists, excluded, search.meter):
        if left_index in found:
            continue
        left_pattern, _ = left[left_index]
        right_pattern, _ = right[right_index]
        if search.example(left_pattern, right_pattern, (left_index, right_index)) is not None:
            found.add(left_index)
    return tuple(sorted(found)), search.meter


def _sifted(
    pairs: list[tuple[int, int]], lists: Sequence[Candidates], excluded: tuple[str, ...], meter: Meter
) -> list[tuple[int, int]]:
    """Of very many pairs, those that are left when each rule is tried on how the other's strings begin.

    That takes two searches for each rule and beginning. It spares the many in which `*a*` meets `/*b*` in
    vain, because a later `/*a*` in either list takes all that the two share.
    """
    if len(pairs) <= MOST_PAIRS:
        return pairs
    searches = [_Search((candidates,), excluded, meter) for candidates in lists]
    heads = [[_head(pattern) for pattern, _ in candidates.rules] for candidates in lists]

    @cache
    def earliest_rival(side: int, index: int, head: str) -> float:
        """No earlier rule of the other list wins a string with this head together with this rule."""
        pattern, _ = lists[side].rules[index]
        if searches[side].example(pattern, f"{head}*", (index,)) is None:
            return inf
        copy = lists[1 - side].index.get(head + "*" + pattern.partition("*")[2], 0)
        if copy and searches[1 - side].example(pattern, f"{head}*", (copy - 1,)) is None:
            return copy
        return 0

    return [
        (left, right)
        for left, right in pairs
        if right >= earliest_rival(0, left, heads[1][right])
        and left >= earliest_rival(1, right, heads[0][left])
    ]


def _head(pattern: str) -> str:
    """What its strings begin with, if that is short enough for many rules to share it."""
    head = pattern.partition("*")[0]
    if len(head) > _LONGEST_HEAD:
        return ""
    return head


def winning_examples(rules: Decisions, excluded: tuple[str, ...] = ()) -> dict[int, str]:
    """A shortest string that each rule decides, by index. A rule that is missing can never win."""
    candidates = Candidates(rules)
    search = _Search((candidates,), excluded)
    examples = {}
    for pattern, index in candidates.index.items():
        example = search.example(pattern, "*", (index,))
        if example is not None:
            examples[index] = example
    search.meter.charge()
    return examples


class _Search:
    """The searches within one or two lists."""

    def __init__(
        self, lists: Sequence[Candidates], excluded: tuple[str, ...], meter: Meter | None = None
    ) -> None:
        self.meter = meter or Meter()
        self._lists = lists
        self._excluded = excluded

    def example(self, left: str, right: str, indices: Sequence[int]) -> str | None:
        """A shortest string that matches both patterns, and no rule after these indices."""
        self.meter.spend(1)
        shorter, prefix = literal_prefix(left), literal_prefix(right)
        if len(shorter) > len(prefix):
            shorter, prefix = prefix, shorter
        if not prefix.startswith(shorter) or not may_end_alike(left, right):
            return None
        # Every such string begins with the prefix, so the search starts after it.
        starts = list(product(_positions_after(prefix, left), _positions_after(prefix, right)))
        if not starts:
            return None
        rivals, bits = self._rivals(indices, prefix)
        steps_a_state = 1 + rivals.size // _BITS_A_STEP
        self.meter.spend(len(prefix) * steps_a_state)
        state = rivals.after(rivals.start & bits, prefix)
        filler = _filler(rivals, bits)
        visits: dict[tuple[int, int], list[int]] = {}
        # A position in each pattern, the state of the rivals, and the text that leads there.
        queue = deque([(in_left, in_right, state, prefix) for in_left, in_right in starts])
        spend, final_stars = self.meter.spend, rivals.final_stars
        while queue:
            in_left, in_right, state, text = queue.popleft()
            if state & final_stars:
                continue
            earlier_states = visits.setdefault((in_left, in_right), [])
            spend(steps_a_state * (1 + len(earlier_states) // _COMPARISONS_A_STEP))
            for earlier in earlier_states:
                if earlier & state == earlier:
                    break  # A text that is no longer got here with no more rivals.
            else:
                earlier_states.append(state)
                left_sign, right_sign = left[in_left : in_left + 1], right[in_right : in_right + 1]
                if not left_sign and not right_sign and not state & rivals.ends:
                    return text
                if left_sign == "*":
                    queue.appendleft((in_left + 1, in_right, state, text))
                if right_sign == "*":
                    queue.appendleft((in_left, in_right + 1, state, text))
                if character := _matched_by_both(left_sign, right_sign, filler):
                    if left_sign != "*":
                        in_left += 1
                    if right_sign != "*":
                        in_right += 1
                    queue.append((in_left, in_right, rivals.after(state, character), text + character))
        return None

    def _rivals(self, indices: Sequence[int], prefix: str) -> tuple[Automaton, int]:
        """An automaton, and its bits for the excluded patterns and those after each list's index."""
        later = set()
        for candidates, index in zip(self._lists, indices, strict=True):
            compatible = list(islice(candidates.compatible(prefix), _FEW + 1))
            if len(compatible) > _FEW:
                return self._everything, self._bits_after(indices)
            later.update([candidates.rules[rival][0] for rival in compatible if rival > index])
        self.meter.spend(len(later))
        return _automaton_for(frozenset(later), self._excluded), _ALL_BITS

    @cached_property
    def _everything(self) -> Automaton:
        patterns = [pattern for candidates in self._lists for pattern, _ in candidates.rules]
        return Automaton([*patterns, *self._excluded])

    def _bits_after(self, indices: Sequence[int]) -> int:
        bits = first = 0
        for candidates, index in zip(self._lists, indices, strict=True):
            end = first + len(candidates.rules)
            bits |= self._everything.bits_of(first + index + 1, end)
            first = end
        return bits | self._everything.bits_of(first, first + len(self._excluded))


@lru_cache(maxsize=256)
def _automaton_for(later: frozenset[str], excluded: tuple[str, ...]) -> Automaton:
    """The searches within two lists meet the same few rivals again and again."""
    return Automaton(later.union(excluded))


def _positions_after(prefix: str, pattern: str) -> list[int]:
    return [len(pattern) - len(rest) for rest in remainders(pattern, prefix)]


def _filler(rivals: Automaton, bits: int) -> str:
    """Where both patterns take any character, one that occurs in no rival is never worse."""
    if not rivals.spells(_FILLERS[0], bits):
        return _FILLERS[0]
    characters = chain(_FILLERS, map(chr, count(_FIRST_SPARE_FILLER)))
    return next(character for character in characters if not rivals.spells(character, bits))


def _matched_by_both(left_sign: str, right_sign: str, filler: str) -> str:
    """A character that two signs of patterns both take. Empty if there is none, as at a pattern's end."""
    if left_sign in _WILDCARDS:
        if right_sign in _WILDCARDS:
            return filler
        return right_sign
    if right_sign == left_sign or right_sign in _WILDCARDS:
        return left_sign
    return ""
