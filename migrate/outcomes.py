"""What became of a plan, and the exit code that follows from it."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from .findings import Finding
from .opencode.file_names import as_system_name, as_text
from .opencode.locations import home_folder
from .plans import Plan, Status

DONE, ATTENTION, FAILED = 0, 1, 2
ProjectState = Literal["clean", "attention", "failed"]


@dataclass(frozen=True)
class Outcome:
    """What became of a plan."""

    plan: Plan
    written: bool = False
    """The changes are on disk. A partial plan is written too, and keeps its status."""
    run: str | None = None
    """The run that `undo` takes to restore this write."""

    @property
    def status(self) -> Status:
        status = self.plan.status
        if self.written and status == "pending":
            return "written"
        return status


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
    if plan.status == "failed":
        return replace(plan, changes=(), proved="")
    return plan


def context_among(plan: Plan, files: Collection[Path]) -> str | None:
    """One of these files that the plan has read from outside its project."""
    if not files:
        return None
    for record in plan.sources:
        if record.personal and Path(os.path.expanduser(record.path)).resolve() in files:
            return record.path
    return None


def is_selected(finding: Finding, selectors: Iterable[str]) -> bool:
    """Each is `CODE` or `CODE:FILE`, where FILE may be a glob."""
    for selector in selectors:
        code, _, file = selector.partition(":")
        file = file.removeprefix("./")
        if code == finding.code and (file in ("", finding.file) or fnmatchcase(finding.file, file)):
            return True
    return False


def is_ignored(finding: Finding, ignore: Iterable[str]) -> bool:
    """A stop cannot be ignored."""
    return is_selected(finding, ignore) and not finding.kind.stops


def exit_code(findings: Iterable[Finding]) -> int:
    code = DONE
    for finding in findings:
        kind = finding.kind
        if kind.stops:
            return FAILED
        if kind.severity == "error":
            code = ATTENTION
    return code


def job_count(plan: Plan) -> int:
    """The errors and warnings of one kind are one job for a person."""
    return len({finding.code for finding in plan.findings if finding.severity != "note"})


def state_of(plan: Plan) -> ProjectState:
    """Whether a project needs a person. One that is `failed` cannot be migrated, or only in part."""
    if exit_code(plan.findings) == FAILED:
        return "failed"
    if job_count(plan):
        return "attention"
    return "clean"


def file_name(path: Path, root: Path) -> str:
    """A path as findings spell it: relative to the project, or from `~` or `/` outside it."""
    if path.is_relative_to(root):
        path = path.relative_to(root)
    elif (home := home_folder()) and path.is_relative_to(home.resolve()):
        path = "~" / path.relative_to(home.resolve())
    return text_of_name(path.as_posix())


def path_of(name: str, root: Path) -> Path:
    """The reverse of `file_name`."""
    name = as_system_name(name)
    if name.startswith("~/") and not (root / "~").exists() and (home := home_folder()):
        return home / name.removeprefix("~/")
    return root / name


def text_of_name(name: str) -> str:
    """A file name or an argument as OpenCode reads it: as UTF-8, whatever the locale."""
    try:
        return as_text(name)
    except UnicodeEncodeError:  # The system cannot have given this name, so it is text already.
        return name
