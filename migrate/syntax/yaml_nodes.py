"""Builds the tree of a header from what the parser finds: keys, anchors and aliases, `<<`, and tags."""

from dataclasses import dataclass

from .limits import MAX_ALIAS_VALUES, MAX_DEPTH
from .tree import Entry, Node, Unsupported
from .yaml_cursor import Cursor
from .yaml_layout import Shape, Span
from .yaml_scalars import Date, key_text, resolve

_TYPES_BY_TAG: dict[str, tuple[type, ...]] = {
    "!!int": (int,),
    "!!float": (int, float),
    "!!bool": (bool,),
    "!!null": (type(None),),
    "!!timestamp": (Date,),
}
_UNSUPPORTED_TAGS = ("!!binary", "!!omap", "!!pairs", "!!set", "!!merge")


@dataclass(slots=True, eq=False, repr=False)
class Parsed:
    """A key or a value, and where its text lies."""

    node: Node
    start: int
    end: int
    depends: bool = False
    """See `Span.depends`."""
    is_merge_key: bool = False


def nothing(at: int) -> Parsed:
    return Parsed(Node("scalar"), at, at)


def child_field(field: str, key: str) -> str:
    if field:
        return f"{field}.{key}"
    return key


class TreeBuilder:
    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.anchors: dict[str, Node] = {}
        self._copies = 0

    def add_item(self, items: Node, start: int, value: Parsed, field: str) -> None:
        entry = Entry("", value.node, self.cursor.line_of(start), field)
        entry.keyed = False
        entry.layout = Span(start, start, value.start, value.end, "", value.node, value.depends)
        items.entries.append(entry)

    def add_pair(
        self, mapping: Node, known: dict[str, Entry], key: Parsed, value: Parsed, field: str
    ) -> None:
        """`known` holds the map's entries so far by key, and `field` is the map's own."""
        name = key_text(key.node)
        if key.node.kind == "list" and any(item.node.kind == "list" for item in key.node.entries):
            raise self.cursor.error("a key that starts with [ needs quotes", key.start)
        entry = Entry(name, value.node, self.cursor.line_of(key.start), child_field(field, name))
        depends = key.depends or value.depends or key.is_merge_key
        entry.layout = Span(key.start, key.end, value.start, value.end, name, value.node, depends)
        earlier = known.get(name)
        if key.is_merge_key:
            self._merge(mapping, known, value.node, field, key.start)
            entry.state = "retired"
            mapping.entries.append(entry)
            return
        if earlier is None:
            mapping.entries.append(entry)
        elif earlier.layout is None:  # It came through `<<`, and leaves its position to this one.
            mapping.entries[mapping.entries.index(earlier)] = entry
        else:
            raise self.cursor.error(f"the key {name} is there twice", key.start)
        known[name] = entry

    def _merge(self, mapping: Node, known: dict[str, Entry], value: Node, field: str, at: int) -> None:
        self.cursor.unusual = True
        sources = [value]
        if value.kind == "list":
            sources = [item.node for item in value.entries]
        for source in sources:
            if source.kind == "list" or isinstance(source.value, Date):
                raise Unsupported("<< needs a map", self.cursor.line_of(at))
            if source.kind != "map":
                raise self.cursor.error("<< needs a map", at)
            for entry in self._copy(source, field, at, 0).entries:
                if entry.key not in known:
                    known[entry.key] = entry
                    mapping.entries.append(entry)

    def alias(self, name: str, field: str, at: int) -> Node:
        """A copy of the anchor's value, so that each can be edited by itself."""
        original = self.anchors.get(name)
        if original is None:
            raise self.cursor.error(f'*{name} needs quotes, as in "*{name}", or an anchor before it', at)
        if original.kind != "scalar" and original.layout is None:
            message = f"*{name} refers to a value that holds it, or that is not on its anchor's line"
            raise Unsupported(message, self.cursor.line_of(at))
        return self._copy(original, field, at, 0)

    def _copy(self, original: Node, field: str, at: int, depth: int) -> Node:
        line = self.cursor.line_of(at)
        self._copies += 1
        if self._copies > MAX_ALIAS_VALUES or depth > MAX_DEPTH:
            raise Unsupported(f"aliases expand beyond the limit of {MAX_ALIAS_VALUES} values", line)
        node = Node(original.kind, original.value, original.text)
        live = [entry for entry in original.entries if entry.state == "live"]
        for index, entry in enumerate(live):
            key, place = None, f"{field}[{index}]"
            if entry.keyed:
                key, place = entry.key, child_field(field, entry.key)
            copy = node.add(key, self._copy(entry.node, place, at, depth + 1))
            copy.line, copy.field = line, place
        return node

    def tagged(self, node: Node, tag: str, at: int) -> Node:
        """The value as its tag makes it. A scalar comes as text, or as None if it is empty."""
        is_empty = node.kind == "scalar" and node.value is None
        if tag in _UNSUPPORTED_TAGS:
            raise Unsupported(f"a value has the tag {tag}; write it without", self.cursor.line_of(at))
        if tag == "!" or (tag, node.kind) in (("!!map", "map"), ("!!seq", "list")):
            return node
        if is_empty and tag in ("!!map", "!!seq"):
            empty = Node("map" if tag == "!!map" else "list")
            empty.layout = Shape(flow=True)
            return empty
        if node.kind == "scalar" and tag == "!!str":
            return Node("scalar", "" if is_empty else node.value)
        if node.kind == "scalar" and tag in _TYPES_BY_TAG and node.value != "":
            value = node.value
            if isinstance(value, str):
                value = resolve(value)
            if type(value) in _TYPES_BY_TAG[tag]:
                return Node("scalar", value)
        raise self.cursor.error("a value that starts with ! needs quotes", at)
