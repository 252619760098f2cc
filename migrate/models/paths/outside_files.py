"""The places where a project may lie, which decide how each version spells a file outside it.

Such a file and the project share a parent folder. V1 spells the way up to that parent, as in `../../x/y`,
and V2 spells the parent itself, as in `/home/you/x/y` or `C:/work/x/y`.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...opencode.patterns import remainders
from ...setups import Setup

SPLIT = "\0"
"""In the text of a call, it stands for the slash between the parent and the rest. No path holds it."""
_SOME_FOLDER = "/parent/"
_BY_NAME = re.compile(r"(\*/)?\*[^*?/]*|\*/[^*?/]+")
_DRIVE_LETTER = re.compile(r"([A-Za-z]):|^([A-Za-z])[*?]")


class Parent(NamedTuple):
    height: int
    """How many folders above the project it is."""
    path: str
    """With a final slash."""


def is_top(path: str) -> bool:
    """Whether a parent is `/` or a drive."""
    return path.count("/") == 1


def real_parents(setup: Setup) -> list[Parent]:
    """Those of the project, where it lies on this machine."""
    if setup.is_config_folder or not setup.files:
        return []
    names = setup.files.resolve("").replace("\\", "/").rstrip("/").split("/")
    return [Parent(height, "/".join(names[:-height]) + "/") for height in range(1, len(names))]


def telling_patterns(patterns: Collection[str]) -> tuple[str, ...]:
    """Those that may match otherwise under one parent than under another."""
    return tuple(sorted(filter(_may_tell_parents_apart, patterns)))


def distinct_parents(telling: Sequence[str], known: Sequence[Parent]) -> list[Parent]:
    """The tops of the disk, a folder below one, and the known parents, where the patterns differ on them."""
    paths = ["/", _SOME_FOLDER, *_drives(telling)]
    highest = max(map(_highest_parent, telling), default=1)
    candidates = [Parent(height, path) for height in range(1, highest + 1) for path in paths]
    distinct: dict[tuple[object, ...], Parent] = {}
    for parent in (*candidates, *known):
        on_v1 = tuple([remainders(pattern, "../" * parent.height) for pattern in telling])
        on_v2 = tuple([remainders(pattern, parent.path) for pattern in telling])
        distinct.setdefault((on_v1, on_v2), parent)
    return list(distinct.values())


@lru_cache(maxsize=1 << 14)
def _may_tell_parents_apart(pattern: str) -> bool:
    if _BY_NAME.fullmatch(pattern):
        return False
    starts = ("../", "/", f"{pattern[:1]}:/")
    return any(remainders(pattern, start) for start in starts)


def _drives(patterns: Sequence[str]) -> list[str]:
    """The usual one, and each that a pattern may single out."""
    letters = ["C"]
    for pattern in patterns:
        letters += [match[1] or match[2] for match in _DRIVE_LETTER.finditer(pattern)]
    return [f"{letter}:/" for letter in dict.fromkeys(letters)]


@lru_cache(maxsize=1 << 14)
def _highest_parent(pattern: str) -> int:
    """The height above which a pattern treats all parents alike."""
    height = 1
    while remainders(pattern, "../" * height) != remainders(pattern, "../" * (height + 1)):
        height += 1
    return height


@lru_cache(maxsize=1024)
def goes_by_name(rests: tuple[str, ...]) -> bool:
    """Whether what is left of a V1 pattern after the way up looks at nothing but the file's own name."""
    if len(rests) == 2 and rests[0] == f"*/{rests[1]}":
        return not set(rests[1]) & set("*?/")
    return all(rest.startswith("*") and not set(rest[1:]) & set("*?/") for rest in rests)


def holds_further_down(rests: Sequence[str]) -> bool:
    """Whether what is left of a V1 pattern matches `a/x` wherever it matches `x`."""
    return all(rest.startswith("*") or f"*/{rest}" in rests for rest in rests)


def with_split(pattern: str) -> Iterator[str]:
    """Plain patterns that match a text with one SPLIT wherever this one matches it with a slash there."""
    for at, sign in enumerate(pattern):
        if sign == "*":
            yield f"{pattern[:at]}*{SPLIT}{pattern[at:]}"
        elif sign in "/?":
            yield f"{pattern[:at]}{SPLIT}{pattern[at + 1 :]}"
