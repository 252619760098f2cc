"""Writes entries anew, in the style of the header that they go into."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from .tree import Entry, Node, TextPairs
from .yaml_layout import shape_of, span_of
from .yaml_scalars import Scalar, spell


class YamlWriter(NamedTuple):
    newline: str
    quote: str
    map_indent: str
    list_indent: str

    def lines(self, indent: str, lines: Iterable[str]) -> str:
        return "".join([indent + line + self.newline for line in lines])

    def block(self, node: Node, indent: str) -> str:
        return "".join([self.entry(entry, indent) for entry in node.entries])

    def entry(self, entry: Entry, indent: str) -> str:
        """With its comments. Of a retired entry, only they remain."""
        return self.lines(indent, self._entry_lines(entry))

    def _entry_lines(self, entry: Entry) -> list[str]:
        if entry.state == "live" and not (entry.layout or entry.above or entry.beside or entry.below):
            if entry.keyed and entry.node.kind == "scalar" and not entry.node.text:
                return [_pair(entry.key, entry.node.value, self.quote)]
            if not entry.keyed and not entry.node.compact and (pairs := entry.node.new_pairs()):
                return [*_item_lines(pairs, self.quote)]
            return self._own_lines(entry, "")
        above, beside = _comments(entry)
        if entry.state == "retired":
            lines = [*above, *beside]
            for child in entry.node.entries:
                if child.state != "aside":
                    lines += _all_comments(child)
            lines += entry.below
            for child in entry.set_aside_within():
                lines += self._entry_lines(child)
            return lines
        lines = self._own_lines(entry, " ".join(("", *beside)))
        if entry.state == "aside":
            lines = [f"# {line}" for line in lines]
        return [*above, *lines, *entry.below]

    def _own_lines(self, entry: Entry, remark: str) -> list[str]:
        node = entry.node
        head = "-"
        if entry.keyed:
            head = spell(entry.key, self.quote) + ":"
        if node.kind == "scalar" or _fits_one_line(node):
            return [f"{head} {self._one_line(node)}{remark}"]
        inside = []
        for child in node.entries:
            inside += self._entry_lines(child)
        if not entry.keyed:
            step = "  "
        elif node.kind == "list":
            step = self.list_indent
        else:
            step = self.map_indent
        indented = [step + line for line in inside]
        if not node.live_entries():
            return [f"{head} {self._one_line(node)}{remark}", *indented]
        if entry.keyed:
            return [head + remark, *indented]
        first = 0  # The dash goes on the first line that is no comment.
        while inside[first].lstrip().startswith("#"):
            first += 1
        return [*inside[:first], f"- {inside[first]}{remark}", *indented[first + 1 :]]

    def _one_line(self, node: Node) -> str:
        if node.kind == "scalar":
            if node.text and node.text[0] in "\"'":
                return node.text
            return spell(node.value, self.quote)
        if node.kind == "list":
            items = [self._one_line(item.node) for item in node.members()]
            return "[" + ", ".join(items) + "]"
        pairs = [f"{spell(item.key, self.quote)}: {self._one_line(item.node)}" for item in node.members()]
        if not pairs:
            return "{}"
        return "{ " + ", ".join(pairs) + " }"


@lru_cache(maxsize=256, typed=True)
def _pair(key: str, value: Scalar, quote: str) -> str:
    """The lines of rules repeat."""
    return f"{spell(key, quote)}: {spell(value, quote)}"


@lru_cache(maxsize=64)
def _item_lines(pairs: TextPairs, quote: str) -> list[str]:
    """Of a map in a list. The agents of a project share many rules."""
    first, *others = [_pair(key, value, quote) for key, value in pairs]
    return [f"- {first}", *[f"  {line}" for line in others]]


def _comments(entry: Entry) -> tuple[list[str], list[str]]:
    """Those above an entry, and those beside it."""
    span = span_of(entry)
    if span is None or span.taken:
        return [*entry.above], [*entry.beside]
    return [*entry.above, *span.above], [*span.beside, *entry.beside]


def _all_comments(entry: Entry) -> Iterator[str]:
    above, beside = _comments(entry)
    yield from above
    yield from beside
    for child in entry.node.entries:
        yield from _all_comments(child)
    yield from entry.below


def _fits_one_line(node: Node) -> bool:
    shape = shape_of(node)
    wants_one_line = node.compact or (shape and shape.flow)
    if not wants_one_line or len(node.members()) != len(node.entries):
        return False
    return not any(any(_all_comments(child)) for child in node.entries)
