"""The entries of `.ocmigrate.toml`: as values, and as text."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from ...findings import Finding, kind_of, kinds
from ...plans import JOBS_FILE
from .conditions import Condition, is_condition

Section = Literal["open", "accepted"]
Identity = tuple[str, str, str]

_PREAMBLE = """\
# Read by ocmigrate, and meant to be committed.
# [[open]]: a job that a migration left, and that the native files cannot show. Delete it when it is done.
# [[accepted]]: a finding that the team lives with. `ocmigrate accept` adds one.
"""
_REQUIRED = {"open": ("code", "file", "finding"), "accepted": ("code", "file", "finding", "reason")}
_OPTIONAL = {"open": ("field", "fix", "done_when"), "accepted": ()}
_LINE_AFTER_FILE = re.compile(r"(\.(?:jsonc?|md|[cm]?[jt]sx?|ya?ml|sh|toml)):\d+")
_POSITION = re.compile(r"\b[Ll]ines? \d+|\[\d+\]")


@dataclass(frozen=True)
class JobEntry:
    section: Section
    code: str
    file: str
    finding: str
    """The finding's own words, without line numbers."""
    reason: str = ""
    field: str = ""
    fix: str = ""
    done_when: tuple[Condition, ...] = ()
    """Of an open job: it is done once all of them hold. With none, it is open while its entry is there."""
    line: int | None = None

    @property
    def identity(self) -> Identity:
        return identity_of(self.code, self.file, self.finding)


@dataclass
class JobsFile:
    entries: list[JobEntry] = field(default_factory=list)
    faults: list[Finding] = field(default_factory=list)

    def of(self, section: Section) -> list[JobEntry]:
        return [entry for entry in self.entries if entry.section == section]


def without_lines(detail: str) -> str:
    return _LINE_AFTER_FILE.sub(r"\1", detail)


def identity_of(code: str, file: str, detail: str) -> Identity:
    """What stays the same of a finding when lines or the items of a list move."""
    words = _POSITION.sub("", without_lines(_storable(detail))).split()
    return code, _storable(file).removeprefix("./"), " ".join(words)


def finding_identity(finding: Finding) -> Identity:
    return identity_of(finding.code, finding.file, finding.detail)


def refusal_to_accept(code: str, file: str) -> str:
    """Why a repository may not accept such a finding. Empty if it may."""
    kind = kind_of(code)
    if kind.stops:
        return f"{code} stops a migration, so it cannot be accepted."
    if not kind.acceptable:
        return f"{code} cannot be accepted in a repository. Mend it, or pass --ignore."
    if is_outside(file):
        return f"{file} lies outside the project, which cannot accept a finding for its users. Pass --ignore."
    return ""


def is_outside(file: str) -> bool:
    return file == "environment" or file.startswith(("~/", "/", "../")) or file[1:3] == ":/"


def parse_jobs(content: bytes) -> JobsFile:
    """A bad entry is a fault, and does not hinder the others."""
    try:
        text = content.decode("utf-8-sig")
        tables = tomllib.loads(text)
    except UnicodeDecodeError as error:
        return _unreadable(content.count(b"\n", 0, error.start) + 1, "It is not UTF-8")
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        return _unreadable(line and int(line[1]), f"It is not TOML: {error}")
    except RecursionError:
        return _unreadable(None, "It is nested too deeply")
    found = JobsFile()
    for name, rows in tables.items():
        if name not in ("open", "accepted") or not isinstance(rows, list):
            found.faults.append(fault(None, f"`{name}` is neither [[open]] nor [[accepted]]."))
            continue
        section: Section = "open" if name == "open" else "accepted"
        lines = _heading_lines(text, section)
        for row in rows:
            _add_row(found, section, row, next(lines, None))
    return found


def fault(line: int | None, detail: str) -> Finding:
    return Finding("jobs-file-invalid", JOBS_FILE, line, None, detail)


def _unreadable(line: int | None, why: str) -> JobsFile:
    return JobsFile(faults=[fault(line, f"{why}. None of its entries counts.")])


def _heading_lines(text: str, section: Section) -> Iterator[int]:
    for number, line in enumerate(text.split("\n"), 1):
        if "".join(line.partition("#")[0].split()) == f"[[{section}]]":
            yield number


def _add_row(found: JobsFile, section: Section, row: object, line: int | None) -> None:
    if not isinstance(row, dict):
        found.faults.append(fault(line, f"An item of `{section}` is not a table."))
    elif problem := _problem_with(row, section):
        found.faults.append(fault(line, problem))
    else:
        conditions = tuple(map(tuple, row.pop("done_when", ())))
        found.entries.append(JobEntry(section, **row, done_when=conditions, line=line))


def _problem_with(row: dict[str, object], section: Section) -> str:
    for key, value in row.items():
        if key not in _REQUIRED[section] + _OPTIONAL[section]:
            return f"An entry of [[{section}]] has no key `{key}`."
        if key == "done_when":
            if not isinstance(value, list) or not all(map(is_condition, value)):
                return "`done_when` is not as ocmigrate wrote it."
        elif not isinstance(value, str):
            return f"`{key}` must be text."
    for key in _REQUIRED[section]:
        if not str(row.get(key, "")).strip():
            return f"This entry needs a `{key}`."
    code, file = str(row["code"]), str(row["file"])
    if code not in kinds():
        return f"There is no finding with the code {code}."
    if section == "accepted":
        return refusal_to_accept(code, file)
    if kind_of(code).stops:
        return f"{code} stops a migration, so it is never left open."
    return ""


def with_entries(content: bytes | None, entries: Iterable[JobEntry]) -> bytes:
    """Adds to the end, so that all that a person wrote stays as it is."""
    content = content or _PREAMBLE.encode()
    added = "".join(f"\n{_printed(entry)}" for entry in entries)
    if not content.endswith(b"\n"):
        added = f"\n{added}"
    if b"\r\n" in content:
        added = added.replace("\n", "\r\n")
    return content + added.encode()


def _printed(entry: JobEntry) -> str:
    lines = [f"[[{entry.section}]]"]
    for key in ("code", "file", "field", "finding", "fix", "reason"):
        if text := getattr(entry, key):
            lines.append(f"{key} = {_quoted(text)}")
    if entry.done_when:
        rows = (", ".join(map(_quoted, condition)) for condition in entry.done_when)
        lines += ["done_when = [", *(f"  [{row}]," for row in rows), "]"]
    return "".join(f"{line}\n" for line in lines)


def _quoted(text: str) -> str:
    text = _storable(text)
    if '"' in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _storable(text: str) -> str:
    """TOML cannot hold the stand-in for a byte that is not UTF-8."""
    return text.encode(errors="backslashreplace").decode()
