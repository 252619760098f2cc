"""The white space and comments that the JSONC printer puts between tokens."""

import re
from collections.abc import Iterable

from .jsonc import COMMENT, Layout
from .tree import Entry, Node

_LINE_START = re.compile(r"/\*.*?\*/|//[^\r\n]*|\n([ \t]*)(?![ \t]*\r?\n)", re.S)
_ENDS_IN_LINE_COMMENT = r"(?s)(?>(?:\s|/\*.*?\*/|//[^\r\n]*[\r\n])*)//[^\r\n]*"
_BLANK_LINE = re.compile(r"\r?\n[ \t]*\r?\n")

Shift = tuple[str, str]
"""A parsed entry's old indentation, and its new one."""
NO_SHIFT = ("", "")


def shifted(trivia: str, shift: Shift) -> str:
    """White space and comments with each line indented anew. The inside of a comment stays."""
    old, new = shift
    if old == new or "\n" not in trivia:
        return trivia

    def indented(hit: re.Match[str]) -> str:
        if hit[1] is None:
            return hit[0]
        return "\n" + shifted_indent(hit[1], shift)

    return _LINE_START.sub(indented, trivia)


def shifted_indent(indent: str, shift: Shift) -> str:
    old, new = shift
    return new + indent.removeprefix(old)


def layout_in(entry: Entry, node: Node) -> Layout | None:
    """The entry's layout, if it was parsed as a part of this container."""
    if isinstance(entry.layout, Layout) and entry.layout.home is node:
        return entry.layout
    return None


def parsed_comments(entry: Entry) -> tuple[list[str], list[str]]:
    """Those that still stand in the text above an entry, and beside it."""
    layout = entry.layout
    if not isinstance(layout, Layout) or "/" not in layout.head + layout.gap + layout.foot:
        return [], []
    return COMMENT.findall(layout.head), COMMENT.findall(layout.gap) + COMMENT.findall(layout.foot)


def follows_blank_line(entry: Entry) -> bool:
    return isinstance(entry.layout, Layout) and bool(_BLANK_LINE.match(entry.layout.head))


class Lines:
    """Collects the inside of a container, and never lets a `//` comment swallow what follows it."""

    def __init__(self, newline: str, indent: str) -> None:
        self.newline = newline
        self.indent = indent
        self.parts: list[str] = []
        self.has_comment = False
        self._in_comment = False

    def text(self, text: str) -> None:
        if text and self._in_comment:
            self.parts.append(self.newline + self.indent)
            self._in_comment = False
        self.parts.append(text)

    def trivia(self, trivia: str) -> None:
        if not trivia:
            return
        if self._in_comment and trivia[0] not in "\r\n":
            trivia = self.newline + self.indent + trivia.lstrip()
        self.parts.append(trivia)
        self.has_comment = self.has_comment or "/" in trivia
        self._in_comment = "//" in trivia and bool(re.fullmatch(_ENDS_IN_LINE_COMMENT, trivia))

    def close(self, trivia: str, indent: str) -> None:
        """What precedes the closing bracket, whose line has this indentation."""
        if self._in_comment and not trivia.startswith(("\r", "\n")):
            trivia = self.newline + indent + trivia.lstrip()
        self.parts.append(trivia)

    def blank(self) -> None:
        self.trivia(self.newline)

    def comments(self, comments: Iterable[str]) -> None:
        for comment in comments:
            self.trivia(self.newline + self.indent + comment)

    def beside(self, comments: Iterable[str]) -> None:
        for comment in comments:
            self.trivia(" " + comment)
