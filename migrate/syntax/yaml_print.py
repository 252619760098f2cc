"""Prints an edited YAML header: what is untouched as it was, with the changes spliced in."""

import re
from operator import attrgetter

from .tree import Entry, Node, ParseError
from .yaml_header import Header, parse_header
from .yaml_layout import Span, line_start, shape_of, span_of
from .yaml_scalars import spell
from .yaml_writer import YamlWriter

_REST_OF_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)")
_OPENING_QUOTE = re.compile(r"(?m)(?:^|[:-]) *'")


def writer_like(text: str, root: Node, newline: str) -> YamlWriter:
    """A writer with the habits of a header, whose tree is as it was parsed."""
    quote = '"'
    if "'" in text and len(_OPENING_QUOTE.findall(text)) > text.count('"') / 2:
        quote = "'"
    map_indent = _step(text, root, "map") or "  "
    list_indent = _step(text, root, "list")
    if list_indent is None:
        list_indent = map_indent
    return YamlWriter(newline, quote, map_indent, list_indent)


def print_header(header: Header, writer: YamlWriter) -> str:
    """The text that keeps most of the header's own, and still means what the tree says."""
    if not header.unusual:
        return _Splicer(header, writer, keep_dependents=False).print()
    for keep_dependents in (True, False):
        text = _Splicer(header, writer, keep_dependents=keep_dependents).print()
        if _reads_as(text, header):
            return text
    return _rewritten(header, writer)


def _rewritten(header: Header, writer: YamlWriter) -> str:
    return writer.block(header.root, "") + writer.lines("", header.last_comments)


def _reads_as(text: str, header: Header) -> bool:
    try:
        read_back = parse_header(text, header.delimiters).root
    except ParseError:
        return False
    # As text, since dictionaries compare without their order.
    return repr(read_back.plain()) == repr(header.root.plain())


def _step(text: str, root: Node, kind: str) -> str | None:
    """How far the header indents a nested block of this kind."""
    for entry in root.entries:
        if entry.node.kind == kind and entry.layout and (shape := shape_of(entry.node)) and not shape.flow:
            return _indent(text, entry.node).removeprefix(_indent(text, root))
    return None


def _indent(text: str, node: Node) -> str:
    spans = _parsed_spans(node)
    if not spans:
        return ""
    return " " * (spans[0].start - line_start(text, spans[0].start))


def _parsed_spans(node: Node) -> list[Span]:
    """Those of the entries that a container had when it was parsed, in the order of the text."""
    shape = shape_of(node)
    if shape is None:
        return []
    spans = [entry.layout for entry in shape.entries if isinstance(entry.layout, Span)]
    return sorted(spans, key=attrgetter("start"))


class _Splicer:
    def __init__(self, header: Header, writer: YamlWriter, *, keep_dependents: bool) -> None:
        self.header = header
        self.text = header.text
        self.writer = writer
        self.keep_dependents = keep_dependents
        """Leave aliases, `<<` and repaired values as they are, rather than write out what they mean."""

    def print(self) -> str:
        root = self.header.root
        shape = shape_of(root)
        if shape and shape.flow:
            return _rewritten(self.header, self.writer)
        if not (shape and shape.entries):
            return self.text + self.writer.block(root, "")
        return self._block(root, 0, len(self.text))

    def _block(self, node: Node, start: int, end: int) -> str:
        """A container that spans whole lines, with the text between its entries kept."""
        leads: dict[int, str] = {}
        for parsed in _parsed_spans(node):
            first, last = self._lines_of(parsed)
            leads[parsed.start] = self.text[start:first]
            start = last
        # An heir takes over the blank lines above the entry that it replaces.
        blank_lines: dict[Entry, str] = {}
        for entry in node.entries:
            span = span_of(entry)
            if entry.heirs and span and span.home is node:
                lead = leads[span.start]
                blank_lines[entry.heirs[0]] = lead.removesuffix(lead.lstrip("\r\n"))
        indent = _indent(self.text, node)
        parts = []
        for entry in node.entries:
            span = span_of(entry)
            if span and span.home is node:
                parts.append(self._in_place(entry, span, leads[span.start], indent))
            else:
                parts += blank_lines.get(entry, ""), self.writer.entry(entry, indent)
        return "".join(parts) + self.text[start:end]

    def _in_place(self, entry: Entry, span: Span, lead: str, indent: str) -> str:
        lines = None
        if entry.state == "aside" and not span.taken:
            lines = self._commented_out(entry, span, indent)
        elif entry.state == "live" and not span.taken and not entry.beside:
            lines = self._spliced(entry, span)
        if lines is None:
            return self.writer.entry(entry, indent)
        return lead + self.writer.lines(indent, entry.above) + lines + self.writer.lines(indent, entry.below)

    def _commented_out(self, entry: Entry, span: Span, indent: str) -> str | None:
        if entry.beside or not self._has_parsed_value(entry, span):
            return None
        lines = _REST_OF_LINE.findall(self.text, *self._lines_of(span))
        for index, line in enumerate(lines):
            if line.strip(" \t\r\n"):
                lines[index] = f"{indent}# {line.removeprefix(indent)}"
        return "".join(lines)

    def _spliced(self, entry: Entry, span: Span) -> str | None:
        """An entry's lines with its key and value as they are now, or None if it must be written anew."""
        text, node = self.text, entry.node
        first, last = self._lines_of(span)
        head = text[first : span.key_end]
        if entry.key != span.key:
            head = text[first : span.start] + spell(entry.key, self.writer.quote)
        if self._has_parsed_value(entry, span):
            return head + text[span.key_end : last]
        if span.depends:
            return None
        if node.kind == "scalar" and span.node.text:
            quote = self.writer.quote
            if span.node.text[0] in "\"'":
                quote = span.node.text[0]
            value = node.text or spell(node.value, quote)
            return head + text[span.key_end : span.value_start] + value + text[span.end : last]
        shape = shape_of(node)
        if node is span.node and shape and not shape.flow and entry.keyed and node.members():
            inside = self._line_end(span.key_end)
            return head + text[span.key_end : inside] + self._block(node, inside, last)
        return None

    def _has_parsed_value(self, entry: Entry, span: Span) -> bool:
        if entry.node is not span.node or (span.depends and not self.keep_dependents):
            return False
        shape = shape_of(entry.node)
        if shape is None:
            return not any(child.above or child.beside or child.below for child in entry.node.walk())
        return tuple(entry.node.entries) == shape.entries and all(map(self._is_untouched, shape.entries))

    def _is_untouched(self, entry: Entry) -> bool:
        span = span_of(entry)
        if entry.above or entry.beside or entry.below:
            return False
        if span is None:  # It came through `<<`.
            return self.keep_dependents
        is_merge_key = span.depends and span.key == "<<"
        if entry.key != span.key or span.taken or (entry.state != "live" and not is_merge_key):
            return False
        return self._has_parsed_value(entry, span)

    def _lines_of(self, span: Span) -> tuple[int, int]:
        """The start of an entry's first line, and the end of its last."""
        return line_start(self.text, span.start), self._line_end(max(span.end - 1, span.start))

    def _line_end(self, index: int) -> int:
        rest = _REST_OF_LINE.match(self.text, index)
        assert rest
        return rest.end()
