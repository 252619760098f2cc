"""Turns a finished translation into changes to real files, which may lie behind links."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..findings import Finding
from ..plans import Change
from ..translate.job import Job
from .files import DiskFiles


@dataclass
class Outputs:
    changes: list[Change] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    moves: dict[str, str] = field(default_factory=dict)
    held_back: set[str] = field(default_factory=set)
    """Files that would change, but may not be written."""


def collect_outputs(job: Job, texts: dict[str, str], files: DiskFiles) -> Outputs:
    """`texts` holds each draft's new text, by its old path."""
    outputs = Outputs()
    before = {d.source.path: d.source.text.encode() for d in job.drafts if not d.is_new and not d.personal}
    contents: dict[str, bytes | None] = {path: text.encode() for path, text in texts.items()}
    contents = {path: content for path, content in contents.items() if content != before.get(path)}
    contents |= job.written | dict.fromkeys(job.deleted)
    renames = {d.source.path: d.path for d in job.drafts if d.path != d.source.path and not d.personal}
    moves = {
        files.resolve(old, last=False): files.resolve(new, last=False)
        for old, new in (renames | job.moved).items()
    }
    for folder, new in job.moved.items():
        renames = {path: new + path[len(folder) :] for path in _everything_in(files, folder)} | renames

    outputs.moves = renames
    finish = "Run `ocmigrate --assume-v1` on the whole project to finish." if job.first_migration else ""
    for path in sorted(contents.keys() | renames.keys()):
        if not files.given(path):
            outputs.held_back.add(path)
            outputs.findings.append(Finding("outside-paths", path, 1, None, "It needs changes too.", finish))
        elif files.leads_outside(path, last=contents.get(path) is not None):
            outputs.held_back.add(path)
            detail = f"It needs changes, but leads to {files.spell(Path(files.resolve(path)))}."
            outputs.findings.append(Finding("link-leads-outside", path, 1, None, detail))

    by_real_path: dict[Path, Change] = {}
    vacated = {files.resolve(path, last=False) for path in renames}
    for path, content in contents.items():
        if path in outputs.held_back:
            continue
        if path in job.written and files.resolve(path, last=False) in vacated:
            outputs.changes.append(Change(Path(files.resolve(path, last=False)), None, content))
            continue
        real = Path(files.resolve(path, last=content is not None))
        old = _as_it_is(real, before.get(path) if content is not None else None)
        change = Change(real, old.before, content, mode=old.mode, is_link=old.is_link)
        if by_real_path.setdefault(real, change) != change:
            detail = "Links make it part of two layers, which need different changes."
            outputs.findings.append(Finding("link-conflict", path, 1, None, detail))
    for path, new in renames.items():
        if path not in outputs.held_back:
            real, destination = Path(files.resolve(path, last=False)), Path(files.resolve(new, last=False))
            old = by_real_path.get(real) or _as_it_is(real, None)
            after = _retargeted(old, destination, moves) if old.is_link else old.after
            by_real_path[real] = Change(
                destination, old.before, after, old.moved_from or real, old.mode, old.is_link
            )
    outputs.changes += (c for c in by_real_path.values() if c.moved_from or c.before != c.after)
    outputs.changes.sort(key=lambda change: change.path)
    return outputs


def _as_it_is(real: Path, content: bytes | None) -> Change:
    """A change that changes nothing. `content` is what the plan was made from, if the file was read."""
    try:
        mode = real.lstat().st_mode
    except FileNotFoundError:
        return Change(real, None, None)
    if stat.S_ISLNK(mode):
        target = os.fsencode(os.readlink(real))
        return Change(real, target, target, mode=0o777, is_link=True)
    content = real.read_bytes() if content is None else content
    return Change(real, content, content, mode=stat.S_IMODE(mode))


def _retargeted(link: Change, destination: Path, moves: dict[str, str]) -> bytes:
    """A link's target, such that it still leads to the same file once both have moved."""
    target = os.fsdecode(link.before or b"")
    pointee = Path(os.path.normpath(link.path.parent / target))
    moved = next(
        (new / pointee.relative_to(old) for old, new in moves.items() if pointee.is_relative_to(old)), pointee
    )
    if Path(os.path.normpath(destination.parent / target)) == moved:
        return os.fsencode(target)
    return os.fsencode(moved if os.path.isabs(target) else os.path.relpath(moved, destination.parent))


def _everything_in(files: DiskFiles, path: str) -> Iterator[str]:
    if files.is_link(path) or not files.is_folder(path):
        yield path
    else:
        for name in files.names(path):
            yield from _everything_in(files, f"{path}/{name}")
