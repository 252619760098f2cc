"""What every report knows of the run, and its running totals. Plans are not kept, so memory stays flat."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ..findings import Finding, Kind, kinds
from ..outcomes import ATTENTION, DONE, Outcome, exit_code, file_name
from ..plans import Plan, Status
from .escaping import counted
from .grouping import place_of, seriousness

Mode = Literal["preview", "write", "copy", "check", "audit"]
_STATUSES: tuple[Status, ...] = ("written", "pending", "unchanged", "partial", "failed")
_PROJECTS_IN_DETAIL = 5
_LONGEST_REASON = 100


class Attention(NamedTuple):
    """A project that needs a person, and the most serious reason."""

    project: str
    status: str
    reason: str


@dataclass
class Tally:
    mode: Mode
    expected: int
    """How many projects the run has."""
    base: Path
    """The folder that paths in the diff and in SARIF are relative to."""
    verbose: bool = False
    notes: tuple[Finding, ...] = ()
    """Findings about the search, which belong to no project."""
    statuses: Counter[Status] = field(default_factory=Counter)
    findings: Counter[str] = field(default_factory=Counter)
    projects_with: Counter[str] = field(default_factory=Counter)
    attention: list[Attention] = field(default_factory=list)
    files: int = 0
    proved: int = 0
    """Projects whose changes passed the proof."""
    run: str | None = None
    exit_code: int = DONE

    @property
    def in_detail(self) -> bool:
        """Whether each project's findings are listed, or only counted."""
        return self.verbose or self.expected <= _PROJECTS_IN_DETAIL

    def add(self, outcome: Outcome) -> None:
        plan = outcome.plan
        self.statuses[outcome.status] += 1
        self.findings.update(finding.code for finding in plan.findings)
        self.projects_with.update({finding.code for finding in plan.findings})
        self.files += len(plan.changes)
        self.proved += bool(plan.changes and plan.proved)
        self.run = outcome.run or self.run
        code = exit_code(plan.findings)
        if code != DONE:
            status = outcome.status if code != ATTENTION else "error"
            self.attention.append(Attention(project_name(plan.root), status, _worst(plan)))
        elif self.mode == "check" and plan.changes:
            code = ATTENTION
            reason = f"{counted(len(plan.changes), 'file')} to migrate"
            self.attention.append(Attention(project_name(plan.root), "pending", reason))
        self.exit_code = max(self.exit_code, code)

    def kinds(self) -> list[Kind]:
        return sorted((kinds()[code] for code in self.findings), key=seriousness)

    def summary(self) -> list[str]:
        proof = f"Proved: no wider than V1 in {counted(self.proved, 'project')}, except as reported."
        return [
            *([proof] if self.proved and not self.in_detail and self.mode != "check" else []),
            f"{self._totals()}.",
        ]

    def _totals(self) -> str:
        """Such as `12 projects: 9 written, 3 unchanged; 1 needs attention`."""
        text = counted(self.statuses.total(), "project")
        if self.mode == "audit":
            text += " audited"
        else:
            text += ": " + ", ".join(f"{self.statuses[s]:,} {s}" for s in _STATUSES if self.statuses[s])
        needing = len(self.attention)
        return f"{text}; {needing:,} need{'s' if needing == 1 else ''} attention" if needing else text


def project_name(root: Path) -> str:
    """The shorter way to name a folder to the user: from the working folder, or from `~` or `/`."""
    here = Path.cwd()
    if root.is_relative_to(here) or here.is_relative_to(root):
        return Path(os.path.relpath(root, here)).as_posix()
    return file_name(root, here)


def verdict(outcome: Outcome, mode: Mode) -> str:
    """One project's result in a sentence or two."""
    plan = outcome.plan
    severities = Counter(f.severity for f in plan.findings if mode != "check" or f.severity == "error")
    counts = ", ".join(counted(severities[s], s) for s in ("error", "warning", "note") if severities[s])
    files = counted(len(plan.changes), "file")
    if mode == "audit":
        result = "The audit could not finish" if plan.status == "failed" else "Audited"
        counts = counts or "nothing to report"
    elif plan.status == "failed":
        result = "Not migrated"
    elif not plan.changes:
        result = "Nothing to change"
    else:
        result = f"{files} changed" if outcome.written else f"{files} to change"
    if plan.status == "partial":
        left = {finding.file for finding in plan.findings if finding.kind.stops}
        result += f", {counted(len(left), 'file')} left out"
    return f"{result}; {counts}." if counts else f"{result}."


def _worst(plan: Plan) -> str:
    serious = [finding for finding in plan.findings if exit_code([finding]) != DONE]
    worst = min(serious, key=lambda finding: seriousness(finding.kind))
    place = "" if worst.file == "." else f"{place_of(worst)}: "
    detail = worst.detail.partition("\n")[0]
    if len(detail) > _LONGEST_REASON:
        detail = f"{detail[:_LONGEST_REASON].rsplit(' ', 1)[0]} ..."
    more = f" and {len(serious) - 1} more" if len(serious) > 1 else ""
    return f"{place}{detail} [{worst.code}]{more}"
