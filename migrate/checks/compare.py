"""Compares two readings of one agent over every call."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextvars import Context
from functools import lru_cache
from itertools import chain, count
from operator import ne
from typing import NamedTuple

from ..models.calls import Calls, Concerns, all_calls, decide, in_any_parent, project_deciding
from ..models.guards import as_guarded
from ..models.paths.outside_files import Parent
from ..models.rules import STRICTNESS, Agent, Block, Reading, Rule, is_internal
from ..opencode.behaviours import REPEATS
from ..opencode.checker.exceptions import is_exception
from ..opencode.permissions import permission_facts
from ..opencode.platforms import team_homes
from .automaton import Automaton
from .budget import may_sample
from .differences import Difference, is_on_other_drive, is_wider
from .search import MOST_PAIRS, Decisions, EffectTest, Sampling, disagreements

_Clash = tuple[Calls, str, Rule, Rule]
"""An example with its kind, and the rule that decides it on each side."""
_Lists = tuple[tuple[Block, ...], ...]


def _never(before: str, after: str) -> bool:
    return False


class Interest(NamedTuple):
    """Which differences a caller has use for, by their two effects."""

    counts: EffectTest
    never_omitted: EffectTest
    """Even where there are so many that a sample is taken."""
    other_drives: bool = False
    """Also the narrowings that rules for Windows drives cause."""


FOR_A_PROOF = Interest(ne, never_omitted=is_wider)
ALL_WIDENINGS = Interest(is_wider, never_omitted=is_wider)
SOME_OF_EACH = Interest(ne, never_omitted=_never)
SOME_WIDENINGS = Interest(is_wider, never_omitted=_never)


def kinds_of_call(*readings: Reading, parents: Sequence[Parent] = ()) -> list[Calls]:
    """The calls over which the readings have to be compared."""
    blocks = {block for reading in readings for agent in reading.agents.values() for block in agent.blocks}
    servers = dict.fromkeys(server for reading in readings for server in reading.servers)
    kinds = all_calls(blocks, list(servers), parents)
    # Only their rows in the table keep the actions that one version lacks out of the comparison.
    if not is_exception("no-form"):
        kinds += [Calls(action, action) for action in permission_facts().no_form]
    elif any(REPEATS in reading.guards for reading in readings):
        kinds.append(Calls("doom_loop", "doom_loop"))
    if not is_exception("execute"):
        kinds.append(Calls("execute", "execute"))
    return kinds


def lists_of(agent: Agent) -> list[tuple[Block, ...]]:
    """The lists whose strictest decision counts. An agent that can be spawned is taken as spawned."""
    lists = [agent.blocks, *agent.also]
    if agent.mode == "primary":
        return lists
    return [blocks + agent.spawned for blocks in lists]


def strictest(agent: Agent, calls: Calls, text: str, home: str) -> Rule:
    rules = [decide(blocks, calls, text, home) for blocks in lists_of(agent)]
    return max(rules, key=lambda rule: _strictness(rule.effect))


def agents_in_both(before: Reading, after: Reading) -> Iterator[tuple[Agent, Agent]]:
    """The agents to compare, each as it was and as it is."""
    for name, agent in before.agents.items():
        is_excepted = is_internal(name) and is_exception("internal-agents")
        if name in after.agents and not is_excepted:
            yield agent, after.agents[name]


def compare(
    before: Reading,
    after: Reading,
    home: str,
    parents: Sequence[Parent] = (),
    interest: Interest = FOR_A_PROOF,
) -> Iterator[Difference]:
    """The differences of every agent that both readings have. Raises NotProven.

    What is wider is found wherever the project may lie. What is narrower only because of the name of a
    folder above the project is found for the given `parents`.
    """
    home, _ = team_homes(home)  # A home on a drive is for `windows.py`, whichever system this is.
    comparer = Comparer(kinds_of_call(before, after, parents=parents), home, interest)
    for old, new in agents_in_both(before, as_guarded(after)):
        yield from comparer.guarded_differences(old, new)


class Comparer:
    """Compares agents over some kinds of call. Agents share blocks, and so the results. Raises NotProven."""

    def __init__(self, kinds: Sequence[Calls], home: str, interest: Interest = FOR_A_PROOF) -> None:
        self._concerns = Concerns(kinds)
        self._home = home
        self._interest = interest
        self._known: dict[tuple[int, _Lists, tuple[Block, ...]], list[_Clash]] = {}
        """Results by the position of their kind, and the blocks that had a say in them."""

    def differences(self, before: Agent, after: Agent) -> Iterator[Difference]:
        """One for each pair of rules that decide some call differently.

        Of hundreds of pairs there is only a sample, which names every rule that has a part in one.
        """
        seen = set()
        concerns, known, interest = self._concerns, self._known, self._interest
        old_lists = zip(*map(concerns.by_kind, lists_of(before)), strict=True)
        for key in zip(count(), old_lists, concerns.by_kind(after.blocks)):
            clashes = known.get(key)
            if clashes is None:
                at, lists, blocks = key
                clashes = known[key] = _new_clashes(concerns.kinds[at], lists, blocks, self._home, interest)
            for kind, text, old, new in clashes:
                pair = kind.v2_action, old, new
                if pair in seen:
                    continue
                difference = Difference(before.name, kind, text, old, new)
                if difference.wider or interest.other_drives or not is_on_other_drive(difference):
                    seen.add(pair)
                    yield difference

    def guarded_differences(self, before: Agent, after: Agent) -> Iterable[Difference]:
        """Those that are left where a guard holds further lists of rules."""
        found: Iterable[Difference] = self.differences(before, after)
        for blocks in after.held:
            by_guard = self.differences(before, Agent(after.name, after.mode, blocks))
            found = _of_the_stricter(list(found), list(by_guard))
        return found


def _of_the_stricter(one: Sequence[Difference], other: Sequence[Difference]) -> list[Difference]:
    """Where the stricter of two lists decides, a call is narrower if either says so, and wider if both do."""
    wider_in_other: dict[tuple[str, Rule], list[Difference]] = {}
    for difference in other:
        if difference.wider:
            wider_in_other.setdefault((difference.calls.v2_action, difference.before), []).append(difference)
    found = [difference for difference in (*one, *other) if not difference.wider]
    for difference in one:
        if difference.wider:
            alike = wider_in_other.get((difference.calls.v2_action, difference.before), [])
            found += _left_of_widening(difference, alike)
    return list(dict.fromkeys(found))


def _left_of_widening(own: Difference, by_guard: Sequence[Difference]) -> Iterator[Difference]:
    """`by_guard` holds the calls of the same old rule that the guard lets through too."""
    if not by_guard:
        if own.after.effect not in STRICTNESS and own.before.effect != "deny":
            # The guard keeps a placeholder from allowing more, and not from denying.
            yield own._replace(after=own.after._replace(effect="deny"))
    elif own.exception not in ("", "defaults", "no-bridge"):
        yield own
    else:
        yield from by_guard
        laxer = [other for other in by_guard if is_wider(own.after.effect, other.after.effect)]
        yield from (other._replace(after=own.after) for other in laxer[:1])


def _new_clashes(
    calls: Calls, before: _Lists, after: tuple[Block, ...], home: str, interest: Interest
) -> list[_Clash]:
    if before == (after,):
        return []
    for block in chain(after, *before):
        if block.level != "built-in":
            return _clashes_in_any_parent(calls, before, after, home, interest)
    return _built_in_clashes(calls, before, after, home, interest)


@lru_cache(maxsize=512)
def _built_in_clashes(
    calls: Calls, before: _Lists, after: tuple[Block, ...], home: str, interest: Interest
) -> list[_Clash]:
    """The same in every project, and so charged to the budget of none."""
    return Context().run(_clashes_in_any_parent, calls, before, after, home, interest)


def _clashes_in_any_parent(
    calls: Calls, before: Sequence[Sequence[Block]], after: Sequence[Block], home: str, interest: Interest
) -> list[_Clash]:
    clashes = _clashes(calls, before, after, home, interest)
    if elsewhere := in_any_parent(calls, before, home):
        clashes += _clashes(elsewhere, before, after, home, interest._replace(counts=is_wider))
    return clashes


def _clashes(
    calls: Calls, before: Sequence[Sequence[Block]], after: Sequence[Block], home: str, interest: Interest
) -> list[_Clash]:
    new_patterns, new_rules = project_deciding(after, calls, home)
    old_lists = []
    clashes = []
    for blocks in before:
        old_patterns, old_rules = project_deciding(blocks, calls, home)
        old_lists.append(old_patterns)
        if old_patterns == new_patterns:
            continue
        sampling = None
        if len(old_rules) * len(new_rules) > MOST_PAIRS and may_sample():
            sampling = Sampling(_kinds_of_rule(old_rules), _kinds_of_rule(new_rules), interest.never_omitted)
        found = disagreements(old_patterns, new_patterns, calls.excluded, sampling, interest.counts)
        for example, old, new in found:
            clashes.append((calls, example, old_rules[old], new_rules[new]))
    if clashes and len(old_lists) > 1:
        return _without_overruled(clashes, old_lists)
    return clashes


def _kinds_of_rule(rules: Sequence[Rule]) -> tuple[int, ...]:
    """A number for each rule, which those of one effect, file, dialect and level share."""
    numbers: dict[Hashable, int] = {}
    kinds = []
    for rule in rules:
        kind: Hashable = rule
        if rule.file:
            is_top_level = (rule.field or "").startswith("permission")
            kind = rule.effect, rule.file, rule.native, is_top_level
        kinds.append(numbers.setdefault(kind, len(numbers)))
    return tuple(kinds)


def _without_overruled(clashes: Sequence[_Clash], lists: Sequence[Decisions]) -> list[_Clash]:
    """A call is not narrowed if another of the agent's lists was stricter about it already."""
    automata = [Automaton(pattern for pattern, _ in decisions) for decisions in lists]
    kept = []
    for calls, text, old, new in clashes:
        effects = []
        for decisions, automaton in zip(lists, automata, strict=True):
            _, effect = decisions[automaton.last_match(text)]
            effects.append(effect)
        if is_wider(old.effect, new.effect) or max(effects, key=_strictness) == old.effect:
            kept.append((calls, text, old, new))
    return kept


def _strictness(effect: str) -> int:
    return STRICTNESS.get(effect, STRICTNESS["deny"])
