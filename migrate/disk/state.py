"""The user's state folder: where backups, journals and locks lie. `docs/backups.md` gives the layout."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..opencode.locations import home_folder, joined_path

RUN_NAME = r"[0-9]{8}-[0-9]{6}-[0-9]{6}"
UNDONE_MARK = "undone"
PERSONAL_JOBS = "jobs"
_SECONDS_BEFORE_NOTICE = 2


class NoHomeError(OSError):
    """There is no place for the state folder."""


def state_folder() -> Path:
    state_home = os.environ.get("XDG_STATE_HOME", "")
    if os.path.isabs(state_home):
        return joined_path(state_home, "ocmigrate")
    home = home_folder()
    if home is None:
        raise NoHomeError("There is no home folder to keep backups in; set HOME or XDG_STATE_HOME")
    return joined_path(home, ".local", "state", "ocmigrate")


def private_folder(*names: str) -> Path:
    """A folder in the state folder, created for its owner alone, as is every level on the way."""
    folder = state_folder()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)
    for name in names:
        folder /= name
        folder.mkdir(0o700, exist_ok=True)
    return folder


def key_of(root: Path) -> str:
    from hashlib import sha256

    return sha256(os.fsencode(root)).hexdigest()[:20]


@contextmanager
def locked(root: Path, on_wait: Callable[[Path], None] | None = None) -> Iterator[None]:
    """Exclude other runs from a project. The system drops the lock of a process that dies.

    Projects share 256 lock files, so a fleet leaves no litter. Never hold two at once.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(private_folder("locks") / key_of(root)[:2], mode=0o600)
    try:
        lock.acquire(timeout=_SECONDS_BEFORE_NOTICE, poll_interval=0.01)
    except Timeout:
        if on_wait:
            on_wait(root)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def has_personal_jobs() -> bool:
    """For any project. Few users have, and the others are spared the search."""
    try:
        return os.path.isdir(joined_path(state_folder(), PERSONAL_JOBS))
    except NoHomeError:
        return False


def journal_entry(root: Path) -> Path:
    return state_folder() / "journal" / key_of(root)


def interrupted_run(root: Path) -> str | None:
    """The run that is changing a project, or was when it died. Its backup is the way back."""
    try:
        if not os.listdir(joined_path(state_folder(), "journal")):
            return None  # As nearly always, which spares the import of hashlib.
    except (FileNotFoundError, NotADirectoryError, PermissionError, NoHomeError):
        return None
    return run_in(journal_entry(root))


def run_in(entry: Path) -> str | None:
    """None if there is no such journal entry, and empty if it stands for no run."""
    name = _text_of(entry)
    if not name or re.fullmatch(RUN_NAME, name):
        return name
    # The entry is damaged. A write and an undo both concern the project's newest backup.
    for backup in sorted(state_folder().glob(f"runs/*/{entry.name}"), reverse=True):
        if not (backup / UNDONE_MARK).exists():
            return backup.parent.name
    return ""


def is_damaged(entry: Path) -> bool:
    name = _text_of(entry)
    return bool(name and not re.fullmatch(RUN_NAME, name))


def _text_of(entry: Path) -> str | None:
    try:
        return entry.read_text(encoding="ascii", errors="replace")
    except FileNotFoundError:
        return None
