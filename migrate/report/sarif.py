"""The report for code scanning, in SARIF 2.1.0."""

import json
import os
import re
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from ..findings import Finding, Kind, kind_of
from ..outcomes import FAILED, Outcome, path_of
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
            if finding.file == ".":
                self._result(finding, whole)
            else:
                self._result(finding, path_of(finding.file, plan.root))
        if outcome.written:
            return
        for change in plan.changes:
            for finding in _unmigrated(change):
                self._result(finding, change.old_path)

    def finish(self) -> None:
        for note in self.tally.notes:
            self._result(note, path_of(note.file, Path.cwd()))
        rules = [_rule(kind_of(code)) for code in sorted(self._used)]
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
        if self._used:
            self._emit(",")
        self._emit(f"\n{json.dumps(result)}")
        self._used.add(finding.code)

    def _emit(self, text: str) -> None:
        self.terminal.emit(text.encode())


def _unmigrated(change: Change) -> Iterator[Finding]:
    """Code scanning shows no diff, so each file that is still to change becomes a result."""
    if change.before is not None and (change.before != change.after or change.path.suffix == ".md"):
        line = _first_changed_line(change.before, change.after or b"")
        yield Finding("not-migrated", change.path.name, line, None, "This file is not in V2's native form.")


def _first_changed_line(before: bytes, after: bytes) -> int:
    pairs = zip(before.split(b"\n"), after.split(b"\n"), strict=False)
    for number, (old, new) in enumerate(pairs, 1):
        if old != new:
            return number
    return 1


def _message(text: str) -> str:
    """SARIF reads `[text](target)` in plain text as a link, and `{0}` as a placeholder."""
    text = printable(text, keep="\n")
    if "](" in text:
        text = re.sub(r"[\[\]]", r"\\\g<0>", text)
    return re.sub(r"\{\d+\}", r"{\g<0>}", text)


def _rule(kind: Kind) -> dict[str, object]:
    return {
        "id": kind.code,
        "shortDescription": {"text": kind.title},
        "help": {"text": kind.advice or kind.title},
        "defaultConfiguration": {"level": kind.severity},
    }
