"""OpenCode's wildcard patterns, which both versions match alike.

`*` is any run of characters and `?` is one. A pattern's trailing ` *` is optional, and a backslash counts
as a slash. The proof works on plain patterns, in which both of these quirks have been spelt out.
"""

import re
from functools import lru_cache

Decisions = tuple[tuple[str, str], ...]
"""Plain patterns with their effects. The last match wins, and a string with no match has no decision."""
_STARS = re.compile(r"\*{2,}")
_WILDCARD = re.compile(r"[*?]")


@lru_cache(maxsize=1 << 14)
def plain_patterns(pattern: str) -> tuple[str, ...]:
    """One or two plain patterns that together match what this one does."""
    plain = _STARS.sub("*", pattern.replace("\\", "/"))
    if pattern.endswith(" *"):
        return plain.removesuffix(" *"), plain
    return (plain,)


@lru_cache(maxsize=1 << 12)
def matches(pattern: str, text: str) -> bool:
    if pattern == text or pattern == "*":
        return True
    text = text.replace("\\", "/")
    if "*" not in pattern and "?" not in pattern:
        return pattern.replace("\\", "/") == text
    return any(matches_plain(plain, text) for plain in plain_patterns(pattern))


def matches_plain(pattern: str, text: str) -> bool:
    """Takes the earliest place for each part between stars, so no pattern can take exponential time."""
    if "?" in pattern:
        return any(not rest.strip("*") for rest in remainders(pattern, text))
    first, *others = pattern.split("*")
    if not others:
        return first == text
    *middle, last = others
    start, end = len(first), len(text) - len(last)
    if start > end or not text.startswith(first) or not text.endswith(last):
        return False
    for part in middle:
        found = text.find(part, start, end)
        if found < 0:
            return False
        start = found + len(part)
    return True


@lru_cache(maxsize=1 << 14)
def remainders(pattern: str, prefix: str) -> tuple[str, ...]:
    """Plain patterns that match what may follow a prefix, for the whole to match a plain pattern."""
    literal = literal_prefix(pattern)
    if not prefix.startswith(literal[: len(prefix)]):
        return ()
    if len(prefix) <= len(literal):
        return (pattern[len(prefix) :],)
    if pattern == f"{literal}*":
        return ("*",)
    stars = {position for position, sign in enumerate(pattern) if sign == "*"}
    positions = {0}
    for character in prefix:
        positions |= {star + 1 for star in positions & stars}  # A star may match nothing.
        matching = [at for at in positions - stars if pattern[at : at + 1] in (character, "?")]
        positions = (positions & stars) | {at + 1 for at in matching}
        if not positions:
            return ()
    # A star swallows whatever an earlier position could still match.
    last_star = max(positions & stars, default=0)
    return tuple(pattern[at:] for at in sorted(positions) if at >= last_star)


@lru_cache(maxsize=1 << 14)
def literal_prefix(pattern: str) -> str:
    """What stands before the first wildcard."""
    return _WILDCARD.split(pattern, maxsplit=1)[0]


def may_end_alike(one: str, other: str) -> bool:
    """False if the literal ends of two plain patterns show that no string matches both."""
    one_end, other_end = literal_prefix(one[::-1]), literal_prefix(other[::-1])
    return one_end.startswith(other_end) or other_end.startswith(one_end)
