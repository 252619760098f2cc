"""Allows that cancel written restrictions wholesale. They did so in V1 too, but rarely on purpose."""

from collections.abc import Iterator, Sequence

from ...checks.wording import counted
from ...findings import Finding
from ...models.rules import Block, Reading, Rule
from ...opencode.patterns import matches


def blanket_allows(reading: Reading) -> Iterator[Finding]:
    seen: set[Rule] = set()
    examined: set[Block] = set()
    for agent in reading.agents.values():
        lower: list[Rule] = []
        for block in agent.blocks:
            if block.level not in ("top", "agent"):
                continue
            if block not in examined:
                examined.add(block)
                yield from _in_block(block.rules, lower, seen)
            lower += block.rules


def _in_block(rules: Sequence[Rule], lower: Sequence[Rule], seen: set[Rule]) -> Iterator[Finding]:
    restricted = {rule.action for rule in lower if rule.effect != "allow"}
    for index, rule in enumerate(rules):
        if rule.effect != "allow":
            restricted.add(rule.action)
        elif rule.resource == "*" and not rule.personal and rule not in seen:
            seen.add(rule)
            if any(matches(rule.action, action) for action in restricted):
                yield from _cancelling(rule, lower, rules[:index], rules[index + 1 :])


def _cancelling(
    allow: Rule, lower: Sequence[Rule], earlier: Sequence[Rule], later: Sequence[Rule]
) -> Iterator[Finding]:
    """`lower` holds the rules of the blocks below; `earlier` and `later` those of the allow's own."""
    repeated = {_calls_of(rule) for rule in later}

    def is_cancelled(rule: Rule) -> bool:
        if rule.effect == "allow" or _calls_of(rule) in repeated:
            return False
        return matches(allow.action, rule.action)

    cancelled = list(filter(is_cancelled, [*lower, *earlier]))
    # Overriding one action's default, as in `edit: deny` and then `edit: allow`, is the normal use.
    if all(_calls_of(rule) == _calls_of(allow) for rule in cancelled):
        return
    noun = "earlier rule" if any(map(is_cancelled, earlier)) else "top-level rule"
    detail = f"It cancels {counted(len(cancelled), noun)}, such as {cancelled[-1]}."
    yield Finding("blanket-allow", *allow.location, detail)


def _calls_of(rule: Rule) -> tuple[str, str]:
    return rule.action, rule.resource
