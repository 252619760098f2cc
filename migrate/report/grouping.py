"""Folds findings so that many places with one cause read as one entry."""

import posixpath
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from ..findings import SEVERITIES, Finding, Kind

_PLACES_PER_LINE = {"error": 12, "warning": 4, "note": 4}
_CAUSES_PER_KIND = {"error": 20, "warning": 8, "note": 4}
_VARIANTS_SPELT_OUT = 2
_RULE_BLOCKS = frozenset({"permission", "permissions", "tools"})
_VALUES = re.compile(r'"(?:[^"\\]|\\.)*"|\{[^\n]*\}|\([^()]*\)')
_WORD = re.compile(r"[\w/.-]*\w")

Key = TypeVar("Key", bound=Hashable)


class Line(NamedTuple):
    places: str
    detail: str
    likewise: str = ""
    """The places that differ from this one only in names and values."""


class Group(NamedTuple):
    kind: Kind
    size: int
    first: Finding
    lines_by_advice: dict[str, list[Line]]
    left_out: int
    """Findings that have no line, because the kind has enough."""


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
    ordered = sorted(findings, key=lambda finding: (finding.file, finding.line or 0))
    causes = list(_by(ordered, _cause).values())
    shown = causes if complete else causes[: _CAUSES_PER_KIND[kind.severity]]
    lines: dict[str, list[Line]] = {}
    for alike in shown:
        lines.setdefault(alike[0].advice, []).extend(_lines(alike, complete))
    return Group(kind, len(findings), ordered[0], lines, left_out=len(findings) - sum(map(len, shown)))


def _cause(finding: Finding) -> tuple[str, ...]:
    """What a finding says, without the names and values of its place."""
    field = finding.field or ""
    path = field.split(".")
    # `agent.a.temperature` and `agent.b.temperature` are one cause, and so are the rules of a block.
    key = path[-1] if _RULE_BLOCKS.isdisjoint(path) else ""
    names = {*path, posixpath.basename(finding.file).removesuffix(".md")}
    words = _WORD.findall(_VALUES.sub("", finding.detail.replace(field, "")))
    return finding.advice, key, *(w for w in words if w not in names and w.replace("-", "").isalpha())


def _lines(alike: list[Finding], complete: bool) -> Iterator[Line]:
    variants = _by(alike, lambda finding: finding.detail)
    limit = None if complete else _PLACES_PER_LINE[alike[0].severity]
    if complete or len(variants) <= _VARIANTS_SPELT_OUT:
        yield from (Line(_places(same, limit), detail) for detail, same in variants.items())
    else:
        first, *rest = alike
        yield Line(place_of(first), first.detail, _places(rest, limit, after=first.file))


def _places(findings: list[Finding], limit: int | None, after: str = "") -> str:
    """Such as `.opencode/agents/a.md:3, :9, b.md:4 and 38 more`: a folder or file is named once in a row."""
    places = list({place_of(finding): finding for finding in findings}.values())
    listed = places if limit is None or len(places) <= limit else places[: limit - 1]
    names = []
    for finding in listed:
        place, folder = place_of(finding), posixpath.dirname(after)
        if finding.file == after and finding.line:
            place = f":{finding.line}"
        elif folder and "/" not in place:
            place = f"./{place}"
        names.append(place.removeprefix(f"{folder}/") if folder else place)
        after = finding.file
    rest = len(places) - len(listed)
    return ", ".join(names) + (f" and {rest} more" if rest else "")
