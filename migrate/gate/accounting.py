"""Checks that every field and comment of the input is kept, translated or reported."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ..findings import Finding
from ..setups import Source
from ..syntax.tree import Entry, Node, ParseError


class Edit(NamedTuple):
    """What the translator says that it did to one file."""

    source: Source
    absorbed: Sequence[Source]
    """Files whose content has moved into this one."""
    parsed: Sequence[Entry]
    """Every entry as it was read."""
    root: Node
    """The edited tree."""
    reported: Collection[Entry]
    all_roots: Sequence[Node]
    """All files' trees, into which an entry may have moved."""


def account(edit: Edit, output: Source) -> Iterator[Finding]:
    """What is wrong with an edit's output, parsed afresh. Normally nothing."""

    def failure(detail: str, line: int | None = 1, field: str | None = None) -> Finding:
        return Finding("self-check-failed", edit.source.path, line, field, detail)

    try:
        document = output.document
    except ParseError as error:
        yield failure(f"The new text would not parse at its line {error.line}: {error.message}.")
        return
    if not _same_in_order(document.root, edit.root):
        yield failure("The new text would not read back as it was meant.")
    if document.body.lstrip("\r\n") != edit.source.document.body.lstrip("\r\n"):
        yield failure("The body would change.")
    for comment in _lost_comment_lines([edit.source, *edit.absorbed], output):
        yield failure(f"The comment {comment} would be lost.")
    for entry in _Ledger(edit).vanished():
        yield failure(f"{entry.field} would vanish without a finding.", entry.line, entry.field)


def _same_in_order(one: Node, other: Node) -> bool:
    """Plain dictionaries would not compare the order."""
    if one.kind != other.kind:
        return False
    if one.kind == "scalar":
        return str(one.value) == str(other.value)
    twins = iter(other.live_entries())
    for member in one.entries:
        if member.state != "live":
            continue
        twin = next(twins, None)
        if twin is None or (member.key != twin.key and one.kind == "map"):
            return False
        text = member.node.value
        is_same_text = isinstance(text, str) and text == twin.node.value
        if not is_same_text and not _same_in_order(member.node, twin.node):
            return False
    return next(twins, None) is None


def _lost_comment_lines(inputs: Sequence[Source], output: Source) -> list[str]:
    """Line by line, since a comment that moves is indented anew."""
    comments = [comment for source in inputs for comment in source.document.comments()]
    if not comments:
        return []
    lines = Counter(map(str.strip, "\n".join(comments).splitlines()))
    return [line for line, count in lines.items() if output.text.count(line) < count]


class _Ledger:
    """Follows each entry of the input to where it ended."""

    def __init__(self, edit: Edit) -> None:
        self._edit = edit
        self._kept = set(edit.root.walk())
        self._holders = {entry.node: entry for entry in edit.parsed}

    def vanished(self) -> Iterator[Entry]:
        """Only scalars: a container's members are followed one by one."""
        for entry in self._edit.parsed:
            if entry not in self._kept and entry.node.kind == "scalar" and not self._survives(entry):
                yield entry

    def _survives(self, entry: Entry) -> bool:
        if entry in self._kept or self._is_accounted_for(entry):
            return True
        return any(entry in root.walk() for root in self._edit.all_roots)

    def _is_accounted_for(self, entry: Entry) -> bool:
        """Reported, or replaced by entries that survive; or else gone as a part of such an entry."""
        if entry in self._edit.reported:
            return True
        if entry.heirs and all(map(self._survives, entry.heirs)):
            return True
        if entry in self._kept:
            return False
        holder = self._holders.get(entry.parent)
        return holder is not None and self._is_accounted_for(holder)
