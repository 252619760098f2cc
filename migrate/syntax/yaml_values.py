"""Parses the values that need no indentation: scalars, aliases, and containers between brackets."""

import re
from dataclasses import dataclass

from .limits import MAX_DEPTH
from .tree import Entry, Node, Unsupported
from .yaml_cursor import Cursor
from .yaml_layout import Shape
from .yaml_nodes import Parsed, TreeBuilder, child_field, nothing
from .yaml_scalars import key_text, resolve
from .yaml_strings import read_plain, read_quoted

_NAME = re.compile(r"[^ \t\r\n,\[\]{}]*")
_TAG = re.compile(r"!<([^>]*)>|![^ \t\r\n]*")


@dataclass(slots=True, eq=False, repr=False)
class Properties:
    """The tag and the anchor before a value."""

    start: int
    end: int
    tag: str = ""
    anchor: str = ""
    ends_line: bool = False
    """A line break follows the last of them."""
    breaks_line: bool = False
    """A line break follows any of them."""


class ValueParser:
    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.tree = TreeBuilder(cursor)
        self._depth = 0

    def value(self, least_indent: int, field: str, *, in_flow: bool = False) -> Parsed | None:
        """The key or value that starts here, if one does."""
        if self.cursor.peek() not in ("!", "&"):
            return self.content(least_indent, field, None, in_flow=in_flow)
        properties = self.properties()
        content = None
        if not properties.breaks_line or self.cursor.indent > least_indent:
            content = self.content(least_indent, field, properties, in_flow=in_flow)
        return self.with_properties(content, properties)

    def properties(self) -> Properties:
        cursor = self.cursor
        cursor.unusual = True
        found = Properties(cursor.at, cursor.at)
        while cursor.peek() in ("!", "&"):
            tag = _TAG.match(cursor.text, cursor.at)
            if tag and not found.tag:
                found.tag = (tag[1] or tag[0]).replace("tag:yaml.org,2002:", "!!")
                cursor.at = tag.end()
            elif not tag and not found.anchor:
                found.anchor = self._name()
            else:
                raise cursor.error(f"a value that starts with {cursor.peek()} needs quotes")
            found.end = cursor.at
            found.ends_line = cursor.skip_space()
            found.breaks_line |= found.ends_line
        return found

    def with_properties(self, content: Parsed | None, properties: Properties) -> Parsed:
        parsed = content or nothing(properties.end)
        parsed.start = properties.start
        if properties.tag:
            parsed.node = self.tree.tagged(parsed.node, properties.tag, properties.start)
        if properties.anchor and (properties.tag or not properties.ends_line or content is None):
            self.tree.anchors[properties.anchor] = parsed.node
        parsed.node.text = None  # Alone, its spelling could mean something else.
        return parsed

    def content(
        self, least_indent: int, field: str, properties: Properties | None, *, in_flow: bool = False
    ) -> Parsed | None:
        cursor = self.cursor
        start, line_start = cursor.at, cursor.line_start
        first = cursor.peek()
        if first in ("[", "{"):
            parsed = self._brackets(least_indent, field, properties)
        elif first == "*" and not properties:
            name = self._name()
            parsed = Parsed(self.tree.alias(name, field, start), start, cursor.at, depends=True)
            cursor.skip_space()
        elif first == "*":
            raise cursor.error("an alias cannot have a tag or an anchor")
        elif first in ("'", '"'):
            parsed = Parsed(Node("scalar", read_quoted(cursor)), start, cursor.at)
            if cursor.line_start == line_start:
                parsed.node.text = cursor.text[start : cursor.at]
        elif plain := read_plain(cursor, least_indent, in_flow=in_flow):
            text, end = plain
            parsed = Parsed(Node("scalar", text), start, end)
            if not (properties and properties.tag):
                parsed.node.value = resolve(text)
                parsed.is_merge_key = text == "<<"
            if cursor.text[start:end] == text and "\n" not in text:
                parsed.node.text = text
        else:
            return None
        if properties and properties.anchor:
            self.tree.anchors[properties.anchor] = parsed.node
        return parsed

    @property
    def can_descend(self) -> bool:
        return self._depth < MAX_DEPTH

    def descend(self, node: Node, properties: Properties | None) -> None:
        """Call before the entries of a container, and `ascend` after them."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            line = self.cursor.line_of(self.cursor.at)
            raise Unsupported(f"nesting is deeper than the limit of {MAX_DEPTH} levels", line)
        if properties and properties.anchor:
            self.tree.anchors[properties.anchor] = node

    def ascend(self) -> None:
        self._depth -= 1

    def _name(self) -> str:
        """That of an anchor or an alias."""
        cursor = self.cursor
        mark = cursor.peek()
        name = _NAME.match(cursor.text, cursor.at + 1)
        if not name or not name[0]:
            raise cursor.error(f'a key or value that starts with {mark} needs quotes, as in "{mark}"')
        cursor.at = name.end()
        return name[0]

    def _brackets(self, least_indent: int, field: str, properties: Properties | None) -> Parsed:
        cursor = self.cursor
        start = cursor.at
        node, closer = Node("list"), "]"
        if cursor.peek() == "{":
            node, closer = Node("map"), "}"
        self.descend(node, properties)
        known: dict[str, Entry] = {}
        cursor.at += 1
        cursor.skip_space()
        while cursor.peek() != closer:
            self._bracketed_entry(node, known, least_indent, field)
            cursor.skip_space()
            if cursor.peek() == ",":
                cursor.at += 1
                cursor.skip_space()
            elif cursor.at_end():
                raise cursor.error(f"a {cursor.text[start]} is never closed", start)
            elif cursor.peek() != closer:
                raise cursor.error(
                    f"expected a comma or {closer}; text that starts with a bracket needs quotes"
                )
        cursor.at += 1
        self.ascend()
        node.layout = Shape(True, tuple(node.entries))
        return Parsed(node, start, cursor.at)

    def _bracketed_entry(self, node: Node, known: dict[str, Entry], least_indent: int, field: str) -> None:
        cursor = self.cursor
        start = cursor.at
        if node.kind == "list":
            field = f"{field}[{len(node.entries)}]"
        is_explicit = cursor.at_indicator("?")
        if is_explicit:
            cursor.at += 1
            cursor.skip_space()
        line_start = cursor.line_start
        key = self.value(least_indent, field, in_flow=True) or nothing(cursor.at)
        cursor.skip_space()
        has_colon = cursor.peek() == ":" and (is_explicit or cursor.line_start == line_start)
        if node.kind == "list" and not (has_colon or is_explicit):
            self.tree.add_item(node, start, key, field)
            return
        value = nothing(key.end)
        if has_colon:
            cursor.at += 1
            cursor.skip_space()
            place = child_field(field, key_text(key.node))
            value = self.value(least_indent, place, in_flow=True) or nothing(cursor.at)
        if node.kind == "map":
            self.tree.add_pair(node, known, key, value, field)
            return
        pair = Node("map")
        self.tree.add_pair(pair, {}, key, value, field)
        pair.layout = Shape(True, tuple(pair.entries))
        self.tree.add_item(node, start, Parsed(pair, start, value.end), field)
