"""The report for programs. Its fields are a stable interface: add to them, but never change one."""

import json
from typing import Any

from ..findings import Finding
from ..outcomes import Outcome, file_name
from ..plans import Change, Plan
from .base import Report

VERSION = 1


class JsonReport(Report):
    """One document, written a project at a time."""

    def begin(self) -> None:
        self._separator = ""
        self.terminal.emit(f'{{\n  "version": {VERSION},\n  "projects": ['.encode())

    def settled(self, outcome: Outcome) -> None:
        text = json.dumps(project_record(outcome), indent=2).replace("\n", "\n    ")
        self.terminal.emit(f"{self._separator}\n    {text}".encode())
        self._separator = ","

    def finish(self) -> None:
        rest = {"run": self.tally.run, "findings": [finding_record(note) for note in self.tally.notes]}
        self.terminal.emit(f"\n  ],{json.dumps(rest, indent=2).removeprefix('{')}\n".encode())


def project_record(outcome: Outcome) -> dict[str, Any]:
    plan = outcome.plan
    return {
        "path": plan.root.as_posix(),
        "status": outcome.status,
        "written": outcome.written,
        "global": plan.is_global,
        "proved": plan.proved or None,
        "changes": [
            _change(change, plan) for change in sorted(plan.changes, key=lambda c: c.path.as_posix())
        ],
        "findings": [finding_record(finding) for finding in plan.findings],
    }


def action_of(change: Change) -> str:
    if change.before is None or change.after is None:
        return "create" if change.before is None else "delete"
    return "rename" if change.moved_from else "edit"


def _change(change: Change, plan: Plan) -> dict[str, Any]:
    return {
        "path": file_name(change.path, plan.root),
        "from": change.moved_from and file_name(change.moved_from, plan.root),
        "action": action_of(change),
    }


def finding_record(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "file": finding.file,
        "line": finding.line,
        "field": finding.field,
        "message": finding.message,
    }
