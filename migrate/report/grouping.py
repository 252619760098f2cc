"""Folds findings so that many places with one cause read as one entry."""

import posixpath
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from ..findings import SEVERITIES, Finding, Kind, subject_of

_PLACES_PER_LINE = {"error": 12, "warning": 4, "note": 4}
CAUSES_ON_A_SCREEN = {"error": 6, "warning": 3, "note": 4}
CAUSES_ON_A_PAGE = {"error": 20, "warning": 8, "note": 4}
_VARIANTS_SPELT_OUT = 2
_VARIANTS_OF_ONE_PLACE = 5
_GRAVEST_SUBJECTS = ("permissions", "placeholders", "audit", "generated", "plugins")
_RULE_BLOCKS = frozenset({"permission", "permissions", "tools"})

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


def seriousness(kind: Kind) -> tuple[int, int, int, str]:
    """Sorts the most serious first."""
    return (
        ["project", "file", None].index(kind.stops),
        SEVERITIES.index(kind.severity),
        _rank(kind),
        kind.code,
    )


def _rank(kind: Kind) -> int:
    """What bears on restrictions comes before what bears on settings."""
    subject = subject_of(kind.code)
    if subject in _GRAVEST_SUBJECTS:
        return _GRAVEST_SUBJECTS.index(subject)
    return len(_GRAVEST_SUBJECTS)


def place_of(finding: Finding) -> str:
    if finding.line:
        return f"{finding.file}:{finding.line}"
    return finding.file


def grouped(
    findings: Iterable[Finding],
    *,
    complete: bool = False,
    most_causes: Mapping[str, int] = CAUSES_ON_A_SCREEN,
) -> list[Group]:
    by_kind = _by(dict.fromkeys(findings), lambda finding: finding.kind)
    ordered = sorted(by_kind, key=seriousness)
    return [_group(kind, by_kind[kind], complete, most_causes[kind.severity]) for kind in ordered]


def _by(findings: Iterable[Finding], key: Callable[[Finding], Key]) -> dict[Key, list[Finding]]:
    groups: dict[Key, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(key(finding), []).append(finding)
    return groups


def _group(kind: Kind, findings: list[Finding], complete: bool, most_causes: int) -> Group:
    ordered = sorted(findings, key=lambda finding: (finding.file, finding.line or 0))
    causes = list(_by(ordered, _cause).values())
    if not complete:
        causes = causes[:most_causes]
    lines: dict[str, list[Line]] = {}
    for alike in causes:
        lines.setdefault(alike[0].advice, []).extend(_lines(alike, complete))
    return Group(kind, len(findings), ordered[0], lines, left_out=len(findings) - sum(map(len, causes)))


def _cause(finding: Finding) -> tuple[str, str, str]:
    """Findings of one kind that agree in this say the same, each of another place or value."""
    cause = finding.data.cause
    if not cause and finding.severity == "error":
        cause = finding.detail  # No error is passed off as being like another unless its cause is known.
    return finding.advice, _key_of(finding), cause


def _key_of(finding: Finding) -> str:
    """`agent.a.temperature` and `agent.b.temperature` are about one key, and so are the rules of a block."""
    field = finding.field or ""
    path = field.split(".")
    if not _RULE_BLOCKS.isdisjoint(path):
        return ""
    name = finding.data.name
    if name and field.endswith(f".{name}"):
        return ""
    return path[-1]


def _lines(alike: list[Finding], complete: bool) -> Iterator[Line]:
    variants = _by(alike, lambda finding: finding.detail)
    limit = _PLACES_PER_LINE[alike[0].severity]
    if complete:
        limit = len(alike)
    most_variants = _VARIANTS_SPELT_OUT
    if len({place_of(finding) for finding in alike}) == 1:
        most_variants = _VARIANTS_OF_ONE_PLACE  # "Likewise" would only name that place again.
    if complete or len(variants) <= most_variants:
        for detail, same in variants.items():
            yield Line(_places(same, limit), detail)
    else:
        first, *rest = alike
        yield Line(place_of(first), first.detail, _places(rest, limit, previous_file=first.file))


def _places(findings: list[Finding], limit: int, previous_file: str = "") -> str:
    """Such as `.opencode/agents/a.md:3, :9, b.md:4 and 38 more`."""
    places = list({place_of(finding): finding for finding in findings}.values())
    listed = places
    if len(places) > limit:
        listed = places[: limit - 1]
    names = []
    for finding in listed:
        names.append(_short_place(finding, previous_file))
        previous_file = finding.file
    text = ", ".join(names)
    if len(listed) < len(places):
        text += f" and {len(places) - len(listed)} more"
    return text


def _short_place(finding: Finding, previous_file: str) -> str:
    """A folder or file is named once in a row."""
    if finding.file == previous_file and finding.line:
        return f":{finding.line}"
    place = place_of(finding)
    folder = posixpath.dirname(previous_file)
    if not folder:
        return place
    if "/" not in place:
        return f"./{place}"
    return place.removeprefix(f"{folder}/")
