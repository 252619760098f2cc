"""Findings: what ocmigrate tells the user about their files."""

import dataclasses
import os
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from .masking import mask_text
from .opencode.tables import FOLDER, Record, TableError, parse_keyed, read_table

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Kind(Record):
    """One row of `mappings/findings/`."""

    KEY = "code"

    code: str
    severity: Severity
    title: str
    source: str
    """A test that produces it, or `retired` for a code that stays only for `--ignore`."""
    advice: str = ""
    stops: Literal["file", "project"] | None = None
    """What cannot be migrated because of such a finding. Either gives exit 2."""
    after_write: Literal["found", "recorded", "told"] = "found"
    """How an error or warning outlives the write. It is `found` again in the files, or is `recorded` because
    only V1's files showed it. One that is `told` says what the write did, and leaves nothing wrong."""
    acceptable: bool = True
    """False if a repository may not accept it: it concerns each user's own settings, or hides too much."""
    reminder: str = ""
    """Of a note that bears on the next step: its line in the summary. `{detail}` is the finding's own."""


@cache
def _written_rows() -> dict[str, tuple[str, object]]:
    """By code: the subject of its file, and the row. A run parses only the few that it needs."""
    found: dict[str, tuple[str, object]] = {}
    for name in sorted(os.listdir(os.path.join(FOLDER, "findings"))):
        subject = name.removesuffix(".toml")
        for code, row in read_table(f"findings/{subject}").items():
            if code in found:
                raise TableError(f"findings/{name}: another file has {code} too")
            found[code] = subject, row
    return found


def subject_of(code: str) -> str:
    """The name of its file in `mappings/findings/`."""
    return _written_rows()[code][0]


@cache
def kind_of(code: str) -> Kind:
    subject, row = _written_rows()[code]
    return parse_keyed(code, row, Kind, f"findings/{subject}")


@cache
def kinds() -> dict[str, Kind]:
    return {code: kind_of(code) for code in _written_rows()}


class Decision(NamedTuple):
    """A call that two readings decide differently. Each rule is an action, a pattern and an effect."""

    agent: str
    start: str
    call_before: tuple[str, str]
    """The action and resource of an example, as the earlier reading spells them."""
    call_after: tuple[str, str]
    rule_before: tuple[str, str, str]
    rule_after: tuple[str, str, str]
    """Patterns are as their version matches them, with `~` expanded where it does that."""


class FindingData(NamedTuple):
    """What a finding is about, for programs, so that none has to read its text. Unmasked: never show it."""

    name: str = ""
    """The agent, command, skill, provider, model or server."""
    new_name: str = ""
    """What V2 calls it, if that differs."""
    rules: tuple[tuple[str, str, str], ...] = ()
    """The native rules that it announces."""
    decisions: tuple[Decision, ...] = ()
    """All that it stands for. Its text gives one example."""
    cause: str = ""
    """Findings of one code with one cause say the same, each of another place or value."""
    start: str = ""
    """The start folder in which it shows, where no decision says so."""
    outdated_text: str = ""
    """What has to go from the file."""
    behaviours: tuple[str, ...] = ()
    """The rows of `mappings/behaviours.toml` that V2 goes without."""


NO_DATA = FindingData()


@dataclass(frozen=True)
class Finding:
    """One thing to tell the user, about one place in a file."""

    code: str
    file: str
    """Relative to the project, or starting with `~` or `/` for a file outside it."""
    line: int | None
    field: str | None
    detail: str
    """What is particular to this place, such as the value and the consequence."""
    advice: str = ""
    """What to do, by default the kind's advice. Reports print equal advice once."""
    data: FindingData = dataclasses.field(default=NO_DATA, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "detail", mask_text(self.detail))
        object.__setattr__(self, "advice", mask_text(self.advice) if self.advice else self.kind.advice)
        object.__setattr__(self, "field", self.field and mask_text(self.field))

    @property
    def kind(self) -> Kind:
        return kind_of(self.code)

    @property
    def severity(self) -> Severity:
        return kind_of(self.code).severity

    @property
    def message(self) -> str:
        return f"{self.detail} {self.advice}".strip()

    @property
    def is_recorded(self) -> bool:
        return self.kind.after_write == "recorded"

    @property
    def reminder(self) -> str:
        return self.kind.reminder.format(detail=self.detail, file=self.file)
