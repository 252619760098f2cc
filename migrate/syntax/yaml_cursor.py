"""A position in the text of a header, with the indentation of its line and the comments passed so far."""

import re

from .tree import ParseError

FIRST_LINE = 2
"""Of a header in its file."""

_SPACE = re.compile(r"(?>(?:[ \t]*+(?:#[^\r\n]*+)?[\r\n])*)( *+)[ \t]*+")
_COMMENT = re.compile(r"#[^\r\n]*")
_DOCUMENT_MARK = re.compile(r"(?:---|\.\.\.)[ \t\r\n]")


class Cursor:
    """Its text ends with a line break."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.line_start = 0
        self.indent = len(text) - len(text.lstrip(" "))
        """The spaces that open the current line. A tab does not count."""
        self.comments: dict[int, str] = {}
        """By position."""
        self.unusual = False
        """It has passed a form whose meaning can change with an edit elsewhere, such as an alias."""
        self._counted_to, self._line = 0, FIRST_LINE

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def at_end(self) -> bool:
        return self.at >= len(self.text)

    def at_indicator(self, mark: str) -> bool:
        """Whether a `-`, `?` or `:` stands here, with white space after it."""
        return self.text.startswith(mark, self.at) and self.text[self.at + 1] in " \t\r\n"

    def at_document_mark(self) -> bool:
        return self.at == self.line_start and bool(_DOCUMENT_MARK.match(self.text, self.at))

    def skip_space(self) -> bool:
        """Pass white space and comments, and tell whether that led to another line."""
        start = self.at
        if self.text[start : start + 1] not in " \t\r\n#":
            return False
        space = _SPACE.match(self.text, start)
        assert space
        self.at = space.end()
        line_start, indent_end = space.span(1)
        if line_start == start:
            return False
        if "#" in space[0]:
            for comment in _COMMENT.finditer(self.text, start, line_start):
                self.comments[comment.start()] = comment[0].rstrip()
        self.line_start = line_start
        self.indent = indent_end - line_start
        return True

    def enter_line(self, line_start: int, indent: int, at: int) -> None:
        self.line_start = line_start
        self.indent = indent
        self.at = at

    def line_of(self, index: int) -> int:
        """The number of the line in the file, counted from the place that was last asked about."""
        if index < self._counted_to:
            self._line -= self.text.count("\n", index, self._counted_to)
        else:
            self._line += self.text.count("\n", self._counted_to, index)
        self._counted_to = index
        return self._line

    def error(self, message: str, index: int | None = None) -> ParseError:
        if index is None:
            index = min(self.at, len(self.text) - 1)
        line_start = self.text.rfind("\n", 0, index) + 1
        if self.text[line_start : index + 1].lstrip(" ").startswith("\t"):
            message = "YAML is indented with spaces, not tabs"
        return ParseError(message, self.line_of(index))
