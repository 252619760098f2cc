"""`--output`: a migrated copy of the configuration, which needs nothing of the original."""

import os
import posixpath
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import Any

from ..findings import Finding
from ..outcomes import Outcome, UsageError, with_findings
from ..plans import Plan, Target
from ..syntax.documents import parse_document
from ..syntax.tree import ParseError
from .discover import Found
from .files import DiskFiles
from .layouts import CONFIG_FILES

_IN_A_START = (*sorted(CONFIG_FILES), ".opencode", "tui.json", "tui.jsonc", "AGENTS.md", "CLAUDE.md")
_FOREIGN_SKILLS = (".claude/skills", ".agents/skills")
_NOT_COPIED = (".git", "node_modules")
_KEYS_WITH_PATHS = ("instructions", "plugin", "plugins", "skills")
_FILE_PLACEHOLDER = re.compile(r"\{file:([^}]+)\}")
_RELATIVE_IMPORT = re.compile(r"""["'](\.\.?/[^"'\n]+)["']""")
_SCRIPT_SUFFIXES = (".js", ".ts", ".mjs", ".mts", ".cjs", ".jsx", ".tsx")


class Copier:
    """One project becomes the output folder itself; several keep their places relative to each other."""

    def __init__(self, output: Path, found: Found) -> None:
        self.output = output.resolve()
        self.has_copied = False
        self._targets = {target.root: target for target in found.targets}
        roots = [target.root for target in found.targets if target.kind != "global"]
        self._top = Path(os.path.commonpath([*roots, *found.searched])) if roots else None
        if self.output.exists() and (not self.output.is_dir() or any(self.output.iterdir())):
            raise UsageError(f"--output: {output} is not an empty folder. Nothing is ever overwritten there.")
        for target in found.targets:
            inside = self.output.is_relative_to(target.root) and self.output.relative_to(target.root).parts
            if inside and (target.kind != "project" or ".opencode" in inside):
                raise UsageError(f"--output: {output} lies inside the configuration that is to be copied.")

    def copy(self, plan: Plan) -> Outcome:
        if plan.status == "failed":
            return Outcome(plan)
        target = self._targets[plan.root]
        copy = _Copy(target, plan, self._destination(target), self.output)
        try:
            copy.make()
        except BaseException as error:
            copy.remove()
            if not isinstance(error, OSError):
                raise
            detail = f"The copy could not be made: {error.strerror} ({error.filename or copy.destination})."
            return Outcome(with_findings(plan, [Finding("write-failed", ".", None, None, detail)]))
        self.has_copied = True
        return Outcome(plan, written=bool(plan.changes))

    def _destination(self, target: Target) -> Path:
        if self._top is None:
            return self.output
        if target.kind == "global":  # Laid out so that the output can serve as HOME.
            return self.output / ".config" / "opencode"
        return self.output / target.root.relative_to(self._top)


class _Copy:
    """Paths are relative to the root. Links become what they lead to, so that the copy stands alone."""

    def __init__(self, target: Target, plan: Plan, destination: Path, output: Path) -> None:
        self.destination = destination
        self._target, self._plan, self._output = target, plan, output
        self._files = DiskFiles(target, plan.changes)
        self._modes = {str(change.path): change.mode for change in plan.changes}
        self._seen: set[str] = set()
        self._made: list[Path] = []

    def make(self) -> None:
        root = self._target.root
        if self._target.kind == "project":
            names = (*_IN_A_START, *_FOREIGN_SKILLS)
            paths = [posixpath.join(start, name) for start in self._target.starts for name in names]
        else:
            paths = self._files.names("")
        planned = (*self._plan.files, *(change.path for change in self._plan.changes))
        paths += (path.relative_to(root).as_posix() for path in planned if path.is_relative_to(root))
        for path in paths:
            self._add(path, ())

    def remove(self) -> None:
        for path in reversed(self._made):
            with suppress(OSError):
                path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()

    def _add(self, path: str, above: tuple[str, ...]) -> None:
        files, real = self._files, self._files.resolve(path)
        if path in self._seen or posixpath.basename(path) in _NOT_COPIED or not files.exists(path):
            return
        self._seen.add(path)
        if files.leads_outside(posixpath.dirname(path)) or real in above or real == str(self._output):
            return
        if files.leads_outside(path):  # Not the project's to copy: it may be anything, such as a key.
            self._new(path).symlink_to(real)
        elif files.is_folder(path):
            for name in files.names(path):
                self._add(f"{path}/{name}", (*above, real))
        elif os.path.isfile(real) or real in self._modes:
            self._add_file(path, real)

    def _add_file(self, path: str, real: str) -> None:
        with suppress(FileNotFoundError):  # A link to a file that the plan removes.
            content = self._files.read_at_most(path)
            mode = stat.S_IMODE(self._modes.get(real) or os.stat(real).st_mode) | stat.S_IWUSR
            with open(self._new(path), "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(content)
            for needed in self._mentioned(path, content.decode(errors="replace")):
                self._add(needed, ())

    def _new(self, path: str) -> Path:
        new = self.destination / path
        for folder in reversed(new.parents):
            if not folder.is_dir():
                folder.mkdir()
                self._made.append(folder)
        self._made.append(new)
        return new

    def _mentioned(self, path: str, text: str) -> Iterator[str]:
        """Prompts, instructions, plugins and skills that a config file names, and what a script imports."""
        folder, name = posixpath.split(path)
        if name in CONFIG_FILES:
            mentions = [*_FILE_PLACEHOLDER.findall(text), *_listed_paths(text)]
        elif name.endswith(_SCRIPT_SUFFIXES):
            stems = [
                stem for hit in _RELATIVE_IMPORT.findall(text) for stem in (hit, hit.removesuffix(".js"))
            ]
            endings = ("", *_SCRIPT_SUFFIXES)
            mentions = [stem + ending for stem in stems if stem.strip("./") for ending in endings]
        else:
            return
        # Some paths are relative to the file, and some to the folder in which OpenCode starts.
        for base in {folder, folder.removesuffix(".opencode")}:
            for mention in mentions:
                pattern = posixpath.normpath(posixpath.join(base, mention))
                if pattern.partition("/")[0] not in ("", ".", "..", "~") and "\0" not in pattern:
                    yield pattern
                    matches = glob(pattern, root_dir=self._target.root, recursive=True)
                    yield from (m for m in sorted(matches) if set(_NOT_COPIED).isdisjoint(Path(m).parts))


def _listed_paths(config: str) -> list[str]:
    try:
        settings = parse_document(config, markdown=False).root.plain()
    except ParseError:
        return []
    return [text for key in _KEYS_WITH_PATHS for text in _strings(settings.get(key))]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
