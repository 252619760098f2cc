"""Read-only access to the disk, optionally as it would be after some changes."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from ..plans import Change, Target

_MAX_LINK_HOPS = 40


class DiskFiles:
    """Implements `setups.Files`."""

    def __init__(self, target: Target, pending: Sequence[Change] = ()) -> None:
        self._target = target
        self._root = str(target.root)
        # A project can hold a folder that is really called ~, usually by accident.
        tilde_is_taken = any(start.partition("/")[0] == "~" for start in target.starts)
        self._home = None if tilde_is_taken else str(Path.home())
        self._pending: dict[str, Change | None] = {str(c.moved_from): None for c in pending if c.moved_from}
        self._pending |= {str(change.path): None if change.after is None else change for change in pending}

    def spell(self, path: Path) -> str:
        """An outside path as `Source.path` has it."""
        if self._home and path.is_relative_to(self._home):
            return f"~/{path.relative_to(self._home).as_posix()}".removesuffix("/.")
        return path.as_posix()

    def locate(self, path: str) -> str:
        if self._home and (path == "~" or path.startswith("~/")):
            return self._home + path[1:]
        return os.path.join(self._root, path)

    def resolve(self, path: str, *, last: bool = True) -> str:
        """The absolute path with links followed; without `last`, all but the final name's."""
        located = self.locate(path).rstrip("/") or "/"
        if not last:
            parent, name = os.path.split(located)
            return os.path.join(self.resolve(parent), name)
        for _ in range(_MAX_LINK_HOPS):
            located = os.path.realpath(located)
            links = (c for c in self._pending.values() if c and c.is_link)
            link = next((c for c in links if Path(located).is_relative_to(c.path)), None)
            if link is None:
                break
            located = str(
                link.path.parent / os.fsdecode(link.after or b"") / Path(located).relative_to(link.path)
            )
        return located

    def canonical(self, path: str) -> str:
        real = Path(self.resolve(path))
        return (
            real.relative_to(self._root).as_posix() if real.is_relative_to(self._root) else self.spell(real)
        )

    def _at(self, path: str) -> str:
        return self.resolve(path) if self._pending else self.locate(path)

    def read_at_most(self, path: str, size: int = -1) -> bytes:
        """Raises OSError, also for a pipe or device, which could block for ever."""
        located = self._at(path)
        if located in self._pending:
            if (change := self._pending[located]) is None:
                raise FileNotFoundError(2, "No such file or directory")
            return change.after or b""
        if not stat.S_ISREG(os.stat(located).st_mode):
            raise OSError(22, "Not a regular file")
        with open(located, "rb") as file:
            return file.read(size)

    def read(self, path: str) -> bytes | None:
        try:
            return self.read_at_most(path)
        except (OSError, ValueError):
            return None

    def exists(self, path: str) -> bool:
        if self._pending and (located := self.resolve(path, last=False)) in self._pending:
            return self._pending[located] is not None
        return os.path.lexists(self.locate(path)) or bool(self._pending and self.names(path))

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self._at(path)) or bool(self._pending and self.names(path))

    def is_link(self, path: str) -> bool:
        change = self._pending.get(self.resolve(path, last=False)) if self._pending else None
        return change.is_link if change else os.path.islink(self.locate(path))

    def names(self, folder: str) -> list[str]:
        located = self._at(folder)
        try:
            names = set(os.listdir(located))
        except (OSError, ValueError):
            names = set()
        for path, change in self._pending.items():
            if path.startswith(located + os.sep):
                name, _, deeper = path[len(located) + 1 :].partition(os.sep)
                if change:
                    names.add(name)
                elif not deeper:
                    names.discard(name)
        return sorted(names)

    def writable(self, path: str) -> bool:
        return self.given(path) and not self.leads_outside(path)

    def given(self, path: str) -> bool:
        """Whether a path is among those that the user named."""
        only = self._target.only
        spellings = (self.resolve(path, last=False), self.resolve(path)) if only else ()
        return not only or any(
            Path(spelling).is_relative_to(allowed) for spelling in spellings for allowed in only
        )

    def leads_outside(self, path: str, *, last: bool = True) -> bool:
        if self._target.kind == "global":  # Dotfile managers build it from links, which are written through.
            return not Path(os.path.normpath(self.locate(path))).is_relative_to(self._root)
        return not (self.resolve(path, last=last) + os.sep).startswith(self._root.rstrip(os.sep) + os.sep)
