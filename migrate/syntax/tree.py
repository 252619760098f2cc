"""The editable tree that JSONC and YAML share.

A parsed entry remembers the text around it, so that printing an untouched tree gives the input back
and a moved entry takes its comments along. No verb here loses a comment.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal, Protocol

_NO_ENTRIES: Any = ()  # Shared by all scalars, which spares the garbage collector a list for each.
_ARRAY_INDEX = r"0|[1-9][0-9]{0,9}"
_LAST_ARRAY_INDEX = 2**32 - 2

Comments = tuple[str, ...]
TextPairs = tuple[tuple[str, str], ...]
_NO_COMMENTS: tuple[Comments, Comments] = (), ()


class ParseError(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message, line)
        self.message = message
        self.line = line


class Unsupported(ParseError):
    """Refused by ocmigrate, although OpenCode may read it."""


class Placeholder(str):
    """An unquoted `{env:X}` or `{file:x}`, which may stand for a value of any type."""

    __slots__ = ()


class Surroundings(Protocol):
    """What a parser remembers of the text around an entry or a container."""

    def take_comments(self) -> tuple[Comments, Comments]:
        """Detach the comments that come before it and those that come after."""

    def copy_for(self, entry: Entry) -> Surroundings:
        """The same around a copy of its entry."""


class Node:
    """A map, a list or a scalar. Its plain values are those of JSON, and so of any type.

    A parsed scalar is never changed, only replaced, so that entries and trees can share one.
    """

    __slots__ = ("_index", "compact", "entries", "kind", "layout", "tab_line", "text", "value")

    def __init__(self, kind: Literal["map", "list", "scalar"], value: Any = None, text: str | None = None):
        self.kind = kind
        self.value = value
        self.text = text
        """A parsed scalar's own spelling."""
        self.entries: list[Entry] = _NO_ENTRIES if kind == "scalar" else []
        """In file order, with those that were retired or set aside."""
        self.layout: Any = None
        """The parser's own record of a container. None for a new one."""
        self.tab_line: int | None = None
        """The line whose tab indentation left this YAML value empty."""
        self.compact = False
        """Print this new container on one line."""
        self._index: dict[str, Entry] | None = None
        """The members of a sealed map."""

    @staticmethod
    def of(value: Any, *, compact: bool = False) -> Node:
        """A tree for plain data, which may hold nodes."""
        if isinstance(value, str):
            return Node("scalar", value)
        if isinstance(value, Node):
            return value
        if isinstance(value, dict):
            node = Node("map")
            for key, item in value.items():
                entry = Entry(key, item if isinstance(item, Node) else Node.of(item))
                entry.parent = node
                node.entries.append(entry)
        elif isinstance(value, list):
            node = Node("list")
            for item in value:
                node.add(None, item)
        else:
            return Node("scalar", value)
        node.compact = compact
        return node

    def members(self) -> list[Entry]:
        """The live entries as JavaScript sees them.

        Integer keys come first, and a repeated key has its first position and its last value.
        """
        if self._index is not None:
            return [*self._index.values()]
        if self.kind != "map" or len(self.entries) < 2:
            return self.live_entries()
        return [*self._members_by_key().values()]

    def live_entries(self) -> list[Entry]:
        """In the order of the file, repeated keys included."""
        for entry in self.entries:
            if entry.state != "live":
                return [entry for entry in self.entries if entry.state == "live"]
        return [*self.entries]

    def _members_by_key(self) -> dict[str, Entry]:
        by_key = {}
        for entry in self.entries:
            if entry.state == "live":
                by_key[entry.key] = entry
        if not any(map(str.isdigit, by_key)):
            return by_key
        numbered = [
            key for key in by_key if re.fullmatch(_ARRAY_INDEX, key) and int(key) <= _LAST_ARRAY_INDEX
        ]
        first = {key: by_key[key] for key in sorted(numbered, key=int)}
        return first | by_key

    def seal(self) -> None:
        """Its maps answer without a search from here on, and do not follow edits.

        Those in a list are left out. They are rules, nearly all, too many and too small for an index.
        """
        self._index = self._members_by_key()
        for entry in self.entries:
            if entry.node.kind == "map":
                entry.node.seal()

    @property
    def is_sealed(self) -> bool:
        return self._index is not None

    def unseal(self) -> None:
        self._index = None
        for entry in self.entries:
            entry.node.unseal()

    def copy(self) -> Node:
        """Of a container as it was parsed, but open to edits. That is cheaper than parsing again."""
        node = Node(self.kind)
        for original in self.entries:
            value = original.node
            if value.kind != "scalar":
                value = value.copy()
            entry = Entry(original.key, value, original.line, original.field)
            entry.keyed, entry.state, entry.parent = original.keyed, original.state, node
            if original.layout:
                entry.layout = original.layout.copy_for(entry)
            node.entries.append(entry)
        if self.layout:
            node.layout = self.layout.copy_for_container(node)
        return node

    def is_untouched_copy_of(self, original: Node) -> bool:
        """Whether no verb has been used on it since `copy`."""
        if self.kind != original.kind or len(self.entries) != len(original.entries):
            return False
        if self.kind == "scalar" or (self.layout is None) != (original.layout is None):
            return self is original
        for entry, parsed in zip(self.entries, original.entries, strict=True):
            is_in_place = entry.line == parsed.line and entry.field == parsed.field
            if not is_in_place or entry.key != parsed.key or entry.state != parsed.state:
                return False
            if entry.node is not parsed.node and not entry.node.is_untouched_copy_of(parsed.node):
                return False
        return True

    def get(self, key: str) -> Entry | None:
        """The live entry under a key, if there is one."""
        if self._index is not None:
            return self._index.get(key)
        if self.kind == "map":
            for entry in reversed(self.entries):
                if entry.key == key and entry.state == "live":
                    return entry
        return None

    def entry_at(self, key: str, *deeper: str) -> Entry | None:
        """The same at a path of keys."""
        entry = self.get(key)
        if entry is None or not deeper:
            return entry
        return entry.node.entry_at(*deeper)

    def members_at(self, key: str, *deeper: str) -> list[Entry]:
        entry = self.get(key)
        if entry is None:
            return []
        if deeper:
            return entry.node.members_at(*deeper)
        return entry.node.members()

    def value_at(self, key: str, *deeper: str) -> Any:
        entry = self.get(key)
        if entry is None:
            return None
        if deeper:
            return entry.node.value_at(*deeper)
        return entry.node.plain()

    def plain(self) -> Any:
        if self.kind == "scalar":
            return self.value
        if self.kind == "list":
            return [entry.node.plain() for entry in self.entries if entry.state == "live"]
        return {entry.key: entry.node.plain() for entry in self.members()}

    def new_pairs(self) -> TextPairs:
        """The members of a new map that holds nothing but new texts, as a rule does. Else none."""
        if self.kind != "map" or self.layout:
            return ()
        pairs = []
        for entry in self.entries:
            has_more = entry.layout or entry.above or entry.beside or entry.below or entry.node.text
            if has_more or entry.state != "live" or type(entry.node.value) is not str:
                return ()
            pairs.append((entry.key, entry.node.value))
        return tuple(pairs)

    def walk(self) -> list[Entry]:
        """Every live entry at any depth, repeated keys included."""
        found: list[Entry] = []
        self._gather(found)
        return found

    def _gather(self, found: list[Entry]) -> None:
        for entry in self.entries:
            if entry.state == "live":
                found.append(entry)
                if entry.node.entries:
                    entry.node._gather(found)

    def take_apart(self) -> None:
        """Empties an edited container. Its entries point back at it, which keeps it in memory otherwise."""
        for entry in self.entries:
            if entry.node.entries:
                entry.node.take_apart()
        self.entries.clear()
        self.layout = None

    def add(
        self, key: str | None, value: Any, *, before: Entry | None = None, after: Entry | None = None
    ) -> Entry:
        """Add a new entry, by default at the end. List items have no key."""
        entry = Entry(key or "", Node.of(value))
        entry.keyed = key is not None
        self._place(entry, before, after)
        return entry

    def adopt(
        self, entry: Entry, key: str | None = None, *, before: Entry | None = None, after: Entry | None = None
    ) -> Entry:
        """Move an entry here with its text and comments, under a new key if one is given."""
        entry.parent.entries.remove(entry)
        if key is not None:
            entry.key = key
        entry.keyed = self.kind == "map" or entry.state != "live"
        self._place(entry, before, after)
        return entry

    def ensure(self, key: str, empty: Any = None, *, before: Entry | None = None) -> Node:
        """The container under a key, added as a map (or as `empty`) if it is missing."""
        if empty is None:
            empty = {}
        entry = self.get(key) or self.add(key, empty, before=before)
        return entry.node

    def _place(self, entry: Entry, before: Entry | None, after: Entry | None) -> None:
        entry.parent = self
        if before is not None:
            self.entries.insert(self.entries.index(before), entry)
        elif after is not None:
            self.entries.insert(self.entries.index(after) + 1, entry)
        else:
            self.entries.append(entry)


class Entry:
    """A map's member or a list's item."""

    __slots__ = (
        "above", "below", "beside", "field", "heirs", "key", "keyed", "layout", "line", "node", "parent",
        "state",
    )  # fmt: skip
    parent: Node
    """Only in a tree that is open to edits. The others have no cycle, and so need no garbage collection."""

    def __init__(self, key: str, node: Node, line: int | None = None, field: str = "") -> None:
        self.key = key
        """Assign to it to rename the entry in place."""
        self.keyed = True
        self.node = node
        self.line = line
        self.field = field
        """The dotted path at which it was parsed; empty for a new entry."""
        self.state: Literal["live", "aside", "retired"] = "live"
        self.layout: Surroundings | None = None
        self.heirs: tuple[Entry, ...] = ()
        """The entries that say what this one said before it was retired."""
        # Comments that the printer writes anew, because they left the text that held them.
        self.above: Comments = ()
        self.beside: Comments = ()
        self.below: Comments = ()

    @property
    def value(self) -> Any:
        node = self.node
        if node.kind == "scalar":
            return node.value
        return node.plain()

    def assign(self, value: Any) -> None:
        """Give a scalar entry another value, in place. To reshape a container, add and retire."""
        if self.node.entries:
            raise ValueError(f"{self.field} is not a scalar")
        if self.node.layout:  # An empty container can hold comments.
            opening, closing = self.node.layout.take_comments()
            self.below = (*opening, *closing, *self.below)
        self.node = Node.of(value)

    def comment_out(self) -> None:
        """Keep the entry only as a comment. Where the file allows none, it is left out."""
        self.state = "aside"

    def retire(self, *heirs: Entry) -> None:
        """Remove an entry whose meaning now lives in `heirs`, or which has been emptied.

        The first heir inherits its comments. With no heir they stay where they are.
        """
        self.state = "retired"
        self.heirs = heirs
        if heirs:
            above, beside, below = self.take_comments()
            if not (above or beside or below):
                return
            heirs[0].above = (*above, *heirs[0].above)
            heirs[0].beside = (*beside, *heirs[0].beside)
            heirs[-1].below = (*heirs[-1].below, *below)

    def take_comments(self) -> tuple[Comments, Comments, Comments]:
        """Detach the comments above, beside, and inside or below, so that they are printed only once."""
        above, beside = self.layout.take_comments() if self.layout else _NO_COMMENTS
        if self.node.kind == "scalar" and not (above or beside or self.above or self.beside or self.below):
            return (), (), ()
        opening, closing = self.node.layout.take_comments() if self.node.layout else _NO_COMMENTS
        if self.node.kind != "scalar":  # What stood beside a container follows its end.
            above += opening
            closing += beside
            beside = ()
        inside: list[str] = []
        for child in self.node.entries:
            if child.state != "aside":
                for comments in child.take_comments():
                    inside += comments
        taken = (*self.above, *above), (*beside, *self.beside), (*inside, *closing, *self.below)
        self.above = self.beside = self.below = ()
        return taken

    def set_aside_within(self) -> Iterator[Entry]:
        """The entries below a retired one that must still be printed as comments."""
        for child in self.node.entries:
            if child.state == "aside":
                yield child
            else:
                yield from child.set_aside_within()
