"""The two output streams, with colour and a progress bar where they are a terminal."""

import os
import sys
import time
from textwrap import TextWrapper
from typing import TextIO

from .escaping import printable

_STYLES = {"bold": "1", "dim": "2", "error": "1;31", "warning": "1;33", "note": "1;36"}
_DIFF_STYLES = {"+": "32", "-": "31", "@": "36", "\\": "2"}
_HANGING = " " * 7
_BAR_WIDTH = 30
_SECONDS_BETWEEN_FRAMES = 0.1


def _has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _painted(text: str, code: str | None) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if code else text


class Terminal:
    def __init__(self) -> None:
        self._coloured = _has_colour(sys.stderr)
        self._has_bar = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._width = (os.get_terminal_size(sys.stderr.fileno()).columns or None) if self._has_bar else None
        self._bar_drawn_at: float | None = None
        self.shows_both_streams = sys.stdout.isatty() and sys.stderr.isatty()

    def styled(self, text: str, style: str) -> str:
        """For `say`, which takes its lines as they are: pass users' text through `printable` first."""
        return _painted(text, _STYLES[style] if self._coloured else None)

    def paragraph(self, lead: str, text: str) -> list[str]:
        """A user's text as lines for `say`. On a terminal, the first is wrapped; the others are code."""
        first, *code = printable(text, keep="\n").split("\n")
        if self._width is None:
            lines = [lead + first]
        else:
            wrapper = TextWrapper(self._width, break_long_words=False, break_on_hyphens=False)
            wrapper.initial_indent, wrapper.subsequent_indent = lead, _HANGING
            lines = wrapper.wrap(first)
        return [*lines, *(_HANGING + line for line in code)]

    def say(self, *lines: str) -> None:
        self._erase_bar()
        sys.stderr.write("".join(f"{line}\n" for line in lines))
        sys.stderr.flush()

    def emit(self, data: bytes) -> None:
        if sys.stdout.isatty():
            self._erase_bar()
        try:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            # A reader such as `head` has seen enough, which is no reason to stop half way through a write.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def emit_diff(self, diff: bytes) -> None:
        """Exact when piped. On a terminal it is for reading, and control characters are spelt out."""
        if diff and sys.stdout.isatty():
            diff = _readable(diff, coloured=_has_colour(sys.stdout))
        self.emit(diff)

    def progress(self, done: int, total: int, noun: str = "projects") -> None:
        now = time.monotonic()
        if done == total:
            self._erase_bar()
        elif self._has_bar and now - (self._bar_drawn_at or 0) >= _SECONDS_BETWEEN_FRAMES:
            filled = _BAR_WIDTH * done // total
            sys.stderr.write(f"\r[{'#' * filled}{'-' * (_BAR_WIDTH - filled)}] {done:,}/{total:,} {noun}")
            sys.stderr.flush()
            self._bar_drawn_at = now

    def _erase_bar(self) -> None:
        if self._bar_drawn_at is not None:
            sys.stderr.write("\r\x1b[K")
            sys.stderr.flush()
            self._bar_drawn_at = None


def _readable(diff: bytes, *, coloured: bool) -> bytes:
    lines = []
    in_header = True
    for line in diff.decode(errors="backslashreplace").split("\n")[:-1]:
        in_header = line.startswith("diff ") or (in_header and not line.startswith("@@"))
        code = _STYLES["bold"] if in_header else _DIFF_STYLES.get(line[0])
        lines.append(
            _painted(printable(line.removesuffix("\r"), keep="\t"), code if coloured else None) + "\n"
        )
    return "".join(lines).encode()
