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
from typing import Any

from ..findings import Finding
from ..outcomes import RefusalError
from .replacing import sync_folders, write_durably
from .snapshots import NOT_A_FILE, FileState, Snapshot
from .state import key_of, private_folder, state_folder

FORMAT = 1
_RUN_FORMAT = "%Y%m%d-%H%M%S-%f"
_RUN_NAME = re.compile(r"\d{8}-\d{6}-\d{6}")
_MANIFEST, _UNDONE = "manifest.json", "undone"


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
    def is_undone(self) -> bool:
        return (self.folder / _UNDONE).exists()

    def save(self, root: Path, before: Snapshot, after: Snapshot) -> None:
        private_folder("runs", self.folder.parent.name, self.folder.name)
        manifest = {
            "format": FORMAT,
            "root": root.as_posix(),
            "working_folder": Path.cwd().as_posix(),
            "before": self._store(before, root),
            "after": self._store(after, root),
        }
        draft = self.folder / f"{_MANIFEST}.new"
        write_durably(draft, json.dumps(manifest, indent=1).encode() + b"\n")
        draft.replace(self.folder / _MANIFEST)
        sync_folders([self.folder, self.folder.parent, self.folder.parent.parent])

    def _store(self, snapshot: Snapshot, root: Path) -> dict[str, Any]:
        files: dict[str, Any] = {}
        for path, state in snapshot.files.items():
            if state:
                digest = sha256(state.content).hexdigest()
                if not (self.folder / digest).exists():
                    write_durably(self.folder / digest, state.content)
                kind = {"link": True} if state.is_link else {"mode": f"{state.mode:04o}"}
                files[_relative(path, root)] = {"sha256": digest, **kind}
        modes = {path: None if mode is None else f"{mode:04o}" for path, mode in snapshot.folders.items()}
        return {"files": files, "folders": {_relative(path, root): mode for path, mode in modes.items()}}

    def places(self) -> tuple[Path, Path]:
        """The project, and the folder in which the run was started."""
        try:
            manifest = self._manifest()
            return Path(manifest["root"]), Path(manifest["working_folder"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise self._unreadable(error) from error

    def load(self) -> tuple[Snapshot, Snapshot]:
        """Before and after, with every stored file checked against its digest."""
        try:
            manifest = self._manifest()
            root, sides = Path(manifest["root"]), (manifest["before"], manifest["after"])
            names = sorted({name for side in sides for name in side["files"]})
            before, after = (
                Snapshot(
                    {root / name: self._stored(side["files"].get(name)) for name in names},
                    {root / name: mode and int(mode, 8) for name, mode in side["folders"].items()},
                )
                for side in sides
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._unreadable(error) from error
        return before, after

    def _manifest(self) -> Any:
        manifest = json.loads((self.folder / _MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise ValueError(f"it has format {manifest['format']}, which needs a newer ocmigrate")
        return manifest

    def _stored(self, record: Mapping[str, Any] | None) -> FileState | None:
        if record is None:
            return None
        content = (self.folder / record["sha256"]).read_bytes()
        if sha256(content).hexdigest() != record["sha256"]:
            raise ValueError(f"the stored file {record['sha256']} is damaged")
        return FileState(content, int(record.get("mode", "644"), 8), record.get("link", False))

    def _unreadable(self, error: Exception) -> RefusalError:
        reason = f"{_MANIFEST} lacks {error}" if isinstance(error, KeyError) else error
        detail = f"Nothing was restored from this backup: {reason}."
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
        (self.folder / _UNDONE).touch(0o600)

    def discard(self) -> None:
        (self.folder / _MANIFEST).unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)
        with suppress(OSError):
            self.folder.parent.rmdir()


def _relative(path: Path, root: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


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
        return (backup for backup in map(Backup, sorted(self.folder.glob("*"))) if backup.is_complete)


def runs() -> list[Run]:
    """Newest first."""
    names = (folder.name for folder in (state_folder() / "runs").glob("*"))
    return [Run(name) for name in sorted(names, reverse=True) if _RUN_NAME.fullmatch(name)]


def unfinished_runs() -> set[str]:
    names = set()
    for entry in (state_folder() / "journal").glob("*"):
        with suppress(FileNotFoundError):
            names.add(entry.read_text(encoding="ascii"))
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
