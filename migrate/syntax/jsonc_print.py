"""Prints a JSONC tree: parsed parts as they were, new parts in the file's own style."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from .jsonc import COMMENT, Layout, json_text, layout_of
from .jsonc_lines import (
    NO_SHIFT,
    Lines,
    Shift,
    follows_blank_line,
    layout_in,
    parsed_comments,
    shifted,
    shifted_indent,
)
from .tree import Entry, Node, TextPairs

_SHORT_LIST = 60


class JsonPrinter(NamedTuple):
    newline: str
    unit: str
    """One level of indentation."""
    colon: str
    padding: str
    """Inside the braces of a map on one line."""
    trailing_comma: bool
    comments_allowed: bool = True

    @staticmethod
    def like(root: Node, newline: str) -> "JsonPrinter":
        """A printer with the habits of a freshly parsed file."""
        outer = layout_of(root)
        unit, colon, padding = "  ", ": ", " "
        if root.entries:
            first = layout_of(root.entries[0])
            unit = first.indent.removeprefix(outer.indent) or unit
            if first.colon == ":":
                colon = ":"
            if not layout_of(_first_one_line_map(root).entries[0]).head:
                padding = ""
        return JsonPrinter(newline, unit, colon, padding, outer.trailing_comma)

    def strict(self) -> "JsonPrinter":
        return self._replace(comments_allowed=False)

    def node(self, node: Node, indent: str, shift: Shift = NO_SHIFT, *, inline: bool = False) -> str:
        """With `inline`, it stands in a container that is printed on one line."""
        if node.kind == "scalar":
            return node.text or json_text(node.value)
        if node.compact and (pairs := node.new_pairs()):
            return _one_line_map(pairs, self.colon, self.padding)
        if _wants_one_line(node, inline=inline) and not self._needs_lines(node):
            inside = self._on_one_line(node, indent, shift)
        else:
            inside = self._on_lines(node, indent, shift)
        if node.kind == "map":
            return f"{{{inside}}}"
        return f"[{inside}]"

    def _needs_lines(self, node: Node) -> bool:
        """Whether a comment that runs to the end of its line has to be printed among the entries."""
        for entry in node.entries:
            if entry.above or entry.beside or entry.below:
                return True
            if entry.state != "live" and any(self._remains(entry, "")):
                return True
            has_moved = entry.layout and not layout_in(entry, node)
            if has_moved and any(parsed_comments(entry)):
                return True
        return False

    def _entry(self, entry: Entry, indent: str, *, inline: bool = False) -> str:
        layout = entry.layout
        if not isinstance(layout, Layout):
            if entry.keyed and type(entry.node.value) is str and not entry.node.text:
                return _pair(entry.key, self.colon, entry.node.value)
            value = self.node(entry.node, indent, inline=inline)
            if entry.keyed:
                return json_text(entry.key) + self.colon + value
            return value
        shift = layout.indent, indent
        value = self.node(entry.node, indent, shift, inline=inline)
        if not entry.keyed:
            comments = COMMENT.findall(layout.colon)
            return (self.newline + indent).join([*comments, value])
        if not layout.key_text:
            return json_text(entry.key) + self.colon + value
        key = layout.key_text
        if entry.key != layout.key:
            key = json_text(entry.key)
        return key + shifted(layout.colon, shift) + value

    def _on_one_line(self, node: Node, indent: str, shift: Shift) -> str:
        layout: Layout | None = node.layout
        live = node.live_entries()
        if layout is None:
            return self._new_on_one_line(node, live, indent)
        at_home = [entry for entry in node.entries if layout_in(entry, node)]
        padding = ""
        if at_home and not layout_of(at_home[0]).head.strip():
            padding = layout_of(at_home[0]).head
        elif node.kind == "map":
            padding = self.padding
        items = []
        for entry in live:
            head = padding if entry is live[0] else self.colon[1:]
            around = layout_in(entry, node)
            if not around:
                items.append(head + self._entry(entry, indent, inline=True))
                continue
            if around.head.strip() or entry not in (live[0], at_home[0]):
                head = around.head
            text = self._entry(entry, shifted_indent(around.indent, shift), inline=True)
            items.append(head + text + shifted(around.gap, shift))
        inside = ",".join(items)
        if not live:
            return layout.foot.strip() if at_home else layout.foot
        if layout.trailing_comma:
            inside += ","
        if at_home or layout.foot.strip():
            return inside + layout.foot
        return inside + padding

    def _new_on_one_line(self, node: Node, live: list[Entry], indent: str) -> str:
        items = [self._entry(entry, indent, inline=True) for entry in live]
        inside = f",{self.colon[1:]}".join(items)
        if live and node.kind == "map":
            return self.padding + inside + self.padding
        return inside

    def _on_lines(self, node: Node, indent: str, shift: Shift) -> str:
        layout: Layout = node.layout or Layout("", "")
        inner, trailing_comma = indent + self.unit, self.trailing_comma
        if layout.multiline:
            inner, trailing_comma = _inner_indent(node, shift, inner), layout.trailing_comma
        live = node.live_entries()
        spaced = {entry.heirs[0] for entry in node.entries if entry.heirs and follows_blank_line(entry)}
        lines = Lines(self.newline, inner)
        lines.trivia(layout.head)
        for entry in node.entries:
            if entry.state != "live":
                if entry.state == "aside" and self.comments_allowed and follows_blank_line(entry):
                    lines.blank()
                lines.comments(self._remains(entry, inner))
                continue
            comma = "" if entry is live[-1] and not trailing_comma else ","
            if layout.multiline and (around := layout_in(entry, node)):
                self._in_place(entry, around, lines, shift, comma)
                continue
            had_blank_line = follows_blank_line(entry) or (entry.keyed and entry in spaced)
            if had_blank_line and entry is not node.entries[0]:
                lines.blank()
            self._anew(entry, lines, comma)
        has_content = bool(live or lines.has_comment or layout.foot.strip())
        if layout.multiline and (has_content or not node.entries):
            lines.close(shifted(layout.foot, shift), indent)
        elif has_content:
            lines.comments(COMMENT.findall(layout.foot))
            lines.close(self.newline + indent, indent)
        return "".join(lines.parts)

    def _in_place(self, entry: Entry, layout: Layout, lines: Lines, shift: Shift, comma: str) -> None:
        lines.comments(entry.above)
        lines.trivia(shifted(layout.head, shift))
        text = self._entry(entry, shifted_indent(layout.indent, shift))
        if not (layout.gap or layout.foot or entry.beside or entry.below):
            lines.text(text + comma)
            return
        lines.text(text)
        lines.trivia(shifted(layout.gap, shift))
        lines.text(comma)
        lines.trivia(layout.foot)
        lines.beside(entry.beside)
        lines.comments(entry.below)

    def _anew(self, entry: Entry, lines: Lines, comma: str) -> None:
        above, beside = parsed_comments(entry)
        if above or entry.above:
            lines.comments((*entry.above, *above))
        lines.trivia(self.newline + lines.indent)
        lines.text(self._entry(entry, lines.indent) + comma)
        if beside or entry.beside or entry.below:
            lines.beside((*beside, *entry.beside))
            lines.comments(entry.below)

    def _remains(self, entry: Entry, indent: str) -> Iterator[str]:
        """The comments that stand in for an entry that was retired or set aside."""
        above, beside = parsed_comments(entry)
        beside += entry.beside
        yield from entry.above
        yield from above
        if entry.state != "aside":
            yield from self._comments_within(entry, indent)
            yield from beside
        elif self.comments_allowed:
            text = " ".join((self._entry(entry, indent), *beside))
            # Each line opens with //, because OpenCode evaluates {file:} in any other comment.
            for line in re.split(r"\r\n|\r|\n", text):
                yield f"// {line.removeprefix(indent)}".rstrip()
        yield from entry.below

    def _comments_within(self, entry: Entry, indent: str) -> Iterator[str]:
        brackets: Layout | None = entry.node.layout
        if isinstance(entry.layout, Layout):
            yield from COMMENT.findall(entry.layout.colon)
        if brackets:
            yield from COMMENT.findall(brackets.head)
        for child in entry.node.entries:
            yield from self._remains(child, indent)
        if brackets:
            yield from COMMENT.findall(brackets.foot)


@lru_cache(maxsize=256)
def _pair(key: str, colon: str, value: str) -> str:
    """The members of rules repeat."""
    return json_text(key) + colon + json_text(value)


@lru_cache(maxsize=64)
def _one_line_map(pairs: TextPairs, colon: str, padding: str) -> str:
    inside = f",{colon[1:]}".join([_pair(key, colon, value) for key, value in pairs])
    return f"{{{padding}{inside}{padding}}}"


def _first_one_line_map(root: Node) -> Node:
    """The first that has entries, or else the root."""
    for entry in root.walk():
        if entry.node.kind == "map" and entry.node.entries and not layout_of(entry.node).multiline:
            return entry.node
    return root


def _wants_one_line(node: Node, *, inline: bool) -> bool:
    if node.layout is None:
        return inline or node.compact or _is_short_list(node)
    if node.layout.multiline:
        return False
    return inline or not node.entries or any(layout_in(entry, node) for entry in node.entries)


def _is_short_list(node: Node) -> bool:
    if node.kind != "list" or any(entry.node.kind != "scalar" for entry in node.entries):
        return False
    return sum(len(str(entry.node.value)) + len('"", ') for entry in node.entries) <= _SHORT_LIST


def _inner_indent(node: Node, shift: Shift, default: str) -> str:
    for entry in node.entries:
        layout = layout_in(entry, node)
        if layout and "\n" in layout.head:
            return shifted_indent(layout.indent, shift)
    return default
