"""Which lines of two texts differ, in time that grows in step with the texts.

difflib alone is quadratic or worse on configuration, whose lines repeat. So lines that occur once on each
side are paired first, as in a patience diff, and difflib sees only the short stretches between them.
"""

from bisect import bisect_left
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_LARGEST_TABLE = 40_000
"""Old lines times new lines, above which a stretch is compared piece by piece."""
_PIECE = 200


class Stretch(NamedTuple):
    """Lines of the old text, and those that stand in their place in the new one."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def edits_between(old: list[bytes], new: list[bytes]) -> list[Stretch]:
    whole = _trimmed(old, new, Stretch(0, len(old), 0, len(new)))
    edits: list[Stretch] = []
    old_at, new_at = whole.old_start, whole.new_start
    for old_next, new_next in [*_anchors(old, new, whole), (whole.old_end, whole.new_end)]:
        if old_at < old_next or new_at < new_next:
            edits += _compared(old, new, _trimmed(old, new, Stretch(old_at, old_next, new_at, new_next)))
        old_at, new_at = old_next + 1, new_next + 1
    return edits


def _trimmed(old: list[bytes], new: list[bytes], stretch: Stretch) -> Stretch:
    old_start, old_end, new_start, new_end = stretch
    while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
        old_start, new_start = old_start + 1, new_start + 1
    while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    return Stretch(old_start, old_end, new_start, new_end)


def _unique(lines: list[bytes], start: int, end: int) -> dict[bytes, int]:
    unique: dict[bytes, int] = {}
    repeated = set()
    for index, line in enumerate(lines[start:end], start):
        if unique.setdefault(line, index) != index:
            repeated.add(line)
    for line in repeated:
        del unique[line]
    return unique


def _anchors(old: list[bytes], new: list[bytes], stretch: Stretch) -> list[tuple[int, int]]:
    """The longest run of unique lines that both sides have in the same order."""
    if stretch.old_start == stretch.old_end:
        return []
    in_new = _unique(new, stretch.new_start, stretch.new_end)
    in_old = _unique(old, stretch.old_start, stretch.old_end)
    old_index = {in_new[line]: index for line, index in in_old.items() if line in in_new}
    ends: list[int] = []  # For each length, the earliest line at which a run of that length ends.
    previous: dict[int, int] = {}
    for index in old_index:
        length = bisect_left(ends, index)
        if length:
            previous[index] = ends[length - 1]
        ends[length : length + 1] = [index]
    backwards = ends[-1:]
    while backwards and backwards[-1] in previous:
        backwards.append(previous[backwards[-1]])
    return [(old_index[index], index) for index in reversed(backwards)]


def _compared(old: list[bytes], new: list[bytes], stretch: Stretch) -> Iterator[Stretch]:
    old_start, old_end, new_start, new_end = stretch
    old_size, new_size = old_end - old_start, new_end - new_start
    if old_size * new_size > _LARGEST_TABLE:
        pieces = max(old_size, new_size) // _PIECE + 1
        for piece in range(pieces):
            old_from, old_to = (old_start + old_size * step // pieces for step in (piece, piece + 1))
            new_from, new_to = (new_start + new_size * step // pieces for step in (piece, piece + 1))
            yield from _compared(old, new, _trimmed(old, new, Stretch(old_from, old_to, new_from, new_to)))
    elif old_size and not set(old[old_start:old_end]).isdisjoint(new[new_start:new_end]):
        matcher = SequenceMatcher(None, old[old_start:old_end], new[new_start:new_end], autojunk=False)
        for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
            if tag != "equal":
                yield Stretch(
                    old_start + old_from, old_start + old_to, new_start + new_from, new_start + new_to
                )
    elif old_size or new_size:
        yield stretch
