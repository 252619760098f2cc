"""Reads a YAML header as OpenCode does: as it stands, or else with its unquoted colons repaired."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .tree import Node, ParseError, Unsupported
from .yaml_blocks import BlockParser
from .yaml_cursor import FIRST_LINE, Cursor
from .yaml_layout import Shape, attach_comments

# White space to JavaScript, apart from the ends of lines.
_BLANK = "\t\v\f \xa0\u1680\u2000-\u200a\u202f\u205f\u3000\ufeff"
_BREAK = "\r\n\u2028\u2029"
_SPACE = f"[{_BLANK}]*+"
_KEY = rf"(?P<key>[A-Za-z_]\w*+)[\r{_BLANK}]*+"
_PAIR = rf"(?am)^{_KEY}:{_SPACE}(?P<value>[^{_BREAK}]*[^{_BREAK}{_BLANK}]){_SPACE}\r?$"


class Delimiters(NamedTuple):
    """What the lines around a header mean for its reading."""

    closed: bool
    allow_repair: bool


@dataclass(slots=True, eq=False, repr=False)
class Header:
    """A parsed YAML header."""

    text: str
    """Empty, or ending with a line break."""
    delimiters: Delimiters
    root: Node
    comments: dict[int, str]
    """By position."""
    repaired: bool
    unusual: bool
    """An edit in one place could change what another means."""
    last_comments: Sequence[str] = ()
    """In an editable copy, those that follow the last entry."""

    def editable_copy(self) -> "Header":
        """Only here does each entry know its comments."""
        root = self.root.copy()
        last = attach_comments(root, self.text, self.comments)
        return Header(self.text, self.delimiters, root, self.comments, self.repaired, self.unusual, last)


def parse_header(text: str, delimiters: Delimiters) -> Header:
    try:
        return _parse(text, delimiters, {})
    except Unsupported:
        raise
    except ParseError:
        repairs = _repairs(text)
        if not delimiters.allow_repair or not repairs:
            raise
    return _parse(text, delimiters, repairs)


def _repairs(text: str) -> dict[int, re.Match[str]]:
    """Each unindented value that holds a colon and opens with no quote, by the start of its line."""
    repairs = {}
    for line in re.finditer(_PAIR, text):
        value = line["value"]
        if ":" in value and value[0] not in "\"'":
            repairs[line.start()] = line
    return repairs


def _parse(text: str, delimiters: Delimiters, repairs: dict[int, re.Match[str]]) -> Header:
    repaired = bool(repairs)
    visible = text
    if delimiters.closed and text.endswith("\n\n"):
        visible = text[:-1]  # gray-matter counts it to the closing line, which a `|+` value shows.
    cursor = Cursor(visible)
    if "\0" in text:
        raise cursor.error("the header holds a control character", text.index("\0"))
    parsed = BlockParser(cursor, repairs).document()
    if repairs:
        message = "OpenCode changes this line to repair an unquoted colon; put such values in quotes"
        raise Unsupported(message, cursor.line_of(min(repairs)))
    if parsed is None:
        root = Node("map")
        root.layout = Shape(flow=False)
    elif parsed.node.kind == "map":
        root = parsed.node
    else:
        raise Unsupported("the header is not a map of `key: value` lines", FIRST_LINE)
    unusual = cursor.unusual or "\t" in text or text.count("\r") != text.count("\r\n")
    return Header(text, delimiters, root, cursor.comments, repaired, unusual)
