"""Takes the accepted findings out of a plan, and makes the entries that accept them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...findings import Finding
from ...masking import mask_text
from ...plans import JOBS_FILE, Accepted, Plan
from .entries import Identity, JobEntry, finding_identity, without_lines


def with_accepted(plan: Plan, entries: Sequence[JobEntry]) -> Plan:
    """An entry accepts one finding, so that a second one in the same words is still new."""
    if not entries:
        return plan
    reasons: dict[Identity, list[str]] = {}
    for entry in entries:
        reasons.setdefault(entry.identity, []).append(entry.reason)
    findings, accepted = [], []
    for finding in plan.findings:
        if unused := reasons.get(finding_identity(finding)):
            accepted.append(Accepted(finding, mask_text(unused.pop(0))))
        else:
            findings.append(finding)
    return replace(plan, findings=tuple(findings), accepted=tuple(accepted))


def stale_findings(entries: Sequence[JobEntry], plans: Iterable[Plan]) -> Iterator[Finding]:
    """`plans` are those of each command. It takes no more of them than it needs."""
    found: Counter[Identity] = Counter()
    needed = Counter(entry.identity for entry in entries)
    for plan in plans:
        found |= Counter(map(finding_identity, plan.findings))
        if needed <= found:
            return
    for entry in entries:
        found[entry.identity] -= 1
        if found[entry.identity] < 0:
            detail = f"It accepts {entry.code} in {entry.file}, and nothing is found in those words."
            yield Finding("acceptance-stale", JOBS_FILE, entry.line, None, detail)


def entries_accepting(
    by_command: Iterable[Sequence[Finding]], known: Sequence[JobEntry], reason: str
) -> list[JobEntry]:
    """The commands may word a finding alike, and then it needs one entry."""
    entries: list[JobEntry] = []
    for findings in by_command:
        unused = Counter(entry.identity for entry in (*known, *entries))
        for finding in findings:
            identity = finding_identity(finding)
            unused[identity] -= 1
            if unused[identity] < 0:
                entries.append(
                    JobEntry("accepted", finding.code, finding.file, without_lines(finding.detail), reason)
                )
    return entries
