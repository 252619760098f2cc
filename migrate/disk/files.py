"""Read-only access to the disk, optionally as it would be after some changes."""

import errno
import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..findings import Finding
from ..opencode.file_names import as_system_name, as_text
from ..opencode.locations import home_folder
from ..outcomes import file_name
from ..plans import Change, Target
from ..setups import IgnoreRule

if TYPE_CHECKING:
    from .git.repositories import Repositories

_MAX_LINK_HOPS = 40
# The last three: a loop of links, and names that no file can have.
_NOTHING_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EINVAL)


class NotExaminedError(OSError):
    """Something may lie at a path, but the system does not show it. It must not be taken for empty."""


def raise_unless_absent(error: OSError | ValueError, path: str) -> None:
    """A ValueError means a name that no file can have."""
    if isinstance(error, OSError) and error.errno not in _NOTHING_THERE:
        raise NotExaminedError(error.errno, error.strerror, path) from error


def not_examined(error: NotExaminedError, root: Path) -> Finding:
    path = Path(error.filename)
    detail = f"{error.strerror}, so what OpenCode reads there is unknown."
    advice = ""
    if not path.is_relative_to(root):
        advice = "Make it readable, or ignore your own settings with --no-global."
    return Finding("path-unreadable", file_name(path, root), None, None, detail, advice)


def _mode(located: str, *, follow_links: bool) -> int:
    """0 if nothing is there."""
    try:
        return os.stat(located, follow_symlinks=follow_links).st_mode
    except (OSError, ValueError) as error:
        raise_unless_absent(error, located)
        return 0


def _by_path(changes: Sequence[Change]) -> dict[str, Change | None]:
    """What will lie at each path that the changes touch. None where nothing will."""
    by_path: dict[str, Change | None] = {}
    for change in changes:
        if change.moved_from:
            by_path[str(change.moved_from)] = None
    for change in changes:
        if change.after is None:
            by_path[str(change.path)] = None
        else:
            by_path[str(change.path)] = change
    return by_path


class DiskFiles:
    """Implements `setups.Files`. It takes paths as text; `locate` spells them for the system.

    It examines each path once, so it serves one plan and must not outlive a write.
    """

    def __init__(self, target: Target, pending: Sequence[Change] = ()) -> None:
        self.target = target
        self._root = str(target.root)
        self._inside_root = os.path.join(self._root, "")
        # A project can hold a folder that is really called ~, usually by accident.
        tilde_is_taken = any(start.partition("/")[0] == "~" for start in target.starts)
        self._home: str | None = None
        home = home_folder()
        if home and not tilde_is_taken:
            self._home = str(home)
        self._pending = _by_path(pending)
        self._pending_links = [change for change in self._pending.values() if change and change.is_link]
        self._real_paths: dict[str, str] = {}
        self._own_modes: dict[str, int] = {}
        self._listings: dict[str, list[str]] = {}
        self._absent: set[str] = set()
        """Paths with no folder on disk. Most questions are about generated files, in a folder yet to come."""

    def after(self, pending: Sequence[Change]) -> "DiskFiles":
        """The disk as it would be with these changes, and no others. What is known of it is shared."""
        if not pending and not self._pending:
            return self
        files = DiskFiles(self.target, pending)
        files._real_paths, files._own_modes, files._absent = self._real_paths, self._own_modes, self._absent
        return files

    def spell(self, path: Path) -> str:
        """An outside path as `Source.path` has it."""
        if self._home and os.path.normcase(path).startswith(os.path.normcase(self._home)):
            with suppress(ValueError):  # Its name may only begin like that of home.
                path = "~" / path.relative_to(self._home)
        return as_text(path.as_posix())

    def locate(self, path: str) -> str:
        path = as_system_name(path)
        if os.name != "nt" and not path.startswith(("~", "/")):
            return self._inside_root + path
        if self._home and (path == "~" or path.startswith("~/")):
            return self._home + path[1:]
        return os.path.join(self._root, path)

    def resolve(self, path: str, *, last: bool = True) -> str:
        return as_text(self.real_path(path, last=last))

    def real_path(self, path: str, *, last: bool = True) -> str:
        """As the system spells it, with links followed; without `last`, all but the final name's."""
        located = self.locate(path).rstrip("/") or "/"
        if not last:
            parent, name = os.path.split(located)
            return os.path.join(self._follow_links(parent), name)
        return self._follow_links(located)

    def _follow_links(self, located: str) -> str:
        if not self._pending_links:
            return self._without_links_on_disk(located)
        for _ in range(_MAX_LINK_HOPS):
            located = self._without_links_on_disk(located)
            link = self._pending_link_on(located)
            if link is None:
                break
            pointee = link.path.parent / os.fsdecode(link.after or b"")
            located = str(pointee / Path(located).relative_to(link.path))
        return located

    def _without_links_on_disk(self, located: str) -> str:
        """As `os.path.realpath`, but the way to a folder is examined once for all that lies in it."""
        if located in self._real_paths:
            return self._real_paths[located]
        folder, _, name = located.rpartition("/")
        if os.name == "nt" or not folder or name in ("", ".", "..") or self._may_be_link(located):
            real = os.path.realpath(located)
        else:
            real = f"{self._without_links_on_disk(folder).rstrip('/')}/{name}"
        self._real_paths[located] = real
        return real

    def _may_be_link(self, located: str) -> bool:
        try:
            return stat.S_ISLNK(self._own_mode(located))
        except NotExaminedError:
            return True

    def _own_mode(self, located: str) -> int:
        """Of a link itself, not of its pointee."""
        if located in self._own_modes:
            return self._own_modes[located]
        mode = 0
        if not self._lacks_its_folder(located):
            mode = _mode(located, follow_links=False)
        if not mode:
            self._absent.add(located)
        self._own_modes[located] = mode
        return mode

    def _lacks_its_folder(self, located: str) -> bool:
        folder, _, name = located.rpartition("/")
        return folder in self._absent and name != ".."

    def _pending_link_on(self, located: str) -> Change | None:
        for link in self._pending_links:
            if Path(located).is_relative_to(link.path):
                return link
        return None

    def canonical(self, path: str) -> str:
        real = Path(self.real_path(path))
        if real.is_relative_to(self._root):
            return as_text(real.relative_to(self._root).as_posix())
        return self.spell(real)

    def _where(self, path: str) -> str:
        """The system follows the links that exist, but cannot know the pending ones."""
        if self._pending:
            return self.real_path(path)
        return self.locate(path)

    def read_at_most(self, path: str, size: int = -1) -> bytes:
        """Raises OSError, also for a pipe or device, which could block for ever."""
        located = self._where(path)
        if located in self._pending:
            change = self._pending[located]
            if change is None:
                raise FileNotFoundError(errno.ENOENT, "No such file or directory")
            return change.after or b""
        status = os.stat(located)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file")
        if 0 < status.st_size < size:
            with open(located, "rb", buffering=0) as small:  # Asking for `size` would allocate as much.
                return small.readall()[:size]
        with open(located, "rb") as file:
            return file.read(size)

    def read(self, path: str) -> bytes | None:
        if not self._pending and not self._own_mode(self.locate(path)):
            return None
        try:
            return self.read_at_most(path)
        except (OSError, ValueError) as error:
            raise_unless_absent(error, self.locate(path))
            return None

    def exists(self, path: str) -> bool:
        if self._pending:
            located = self.real_path(path, last=False)
            if located in self._pending:
                return self._pending[located] is not None
        return self._own_mode(self.locate(path)) != 0 or self._will_be_folder(path)

    def is_folder(self, path: str) -> bool:
        located = self._where(path)
        mode = self._own_mode(located)
        if stat.S_ISLNK(mode):
            mode = _mode(located, follow_links=True)
        return stat.S_ISDIR(mode) or self._will_be_folder(path)

    def _will_be_folder(self, path: str) -> bool:
        return bool(self._pending and self.names(path))

    def is_link(self, path: str) -> bool:
        if self._pending:
            change = self._pending.get(self.real_path(path, last=False))
            if change:
                return change.is_link
        return stat.S_ISLNK(self._own_mode(self.locate(path)))

    def is_dangling(self, path: str) -> bool:
        return self.is_link(path) and not self.exists(self.resolve(path))

    def names(self, folder: str) -> list[str]:
        if folder not in self._listings:
            self._listings[folder] = self._listing(folder)
        return list(self._listings[folder])

    def _listing(self, folder: str) -> list[str]:
        located = self._where(folder)
        names = set(self._names_on_disk(located))
        inside = located + os.sep
        for path, change in self._pending.items():
            if path.startswith(inside):
                name, _, deeper = path.removeprefix(inside).partition(os.sep)
                if change:
                    names.add(name)
                elif not deeper:
                    names.discard(name)
        return sorted(map(as_text, names))

    def _names_on_disk(self, located: str) -> list[str]:
        if stat.S_ISREG(self._own_modes.get(located, 0)):
            return []
        if located not in self._absent and not self._lacks_its_folder(located):
            try:
                return os.listdir(located)
            except (OSError, ValueError) as error:
                raise_unless_absent(error, located)
        self._absent.add(located)
        return []

    def writable(self, path: str) -> bool:
        return self.given(path) and not self.leads_outside(path)

    def ignored(self, paths: Iterable[str]) -> dict[str, IgnoreRule]:
        """Of a link to a file, it is the file that has to be in git. A final `/` marks a new folder."""
        by_real_path = {}
        for path in paths:
            by_real_path[self.real_path(path) + "/" * path.endswith("/")] = path
        if not by_real_path:
            return {}
        rules = {}
        for real, rule in self._repositories.ignored(by_real_path).items():
            rules[by_real_path[real]] = rule._replace(file=file_name(Path(rule.file), self.target.root))
        return rules

    @cached_property
    def depth_below_home(self) -> int | None:
        """How many folders the root lies below this user's home. None if it lies elsewhere."""
        home = home_folder()
        if home is None:
            return None
        real_home = Path(self._without_links_on_disk(str(home.absolute())))
        if not self.target.root.is_relative_to(real_home):
            return None
        return len(self.target.root.parts) - len(real_home.parts)

    @cached_property
    def _repositories(self) -> "Repositories":
        from .git.repositories import Repositories

        return Repositories()

    def given(self, path: str) -> bool:
        """Whether a path is among those that the user named."""
        if not self.target.only:
            return True
        for spelling in (self.real_path(path, last=False), self.real_path(path)):
            if any(Path(spelling).is_relative_to(allowed) for allowed in self.target.only):
                return True
        return False

    def leads_outside(self, path: str, *, last: bool = True) -> bool:
        if self.target.kind == "global":  # Dotfile managers build it from links, which are written through.
            return not Path(os.path.normpath(self.locate(path))).is_relative_to(self._root)
        return not (self.real_path(path, last=last) + os.sep).startswith(self._inside_root)
