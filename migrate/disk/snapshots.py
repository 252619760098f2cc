"""A set of changes as two snapshots, before and after, so that renames need no ordering of their own."""

import os
import stat
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..plans import Change


@dataclass(frozen=True)
class FileState:
    content: bytes
    """For a symbolic link, its target."""
    mode: int = field(default=0o644, compare=False)
    is_link: bool = False


NOT_A_FILE = FileState(b"\0neither a file nor a link", is_link=True)
"""Stands for a folder or a device in a file's place. It equals no real state: no link has such a target."""


@dataclass(frozen=True)
class Snapshot:
    files: Mapping[Path, FileState | None]
    """Every path that takes part, with None where there is nothing."""
    folders: Mapping[Path, int | None]
    """The folders that exist on this side alone, each with its mode, or None for the usual one."""


class Disk:
    """Reads the paths of a set of changes as they are now."""

    def __init__(self, paths: Iterable[Path]) -> None:
        steps = {step for path in paths for step in (path, *path.parents)}
        spellings = Counter(str(step).casefold() for step in steps)
        # Many file systems ignore letter case, and would find `Review.md` under the name `review.md`.
        self._ambiguous = {step for step in steps if spellings[str(step).casefold()] > 1}

    def status(self, path: Path) -> os.stat_result | None:
        try:
            status = path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        ambiguous = self._ambiguous and self._ambiguous.intersection((path, *path.parents))
        return status if all(step.name in os.listdir(step.parent) for step in ambiguous) else None

    def is_folder(self, path: Path) -> bool:
        status = self.status(path)
        return status is not None and stat.S_ISDIR(status.st_mode)

    def state(self, path: Path) -> FileState | None:
        if os.path.realpath(path.parent) != str(path.parent):
            return NOT_A_FILE  # A folder on the way has become a link, which may lead anywhere.
        status = self.status(path)
        if status is None:
            return None
        if stat.S_ISLNK(status.st_mode):
            return FileState(os.fsencode(os.readlink(path)), is_link=True)
        if stat.S_ISREG(status.st_mode):
            return FileState(path.read_bytes(), stat.S_IMODE(status.st_mode))
        return NOT_A_FILE


def current_files(paths: Collection[Path]) -> dict[Path, FileState | None]:
    """What is at the paths now. Where a file makes way for a folder, that folder counts as no file."""
    disk, folders = Disk(paths), {folder for path in paths for folder in path.parents}
    return {path: None if path in folders and disk.is_folder(path) else disk.state(path) for path in paths}


def snapshots(changes: Iterable[Change], root: Path) -> tuple[Snapshot, Snapshot]:
    """Before and after. As with `git apply`, a folder goes when its last file does."""
    changes = tuple(changes)
    paths = sorted({path for change in changes for path in (change.path, change.moved_from) if path})
    before: dict[Path, FileState | None] = dict.fromkeys(paths)
    after: dict[Path, FileState | None] = dict.fromkeys(paths)
    disk = Disk(paths)
    for change in changes:
        origin, mode = change.moved_from or change.path, stat.S_IMODE(change.mode)
        if change.before is not None:
            # The mode is taken afresh, so that a chmod since the plan is kept.
            mode = stat.S_IMODE(status.st_mode) if (status := disk.status(origin)) else mode
            before[origin] = FileState(change.before, mode, change.is_link)
        if change.after is not None:
            after[change.path] = FileState(change.after, mode, change.is_link)
    needed = {folder for path in paths if after[path] for folder in path.parents}
    gone = {path for path in paths if not after[path]}
    emptied: dict[Path, int | None] = {}
    candidates = {folder for path in gone for folder in path.parents} - needed - {root, *root.parents}
    for folder in sorted(candidates, reverse=True):
        if disk.is_folder(folder) and gone.issuperset(folder.iterdir()):
            gone.add(folder)
            emptied[folder] = stat.S_IMODE(folder.stat().st_mode)
    created = _inherited_modes(sorted(f for f in needed if not disk.is_folder(f)), changes, disk)
    return Snapshot(before, emptied), Snapshot(after, created)


def _inherited_modes(folders: list[Path], changes: tuple[Change, ...], disk: Disk) -> dict[Path, int | None]:
    """A private folder stays private under its new name."""
    modes: dict[Path, int | None] = dict.fromkeys(folders)
    for change in changes:
        for new, old in zip(change.path.parents, (change.moved_from or change.path).parents, strict=False):
            if new in modes and (status := disk.status(old)) and not status.st_mode & 0o077:
                modes[new] = stat.S_IMODE(status.st_mode) | 0o700
    return modes
