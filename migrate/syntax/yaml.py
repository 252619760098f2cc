"""Parses a YAML header into the shared tree, recording which text belongs to which entry."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import yaml

from .limits import MAX_ALIAS_VALUES, MAX_DEPTH
from .tree import Entry, Node, ParseError, Unsupported
from .yaml_scalars import resolve

# OpenCode reads a header that fails a second time, with such values taken as literal text.
_RETRIED = re.compile(
    r"^[A-Za-z_]\w*[ \t]*:[ \t]*(?![\"' \t])(?=[^\r\n]*:)([^\r\n]*(?:\r?\n  [^\r\n]*)*)", re.M | re.A
)
_COMMENT = re.compile(r"#[^\r\n]*")
# libyaml ends a line at these and skips the last; js-yaml takes them as text.
_ODD_BREAKS = {0x85: "\ue000", 0x2028: "\ue001", 0x2029: "\ue002", 0xFEFF: "\ue003"}
_HAS_ODD_BREAK = re.compile("[\x85\u2028\u2029\ufeff]")


@dataclass(slots=True)
class Span:
    """Where an entry stands in the header."""

    start: int
    """Of the key, or of a list item's value."""
    key_end: int
    value_start: int
    end: int
    key: str
    node: Node
    home: Node
    above: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()
    taken: bool = False
    aliased: bool = False
    """The value is a copy made for an alias or a merge key, and has no text of its own."""

    def take_comments(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        if self.taken:
            return (), ()
        self.taken = True
        return self.above, self.beside


@dataclass(slots=True)
class Shape:
    """How a container was written."""

    flow: bool
    entries: tuple[Entry, ...] = ()

    def take_comments(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return (), ()


class Header:
    """A parsed header. Its text ends with a line break."""

    def __init__(self, text: str, first_line: int, *, may_retry: bool) -> None:
        self.text = text
        self.first_line = first_line
        self.line_starts = [0, *(hit.end() for hit in re.finditer("\n", text))]
        self.retried = False
        self.comments: list[str] = []
        try:
            self.root = self._parse(text, {})
        except ParseError:
            literal = {hit.start(1): hit[1].rstrip() for hit in _RETRIED.finditer(text)}
            if not may_retry or not literal:
                raise
            self.retried = True
            self.root = self._parse(_RETRIED.sub(_blanked, text), literal)
        if "#" in text:
            self._attach_comments()

    def line_start(self, index: int) -> int:
        return self.line_starts[bisect_right(self.line_starts, index) - 1]

    def line_end(self, index: int) -> int:
        """Just past the line break of the line that holds an index."""
        following = bisect_right(self.line_starts, index)
        return self.line_starts[following] if following < len(self.line_starts) else len(self.text)

    def _line(self, index: int) -> int:
        return self.first_line + bisect_right(self.line_starts, index) - 1

    def _parse(self, text: str, literal: dict[int, str]) -> Node:
        self._literal = literal
        self._anchors: dict[str, Node] = {}
        self._copies = 0
        self._scalars: list[tuple[int, int]] = []
        self._spans: list[Span] = []
        self._has_question_mark = "? " in text
        self._odd = bool(_HAS_ODD_BREAK.search(text))
        self._next: Callable[[], Any] = yaml.CBaseLoader(
            text.translate(_ODD_BREAKS) if self._odd else text
        ).get_event
        try:
            self._next()
            if isinstance(self._next(), yaml.StreamEndEvent):
                return self._empty()
            root, _, _ = self._value(self._next(), "", 0)
            self._next()
            following: Any = self._next()
            if not isinstance(following, yaml.StreamEndEvent):
                line = self._line(following.start_mark.index)
                raise ParseError("the header holds more than one YAML document", line)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark if "simple key" in str(error.context) else error.problem_mark
            at = mark.index if mark else 0
            raise ParseError(self._explain(error, at), self._line(at)) from None
        except yaml.YAMLError:
            control = re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]", text)
            raise ParseError(
                "the header holds a control character", self._line(control.start() if control else 0)
            ) from None
        if root.kind == "scalar" and root.value is None:
            return self._empty()
        if root.kind != "map":
            raise ParseError("the header is not a map of `key: value` lines", self.first_line)
        return root

    def _empty(self) -> Node:
        root = Node("map")
        root.layout = Shape(flow=False)
        return root

    def _explain(self, error: yaml.MarkedYAMLError, at: int) -> str:
        line = self.text[self.line_start(at) : self.line_end(at)]
        if line.lstrip(" ").startswith("\t"):
            return "YAML is indented with spaces, not tabs"
        if "alias" in str(error.context):
            return 'a key or value that starts with * needs quotes, as in "*"'
        if "simple key" in str(error.context):
            return "this line is not of the form `key: value`"
        if "mapping values" in str(error.problem):
            return "a value that holds a colon needs quotes, or the line is indented wrongly"
        return f"invalid YAML: {error.problem}"

    def _value(self, event: Any, path: str, depth: int) -> tuple[Node, int, int]:
        start, end = event.start_mark.index, event.end_mark.index
        kind = type(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise ParseError(f"*{event.anchor} needs quotes, or an anchor before it", self._line(start))
            return self._copy(self._anchors[event.anchor], path, start, depth), start, end
        if kind is yaml.ScalarEvent:
            node, end = self._scalar(event, start, end)
        elif depth >= MAX_DEPTH:
            raise Unsupported(f"nesting is deeper than the limit of {MAX_DEPTH} levels", self._line(start))
        else:
            node, end = self._container(event, path, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node, start, end

    def _scalar(self, event: Any, start: int, end: int) -> tuple[Node, int]:
        value = event.value
        if self._odd:
            value = value.translate({ord(stand_in): code for code, stand_in in _ODD_BREAKS.items()})
        if start in self._literal:
            end = start + len(self._literal[start])
            value = re.sub(r"[ \t]*\r?\n  ", "\n", self._literal[start])
        elif event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
            raise ParseError(f"a value that starts with {event.tag[0]} needs quotes", self._line(start))
        elif not event.style and not str(event.tag).endswith(":str"):
            value = resolve(value)
        elif event.style in ("|", ">") and "+" not in self.text[start : start + 3]:
            end = start + len(self.text[start:end].rstrip())  # The mark runs on over blank lines.
        self._scalars.append((start, end))
        one_line = not (
            event.anchor or event.tag or event.style in ("|", ">") or "\n" in self.text[start:end]
        )
        return Node("scalar", value, self.text[start:end] if one_line else None), end

    def _container(self, opening: Any, path: str, depth: int) -> tuple[Node, int]:
        node = Node("map" if type(opening) is yaml.MappingStartEvent else "list")
        end, seen = opening.end_mark.index, set()
        while type(event := self._next()) not in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
            start = key_end = event.start_mark.index
            key, place = "", f"{path}[{len(node.entries)}]"
            if node.kind == "map":
                name, _, key_end = self._value(event, path, depth)
                key = _key(name)
                if self._has_question_mark and self.text[self.line_start(start) : start].rstrip().endswith(
                    "?"
                ):
                    raise Unsupported("a key is written with ?; write it as `key: value`", self._line(start))
                if key in seen:
                    raise ParseError(f"the key {key} is there twice", self._line(start))
                seen.add(key)
                place, event = f"{path}.{key}" if depth > 1 else key, self._next()
            span = Span(start, key_end, 0, 0, key, node, node, aliased=type(event) is yaml.AliasEvent)
            self._spans.append(span)
            span.node, span.value_start, end = self._value(event, place, depth)
            span.end = end
            entry = node.add(key if node.kind == "map" else None, span.node)
            entry.line, entry.field, entry.layout = self._line(start), place, span
        self._merge(node, path, depth)
        node.layout = Shape(bool(opening.flow_style), tuple(node.entries))
        return node, event.end_mark.index if opening.flow_style else end

    def _merge(self, node: Node, path: str, depth: int) -> None:
        """Replace a `<<` key by the entries that it brings in."""
        merge = node.get("<<")
        if merge is None:
            return
        sources = [merge.node] if merge.node.kind != "list" else [item.node for item in merge.node.entries]
        earlier = {entry.key for entry in node.entries[: node.entries.index(merge)]}
        for source in sources:
            if source.kind != "map":
                raise ParseError("<< needs a map", merge.line or 0)
            for entry in self._copy(source, path, merge.layout.start, depth).members():
                if entry.key not in earlier:
                    earlier.add(entry.key)
                    # A key that is written out later keeps this position, and its own value.
                    node.adopt(node.get(entry.key) or entry, before=merge)
        merge.state, merge.layout.aliased = "retired", True

    def _copy(self, original: Node, path: str, at: int, depth: int) -> Node:
        self._copies += 1
        if self._copies > MAX_ALIAS_VALUES or depth > MAX_DEPTH:
            raise Unsupported(f"aliases expand beyond the limit of {MAX_ALIAS_VALUES} values", self._line(at))
        node = Node(original.kind, original.value, original.text)
        for index, entry in enumerate(original.members()):
            place = f"{path}.{entry.key}".lstrip(".") if entry.keyed else f"{path}[{index}]"
            copy = node.add(entry.key if entry.keyed else None, self._copy(entry.node, place, at, depth + 1))
            copy.line, copy.field = self._line(at), place
        return node

    def _attach_comments(self) -> None:
        """Give each comment to the innermost entry that ends its line, or else to the next entry."""
        starts = [span.start for span in self._spans]
        previous = 0
        for start, end in [*self._scalars, (len(self.text), 0)]:
            for hit in _COMMENT.finditer(self.text, previous, start):
                following = bisect_right(starts, hit.start())
                comment = hit[0].rstrip()
                self.comments.append(comment)
                if following and self.text[self.line_start(hit.start()) : hit.start()].strip(" \t-"):
                    self._spans[following - 1].beside += (comment,)
                elif following < len(starts):
                    self._spans[following].above += (comment,)
                elif following and hit.start() < max(
                    entry.layout.end for entry in self.root.entries if entry.layout
                ):
                    self._spans[-1].beside += (comment,)
            previous = max(previous, end)


def _key(node: Node) -> str:
    if type(node.value) is str:
        return node.value
    if isinstance(node.value, bool) or node.value is None:
        return {True: "true", False: "false", None: "null" if node.kind == "scalar" else "[object Object]"}[
            node.value
        ]
    return str(node.value).removesuffix(".0") if isinstance(node.value, float) else str(node.value)


def _blanked(hit: re.Match[str]) -> str:
    """The line with its value turned into harmless text of the same length."""
    return hit[0][: hit.start(1) - hit.start()] + re.sub(r"[^\r\n \t]", "x", hit[1])
