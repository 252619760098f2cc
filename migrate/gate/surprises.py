"""What keeps the promise, and may still surprise someone who has used V2 on these files already."""

from collections.abc import Iterator

from ..checks.compare import SOME_OF_EACH, SOME_WIDENINGS, Comparer, compare, kinds_of_call
from ..checks.differences import Difference
from ..checks.groups import grouped
from ..checks.reporting import DifferenceReporter
from ..checks.wording import folded, names
from ..findings import Finding
from ..models.rules import Agent, Reading, is_internal
from ..models.v2 import read_v2
from ..setups import Setup


def wider_than_today(untouched: Setup, start: str, result: Reading) -> list[Finding]:
    """One finding for each rule that restricts on V2 before the migration, and not after it."""
    lifted = []
    for difference in compare(read_v2(untouched, start), result, untouched.home, interest=SOME_WIDENINGS):
        if difference.exception != "data-folders" and not difference.calls.of_resources:
            lifted.append(difference)
    reporter = DifferenceReporter(untouched, start, versions=(2, 2))
    findings = [
        reporter.described("wider-than-today", group, then="Until now V2", now="the result")
        for group in grouped(lifted)
    ]
    return folded(findings, key=lambda finding: (finding.file, finding.line, finding.field))


def conflicts(setup: Setup, start: str, baseline: Reading) -> Iterator[Finding]:
    """Calls that a half-migrated project's two dialects of rules decide differently."""
    reporter = DifferenceReporter(setup, start, versions=(1, 1))
    for group in grouped(_between_own_lists(baseline, setup.home)):
        old, native = group.example.before, group.example.after
        detail = (
            f"For {group.example.example(setup.home)}, {old.where} says {old.effect},"
            f" and {native.where} says {native.effect} ({names(group.agents)})."
        )
        yield reporter.finding("rules-conflict", group, detail)


def _between_own_lists(baseline: Reading, home: str) -> Iterator[Difference]:
    mixed = [agent for agent in baseline.agents.values() if agent.also and not is_internal(agent.name)]
    if not mixed:
        return
    comparer = Comparer(kinds_of_call(baseline), home, SOME_OF_EACH)
    for agent in mixed:
        main_list = Agent(agent.name, "primary", agent.blocks)
        for blocks in agent.also:
            other_list = Agent(agent.name, "primary", blocks)
            for difference in comparer.differences(other_list, main_list):
                # A leftover that only restricts is in no conflict with the lack of it.
                if difference.wider or difference.after.native:
                    yield difference
