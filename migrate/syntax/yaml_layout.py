"""Which text of a YAML header belongs to which entry."""

from bisect import bisect_right
from dataclasses import dataclass
from operator import attrgetter

from .tree import Comments, Entry, Node


@dataclass(slots=True, eq=False, repr=False)
class Span:
    """Where an entry stands in the header, and what it was when it was parsed."""

    start: int
    """Of the key, or of a list item's dash."""
    key_end: int
    value_start: int
    end: int
    key: str
    node: Node
    depends: bool = False
    """Its text means this only while the rest of the header allows: an alias, a `<<`, a repaired value."""
    # The rest is filled only in an editable copy.
    above: Comments = ()
    beside: Comments = ()
    home: Node | None = None
    """The container that it was parsed in."""
    taken: bool = False

    def copy_for(self, entry: Entry) -> "Span":
        span = Span(self.start, self.key_end, self.value_start, self.end, self.key, entry.node, self.depends)
        span.home = entry.parent
        return span

    def take_comments(self) -> tuple[Comments, Comments]:
        if self.taken:
            return (), ()
        self.taken = True
        return self.above, self.beside


@dataclass(slots=True, eq=False, repr=False)
class Shape:
    """How a container was written."""

    flow: bool
    entries: tuple[Entry, ...] = ()

    def copy_for_container(self, node: Node) -> "Shape":
        return Shape(self.flow, tuple(node.entries))

    def take_comments(self) -> tuple[Comments, Comments]:
        return (), ()


def span_of(entry: Entry) -> Span | None:
    """None for a new entry, for a copy that an alias made, and for one that came from JSON."""
    if isinstance(entry.layout, Span):
        return entry.layout
    return None


def shape_of(node: Node) -> Shape | None:
    if isinstance(node.layout, Shape):
        return node.layout
    return None


def attach_comments(root: Node, text: str, comments: dict[int, str]) -> list[str]:
    """Give each comment to the entry beside or around it, or else to the next. Returns those left over."""
    if not comments:
        return []
    spans = sorted(_spans(root), key=attrgetter("start"))
    starts = [span.start for span in spans]
    ends = sorted([span.end for span in spans])
    left_over = []
    for at, comment in comments.items():
        begun = bisect_right(starts, at)
        next_start = len(text)
        if begun < len(starts):
            next_start = starts[begun]
        is_enclosed = bisect_right(ends, at) < bisect_right(ends, next_start)
        line = line_start(text, at)
        follows_text = bool(text[line:at].strip(" \t-"))
        follows_empty_item = begun and line < spans[begun - 1].end <= at
        if begun and (follows_text or follows_empty_item or is_enclosed):
            spans[begun - 1].beside += (comment,)
        elif begun < len(spans):
            spans[begun].above += (comment,)
        else:
            left_over.append(comment)
    return left_over


def line_start(text: str, index: int) -> int:
    start = text.rfind("\n", 0, index) + 1
    return max(start, text.rfind("\r", start, index) + 1)


def _spans(node: Node) -> list[Span]:
    spans = []
    for entry in node.entries:
        if isinstance(entry.layout, Span):
            spans.append(entry.layout)
            if entry.node.entries:
                spans += _spans(entry.node)
    return spans
