"""Backups on disk, one for each project of a run. `docs/backups.md` describes the format."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path

from ..findings import Finding
from ..opencode.file_names import as_system_name, as_text
from ..outcomes import RefusalError
from .atomic.manifests import JsonObject, SnapshotStore
from .atomic.replacing import sync_folders, write_durably
from .atomic.snapshots import NOT_A_FILE, FileState, Snapshot
from .state import RUN_NAME, UNDONE_MARK, key_of, private_folder, run_in, state_folder

FORMAT = 1
_RUN_FORMAT = "%Y%m%d-%H%M%S-%f"
_MANIFEST = "manifest.json"
_ROOT = "root"


def new_run() -> str:
    return datetime.now(UTC).strftime(_RUN_FORMAT)


@dataclass(frozen=True)
class Backup:
    folder: Path

    @classmethod
    def of(cls, run: str, root: Path) -> "Backup":
        return cls(state_folder() / "runs" / run / key_of(root))

    @property
    def is_complete(self) -> bool:
        """The manifest is written last, and before the project is touched."""
        return (self.folder / _MANIFEST).exists()

    @property
    def is_being_saved(self) -> bool:
        """Or was, when its run died. Any other backup without a manifest is damaged."""
        entry = state_folder() / "journal" / self.folder.name
        return not self.is_complete and run_in(entry) == self.folder.parent.name

    @property
    def is_undone(self) -> bool:
        return (self.folder / UNDONE_MARK).exists()

    @property
    def is_of_first_release(self) -> bool:
        """Every later one writes this file."""
        return self.is_complete and not (self.folder / _ROOT).exists()

    def save(self, root: Path, before: Snapshot, after: Snapshot) -> None:
        private_folder("runs", self.folder.parent.name, self.folder.name)
        write_durably(self.folder / _ROOT, os.fsencode(root))
        store = SnapshotStore(self.folder, root)
        manifest = {
            "format": FORMAT,
            "root": as_text(root.as_posix()),
            "working_folder": as_text(Path.cwd().as_posix()),
            "before": store.save(before),
            "after": store.save(after),
        }
        draft = self.folder / f"{_MANIFEST}.new"
        write_durably(draft, json.dumps(manifest, indent=1).encode() + b"\n")
        draft.replace(self.folder / _MANIFEST)
        sync_folders([self.folder, self.folder.parent, self.folder.parent.parent])

    def places(self) -> tuple[Path, Path]:
        """The project, and the folder in which the run was started."""
        try:
            manifest = self._manifest()
            return self._root_in(manifest), Path(as_system_name(manifest["working_folder"]))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._unreadable(error) from error

    def root_without_manifest(self) -> Path | None:
        """The project, from the copy of its path that outlasts damage to the manifest."""
        with suppress(OSError, ValueError):
            root = Path(os.fsdecode((self.folder / _ROOT).read_bytes()))
            if key_of(root) == self.folder.name:
                return root
        return None

    def _root_in(self, manifest: JsonObject) -> Path:
        root = Path(as_system_name(manifest["root"]))
        if key_of(root) != self.folder.name:
            raise ValueError(f"{_MANIFEST} names another project")
        return root

    def load(self) -> tuple[Snapshot, Snapshot]:
        """Before and after, with every stored file checked against its digest."""
        try:
            manifest = self._manifest()
            store = SnapshotStore(self.folder, self._root_in(manifest))
            before = store.load(manifest["before"], other_side=manifest["after"])
            after = store.load(manifest["after"], other_side=manifest["before"])
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._unreadable(error) from error
        return before, after

    def _manifest(self) -> JsonObject:
        manifest: JsonObject = json.loads((self.folder / _MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise ValueError(f"it has format {manifest['format']}, which needs a newer ocmigrate")
        return manifest

    def _unreadable(self, error: Exception) -> RefusalError:
        reason = str(error)
        if isinstance(error, KeyError):
            reason = f"{_MANIFEST} lacks {error}"
        elif isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
            reason = f"{_MANIFEST} is damaged"
        detail = f"Nothing was restored from this backup of run {self.folder.parent.name}: {reason}."
        return RefusalError(Finding("backup-unreadable", self.folder.as_posix(), None, None, detail))

    def keep_overwritten(self, files: Mapping[Path, FileState | None]) -> Path | None:
        """Store the later edits that a forced undo replaces, and say where."""
        kept = {path: state for path, state in files.items() if state and state != NOT_A_FILE}
        if not kept:
            return None
        folder = private_folder("runs", self.folder.parent.name, self.folder.name, "overwritten")
        for path, state in kept.items():
            copy = folder / f"{sha256(state.content).hexdigest()[:8]}-{path.name[-60:]}"
            copy.unlink(missing_ok=True)
            write_durably(copy, state.content)
        return folder

    def mark_undone(self) -> None:
        (self.folder / UNDONE_MARK).touch(0o600)

    def discard(self) -> None:
        (self.folder / _MANIFEST).unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)
        with suppress(OSError):
            self.folder.parent.rmdir()


@dataclass(frozen=True)
class Run:
    name: str

    @property
    def folder(self) -> Path:
        return state_folder() / "runs" / self.name

    @property
    def started(self) -> datetime:
        return datetime.strptime(self.name, _RUN_FORMAT).replace(tzinfo=UTC)

    def backups(self) -> Iterator[Backup]:
        for folder in sorted(self.folder.glob("*")):
            backup = Backup(folder)
            if folder.is_dir() and not backup.is_being_saved:
                yield backup


def runs() -> list[Run]:
    """Newest first."""
    names = (folder.name for folder in (state_folder() / "runs").glob("*"))
    return [Run(name) for name in sorted(names, reverse=True) if re.fullmatch(RUN_NAME, name)]


def unfinished_runs() -> set[str]:
    names = set()
    for entry in (state_folder() / "journal").glob("*"):
        name = run_in(entry)
        if name:
            names.add(name)
    return names


def prune(older_than: timedelta) -> list[Run]:
    """Remove old runs, except those that a project still needs to recover."""
    limit, needed = datetime.now(UTC) - older_than, unfinished_runs()
    old = [run for run in runs() if run.started <= limit and run.name not in needed]
    for run in old:
        for backup in list(run.backups()):
            backup.discard()
        if os.path.exists(run.folder):
            shutil.rmtree(run.folder)
    return old
