"""What every report knows of the run, and its running totals. Plans are not kept, so memory stays flat."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ..disk.discover import repository_of
from ..findings import Finding, Kind, kind_of
from ..outcomes import (
    ATTENTION,
    DONE,
    Outcome,
    ProjectState,
    exit_code,
    file_name,
    job_count,
    state_of,
    text_of_name,
)
from ..plans import Change, Plan, Status
from .escaping import counted
from .grouping import place_of, seriousness

Mode = Literal["preview", "write", "copy", "check", "audit", "recall"]
_STATUSES: tuple[Status, ...] = ("written", "pending", "unchanged", "partial", "failed")
_PROJECTS_IN_DETAIL = 5
_LONGEST_REASON = 100


class ProjectRow(NamedTuple):
    project: str
    state: ProjectState
    status: Status
    jobs: int
    files: int
    written: bool
    worst_error: str
    """With its place. Empty if the project has no error."""


@dataclass(eq=False, repr=False)
class Tally:
    """The counts of one command, over all its projects."""

    mode: Mode
    expected: int
    """How many projects the run has."""
    base: Path
    """The folder that paths in the diff and in SARIF are relative to."""
    verbose: bool = False
    may_page: bool = True
    notes: tuple[Finding, ...] = ()
    """Findings about the search, which belong to no project."""
    parts_given: Mapping[Path, Sequence[Path]] = field(default_factory=dict)
    """The paths that the user gave, for each project that is not taken whole."""
    left_out: Counter[ProjectState] = field(default_factory=Counter)
    """The projects that `--only` did not select."""
    statuses: Counter[Status] = field(default_factory=Counter)
    findings: Counter[str] = field(default_factory=Counter)
    projects_with: Counter[str] = field(default_factory=Counter)
    rows: list[ProjectRow] = field(default_factory=list)
    files: int = 0
    proved: int = 0
    """Projects whose changes passed the proof."""
    run: str | None = None
    exit_code: int = DONE

    @property
    def in_detail(self) -> bool:
        """Whether each project's findings are listed, or only counted."""
        return self.verbose or self.expected <= _PROJECTS_IN_DETAIL

    def widen_base(self, changes: Iterable[Change]) -> None:
        folders = [self.base]
        for change in changes:
            folders += [change.path.parent, change.old_path.parent]
        self.base = diff_base(folders)

    def add(self, outcome: Outcome) -> None:
        plan = outcome.plan
        self.statuses[outcome.status] += 1
        self.findings.update(finding.code for finding in plan.findings)
        self.projects_with.update({finding.code for finding in plan.findings})
        self.files += len(plan.changes)
        self.proved += bool(plan.changes and plan.proved)
        self.run = outcome.run or self.run
        self.exit_code = max(self.exit_code, exit_code(plan.findings))
        if self.mode == "check" and plan.changes:
            self.exit_code = max(self.exit_code, ATTENTION)
        if self.expected > 1:
            self.rows.append(_row(outcome))

    def kinds(self) -> list[Kind]:
        return sorted(map(kind_of, self.findings), key=seriousness)

    def summary(self) -> list[str]:
        lines = []
        if self.proved and not self.in_detail and self.mode != "check":
            lines.append(
                f"Proved: no wider than V1 in {counted(self.proved, 'project')}, except as reported."
            )
        lines.append(f"{self._totals()}.")
        return lines

    def _totals(self) -> str:
        """Such as `12 projects: 9 written, 3 unchanged; 1 needs attention`."""
        text = counted(self.statuses.total(), "project")
        if self.mode == "audit":
            text += " audited"
        elif self.statuses:
            counts = [f"{self.statuses[status]:,} {status}" for status in _STATUSES if self.statuses[status]]
            text += ": " + ", ".join(counts)
        waiting = sum(row.state != "clean" for row in self.rows)
        if waiting == 1:
            text += "; 1 needs attention"
        elif waiting:
            text += f"; {waiting:,} need attention"
        return text


def _row(outcome: Outcome) -> ProjectRow:
    plan = outcome.plan
    return ProjectRow(
        project_name(plan.root),
        state_of(plan),
        outcome.status,
        job_count(plan),
        len(plan.changes),
        outcome.written,
        _worst_error(plan),
    )


def diff_base(folders: list[Path]) -> Path:
    """Where `git apply` has to run. Inside a repository, git reads a patch's paths from the top."""
    folders = folders or [Path.cwd()]
    on_one_drive = [folder for folder in folders if folder.anchor == folders[0].anchor]
    common = Path(os.path.commonpath(on_one_drive))
    return repository_of(common) or common


def project_name(root: Path) -> str:
    """The shorter way to name a folder to the user: from the working folder, or from `~` or `/`."""
    here = Path.cwd()
    if root.is_relative_to(here) or here.is_relative_to(root):
        return text_of_name(Path(os.path.relpath(root, here)).as_posix())
    return file_name(root, here)


def verdict(outcome: Outcome, mode: Mode) -> str:
    """One project's result in a sentence or two."""
    plan = outcome.plan
    result = _result(outcome, mode)
    if plan.status == "partial":
        left = {finding.file for finding in plan.findings if finding.kind.stops}
        result += f", {counted(len(left), 'file')} left out"
    found = Counter(finding.severity for finding in plan.findings)
    counts = [counted(found[severity], severity) for severity in ("error", "warning") if found[severity]]
    if counts:
        return f"{result}; {counted(job_count(plan), 'job')} left to do ({', '.join(counts)})."
    if plan.changes and not outcome.written:
        return f"{result}; nothing else to do."
    if plan.changes or mode == "audit":
        return f"{result}; nothing left to do."
    return f"{result}."


def _result(outcome: Outcome, mode: Mode) -> str:
    plan = outcome.plan
    if mode == "audit" and plan.status == "failed":
        return "The audit could not finish"
    if mode == "audit":
        return "Audited"
    if plan.status == "failed":
        return "Not migrated"
    if not plan.changes:
        return "Nothing to change"
    if outcome.written:
        return f"{counted(len(plan.changes), 'file')} changed"
    return f"{counted(len(plan.changes), 'file')} to change"


def _worst_error(plan: Plan) -> str:
    serious = [finding for finding in plan.findings if exit_code([finding]) != DONE]
    if not serious:
        return ""
    worst = min(serious, key=lambda finding: seriousness(finding.kind))
    detail = worst.detail.partition("\n")[0]
    if len(detail) > _LONGEST_REASON:
        detail = f"{detail[:_LONGEST_REASON].rsplit(' ', 1)[0]} ..."
    reason = f"{detail} [{worst.code}]"
    if worst.file != ".":
        reason = f"{place_of(worst)}: {reason}"
    if len(serious) > 1:
        reason += f" and {len(serious) - 1} more"
    return reason
