"""Proves files that stay in V1's syntax.

Any change on V1 stops the write, and so does anything that the edits make worse on V2. What V2 got wrong
before them, and still does, is reported: to stop would save nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...checks.differences import is_wider
from ...findings import Decision, Finding
from ...models.calls import Calls, decide
from ...models.settings.on_v1 import refusals
from ...models.v2 import distinct_readings
from ...setups import Setup
from ..verdicts import Migration, Verdict
from ..whole_proof import prove_change
from .settings import differing_settings
from .v1_half import changes_on_v1


def refused_by_v1(setup: Setup) -> Iterator[Finding]:
    for source in setup.without_personal().sources:
        for entry in refusals(source):
            yield Finding(
                "v1-refuses-already", source.path, entry.line, entry.field, f"It has {entry.field}."
            )


def prove_for_both(migration: Migration, findings: Sequence[Finding]) -> Verdict:
    """`findings` are those of the stages. Raises NotProven."""
    # Also where no file changes, since an edit may have set the versions at odds.
    verdict = prove_change(replace(migration, changes_anything=True, keeps_v1=True, layered_as_v1=True))
    verdict.findings = [_as_reported(finding, migration) for finding in verdict.findings]
    verdict.findings += differing_settings(migration, [*findings, *verdict.findings])
    if migration.changes_anything:
        verdict.findings += changes_on_v1(migration)
    verdict.keeps_v1 = True
    if any(finding.code == "restriction-unkept" for finding in verdict.findings):
        verdict.lost_restrictions = True
    return verdict


def _as_reported(finding: Finding, migration: Migration) -> Finding:
    if finding.code != "widening" or not _is_lost_already(finding, migration):
        return finding
    return replace(finding, code="restriction-unkept", advice="")


def _is_lost_already(finding: Finding, migration: Migration) -> bool:
    untouched = migration.before.without_personal()
    if finding.data.decisions:
        return all(_is_as_wide(decision, untouched) for decision in finding.data.decisions)
    if name := finding.data.name:  # An agent that is switched off.
        readings = [
            reading for start in untouched.starts for reading in distinct_readings(untouched, start).values()
        ]
        return any(name in reading.agents for reading in readings)
    return False


def _is_as_wide(decision: Decision, untouched: Setup) -> bool:
    action, resource = decision.call_after
    for reading in distinct_readings(untouched, decision.start).values():
        agent = reading.agents.get(decision.agent)
        if agent is None:
            continue
        today = decide(agent.blocks, Calls(action, action), resource, untouched.home)
        if not is_wider(today.effect, decision.rule_after[2]):
            return True
    return False
