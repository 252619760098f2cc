"""Prints a JSONC tree: parsed parts as they were, new parts in the file's own style."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from .jsonc import COMMENT, Layout
from .tree import Entry, Node, Placeholder

_LINE_START = re.compile(r"/\*.*?\*/|//[^\r\n]*|\n([ \t]*)(?![ \t]*\r?\n)", re.S)
_ENDS_IN_LINE_COMMENT = re.compile(r"(?:\s|/\*.*?\*/|//[^\r\n]*[\r\n])*+//[^\r\n]*", re.S)
# JSON allows these raw, but editors break lines at them, and lone surrogates have no UTF-8 form.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False)
_SHORT_LIST = 60

Shift = tuple[str, str]
"""A parsed entry's old indentation, and its new one."""


def json_text(value: Any) -> str:
    if isinstance(value, Placeholder):
        return str(value)
    text = _ENCODER.encode(value)
    return (
        text
        if text.isascii() and text.isprintable()
        else _UNSAFE.sub(lambda hit: f"\\u{ord(hit[0]):04x}", text)
    )


def _shifted(trivia: str, shift: Shift) -> str:
    old, new = shift
    if old == new or "\n" not in trivia:
        return trivia
    return _LINE_START.sub(lambda hit: hit[0] if hit[1] is None else "\n" + _moved(hit[1], shift), trivia)


def _moved(indent: str, shift: Shift) -> str:
    return shift[1] + indent.removeprefix(shift[0])


@dataclass(frozen=True)
class Printer:
    newline: str
    unit: str
    colon: str
    padding: str
    trailing_comma: bool
    comments_allowed: bool = True

    @staticmethod
    def like(root: Node, newline: str) -> "Printer":
        """A printer with the habits of a freshly parsed file."""
        first = root.entries[0].layout if root.entries else Layout("", "  ", colon=": ")
        inline = (e.node for e in root.walk() if e.node.kind == "map" and not e.node.layout.multiline)
        sample = next((node for node in inline if node.entries), root)
        tight = bool(sample.entries) and not sample.entries[0].layout.head
        return Printer(
            newline,
            first.indent.removeprefix(root.layout.indent) or "  ",
            ":" if first.colon == ":" else ": ",
            "" if tight else " ",
            root.layout.trailing_comma,
        )

    def strict(self) -> "Printer":
        return replace(self, comments_allowed=False)

    def node(self, node: Node, indent: str, shift: Shift = ("", ""), *, inline: bool = False) -> str:
        if node.kind == "scalar":
            return node.text or json_text(node.value)
        layout: Layout | None = node.layout
        if layout is None:
            one_line = inline or node.compact or self._is_short_list(node)
        elif any(entry.layout and entry.layout.home is node for entry in node.entries):
            one_line = not layout.multiline
        else:
            one_line = not layout.multiline and (inline or not node.entries)
        if one_line and not self._needs_lines(node):
            inside = self._on_one_line(node, indent, shift)
        else:
            inside = self._on_lines(node, indent, shift)
        return f"{{{inside}}}" if node.kind == "map" else f"[{inside}]"

    def _is_short_list(self, node: Node) -> bool:
        if node.kind != "list" or any(entry.node.kind != "scalar" for entry in node.entries):
            return False
        return sum(len(str(entry.node.value)) + 4 for entry in node.entries) <= _SHORT_LIST

    def _needs_lines(self, node: Node) -> bool:
        """Whether a comment that runs to the end of its line has to be printed among the entries."""
        for entry in node.entries:
            if entry.state != "live":
                if any(self._remains(entry, "")):
                    return True
            elif (
                entry.above
                or entry.beside
                or entry.below
                or (entry.layout and entry.layout.home is not node and any(self._own_comments(entry)))
            ):
                return True
        return False

    def _own_comments(self, entry: Entry) -> tuple[list[str], list[str]]:
        layout: Layout = entry.layout
        return COMMENT.findall(layout.head), COMMENT.findall(layout.gap) + COMMENT.findall(layout.foot)

    def _entry(self, entry: Entry, indent: str, *, inline: bool = False) -> str:
        layout: Layout | None = entry.layout
        shift = (layout.indent, indent) if layout else ("", "")
        value = self.node(entry.node, indent, shift, inline=inline)
        if not entry.keyed:
            return (
                "".join(f"{c}{self.newline}{indent}" for c in COMMENT.findall(layout.colon if layout else ""))
                + value
            )
        if layout and layout.key_text:
            key = layout.key_text if entry.key == layout.key else json_text(entry.key)
            return key + _shifted(layout.colon, shift) + value
        return json_text(entry.key) + self.colon + value

    def _on_one_line(self, node: Node, indent: str, shift: Shift) -> str:
        layout: Layout | None = node.layout
        live = [entry for entry in node.entries if entry.state == "live"]
        native = [e for e in node.entries if e.layout and e.layout.home is node]
        padding = self.padding if node.kind == "map" else ""
        if native and not native[0].layout.head.strip():
            padding = native[0].layout.head
        parts: list[str] = []
        for entry in live:
            at_home = entry.layout and entry.layout.home is node
            head = padding if entry is live[0] else self.colon[1:]
            if at_home and (entry.layout.head.strip() or (entry is not live[0] and entry is not native[0])):
                head = entry.layout.head
            parts += (
                head,
                self._entry(entry, _moved(entry.layout.indent, shift) if at_home else indent, inline=True),
            )
            parts.append(_shifted(entry.layout.gap, shift) if at_home else "")
            if entry is not live[-1] or (layout and layout.trailing_comma):
                parts.append(",")
        if layout and (native or not live or layout.foot.strip()):
            return "".join(parts) + (layout.foot if live or not native else layout.foot.strip())
        return "".join(parts) + (padding if live else "")

    def _on_lines(self, node: Node, indent: str, shift: Shift) -> str:
        layout: Layout | None = node.layout
        kept = layout if layout and layout.multiline else None
        inner = self._inner_indent(node, shift) if kept else None
        inner = indent + self.unit if inner is None else inner
        last = next((entry for entry in reversed(node.entries) if entry.state == "live"), None)
        trailing_comma = kept.trailing_comma if kept else self.trailing_comma
        lines = _Lines(self.newline, inner)
        lines.trivia(layout.head if layout else "")
        for entry in node.entries:
            if entry.state != "live":
                if self._follows_blank_line(entry) and entry.state == "aside" and self.comments_allowed:
                    lines.blank()
                lines.comments(self._remains(entry, inner))
            elif kept and entry.layout and entry.layout.home is node:
                self._in_place(entry, lines, shift, comma=entry is not last or trailing_comma)
            else:
                self._anew(entry, lines, comma=entry is not last or trailing_comma)
        if kept and (last or lines.has_comment or not node.entries or kept.foot.strip()):
            lines.trivia(_shifted(kept.foot, shift), indent)
        elif last or lines.has_comment or (layout and layout.foot.strip()):
            lines.comments(COMMENT.findall(layout.foot) if layout else ())
            lines.trivia(self.newline + indent)
        return "".join(lines.parts)

    def _inner_indent(self, node: Node, shift: Shift) -> str | None:
        for entry in node.entries:
            if entry.layout and entry.layout.home is node and "\n" in entry.layout.head:
                return _moved(entry.layout.indent, shift)
        return None

    def _follows_blank_line(self, entry: Entry) -> bool:
        return bool(entry.layout and re.match(r"\r?\n[ \t]*\r?\n", entry.layout.head))

    def _in_place(self, entry: Entry, lines: "_Lines", shift: Shift, *, comma: bool) -> None:
        layout: Layout = entry.layout
        lines.comments(entry.above)
        lines.trivia(_shifted(layout.head, shift))
        lines.text(self._entry(entry, _moved(layout.indent, shift)))
        lines.trivia(_shifted(layout.gap, shift))
        lines.text("," if comma else "")
        lines.trivia(layout.foot)
        lines.beside(entry.beside)
        lines.comments(entry.below)

    def _anew(self, entry: Entry, lines: "_Lines", *, comma: bool) -> None:
        above, beside = self._own_comments(entry) if entry.layout else ([], [])
        replaced = (e for e in entry.parent.entries if e.heirs[:1] == (entry,)) if entry.keyed else ()
        if (
            any(self._follows_blank_line(e) for e in (entry, *replaced))
            and entry is not entry.parent.entries[0]
        ):
            lines.blank()
        lines.comments((*entry.above, *above))
        lines.trivia(self.newline + lines.indent)
        lines.text(self._entry(entry, lines.indent) + ("," if comma else ""))
        lines.beside((*beside, *entry.beside))
        lines.comments(entry.below)

    def _remains(self, entry: Entry, indent: str) -> Iterator[str]:
        """The comments that stand in for an entry that was retired or set aside."""
        above, beside = self._own_comments(entry) if entry.layout else ([], [])
        yield from entry.above
        yield from above
        if entry.state == "aside":
            if self.comments_allowed:
                text = " ".join((self._entry(entry, indent), *beside, *entry.beside))
                # Each line opens with //, because OpenCode evaluates {file:} in any other comment.
                yield from (
                    f"// {line.removeprefix(indent)}".rstrip() for line in re.split(r"\r\n|\r|\n", text)
                )
        else:
            inner: Layout | None = entry.node.layout
            yield from COMMENT.findall(entry.layout.colon if entry.layout else "")
            yield from COMMENT.findall(inner.head if inner else "")
            for child in entry.node.entries:
                yield from self._remains(child, indent)
            yield from (*COMMENT.findall(inner.foot if inner else ""), *beside, *entry.beside)
        yield from entry.below


class _Lines:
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

    def trivia(self, trivia: str, indent: str | None = None) -> None:
        if self._in_comment and trivia[:1] not in ("\r", "\n") and (trivia or indent is not None):
            trivia = self.newline + (self.indent if indent is None else indent) + trivia.lstrip()
        if trivia:
            self.parts.append(trivia)
            self.has_comment = self.has_comment or "/" in trivia
            self._in_comment = "//" in trivia and bool(_ENDS_IN_LINE_COMMENT.fullmatch(trivia))

    def blank(self) -> None:
        self.trivia(self.newline)

    def comments(self, comments: "Iterator[str] | tuple[str, ...] | list[str]") -> None:
        for comment in comments:
            self.trivia(self.newline + self.indent + comment)

    def beside(self, comments: tuple[str, ...]) -> None:
        for comment in comments:
            self.trivia(" " + comment)
