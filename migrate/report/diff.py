"""Changes as a patch in git's format."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..plans import Change
from .alignment import Edit, edits_between

CONTEXT = 3
_NEEDS_QUOTING = re.compile(rb'[\x00-\x1f\x7f"\\]')


def render_diff(changes: Iterable[Change], base: Path) -> bytes:
    """What `git apply` takes in the folder `base`."""
    # Deletions come first: git would take one that follows a rename to its path for the renamed file.
    ordered = sorted(changes, key=lambda change: (change.after is not None, change.path.as_posix()))
    return b"".join(line for change in ordered for line in _file_patch(change, base))


def _file_patch(change: Change, base: Path) -> Iterator[bytes]:
    new = os.fsencode(change.path.relative_to(base).as_posix())
    old = os.fsencode((change.moved_from or change.path).relative_to(base).as_posix())
    if old == new and change.before == change.after:
        return
    mode = b"120000" if change.is_link else b"100755" if change.mode & 0o100 else b"100644"
    yield b"diff --git %s %s\n" % (_quoted(b"a/" + old), _quoted(b"b/" + new))
    if change.before is None:
        yield b"new file mode %s\n" % mode
    elif change.after is None:
        yield b"deleted file mode %s\n" % mode
    elif old != new:
        if change.before == change.after:
            yield b"similarity index 100%\n"
        yield b"rename from %s\nrename to %s\n" % (_quoted(old), _quoted(new))
    if (change.before or b"") != (change.after or b""):
        yield _label(b"---", None if change.before is None else b"a/" + old)
        yield _label(b"+++", None if change.after is None else b"b/" + new)
        yield from _hunks(_lines(change.before), _lines(change.after))


def _quoted(name: bytes) -> bytes:
    if not _NEEDS_QUOTING.search(name):
        return name
    return b'"%s"' % _NEEDS_QUOTING.sub(lambda hit: b"\\%03o" % ord(hit[0]), name)


def _label(sign: bytes, name: bytes | None) -> bytes:
    if name is None:
        return sign + b" /dev/null\n"
    return b"%s %s%s\n" % (sign, _quoted(name), b"\t" if b" " in name else b"")


def _lines(content: bytes | None) -> list[bytes]:
    """Git ends a line at a line feed and nowhere else, unlike `splitlines`."""
    return re.findall(rb"[^\n]*\n|[^\n]+", content or b"")


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    for group in _nearby(edits_between(old, new)):
        lead = min(CONTEXT, group[0].old_start)
        tail = min(CONTEXT, len(old) - group[-1].old_end)
        position, end = group[0].old_start - lead, group[-1].old_end + tail
        yield b"@@ -%s +%s @@\n" % (
            _span(position, end),
            _span(group[0].new_start - lead, group[-1].new_end + tail),
        )
        for edit in group:
            yield from _marked(b" ", old[position : edit.old_start])
            yield from _marked(b"-", old[edit.old_start : edit.old_end])
            yield from _marked(b"+", new[edit.new_start : edit.new_end])
            position = edit.old_end
        yield from _marked(b" ", old[position:end])


def _nearby(edits: Iterable[Edit]) -> list[list[Edit]]:
    groups: list[list[Edit]] = []
    for edit in edits:
        if groups and edit.old_start - groups[-1][-1].old_end <= 2 * CONTEXT:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


def _span(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + 1 if end > start else start, end - start)


def _marked(sign: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield sign + line if line.endswith(b"\n") else sign + line + b"\n\\ No newline at end of file\n"
