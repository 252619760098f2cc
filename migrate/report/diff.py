"""Changes as a patch in git's format."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from ..plans import Change
from .alignment import Stretch, edits_between

CONTEXT = 3
_NEEDS_QUOTING = re.compile(rb'[\x00-\x1f\x7f"\\]')


class LineCounts(NamedTuple):
    added: int
    removed: int

    def __str__(self) -> str:
        return f"+{self.added:,} -{self.removed:,}"

    @staticmethod
    def total(parts: Iterable["LineCounts"]) -> "LineCounts":
        return LineCounts(*map(sum, zip(*parts, strict=True)))


class FilePatch(NamedTuple):
    """The lines for one file, each with its line feed."""

    change: Change
    header: list[bytes]
    hunks: bytes

    def __bytes__(self) -> bytes:
        return b"".join(self.header) + self.hunks

    @property
    def line_counts(self) -> LineCounts:
        return _counted(self.hunks)


def render_diff(changes: Iterable[Change], base: Path) -> bytes:
    """What `git apply` takes in the folder `base`."""
    return b"".join(map(bytes, file_patches(changes, base)))


def line_counts(change: Change) -> LineCounts:
    return _counted(_hunks_of(change))


def _counted(hunks: bytes) -> LineCounts:
    return LineCounts(hunks.count(b"\n+"), hunks.count(b"\n-"))


def file_patches(changes: Iterable[Change], base: Path) -> Iterator[FilePatch]:
    # Deletions come first: git would take one that follows a rename to its path for the renamed file.
    prefix = f"{base.as_posix().rstrip('/')}/"
    for change in sorted(changes, key=lambda change: (change.after is not None, change.path.as_posix())):
        if change.before != change.after or change.old_path != change.path:
            yield FilePatch(change, list(_header(change, prefix)), _hunks_of(change))


def _hunks_of(change: Change) -> bytes:
    if change.after and not change.before:
        return _hunk_of_new_file(change.after)
    return b"".join(_hunks(lines_of(change.before), lines_of(change.after)))


@lru_cache(maxsize=128)
def _hunk_of_new_file(content: bytes) -> bytes:
    """Most lines of a bulk diff are generated code, which is the same in every project."""
    return b"".join(_hunks([], lines_of(content)))


def _header(change: Change, prefix: str) -> Iterator[bytes]:
    old = new = _name(change.path, prefix)
    if change.moved_from:
        old = _name(change.moved_from, prefix)
    old_label = b"a/" + old
    new_label = b"b/" + new
    yield b"diff --git %s %s\n" % (_quoted(old_label), _quoted(new_label))
    if change.before is None:
        old_label = b"/dev/null"
        yield b"new file mode %s\n" % _git_mode(change)
    elif change.after is None:
        new_label = b"/dev/null"
        yield b"deleted file mode %s\n" % _git_mode(change)
    elif old != new:
        if change.before == change.after:
            yield b"similarity index 100%\n"
        yield b"rename from %s\n" % _quoted(old)
        yield b"rename to %s\n" % _quoted(new)
    if (change.before or b"") != (change.after or b""):
        yield _label(b"---", old_label)
        yield _label(b"+++", new_label)


def _name(path: Path, prefix: str) -> bytes:
    """On Windows it may lie on another drive, and then stays as it is."""
    return os.fsencode(path.as_posix().removeprefix(prefix))


def _git_mode(change: Change) -> bytes:
    if change.is_link:
        return b"120000"
    if change.mode & 0o100:
        return b"100755"
    return b"100644"


def _quoted(name: bytes) -> bytes:
    if not _NEEDS_QUOTING.search(name):
        return name
    return b'"%s"' % _NEEDS_QUOTING.sub(lambda hit: b"\\%03o" % ord(hit[0]), name)


def _label(sign: bytes, name: bytes) -> bytes:
    if b" " in name:  # The tab tells `patch` where the name ends.
        return b"%s %s\t\n" % (sign, _quoted(name))
    return b"%s %s\n" % (sign, _quoted(name))


def lines_of(content: bytes | None) -> list[bytes]:
    """Git ends a line at a line feed and nowhere else, unlike `splitlines`."""
    return BytesIO(content or b"").readlines()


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
            yield _marked(b" ", old[position : edit.old_start])
            yield _marked(b"-", old[edit.old_start : edit.old_end])
            yield _marked(b"+", new[edit.new_start : edit.new_end])
            position = edit.old_end
        yield _marked(b" ", old[position:end])


def _nearby(edits: Iterable[Stretch]) -> list[list[Stretch]]:
    groups: list[list[Stretch]] = []
    for edit in edits:
        if groups and edit.old_start - groups[-1][-1].old_end <= 2 * CONTEXT:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


def _span(start: int, end: int) -> bytes:
    if start == end:  # An empty span names the line before it.
        return b"%d,0" % start
    return b"%d,%d" % (start + 1, end - start)


def _marked(sign: bytes, lines: list[bytes]) -> bytes:
    if not lines:
        return b""
    marked = sign + sign.join(lines)
    if not marked.endswith(b"\n"):  # Only a file's last line can lack it.
        marked += b"\n\\ No newline at end of file\n"
    return marked
