"""Matches many plain patterns at once, one character at a time."""

from bisect import bisect_right
from collections.abc import Iterable


class Automaton:
    """A state is an integer with one bit for each position in each pattern, and one for each pattern's end.

    A bit is set while the text so far can have brought its pattern to that position.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        self.start = 0
        self.ends = 0
        self._stars = 0
        self._question_marks = 0
        self._literals: dict[str, int] = {}
        self._offsets = [0]
        for pattern in patterns:
            self._add(pattern)
        self.final_stars = self._stars & (self.ends >> 1)
        """With one of these bits, a pattern matches whatever follows."""
        self.start |= (self.start & self._stars) << 1

    def _add(self, pattern: str) -> None:
        bit = 1 << self._offsets[-1]
        self.start |= bit
        for character in pattern:
            if character == "*":
                self._stars |= bit
            elif character == "?":
                self._question_marks |= bit
            else:
                self._literals[character] = self._literals.get(character, 0) | bit
            bit <<= 1
        self.ends |= bit
        self._offsets.append(self._offsets[-1] + len(pattern) + 1)

    @property
    def size(self) -> int:
        """In bits."""
        return self._offsets[-1]

    def bits_of(self, first: int, end: int) -> int:
        """Those of a range of patterns."""
        return (1 << self._offsets[end]) - (1 << self._offsets[first])

    def spells(self, character: str, bits: int) -> bool:
        """Whether a character occurs in the patterns that have these bits."""
        return bool(self._literals.get(character, 0) & bits)

    def last_match(self, text: str) -> int:
        """The index of the last pattern that matches, or -1."""
        highest_bit = (self.after(self.start, text) & self.ends).bit_length() - 1
        return bisect_right(self._offsets, highest_bit) - 1

    def after(self, state: int, text: str) -> int:
        stars = self._stars
        for character in text:
            advancing = state & (self._literals.get(character, 0) | self._question_marks)
            state = (advancing << 1) | (state & stars)
            # A star may match nothing, so the position after it is reached too.
            state |= (state & stars) << 1
        return state
