"""Prints a YAML header: untouched entries as they were, new ones in the header's own style."""

import re
from collections.abc import Iterator

from .tree import Entry, Node
from .yaml import Header, Shape, Span
from .yaml_scalars import spell


def _children_untouched(node: Node) -> bool:
    shape: Shape | None = node.layout
    if shape is None:
        return True
    return tuple(node.entries) == shape.entries and all(map(_untouched, node.entries))


def _untouched(entry: Entry) -> bool:
    span: Span | None = entry.layout
    if span is None or span.aliased:
        return False
    same = entry.state == "live" and entry.key == span.key and entry.node is span.node and not span.taken
    return same and not (entry.above or entry.beside or entry.below) and _children_untouched(entry.node)


def _comments(entry: Entry) -> tuple[list[str], list[str]]:
    span: Span | None = entry.layout
    above, beside = ((), ()) if span is None or span.taken else (span.above, span.beside)
    return [*entry.above, *above], [*beside, *entry.beside]


def _all_comments(entry: Entry) -> Iterator[str]:
    above, beside = _comments(entry)
    yield from (*above, *beside)
    for child in entry.node.entries:
        yield from _all_comments(child)
    yield from entry.below


def _fits_flow_style(node: Node) -> bool:
    if not (node.compact or (node.layout and node.layout.flow)) or len(node.members()) != len(node.entries):
        return False
    return not any(any(_all_comments(child)) for child in node.entries)


class Printer:
    def __init__(self, header: Header, newline: str) -> None:
        self.header = header
        self.text = header.text
        self.newline = newline
        self.quote = (
            "'" if len(re.findall(r"(?m)(?:^|[:-]) *'", self.text)) > self.text.count('"') / 2 else '"'
        )
        self.unit = self._step("map") or "  "
        dash = self._step("list")
        self.list_unit = self.unit if dash is None else dash

    def _step(self, kind: str) -> str | None:
        """How far the header indents a nested block of this kind."""
        for entry in self.header.root.entries:
            shape: Shape | None = entry.node.layout
            if entry.node.kind == kind and shape and not shape.flow and entry.layout:
                return self._indent(entry.node, "").removeprefix(self._indent(self.header.root, ""))
        return None

    def _indent(self, node: Node, default: str) -> str:
        span = next((entry.layout for entry in node.layout.entries if entry.layout), None)
        if span is None:
            return default
        line = self.text[self._first_line(span) : span.start]
        return " " * (len(line) if node.kind == "map" else len(line) - len(line.lstrip(" ")))

    def _first_line(self, span: Span) -> int:
        """The start of an entry's first line, which for a list item is the one with its dash."""
        start = self.header.line_start(span.start)
        while (
            span.home.kind == "list" and start and not self.text[start : span.start].lstrip().startswith("-")
        ):
            start = self.header.line_start(start - 1)
        return start

    def _last_line_end(self, span: Span) -> int:
        return self.header.line_end(max(span.end - 1, span.start))

    def print(self) -> str:
        root = self.header.root
        if not root.layout.entries:
            return self.text + self._block(root, "")
        if root.layout.flow:
            last = max(self._last_line_end(entry.layout) for entry in root.layout.entries if entry.layout)
            tail = re.findall(r"(?m)^[ \t}]*(#[^\r\n]*)", self.text[last:])
            return self._block(root, "") + self._lines("", tail)
        return self._edited_block(root, 0, len(self.text))

    def _edited_block(self, node: Node, start: int, end: int) -> str:
        """A block container that spans whole lines, with the text between its entries kept."""
        spans = sorted((e.layout for e in node.layout.entries if e.layout), key=lambda span: span.start)
        leads: dict[int, str] = {}
        for span in spans:
            leads[span.start] = self.text[start : self._first_line(span)]
            start = self._last_line_end(span)
        indent, parts = self._indent(node, ""), []
        replaced = {id(e.heirs[0]): e for e in node.entries if e.heirs and e.layout and e.layout.home is node}
        for entry in node.entries:
            if entry.layout and entry.layout.home is node:
                parts.append(self._in_place(entry, leads[entry.layout.start], indent))
                continue
            if id(entry) in replaced:
                lead = leads[replaced[id(entry)].layout.start]
                parts.append(lead[: len(lead) - len(lead.lstrip("\r\n"))])
            parts.append(self._anew(entry, indent))
        return "".join(parts) + self.text[start:end]

    def _in_place(self, entry: Entry, lead: str, indent: str) -> str:
        span: Span = entry.layout
        first, last = self._first_line(span), self._last_line_end(span)
        if entry.state == "retired" or span.taken:
            return self._anew(entry, indent)
        intact = entry.node is span.node and _children_untouched(entry.node) and not span.aliased
        if entry.state == "aside" and intact:
            lines = re.findall(r"[^\n]*\n|[^\n]+", self.text[first:last])
            body = "".join(
                f"{indent}# {line.removeprefix(indent)}" if line.strip() else line for line in lines
            )
        elif (
            entry.state == "aside"
            or entry.beside
            or (edited := self._edited_entry(entry, first, last, intact)) is None
        ):
            return self._anew(entry, indent)
        else:
            body = edited
        return lead + self._lines(indent, entry.above) + body + self._lines(indent, entry.below)

    def _edited_entry(self, entry: Entry, first: int, last: int, intact: bool) -> str | None:
        """An entry's lines with its key and value spliced in, or None if it must be written anew."""
        span: Span = entry.layout
        key = self.text[span.start : span.key_end] if entry.key == span.key else spell(entry.key, self.quote)
        head = self.text[first : span.start] + key
        if intact:
            return head + self.text[span.key_end : last]
        if entry.node.kind == "scalar" and span.node.text and not span.aliased:
            quote = span.node.text[0] if span.node.text[0] in "\"'" else self.quote
            value = entry.node.text or spell(entry.node.value, quote)
            return head + self.text[span.key_end : span.value_start] + value + self.text[span.end : last]
        shape: Shape | None = entry.node.layout
        if entry.node is span.node and shape and not shape.flow and entry.keyed and entry.node.members():
            inside = self.header.line_end(span.key_end - 1)
            return head + self.text[span.key_end : inside] + self._edited_block(entry.node, inside, last)
        return None

    def _lines(self, indent: str, lines: "tuple[str, ...] | list[str]") -> str:
        return "".join([indent + line + self.newline for line in lines])

    def _block(self, node: Node, indent: str) -> str:
        return "".join([self._anew(entry, indent) for entry in node.entries])

    def _anew(self, entry: Entry, indent: str) -> str:
        if entry.state == "live" and not (entry.layout or entry.above or entry.beside or entry.below):
            return self._lines(indent, self._entry_lines(entry, []))
        above, beside = _comments(entry)
        if entry.state == "retired":
            inside = [
                c for child in entry.node.entries if child.state != "aside" for c in _all_comments(child)
            ]
            asides = "".join(self._anew(child, indent) for child in entry.set_aside_within())
            return self._lines(indent, [*above, *beside, *inside, *entry.below]) + asides
        lines = self._entry_lines(entry, beside)
        if entry.state == "aside":
            lines = [f"# {line}" for line in lines]
        return self._lines(indent, [*above, *lines, *entry.below])

    def _entry_lines(self, entry: Entry, beside: list[str]) -> list[str]:
        node, remark = entry.node, " ".join(("", *beside))
        head = f"{spell(entry.key, self.quote)}:" if entry.keyed else "-"
        if node.kind == "scalar" or _fits_flow_style(node):
            return [f"{head} {self._flow(node)}{remark}"]
        step = "  " if not entry.keyed else self.list_unit if node.kind == "list" else self.unit
        inside = self._block(node, step).split(self.newline)[:-1]
        if not node.members():
            return [f"{head} {'{}' if node.kind == 'map' else '[]'}{remark}", *inside]
        if entry.keyed:
            return [head + remark, *inside]
        first = next(index for index, line in enumerate(inside) if not line.lstrip().startswith("#"))
        return [
            *(line[2:] for line in inside[:first]),
            f"- {inside[first][2:]}{remark}",
            *inside[first + 1 :],
        ]

    def _flow(self, node: Node) -> str:
        if node.kind == "scalar":
            return node.text if node.text and node.text[0] in "\"'" else spell(node.value, self.quote)
        if node.kind == "list":
            return "[" + ", ".join(self._flow(item.node) for item in node.members()) + "]"
        pairs = [f"{spell(item.key, self.quote)}: {self._flow(item.node)}" for item in node.members()]
        return "{ " + ", ".join(pairs) + " }" if pairs else "{}"
