"""V1's file patterns for files outside the project, which V1 spelt `../x` and V2 spells `/parent/x`.

A rule cannot know the parent, so few patterns have an exact form. Each has one that covers at least V1's
files, for restrictions, and one that covers at most those, for allows.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from ....opencode.patterns import plain_patterns, remainders
from ....opencode.platforms import has_drive, platform_facts

_BY_NAME = re.compile(r"(\*/)?\*[^*?/]*|\*/[^*?/]+")
_BY_ENDING = r"\*[^*?/]*"


def is_absolute(pattern: str) -> bool:
    """A pattern that starts with a variable is taken to be absolute, as it nearly always is."""
    if pattern == "~" or has_drive(pattern):
        return True
    return pattern.startswith(("/", "\\", "~/", "$HOME", "{env:", "{file:"))


def on_any_drive(pattern: str) -> str:
    """A pattern that starts with `/`, for Windows."""
    return platform_facts().any_drive + pattern


def is_for_any_drive(pattern: str) -> bool:
    return pattern.startswith(on_any_drive("/"))


@lru_cache(maxsize=1 << 14)
def means_the_same_outside(pattern: str) -> bool:
    """It looks only at a file's own name, or it matches no outside file on either version."""
    plains = plain_patterns(pattern)
    if all(_BY_NAME.fullmatch(plain) for plain in plains):
        return True
    starts = ("../", "/", f"{pattern[:1]}:/")
    return not any(remainders(plain, start) for plain in plains for start in starts)


def at_least(pattern: str) -> list[str]:
    """Patterns that, together with the V1 pattern itself, match each outside file that it matched."""
    found = []
    for plain in plain_patterns(pattern):
        matched_anyway: tuple[str, ...] = ()
        if plain.startswith("*"):
            matched_anyway = remainders(plain, "/")
        for rests in _after_each_height(plain):
            for rest in rests:
                if not rest or rest.startswith("../") or rest in matched_anyway:
                    continue
                found.append(f"/{rest}")
                if not rest.startswith("*"):
                    found.append(f"/*/{rest}")
    return list(dict.fromkeys(found))


def at_most(pattern: str) -> list[str]:
    """Patterns for the outside files that the V1 pattern matched wherever the project lay."""
    found = []
    for plain in plain_patterns(pattern):
        lowest, *higher = _after_each_height(plain)
        for rest in lowest:
            if re.fullmatch(_BY_ENDING, rest) and all(rest in rests or "*" in rests for rests in higher):
                found.append(f"/{rest}")
    return list(dict.fromkeys(found))


def only_outside(pattern: str) -> list[str]:
    """Patterns for the absolute paths among what a V2 pattern matches."""
    if is_absolute(pattern):
        return [pattern]
    found = []
    tops = ["/", on_any_drive("/")]
    if pattern[:1].isalpha():
        tops.append(f"{pattern[0]}:/")
    for top in tops:
        for plain in plain_patterns(pattern):
            found += [top + rest for rest in remainders(plain, top)]
    return found


def _after_each_height(plain: str) -> Iterator[tuple[str, ...]]:
    """What is left of a pattern after `../`, after `../../`, and so on until that stays the same."""
    way_up = "../"
    yield remainders(plain, way_up)
    while remainders(plain, way_up) != remainders(plain, way_up + "../"):
        way_up += "../"
        yield remainders(plain, way_up)
