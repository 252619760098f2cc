"""Turns differences and agents' fates into findings. Both the gate and the audit speak through it."""

from collections.abc import Iterable, Iterator, Sequence

from ..findings import Finding
from ..setups import Setup
from . import v1
from .calls import Calls, decide
from .compare import Difference, is_internal, is_wider, strictest
from .patterns import matches
from .rules import Agent, Reading, Rule

_MOST_NAMES = 4
VERBS = {"allow": "allows", "ask": "asks about", "deny": "denies"}
_PAST = {"allow": "allowed", "ask": "asked about", "deny": "denied"}


def names(agents: Sequence[str]) -> str:
    rest = len(agents) - _MOST_NAMES
    return ", ".join(agents[:_MOST_NAMES]) + (f" and {rest} more" if rest > 0 else "")


def grouped(differences: Iterable[Difference]) -> Iterator[tuple[Difference, list[str]]]:
    """The shortest example for each two rules, with all the agents that it affects."""
    groups: dict[tuple[Rule, Rule], tuple[Difference, dict[str, None]]] = {}
    for difference in differences:
        groups.setdefault((difference.before, difference.after), (difference, {}))[1][difference.agent] = None
    return ((difference, list(agents)) for difference, agents in groups.values())


def place_of(
    difference: Difference, fallback: str, *, before_first: bool = True
) -> tuple[str, int | None, str | None]:
    """The written rule that a finding points at."""
    rules = (difference.before, difference.after) if before_first else (difference.after, difference.before)
    rule = next((rule for rule in rules if rule.file), None)
    return (rule.file or "", rule.line, rule.field) if rule else (fallback, 1, None)


def describe(
    difference: Difference, agents: Sequence[str], home: str, start: str = "", *, then: str = "V1"
) -> str:
    before, after = difference.before, difference.after
    where = f", started in {start}" if start else ""
    past, present = _PAST.get(before.effect, before.effect), VERBS.get(after.effect, after.effect)
    return (
        f"{then} {past} {difference.example(home)} ({before.where}), and V2 {present} it ({after.where}),"
        f" for {names(agents)}{where}."
    )


def as_native(difference: Difference) -> str:
    """The rule that decided before, as one would write it for V2."""
    rule = difference.before
    action = rule.action if difference.calls.of_tools else difference.calls.v2_action
    return f'{action} "{rule.resource}" {rule.effect}'


def renamed_skills(setup: Setup, before: Reading, after: Reading) -> Iterator[Difference]:
    """V1 checked a skill's name and V2 checks its folder, so a rule can miss where the two differ."""
    calls = Calls("skill", "skill")
    for source in setup.sources:
        if source.kind == "skill" and (name := v1.identity(source)) != source.name:
            for agent in before.agents.values():
                if agent.name in after.agents and not is_internal(agent.name):
                    old = strictest(agent, calls, name, setup.home)
                    new = decide(after.agents[agent.name].blocks, calls, source.name, setup.home)
                    if is_wider(old.effect, new.effect):
                        yield Difference(agent.name, calls, source.name, old, new)


def blanket_allows(reading: Reading) -> Iterator[Finding]:
    """Allows that cancel written restrictions wholesale. They did so in V1 too, but rarely on purpose."""
    seen = set()
    for agent in reading.agents.values():
        for block in agent.blocks:
            for at, rule in enumerate(block.rules if block.level in ("top", "agent") else ()):
                if rule.effect == "allow" and rule.resource == "*" and not rule.personal and rule not in seen:
                    seen.add(rule)
                    earlier = [
                        r
                        for b in agent.blocks[: agent.blocks.index(block)]
                        if b.level != "built-in"
                        for r in b.rules
                    ]
                    if finding := _cancelled(rule, earlier, block.rules[:at], agent):
                        yield finding


def _cancelled(
    allow: Rule, lower: Sequence[Rule], same_block: Sequence[Rule], agent: Agent
) -> Finding | None:
    def covered(rules: Sequence[Rule]) -> list[Rule]:
        return [rule for rule in rules if rule.effect != "allow" and matches(allow.action, rule.action)]

    top, own = covered(lower), covered(same_block)
    # Overriding one action's default, as in `edit: deny` and then `edit: allow`, is the normal use.
    if all(rule.action == allow.action and rule.resource == "*" for rule in top + own):
        return None
    count = len(top) + len(own)
    which = "earlier" if own else "top-level"
    detail = f"It cancels {count} {which} {'rule' if count == 1 else 'rules'}, such as {(top + own)[-1]}."
    return Finding("blanket-allow", allow.file or agent.name, allow.line, allow.field, detail)
