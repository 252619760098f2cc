"""The report for code scanning, in SARIF 2.1.0."""

import json
import os
import re
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..findings import Finding, Kind, kinds
from ..outcomes import FAILED, Outcome
from ..plans import Change
from .base import Report
from .escaping import printable

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_BASE_ID = "SRCROOT"


class SarifReport(Report):
    """One run. Results are written as they come, and the rules that they used at the end."""

    def begin(self) -> None:
        self._used: set[str] = set()
        self._emit(f'{{"$schema": "{_SCHEMA}", "version": "2.1.0", "runs": [{{"results": [')

    def settled(self, outcome: Outcome) -> None:
        plan = outcome.plan
        # An alert has to point at a file, so one about a whole project takes the first that it has.
        whole = min(plan.files, default=plan.root)
        for finding in plan.findings:
            self._result(finding, whole if finding.file == "." else _located(finding.file, plan.root))
        for change in plan.changes if not outcome.written else ():
            for finding in _unmigrated(change):
                self._result(finding, change.moved_from or change.path)

    def finish(self) -> None:
        for note in self.tally.notes:
            self._result(note, _located(note.file, Path.cwd()))
        rules = [_rule(kinds()[code]) for code in sorted(self._used)]
        rest = {
            "tool": {"driver": {"name": "ocmigrate", "version": version("ocmigrate"), "rules": rules}},
            "originalUriBaseIds": {_BASE_ID: {"uri": self.tally.base.as_uri().rstrip("/") + "/"}},
            "invocations": [{"executionSuccessful": self.tally.exit_code != FAILED}],
        }
        self._emit(f"\n], {json.dumps(rest).removeprefix('{')}]}}\n")

    def _result(self, finding: Finding, path: Path) -> None:
        if path.is_relative_to(self.tally.base):
            relative = path.relative_to(self.tally.base).as_posix()
            artifact = {"uri": quote(os.fsencode(relative)), "uriBaseId": _BASE_ID}
        else:
            artifact = {"uri": path.as_uri()}
        identity = ascii((finding.code, artifact["uri"], finding.field, finding.detail))
        location = {"artifactLocation": artifact, "region": {"startLine": finding.line or 1}}
        result = {
            "ruleId": finding.code,
            "level": finding.severity,
            "message": {"text": _message(finding.message)},
            "locations": [{"physicalLocation": location}],
            "partialFingerprints": {"ocmigrate/v1": sha256(identity.encode()).hexdigest()[:32]},
        }
        self._emit(f"{',' if self._used else ''}\n{json.dumps(result)}")
        self._used.add(finding.code)

    def _emit(self, text: str) -> None:
        self.terminal.emit(text.encode())


def _located(file: str, root: Path) -> Path:
    return Path.home() / file[2:] if file.startswith("~/") and not (root / "~").exists() else root / file


def _unmigrated(change: Change) -> Iterator[Finding]:
    """Code scanning shows no diff, so each file that is still to change becomes a result."""
    if change.before is not None and (change.before != change.after or change.path.suffix == ".md"):
        pairs = zip(change.before.split(b"\n"), (change.after or b"").split(b"\n"), strict=False)
        line = next((number for number, (old, new) in enumerate(pairs, 1) if old != new), 1)
        yield Finding("not-migrated", change.path.name, line, None, "This file is not in V2's native form.")


def _message(text: str) -> str:
    """SARIF reads `[text](target)` in plain text as a link, and `{0}` as a placeholder."""
    text = (
        re.sub(r"[\[\]]", r"\\\g<0>", printable(text, keep="\n"))
        if "](" in text
        else printable(text, keep="\n")
    )
    return re.sub(r"\{\d+\}", r"{\g<0>}", text)


def _rule(kind: Kind) -> dict[str, Any]:
    return {
        "id": kind.code,
        "shortDescription": {"text": kind.title},
        "help": {"text": kind.advice or kind.title},
        "defaultConfiguration": {"level": kind.severity},
    }
