"""Parses JSON with comments, trailing commas and unquoted placeholders, keeping all its text."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NoReturn

from .limits import MAX_DEPTH
from .tree import Comments, Entry, Node, ParseError, Placeholder, Unsupported

COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.S)
_TRIVIA = re.compile(r"(?>(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*)", re.S)
_REST_OF_LINE = re.compile(r"(?>(?:[ \t]+|//[^\r\n]*|/\*.*?\*/)*)(?=[\r\n])", re.S)
_STRING = re.compile(r'"(?>(?:[^"\\\x00-\x1f]++|\\.)*)"')
_LITERAL = re.compile(r"(?:-?(?:0|[1-9][0-9]{0,400})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null)(?!\w)")
_PLACEHOLDER = re.compile(r"\{(?:env|file):(?:[^{}\r\n]|\{env:[^{}\r\n]*\})+\}")
_NO_COMMENT = f'(?>(?:[^"{{/]++|{_STRING.pattern}|{_PLACEHOLDER.pattern}|{{)*)'
_UP_TO_A_COMMENT = re.compile(f"{_NO_COMMENT}({COMMENT.pattern})?", re.S)
_UNESCAPED = r'("[^"\\\x00-\x1f]*+")'
# What follows a value with no comment, up to the next entry or the closing bracket.
_UP_TO_NEXT = r'(?P<comma>,)?(\r?\n([ \t]*+)| ?)(?=(?(comma)["{\]}]|[\]}]))'
_PLAIN_SEPARATOR = re.compile(_UP_TO_NEXT)
_PLAIN_MEMBER = re.compile(
    rf'{_UNESCAPED}(: ?)("[^"\\\x00-\x1f]*+"|true|false|[1-9][0-9]{{0,9}}){_UP_TO_NEXT}'
)
# A native rule on one line, as ocmigrate prints it. Most items of a migrated file are such.
_RULE = re.compile(rf'\{{ "action": {_UNESCAPED}, "resource": {_UNESCAPED}, "effect": {_UNESCAPED} \}}')
_PLAIN_KEY = re.compile(rf"{_UNESCAPED}(: ?+)(?![ \t\r\n/])")
_PLAIN_BREAK = re.compile(r"\r?\n([ \t]*+)(?![\r\n/])")
# JSON allows these raw, but editors break lines at them, and lone surrogates have no UTF-8 form.
# Those from DC80 to DCFF stand for bytes that are not UTF-8, and are written back as these bytes.
_UNSAFE = "[\x7f-\x9f\u2028\u2029\ud800-\udc7f\udd00-\udfff]"  # Slow to compile, and rarely needed.
_ENCODER = json.JSONEncoder(ensure_ascii=False)


@dataclass(slots=True, eq=False, repr=False)
class Layout:
    """The text around an entry, or just inside a container's brackets."""

    head: str
    """Before an entry's key; for a container, the rest of the line after its opening bracket."""
    indent: str
    """Of the line on which it starts."""
    foot: str = ""
    """The rest of an entry's last line; for a container, what precedes its closing bracket."""
    key: str = ""
    key_text: str = ""
    colon: str = ""
    gap: str = ""
    """Between a value and its comma."""
    home: Node | None = None
    """In an editable copy, the container that an entry was parsed in."""
    multiline: bool = False
    trailing_comma: bool = False

    def copy_for(self, entry: Entry) -> "Layout":
        return Layout(
            self.head, self.indent, self.foot, self.key, self.key_text, self.colon, self.gap, entry.parent
        )

    def copy_for_container(self, node: Node) -> "Layout":
        return Layout(
            self.head, self.indent, self.foot, multiline=self.multiline, trailing_comma=self.trailing_comma
        )

    def take_comments(self) -> tuple[Comments, Comments]:
        if "/" not in self.head + self.colon + self.gap + self.foot:
            return (), ()
        above = COMMENT.findall(self.head) + COMMENT.findall(self.colon)
        beside = COMMENT.findall(self.gap) + COMMENT.findall(self.foot)
        if above or beside:
            self.head, self.foot = _without_comments(self.head), _without_comments(self.foot)
            self.colon, self.gap = ": ", ""
        return tuple(above), tuple(beside)


def layout_of(parsed: Entry | Node) -> Layout:
    """That of an entry or container which is known to come from JSON text."""
    assert isinstance(parsed.layout, Layout)
    return parsed.layout


def json_text(value: object) -> str:
    if type(value) is str and value.isprintable() and '"' not in value and "\\" not in value:
        return f'"{value}"'
    if isinstance(value, Placeholder):
        return str(value)
    text = _ENCODER.encode(value)
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda hit: f"\\u{ord(hit[0]):04x}", text)


def comments_in(text: str) -> list[str]:
    if "//" not in text and "/*" not in text:
        return []
    return list(filter(None, _UP_TO_A_COMMENT.findall(text)))


@lru_cache(maxsize=256)
def _scalar(text: str) -> Node:
    """A literal, or a string without escapes."""
    if text[0] == '"':
        return Node("scalar", text[1:-1], text)
    return Node("scalar", json.loads(text), text)


@lru_cache(maxsize=16)
def _rule_layouts(indent: str) -> tuple[Layout, list[Layout]]:
    """Those of its braces and of its members. Only an editable copy changes a layout, so rules share them."""
    members = [Layout(" ", indent, "", key, f'"{key}"', ": ") for key in ("action", "resource", "effect")]
    return Layout("", indent, " "), members


def _without_comments(trivia: str) -> str:
    """The space before the first comment, which holds any blank line."""
    first = COMMENT.search(trivia)
    if first is None:
        return trivia
    space = trivia[: first.start()]
    if "\n" in space:
        return space
    return ""


class JsonParser:
    """Trivia is the white space and the comments between two tokens."""

    def __init__(self, text: str, first_line: int = 1) -> None:
        self.text = text
        self.at = 0
        self.line = first_line
        self.indent = ""

    def document(self) -> tuple[str, Node, str]:
        """The root object with the text before and after it."""
        before = self._trivia()
        if not self.text.startswith("{", self.at):
            self._fail("an object that opens with {")
        root = self._container("", 1)
        after = self._trivia()
        if self.at < len(self.text):
            self._fail("the end of the file")
        return before, root, after

    def _fail(self, expected: str) -> NoReturn:
        rest = self.text[self.at : self.at + 2]
        if rest == "/*":
            raise ParseError("a /* comment is never closed", self.line)
        if rest[:1] == "'":
            raise ParseError("JSON needs double quotes, not single ones", self.line)
        found = "the end of the file"
        if rest:
            found = repr(rest[0])
        raise ParseError(f"expected {expected}, found {found}", self.line)

    def _trivia(self) -> str:
        match = _TRIVIA.match(self.text, self.at)
        assert match
        trivia, self.at = match[0], match.end()
        if "\n" in trivia:
            self.line += trivia.count("\n")
            self.indent = trivia.rpartition("\n")[2]
            if "/" in self.indent:  # The line has a comment, or the end of one.
                self.indent = self.indent.removesuffix(self.indent.lstrip(" \t"))
        return trivia

    def _trivia_by_line(self) -> tuple[str, str]:
        """The trivia that ends the current line, and what follows it."""
        if self.text.startswith(",", self.at):
            return "", ""
        if self.text.startswith(' "', self.at):
            self.at += 1
            return "", " "
        if plain := _PLAIN_BREAK.match(self.text, self.at):
            self.at, self.indent = plain.end(), plain[1]
            self.line += 1
            return "", plain[0]
        trivia = self._trivia()
        if trivia[:1] not in "\r\n" and (rest := _REST_OF_LINE.match(trivia)):
            return rest[0], trivia[rest.end() :]
        return "", trivia

    def _string(self) -> tuple[str, str]:
        match = _STRING.match(self.text, self.at)
        if not match:
            raise ParseError("a string is not closed on its line, or holds a raw tab", self.line)
        text, self.at = match[0], match.end()
        if "\\" not in text:
            return text[1:-1], text
        try:
            return json.loads(text), text
        except ValueError:
            raise ParseError(
                "a string has an invalid \\ escape; write \\\\ for a backslash", self.line
            ) from None

    def _value(self, field: str, depth: int) -> Node:
        first = self.text[self.at : self.at + 1]
        if first == '"':
            return Node("scalar", *self._string())
        if first == "{" and (match := _PLACEHOLDER.match(self.text, self.at)):
            self.at = match.end()
            return Node("scalar", Placeholder(match[0]), match[0])
        if first in ("{", "["):
            return self._container(field, depth + 1)
        match = _LITERAL.match(self.text, self.at)
        if match is None:
            self._fail("a value")
        self.at = match.end()
        return _scalar(match[0])

    def _container(self, field: str, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise Unsupported(f"nesting is deeper than the limit of {MAX_DEPTH} levels", self.line)
        is_map = self.text[self.at] == "{"
        if is_map:
            node, closer = Node("map"), "}"
        else:
            node, closer = Node("list"), "]"
        prefix = ""  # Of its members' fields.
        if depth > 1:
            prefix = field + "."
        layout = node.layout = Layout("", self.indent)
        self.at += 1
        layout.head, trivia = self._trivia_by_line()
        while not self.text.startswith(closer, self.at):
            if node.entries and not layout.trailing_comma:
                self._fail(f"a comma or {closer}")
            if is_map and (plain := _PLAIN_MEMBER.match(self.text, self.at)):
                trivia = self._plain_members(node, plain, trivia, prefix)
                continue
            layout.multiline = layout.multiline or "\n" in trivia
            around = Layout(trivia, self.indent)
            line = self.line
            if is_map:
                self._key(around)
                place = prefix + around.key
                value = self._value(place, depth)
            else:
                place = f"{field}[{len(node.entries)}]"
                value = self._rule(place, depth) or self._value(place, depth)
            entry = Entry(around.key, value, line, place)
            entry.keyed, entry.layout = is_map, around
            node.entries.append(entry)
            layout.trailing_comma, trivia = self._separator(around)
        self.at += 1
        layout.foot = trivia
        layout.multiline = layout.multiline or "\n" in trivia
        return node

    def _rule(self, field: str, depth: int) -> Node | None:
        """A rule in its usual form, in one step. None for any other value."""
        rule = _RULE.match(self.text, self.at)
        if rule is None or depth == MAX_DEPTH:
            return None
        node = Node("map")
        node.layout, members = _rule_layouts(self.indent)
        for group, layout in enumerate(members, 1):
            entry = Entry(layout.key, _scalar(rule[group]), self.line, f"{field}.{layout.key}")
            entry.layout = layout
            node.entries.append(entry)
        self.at = rule.end()
        return node

    def _separator(self, around: Layout) -> tuple[bool, str]:
        """Reads what follows a value. Returns whether that has a comma, and the trivia that is left."""
        if plain := _PLAIN_SEPARATOR.match(self.text, self.at):
            comma, space, indent = plain.groups()
            self.at = plain.end()
            if indent is not None:
                self.line += 1
                self.indent = indent
            return comma is not None, space
        around.foot, trivia = self._trivia_by_line()
        if not self.text.startswith(",", self.at):
            return False, trivia
        self.at += 1
        around.gap = around.foot + trivia
        around.foot, trivia = self._trivia_by_line()
        return True, trivia

    def _plain_members(self, parent: Node, first: re.Match[str], head: str, prefix: str) -> str:
        """A run of the commonest entries, each in one step. Returns the space that follows it."""
        first_line = self.line
        parent.layout.multiline |= "\n" in head
        member: re.Match[str] | None = first
        while member:
            key_text, colon, text, comma, space, indent = member.groups()
            key = key_text[1:-1]
            entry = Entry(key, _scalar(text), self.line, prefix + key)
            entry.layout = Layout(head, self.indent, "", key, key_text, colon)
            parent.entries.append(entry)
            head, self.at = space, member.end()
            if indent is not None:
                self.line += 1
                self.indent = indent
            member = _PLAIN_MEMBER.match(self.text, self.at) if comma else None
        parent.layout.trailing_comma = comma is not None
        parent.layout.multiline |= self.line > first_line
        return head

    def _key(self, layout: Layout) -> None:
        """Reads a key and its colon into the layout."""
        if plain := _PLAIN_KEY.match(self.text, self.at):
            layout.key_text, layout.colon = plain.groups()
            layout.key, self.at = layout.key_text[1:-1], plain.end()
            return
        if not self.text.startswith('"', self.at):
            self._fail("a key in double quotes")
        layout.key, layout.key_text = self._string()
        layout.colon = self._trivia()
        if not self.text.startswith(":", self.at):
            self._fail("a colon")
        self.at += 1
        layout.colon += ":" + self._trivia()
