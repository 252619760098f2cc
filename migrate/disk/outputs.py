"""Turns a finished translation into changes to real files, which may lie behind links."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..findings import Finding
from ..models.validation import check
from ..plans import Change
from ..syntax.limits import MAX_FILE_BYTES, MAX_RULES
from ..syntax.tree import ParseError
from ..translate.job import Job
from .files import DiskFiles


@dataclass(eq=False, repr=False)
class Outputs:
    """What a translation comes to on disk."""

    changes: list[Change] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    moves: dict[str, str] = field(default_factory=dict)
    held_back: set[str] = field(default_factory=set)
    """Files that would change, but may not be written."""


def collect_outputs(job: Job, texts: dict[str, str], files: DiskFiles) -> Outputs:
    """`texts` holds each draft's new text, by its old path."""
    outputs = _OutputCollector(job, texts, files).collect()
    outputs.findings += _beyond_limits(job, texts)
    return outputs


def _beyond_limits(job: Job, texts: dict[str, str]) -> Iterator[Finding]:
    """What a later run would refuse to read. The gate meets the parser's own limits as it reads each text."""
    for draft in job.drafts:
        source = draft.source
        text = texts.get(source.path, source.text)
        if draft.personal or text == source.text:
            continue
        if len(text.encode("utf-8", "surrogateescape")) > MAX_FILE_BYTES:
            reason = f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes"
            yield _too_large(source.path, reason)
        elif text.count(":") > MAX_RULES:  # Each rule has a colon, so nearly no text has to be parsed here.
            try:
                check(replace(source, text=text))
            except ParseError as error:
                yield _too_large(source.path, error.message)


def _too_large(path: str, reason: str) -> Finding:
    return Finding("output-beyond-limit", path, 1, None, f"Once migrated it could not be read: {reason}.")


class _OutputCollector:
    """Paths are spelt as in `Source.path`, unless they are called real."""

    def __init__(self, job: Job, texts: dict[str, str], files: DiskFiles) -> None:
        self._job, self._files = job, files
        self._old_contents: dict[str, bytes] = {}
        renames = {}
        for draft in job.drafts:
            if draft.personal:
                continue
            if not draft.is_new:
                text = draft.source.text_on_disk
                self._old_contents[draft.source.path] = text.encode("utf-8", "surrogateescape")
            if draft.path != draft.source.path:
                renames[draft.source.path] = draft.path
        self._new_contents = self._changed_contents(texts)
        moved = renames | job.moved
        self._real_moves = {self._real_name(old): self._real_name(new) for old, new in moved.items()}
        self._outputs = Outputs(moves=self._moves_of_files(renames))
        self._by_real_path: dict[Path, Change] = {}

    def collect(self) -> Outputs:
        outputs = self._outputs
        for path in sorted(self._new_contents.keys() | outputs.moves.keys()):
            self._hold_back_if_forbidden(path)
        vacated = {self._real_name(path) for path in outputs.moves}
        for path, content in self._new_contents.items():
            if path in outputs.held_back:
                continue
            if vacated and path in self._job.written and self._real_name(path) in vacated:
                outputs.changes.append(Change(self._real_name(path), None, content))
            else:
                self._add_content(path, content)
        for old, new in outputs.moves.items():
            if old not in outputs.held_back:
                self._add_move(old, new)
        for path, name in self._job.linked.items():
            outputs.changes.append(_new_link(self._real_name(path), name))
        for change in self._by_real_path.values():
            if change.moved_from or change.before != change.after:
                outputs.changes.append(change)
        outputs.changes.sort(key=lambda change: change.path.parts)  # Windows sorts paths regardless of case.
        return outputs

    def _real_name(self, path: str) -> Path:
        """Of a link, its own place and not its pointee's."""
        return Path(self._files.real_path(path, last=False))

    def _changed_contents(self, texts: dict[str, str]) -> dict[str, bytes | None]:
        """None for a file that is deleted."""
        contents: dict[str, bytes | None] = {}
        for path, text in texts.items():
            content = text.encode("utf-8", "surrogateescape")
            if content != self._old_contents.get(path):
                contents[path] = content
        contents.update(self._job.written)
        contents.update(dict.fromkeys(self._job.deleted))
        return contents

    def _moves_of_files(self, renames: dict[str, str]) -> dict[str, str]:
        """Adds each file of the folders that move. A file's own rename wins."""
        moves = renames
        for old, new in self._job.moved.items():
            inside = {path: new + path.removeprefix(old) for path in _everything_in(self._files, old)}
            moves = inside | moves
        return moves

    def _hold_back_if_forbidden(self, path: str) -> None:
        files = self._files
        is_written_through = self._new_contents.get(path) is not None
        if not files.given(path):
            advice = ""
            if self._job.first_migration:
                advice = "Run `ocmigrate --assume-v1` on the whole project to finish."
            finding = Finding("outside-paths", path, 1, None, "It needs changes too.", advice)
        elif files.leads_outside(path, last=is_written_through):
            detail = f"It needs changes, but leads to {files.spell(Path(files.real_path(path)))}."
            finding = Finding("link-leads-outside", path, 1, None, detail)
        else:
            return
        self._outputs.held_back.add(path)
        self._outputs.findings.append(finding)

    def _add_content(self, path: str, content: bytes | None) -> None:
        """An edit goes through a link, and a deletion removes the link itself."""
        if content is None:
            change = replace(as_it_is(self._real_name(path), None), after=None)
        elif self._files.exists(path):
            real = Path(self._files.real_path(path))
            change = replace(as_it_is(real, self._old_contents.get(path)), after=content)
        else:
            change = Change(Path(self._files.real_path(path)), None, content)
        earlier = self._by_real_path.setdefault(change.path, change)
        if earlier is not change and earlier != change:
            detail = "Links make it part of two layers, which need different changes."
            self._outputs.findings.append(Finding("link-conflict", path, 1, None, detail))

    def _add_move(self, old: str, new: str) -> None:
        origin, destination = self._real_name(old), self._real_name(new)
        change = self._by_real_path.get(origin) or as_it_is(origin, None)
        if change.is_link:
            change = replace(change, after=_retargeted(change, destination, self._real_moves))
        self._by_real_path[origin] = replace(change, path=destination, moved_from=change.moved_from or origin)


def _new_link(real: Path, name: str) -> Change:
    """A link to a file beside it. On Windows, where few users may make one, a copy."""
    if os.name == "nt":
        return Change(real, None, real.with_name(name).read_bytes())
    return Change(real, None, os.fsencode(name), mode=0o777, is_link=True)


def as_it_is(real: Path, content: bytes | None) -> Change:
    """A change that changes nothing. `content` is what the plan was made from, if the file was read."""
    try:
        mode = real.lstat().st_mode
    except FileNotFoundError:
        return Change(real, None, None)
    if stat.S_ISLNK(mode):
        target = os.fsencode(os.readlink(real))
        return Change(real, target, target, mode=0o777, is_link=True)
    if content is None:
        content = real.read_bytes()
    return Change(real, content, content, mode=stat.S_IMODE(mode))


def _retargeted(link: Change, destination: Path, moves: dict[Path, Path]) -> bytes:
    """A link's target, such that it still leads to the same file once both have moved."""
    target = os.fsdecode(link.before or b"")
    pointee = Path(os.path.normpath(link.path.parent / target))
    for old, new in moves.items():
        if pointee.is_relative_to(old):
            pointee = new / pointee.relative_to(old)
            break
    if Path(os.path.normpath(destination.parent / target)) == pointee:
        return os.fsencode(target)
    if os.path.isabs(target):
        return os.fsencode(pointee)
    return os.fsencode(os.path.relpath(pointee, destination.parent))


def _everything_in(files: DiskFiles, path: str) -> Iterator[str]:
    if files.is_link(path) or not files.is_folder(path):
        yield path
    else:
        for name in files.names(path):
            yield from _everything_in(files, f"{path}/{name}")
