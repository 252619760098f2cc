"""Whole files: a JSONC config, or markdown with a header. Untouched, each prints back byte for byte."""

import json
import re
from copy import copy
from typing import Protocol

from .jsonc import JsonParser, comments_in, layout_of
from .jsonc_print import JsonPrinter
from .tree import Node, ParseError, Unsupported
from .yaml_header import Delimiters, parse_header
from .yaml_print import print_header, writer_like

_BOM = "\ufeff"
_OPENING = re.compile(r"---(?!-)([^\n]*?)(?:\r?\n|\Z)")


class Document(Protocol):
    root: Node
    body: str
    """The text after a markdown header."""
    comments_allowed: bool
    repaired: bool
    """The header is not valid YAML, and was read as on OpenCode's second try."""

    def render(self) -> str: ...

    def editable_copy(self) -> "Document":
        """Of a document that has not been edited."""

    def comments(self) -> list[str]:
        """The comments that were parsed."""

    def outer_comments(self) -> list[str]:
        """Those of them that belong to no entry."""


def parse_document(
    text: str, *, markdown: bool, comments_allowed: bool = True, editable: bool = True
) -> Document:
    """Raises ParseError. Without `comments_allowed`, JSON that has no comment never gains one."""
    document = MarkdownDocument(text) if markdown else JsonDocument(text, comments_allowed=comments_allowed)
    if editable:
        return document.editable_copy()
    document.root.seal()
    return document


def _newline(text: str) -> str:
    if text.partition("\n")[0].endswith("\r"):
        return "\r\n"
    return "\n"


def _split_bom(text: str) -> tuple[str, str]:
    if text.startswith(_BOM):
        return _BOM, text[1:]
    return "", text


class JsonDocument:
    body = ""
    repaired = False

    def __init__(self, text: str, *, comments_allowed: bool = True, first_line: int = 1) -> None:
        self._text = text
        self._bom, content = _split_bom(text)
        self._content = content or "{}\n"  # V1 reads an empty file as an empty object.
        self._before, self.root, self._after = JsonParser(self._content, first_line).document()
        self.comments_allowed = comments_allowed
        self._as_parsed = self.root

    def editable_copy(self) -> "JsonDocument":
        document = copy(self)
        document.root = self.root.copy()
        return document

    def render(self) -> str:
        if self.root.is_untouched_copy_of(self._as_parsed):
            return self._text
        printer = JsonPrinter.like(self._as_parsed, _newline(self._text))
        if not self.comments_allowed and not self.comments():
            printer = printer.strict()
        return self._bom + self._before + printer.node(self.root, layout_of(self.root).indent) + self._after

    def comments(self) -> list[str]:
        return comments_in(self._content)

    def outer_comments(self) -> list[str]:
        layout = layout_of(self.root)
        return comments_in("\n".join((self._before, layout.head, layout.foot, self._after)))


class MarkdownDocument:
    """Splits as gray-matter does: any line that starts with `---` closes the header."""

    comments_allowed = True
    repaired = False

    def __init__(self, text: str) -> None:
        self._text = text
        self._bom, content = _split_bom(text)
        self._newline = _newline(content)
        self._json: JsonDocument | None = None
        header, after_dashes = self._split(content)
        language = after_dashes.strip()
        if language == "json":
            self._json = _json_header(header)
            self.root = self._json.root
        elif language.lower() in ("", "yaml", "yml"):
            self._read_yaml(header, after_dashes)
        else:
            raise Unsupported("the opening --- is followed by text; only YAML and JSON headers are read", 1)
        self._as_parsed = self.root

    def _split(self, content: str) -> tuple[str, str]:
        """Returns the header, and what follows the opening dashes on their line."""
        opening = _OPENING.match(content)
        if opening is None:
            self._opening = self._closing = "---" + self._newline
            self.body = content
            return "", ""
        if "\r" in opening[1].rstrip():
            raise Unsupported("its lines end in CR alone; save it with LF or CRLF", 1)
        self._opening, self._closing, self.body = opening[0], "", ""
        header = content[opening.end() :]
        closing = content.find("\n---", opening.end() - 1)
        if closing >= 0:
            self._closing = "---"
            header, self.body = content[opening.end() : closing + 1], content[closing + len("\n---") :]
        if not self._opening.endswith("\n"):
            self._opening += self._newline
        if header and not header.endswith("\n"):
            header += self._newline
        return header, opening[1]

    def _read_yaml(self, text: str, after_dashes: str) -> None:
        closed = bool(self._closing)
        self._header = parse_header(text, Delimiters(closed, allow_repair=closed and not after_dashes))
        self.root = self._header.root
        self.repaired = self._header.repaired
        if self._bom and self.repaired:
            raise Unsupported(
                "the header has an unquoted colon after a byte order mark, so V1 read none of its settings, "
                "and V2 reads them all; check that you want them, and save the file without the mark",
                1,
            )

    def editable_copy(self) -> "MarkdownDocument":
        document = copy(self)
        if self._json:
            document._json = self._json.editable_copy()
            document.root = document._json.root
        else:
            document._header = self._header.editable_copy()
            document.root = document._header.root
        return document

    def render(self) -> str:
        if self.root.is_untouched_copy_of(self._as_parsed):
            return self._text
        if self._json:
            header = self._json.render()
        else:
            writer = writer_like(self._header.text, self._as_parsed, self._newline)
            header = print_header(self._header, writer)
        return self._bom + self._opening + header + self._closing + self.body

    def comments(self) -> list[str]:
        if self._json:
            return []
        return list(self._header.comments.values())

    def outer_comments(self) -> list[str]:
        return []


def _json_header(text: str) -> JsonDocument:
    """Unlike a config file, it is strict JSON: no comment, trailing comma or unquoted placeholder."""
    if not text.strip():
        text = ""
    document = JsonDocument(text, comments_allowed=False, first_line=2)
    try:
        json.loads(text or "{}")
    except json.JSONDecodeError as error:
        raise ParseError(f"a JSON header must be strict JSON: {error.msg}", error.lineno + 1) from None
    return document
