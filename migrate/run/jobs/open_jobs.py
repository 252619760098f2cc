"""Records the jobs that a write would hide, and reports them again until they are done."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from ...disk.files import DiskFiles
from ...disk.reading.load import load_setup
from ...findings import Finding
from ...outcomes import file_name, with_findings
from ...plans import JOBS_FILE, Change, Options, Plan, Target
from ...setups import Setup
from .conditions import Inspector
from .entries import JobEntry, finding_identity, is_outside, with_entries, without_lines

_BY_HAND = f"Then delete its entry in {JOBS_FILE}."
_OF_UNWRITTEN_FILES = ("outside-paths", "held-back")


def still_open(
    entries: Sequence[JobEntry], target: Target, options: Options, plan: Plan, pending: Sequence[Change]
) -> list[Finding]:
    """Those that are neither done nor among the plan's own findings."""
    if not entries:
        return []
    found = {finding_identity(finding) for finding in plan.findings}
    errors = {(finding.file, finding.field) for finding in plan.findings if finding.severity == "error"}
    entries = [
        entry for entry in entries if entry.identity not in found and (entry.file, entry.field) not in errors
    ]
    if any(entry.done_when for entry in entries):
        setup, _ = load_setup(target, options, [*pending, *plan.changes])
        inspector = Inspector(lambda: setup)
        entries = [
            entry
            for entry in entries
            if not entry.done_when or not all(map(inspector.holds, entry.done_when))
        ]
    return list(map(_as_finding, entries))


def _as_finding(entry: JobEntry) -> Finding:
    finding = Finding(entry.code, entry.file, None, entry.field or None, entry.finding, entry.fix)
    if entry.done_when:
        return finding
    return replace(finding, advice=f"{finding.advice} {_BY_HAND}".lstrip())


def with_jobs_recorded(
    plan: Plan, target: Target, result: Callable[[], Setup], known: Iterable[JobEntry], content: bytes | None
) -> Plan:
    """What concerns one user's own layers stays out of the repository, and is kept for that user."""
    alone, in_context = Inspector(lambda: result().without_personal()), Inspector(result)
    files = DiskFiles(target)
    is_plain = content is not None or not files.exists(JOBS_FILE)
    may_share = is_plain and files.writable(JOBS_FILE) and not files.is_link(JOBS_FILE)
    moves = [change for change in plan.changes if change.moved_from]
    new_names = {file_name(move.old_path, plan.root): file_name(move.path, plan.root) for move in moves}
    recorded = {entry.identity for entry in known}
    shared, personal = [], []
    for finding in _hidden_by_the_write(plan):
        file = new_names.get(finding.file, finding.file)
        if may_share and not _is_personal(finding, plan) and not files.ignored([finding.file]):
            entry = _entry(finding, file, alone)
            if entry.identity not in recorded:
                shared.append(entry)
        elif (entry := _entry(finding, file, in_context)).done_when:
            personal.append(entry)  # Nobody edits that list, so it takes only jobs that end by themselves.
    if personal:
        plan = replace(plan, personal_jobs=with_entries(None, personal))
    if not shared:
        return plan
    change = Change(plan.root / JOBS_FILE, content, with_entries(content, shared))
    if content is not None:
        change = replace(change, mode=change.path.stat().st_mode & 0o7777)
    detail = f"{JOBS_FILE} keeps the jobs that native files cannot show. Commit it."
    note = Finding("jobs-recorded", JOBS_FILE, None, None, detail)
    return with_findings(replace(plan, changes=(*plan.changes, change)), [note])


def _hidden_by_the_write(plan: Plan) -> Iterator[Finding]:
    unwritten = {
        finding.file for finding in plan.findings if finding.kind.stops or finding.code in _OF_UNWRITTEN_FILES
    }
    for finding in plan.findings:
        if finding.is_recorded and finding.file not in unwritten:
            yield finding


def _is_personal(finding: Finding, plan: Plan) -> bool:
    if is_outside(finding.file) or not finding.kind.acceptable:
        return True
    return any(record.personal and record.path in finding.detail for record in plan.sources)


def _entry(finding: Finding, file: str, inspector: Inspector) -> JobEntry:
    fix = finding.advice
    if fix == finding.kind.advice:
        fix = ""
    conditions = inspector.unmet_conditions(finding, file)
    detail = without_lines(finding.detail)
    return JobEntry(
        "open", finding.code, file, detail, field=finding.field or "", fix=fix, done_when=conditions
    )
