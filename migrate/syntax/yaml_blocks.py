"""Parses the maps and lists that indentation makes.

It accepts what js-yaml 3 accepts, also where that departs from the YAML standard.
`scripts/compare_headers.py` holds the two against each other.
"""

import re
from functools import cache, lru_cache

from .tree import Entry, Node
from .yaml_cursor import Cursor
from .yaml_layout import Shape, Span
from .yaml_nodes import Parsed, child_field, nothing
from .yaml_scalars import key_text, resolve
from .yaml_strings import read_block, read_repaired
from .yaml_values import Properties, ValueParser

_QUOTED = r""""[ !#-\[\]-~]*+"|'[ -&(-~]*+'"""
_PLAIN = r"""[\w/~$(][^:#\x00-\x1f\x7f-\x9f\ufffe\uffff]*+(?<! )"""
# `key: value` or `key:` alone on its line, and the indentation of the next line if that is no comment.
_SIMPLE_LINE = re.compile(rf"({_PLAIN}|{_QUOTED}):(?: ++({_PLAIN}|{_QUOTED}))?\r?\n( *+)(?![#\t\r\n])")
# A native rule as ocmigrate prints it. Most lines of a migrated header are in one.
_VALUE = rf"({_PLAIN}|{_QUOTED})\r?\n"
_RULE = rf"- action: {_VALUE}( ++)resource: {_VALUE}\2effect: {_VALUE}( *+)(?![#\t\r\n])"
_RULE_GROUPS = (("action", 1), ("resource", 3), ("effect", 4))
_COLON = re.compile(r"[ \t]*:")
_NOT_A_PAIR = "this line is not of the form `key: value`"
_BAD_INDENT = "a value that holds a colon needs quotes, or the line is indented wrongly"


class BlockParser:
    def __init__(self, cursor: Cursor, repairs: dict[int, re.Match[str]]) -> None:
        self.cursor = cursor
        self.values = ValueParser(cursor)
        self.tree = self.values.tree
        self.repairs = repairs
        """The key and value of each line to take literally, by its start. Each is removed when used."""

    def document(self) -> Parsed | None:
        cursor = self.cursor
        cursor.skip_space()
        root = self._value(cursor.indent - 1, "", may_nest=True)
        cursor.skip_space()
        if cursor.at_document_mark() and cursor.peek() == ".":
            root = root or nothing(cursor.at)
            cursor.at += len("...")
            cursor.skip_space()
        if not cursor.at_end():
            raise cursor.error(self._stray_text())
        return root

    def _stray_text(self) -> str:
        first = self.cursor.peek()
        if first == ":":
            return _BAD_INDENT
        if first in "%@`,]}":
            return f"text that starts with {first} needs quotes"
        return _NOT_A_PAIR

    def _value(
        self, parent_indent: int, field: str, *, may_nest: bool, is_item: bool = False
    ) -> Parsed | None:
        """With `may_nest`, a map or list may start on the current line, as after a dash."""
        cursor = self.cursor
        on_new_line = cursor.skip_space()
        may_nest = may_nest or on_new_line
        properties = None
        if cursor.peek() in ("!", "&") and (not on_new_line or cursor.indent > parent_indent):
            properties = self.values.properties()
            on_new_line = on_new_line or properties.breaks_line
            may_nest = properties.ends_line
        parsed = None
        if not on_new_line or cursor.indent > parent_indent:
            parsed = self._content(parent_indent + 1, field, properties, may_nest=may_nest)
        elif cursor.indent == parent_indent and may_nest and not is_item and cursor.at_indicator("-"):
            parsed = self._list(field, properties)
        elif properties and not properties.tag:
            return nothing(properties.end)  # js-yaml forgets the anchor of an empty value.
        if properties:
            return self.values.with_properties(parsed, properties)
        return parsed

    def _content(
        self, least_indent: int, field: str, properties: Properties | None, *, may_nest: bool
    ) -> Parsed | None:
        cursor = self.cursor
        if may_nest and cursor.at_indicator("-"):
            return self._list(field, properties)
        if may_nest:
            parsed = self._map(least_indent, field, properties)
            if parsed:
                return parsed
            if properties:
                properties.tag = ""  # js-yaml forgets it here.
        if cursor.peek() in ("|", ">"):
            start = cursor.at
            text, end = read_block(cursor, least_indent)
            return Parsed(Node("scalar", text), start, end)
        return self.values.content(least_indent, field, properties)

    def _list(self, field: str, properties: Properties | None) -> Parsed:
        cursor = self.cursor
        node = Node("list")
        start = end = cursor.at
        indent = start - cursor.line_start
        self.values.descend(node, properties)
        while cursor.at_indicator("-"):
            dash = cursor.at
            cursor.unusual |= dash - cursor.line_start != indent or cursor.indent != indent
            if rules_end := self._rules(node, indent, field):
                end = rules_end
                if cursor.indent < indent:
                    break
                continue
            cursor.at += 1
            place = f"{field}[{len(node.entries)}]"
            is_empty = cursor.skip_space() and cursor.indent <= indent
            line_start = cursor.line_start
            item = None
            if not is_empty and _SIMPLE_LINE.match(cursor.text, cursor.at):
                item = self._map(indent + 1, place, None)
            elif not is_empty:
                item = self._value(indent, place, may_nest=True, is_item=True)
            item = item or nothing(dash + 1)
            self.tree.add_item(node, dash, item, place)
            end = item.end
            if is_empty:
                continue
            cursor.skip_space()
            if not cursor.at_end() and (cursor.line_start == line_start or cursor.indent > indent):
                raise cursor.error(_BAD_INDENT)
            if cursor.indent < indent:
                break
        self.values.ascend()
        node.layout = Shape(False, tuple(node.entries))
        return Parsed(node, start, end)

    def _rules(self, items: Node, indent: int, field: str) -> int:
        """A run of items that are rules, each in one step. Returns its end, or 0 if there is none."""
        cursor = self.cursor
        text, start = cursor.text, cursor.at
        if not text.startswith("- action: ", start) or not self.values.can_descend:
            return 0
        if start - cursor.line_start != indent:
            return 0
        line = cursor.line_of(start)
        end = 0
        while rule := _rule_pattern().match(text, start):
            depth = len(rule[5])
            if len(rule[2]) != indent + len("- ") or depth > indent:
                break
            place = f"{field}[{len(items.entries)}]"
            node = Node("map")
            item = Entry("", node, line, place)
            for key, group in _RULE_GROUPS:
                value = _scalar(rule[group])
                value_start, end = rule.span(group)
                entry = Entry(key, value, line, f"{place}.{key}")
                colon = value_start - len(": ")
                entry.layout = Span(colon - len(key), colon, value_start, end, key, value)
                node.entries.append(entry)
                line += 1
            node.layout = Shape(False, tuple(node.entries))
            item.keyed, item.layout = False, Span(start, start, start + len("- "), end, "", node)
            items.entries.append(item)
            start = rule.end()
            cursor.enter_line(start - depth, depth, start)
            if depth < indent:
                break
        return end

    def _map(self, least_indent: int, field: str, properties: Properties | None) -> Parsed | None:
        """A map, or else the value that stands where its first key would."""
        cursor = self.cursor
        node = Node("map")
        start = end = cursor.at
        indent = start - cursor.line_start
        known: dict[str, Entry] = {}
        self.values.descend(node, properties)
        while not cursor.at_end():
            if cursor.at in self.repairs:
                end = self._repaired_pair(node, known, field)
            elif simple_end := self._simple_pairs(node, known, indent, field):
                end = simple_end
            elif cursor.at_indicator("?"):
                end = self._explicit_pair(node, known, indent, field)
            elif cursor.at_indicator(":"):
                raise cursor.error(_NOT_A_PAIR)
            else:
                line_start = cursor.line_start
                key = self.values.value(least_indent, field)
                if key is None:
                    break
                colon = _COLON.match(cursor.text, cursor.at)
                if colon and cursor.line_start == line_start:
                    cursor.at = colon.end()
                    end = self._pair(node, known, indent, key, field)
                elif node.entries:
                    raise cursor.error(_NOT_A_PAIR, key.start)
                else:
                    self.values.ascend()
                    return key
            if cursor.indent > indent and not cursor.at_end():
                raise cursor.error(_BAD_INDENT)
            if cursor.indent < indent:
                break
        self.values.ascend()
        if not node.entries:
            return None
        node.layout = Shape(False, tuple(node.entries))
        return Parsed(node, start, end)

    def _simple_pairs(self, node: Node, known: dict[str, Entry], indent: int, field: str) -> int:
        """A run of the commonest entries. Returns its end, or 0 if the first is of another form."""
        cursor = self.cursor
        text, start = cursor.text, cursor.at
        line_number = cursor.line_of(start)
        prefix = child_field(field, "")
        end = 0
        while line := _SIMPLE_LINE.match(text, start):
            spelt_key, spelt_value, next_indent = line.groups()
            key, key_end = _scalar(spelt_key).value, start + len(spelt_key)
            if spelt_value is None:
                cursor.at = key_end + 1
                return self._pair(node, known, indent, Parsed(Node("scalar", key), start, key_end), field)
            depth = len(next_indent)
            if depth > indent or not isinstance(key, str) or key in known:
                break
            value = _scalar(spelt_value)
            value_start, end = line.span(2)
            entry = known[key] = Entry(key, value, line_number, prefix + key)
            entry.layout = Span(start, key_end, value_start, end, key, value)
            node.entries.append(entry)
            start = line.end()
            cursor.line_start, cursor.indent, cursor.at = start - depth, depth, start
            line_number += 1
            if depth < indent or start in self.repairs:
                break
        return end

    def _pair(self, node: Node, known: dict[str, Entry], indent: int, key: Parsed, field: str) -> int:
        """The rest of an entry, from just after its colon. Returns its end."""
        cursor = self.cursor
        after_colon = cursor.at
        if cursor.peek() not in " \t\r\n":
            raise cursor.error("a colon needs a space after it")
        place = child_field(field, key_text(key.node))
        value = self._value(indent, place, may_nest=False) or nothing(after_colon)
        self.tree.add_pair(node, known, key, value, field)
        cursor.skip_space()
        cursor.unusual |= cursor.line_start < value.end
        if value.end == after_colon and "\t" in cursor.text[cursor.line_start : cursor.at]:
            value.node.tab_line = cursor.line_of(cursor.at)
        return value.end

    def _repaired_pair(self, node: Node, known: dict[str, Entry], field: str) -> int:
        cursor = self.cursor
        line = self.repairs.pop(cursor.at)
        key = Parsed(Node("scalar", resolve(line["key"])), *line.span("key"))
        start = cursor.at = line.start("value")
        text, end = read_repaired(cursor, line["value"])
        self.tree.add_pair(node, known, key, Parsed(Node("scalar", text), start, end, depends=True), field)
        cursor.skip_space()
        return end

    def _explicit_pair(self, node: Node, known: dict[str, Entry], indent: int, field: str) -> int:
        """`? key`, perhaps with `: value` below it. Returns its end."""
        cursor = self.cursor
        cursor.unusual = True
        start = cursor.at
        cursor.at += 1
        key = self._value(indent, field, may_nest=True) or nothing(start + 1)
        key.start = start
        key.is_merge_key = False
        value = nothing(key.end)
        cursor.skip_space()
        if cursor.indent == indent and cursor.at_indicator(":"):
            cursor.at += 1
            value = nothing(cursor.at)
            value = self._value(indent, child_field(field, key_text(key.node)), may_nest=True) or value
            cursor.skip_space()
        self.tree.add_pair(node, known, key, value, field)
        return value.end


@cache
def _rule_pattern() -> re.Pattern[str]:
    return re.compile(_RULE)


@lru_cache(maxsize=256)
def _scalar(spelt: str) -> Node:
    if spelt[0] in "\"'":
        return Node("scalar", spelt[1:-1], spelt)
    return Node("scalar", resolve(spelt), spelt)
