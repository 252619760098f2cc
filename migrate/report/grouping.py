"""Folds findings so that many places with one cause read as one entry."""

import posixpath
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from ..findings import SEVERITIES, Finding, Kind

_PLACES_PER_LINE = 4
_LINES_PER_CAUSE = {"error": 10, "warning": 3, "note": 3}
_LINES_PER_KIND = {"error": 40, "warning": 20, "note": 10}

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Line:
    places: str
    detail: str


@dataclass(frozen=True)
class Group:
    kind: Kind
    count: int
    lines_by_advice: dict[str, list[Line]]
    left_out: int
    """Findings that have no line, because enough like them have one."""


def seriousness(kind: Kind) -> tuple[int, int, str]:
    """Sorts the most serious first."""
    return ["project", "file", None].index(kind.stops), SEVERITIES.index(kind.severity), kind.code


def place_of(finding: Finding) -> str:
    return f"{finding.file}:{finding.line}" if finding.line else finding.file


def grouped(findings: Iterable[Finding], *, complete: bool = False) -> list[Group]:
    by_kind = _by(dict.fromkeys(findings), lambda finding: finding.kind)
    return [_group(kind, by_kind[kind], complete) for kind in sorted(by_kind, key=seriousness)]


def _by(findings: Iterable[Finding], key: Callable[[Finding], Key]) -> dict[Key, list[Finding]]:
    groups: dict[Key, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(key(finding), []).append(finding)
    return groups


def _group(kind: Kind, findings: list[Finding], complete: bool) -> Group:
    lines: dict[str, list[Line]] = {}
    shown: Counter[str] = Counter()
    left_out = 0
    ordered = sorted(findings, key=lambda finding: (finding.file, finding.line or 0))
    for (detail, advice), alike in _by(ordered, lambda finding: (finding.detail, finding.advice)).items():
        # `agent.a.temperature` and `agent.b.temperature` are one cause.
        cause = (alike[0].field or "").rpartition(".")[2]
        fits = (
            shown[cause] < _LINES_PER_CAUSE[kind.severity] and shown.total() < _LINES_PER_KIND[kind.severity]
        )
        if fits or complete:
            shown[cause] += 1
            lines.setdefault(advice, []).append(Line(_places(alike, complete), detail))
        else:
            left_out += len(alike)
    return Group(kind, len(findings), lines, left_out)


def _places(findings: list[Finding], complete: bool) -> str:
    """Such as `.opencode/agents/a.md:3, b.md:4 and 38 more`: a folder is named once."""
    places = list(dict.fromkeys(map(place_of, findings)))
    listed = places if complete or len(places) <= _PLACES_PER_LINE else places[: _PLACES_PER_LINE - 1]
    names, folder = [], None
    for place in listed:
        parent, name = posixpath.split(place)
        names.append(name if parent == folder else f"./{name}" if folder and not parent else place)
        folder = parent
    rest = len(places) - len(listed)
    return ", ".join(names) + (f" and {rest} more" if rest else "")
