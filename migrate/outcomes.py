"""What became of a plan, and the exit code that follows from it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from .findings import Finding
from .plans import Plan, Status

DONE, ATTENTION, FAILED = 0, 1, 2


@dataclass(frozen=True)
class Outcome:
    plan: Plan
    written: bool = False
    """The changes are on disk. A partial plan is written too, and keeps its status."""
    run: str | None = None
    """The run that `undo` takes to restore this write."""

    @property
    def status(self) -> Status:
        status = self.plan.status
        return "written" if self.written and status == "pending" else status


@dataclass(frozen=True)
class Restored:
    """What `undo` did with one project."""

    root: Path
    run: str
    files: tuple[Path, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Why the project was not restored. Empty if it was."""
    overwritten: Path | None = None
    """The folder that keeps the later edits which `force` replaced."""


class RefusalError(Exception):
    """A project cannot be written or restored, for the reasons in `findings`."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*findings)
        self.findings = findings


class UsageError(ValueError):
    """The request cannot be carried out as it stands. The message says why."""


def with_findings(plan: Plan, findings: Iterable[Finding]) -> Plan:
    plan = replace(plan, findings=(*plan.findings, *findings))
    return replace(plan, changes=(), proved="") if plan.status == "failed" else plan


def is_ignored(finding: Finding, ignore: Iterable[str]) -> bool:
    """`ignore` holds `CODE` or `CODE:FILE`, where FILE may be a glob. A stop cannot be accepted."""
    for code, _, file in (entry.partition(":") for entry in ignore):
        file = file.removeprefix("./")
        if code == finding.code and (file in ("", finding.file) or fnmatchcase(finding.file, file)):
            return not finding.kind.stops
    return False


def exit_code(findings: Iterable[Finding]) -> int:
    codes = (FAILED if f.kind.stops else ATTENTION for f in findings if f.kind.stops or f.severity == "error")
    return max(codes, default=DONE)


def file_name(path: Path, root: Path) -> str:
    """A path as findings spell it: relative to the project, or from `~` or `/` outside it."""
    if path.is_relative_to(root):
        return path.relative_to(root).as_posix()
    home = Path.home().resolve()
    return ("~" / path.relative_to(home) if path.is_relative_to(home) else path).as_posix()
