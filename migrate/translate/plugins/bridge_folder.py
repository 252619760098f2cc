"""One `v1-bridge` folder: the wrappers that it has, and the changes that it needs."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache

from ...findings import Finding
from ...setups import Place
from ..generated.plugin_lists import relative
from ..generated.signed_files import FOLDER, content_of, is_edited, needs_writing, text_at
from ..job import Job
from . import paths
from .generated import TOASTS, Wrapper, runtime
from .modules import Module
from .survey import FoundModule, is_path

_OWN_IMPORT = re.compile(r"""^(?:import|export) .* from ["'](\.[^"']+)["']""", re.M)
_FIRST_VERSION_MARK = "const UNBRIDGED"
_PLUGIN_PART = "plugins.js"
_PACKAGE_PART = "packages.js"
"""The bridge imports each of these two only for a wrapper that needs it."""

Identity = tuple[str, str]
"""A module's real path or its package, and the name that it has as a tool."""


@lru_cache(maxsize=128)
def _imports(name: str, text: str) -> frozenset[str]:
    """The other files of the bridge that one of them imports."""
    folder = posixpath.dirname(name)
    return frozenset(paths.join(folder, specifier) for specifier in _OWN_IMPORT.findall(text))


class BridgeFolder:
    def __init__(self, job: Job, place: Place) -> None:
        self._job = job
        self._files = job.setup.files
        self._place = place
        self.path = place.join(FOLDER)
        self.wrappers: dict[str, Wrapper] = {}
        """By the path of their folders."""
        for name in self._files.names(self.path):
            folder = f"{self.path}/{name}"
            text = self._text(self.file_of(folder))
            if wrapper := Wrapper.read(text or ""):
                self.wrappers[folder] = wrapper
            if text is not None and is_edited(text):
                self._report_edit(self.file_of(folder))

    @staticmethod
    def file_of(folder: str) -> str:
        return f"{folder}/index.js"

    def _text(self, path: str) -> str | None:
        return text_at(self._files, path)

    def _report_edit(self, path: str) -> None:
        self._job.findings.append(Finding("bridge-edited", path, 1, None, "It is left as it is."))

    @property
    def may_write(self) -> bool:
        return self._job.options.bridge and self._files.writable(self.path)

    @property
    def is_complete(self) -> bool:
        """Whether the bridge that is there, of whichever version, has every file that it imports."""
        return all(self._text(f"{self.path}/{name}") is not None for name in self._needed(self._own_text))

    @property
    def is_current(self) -> bool:
        """False where an edited file holds the bridge at the first version, which has no separate parts."""
        present = self._own_text("bridge.js")
        return present is None or _PACKAGE_PART in present or not self._edited_files()

    def _own_text(self, name: str) -> str | None:
        return self._text(f"{self.path}/{name}")

    def _needed(self, text_of: Callable[[str], str | None]) -> list[str]:
        """The files of a version of the bridge that these wrappers use."""
        wrappers = [wrapper for wrapper in self.wrappers.values() if not wrapper.native]
        parts = {
            _PLUGIN_PART: any(not wrapper.tool for wrapper in wrappers),
            _PACKAGE_PART: any(wrapper.install for wrapper in wrappers),
        }
        start = text_of("bridge.js") or ""
        needed = ["bridge.js", *(name for name, is_used in parts.items() if is_used and name in start)]
        for name in needed:
            needed += sorted(_imports(name, text_of(name) or "").difference(needed))
        return needed

    @cached_property
    def stays_at_first_version(self) -> bool:
        """Whether this run leaves the bridge of 0.1.0 in place, which carries less."""
        if _FIRST_VERSION_MARK not in (self._text(f"{self.path}/bridge.js") or ""):
            return False
        return not self.may_write or bool(self._edited_files())

    def _edited_files(self) -> list[str]:
        texts = {name: self._text(f"{self.path}/{name}") for name in runtime()}
        return [f"{self.path}/{name}" for name, text in texts.items() if text is not None and is_edited(text)]

    def source_of(self, folder: str) -> str:
        """The path or the package that a wrapper imports."""
        source = self.wrappers[folder].source
        if not is_path(source):
            return source
        written = paths.join(folder, source)
        if self._is_within_place(written):
            return written
        return paths.join(self._real(folder), source)

    def _is_within_place(self, path: str) -> bool:
        """Such a path is spelt the same from a wrapper, even if the place is a link."""
        return path.startswith(self._place.join("")) and not paths.is_outside(path)

    def _real(self, path: str) -> str:
        return paths.real(self._files, path)

    def identity(self, source: str, *, is_package: bool, tool: str = "") -> Identity:
        if is_package:
            return f"npm:{paths.package_name(source)}", tool
        return self._real(source), tool

    def identity_of(self, folder: str) -> Identity:
        wrapper = self.wrappers[folder]
        return self.identity(
            self.source_of(folder), is_package=not is_path(wrapper.source), tool=wrapper.tool
        )

    def find(self, found: FoundModule) -> str | None:
        wanted = self.identity(found.source, is_package=found.origin == "package", tool=found.tool)
        for folder in self.wrappers:
            if self.identity_of(folder) == wanted:
                return folder
        return None

    def wrap(self, found: FoundModule, module: Module, name: str) -> str:
        """Writes or updates the wrapper of a module, and returns its folder."""
        folder = self.find(found) or self._free_folder(found, name)
        wrapper = self.wrappers.get(folder) or Wrapper(self._spelling(found, folder), found.tool)
        wrapper = replace(
            wrapper,
            guard=module.guard,
            screens=module.screens,
            helpers=tuple(module.helpers),
            native=module.native,
            unread=module.unread,
        )
        if found.spec and found.spec != wrapper.install:
            wrapper = replace(wrapper, source=found.source, install=found.spec)
            if not is_edited(self._text(self.file_of(folder)) or wrapper.text()):
                self._job.written[self.file_of(folder)] = wrapper.text().encode()
        self.wrappers[folder] = wrapper
        self._update(self.file_of(folder), wrapper.text())
        if module.may_show_toasts and self.is_current:
            self._update(f"{folder}/tui.js", TOASTS)
        else:
            self._remove_toasts(folder)
        return folder

    def _remove_toasts(self, folder: str) -> None:
        text = self._text(f"{folder}/tui.js")
        if text is not None and not is_edited(text):
            self._job.deleted.add(f"{folder}/tui.js")

    def _spelling(self, found: FoundModule, folder: str) -> str:
        if found.origin == "package":
            return found.source
        if not self._is_within_place(found.source) and not paths.is_outside(self._real(folder)):
            folder = self._real(folder)
        source = found.source
        if posixpath.isabs(source) and not paths.is_outside(self._real(source)):
            source = self._real(source)  # A relative path works in every checkout.
        return relative(source, folder)

    def _free_folder(self, found: FoundModule, name: str) -> str:
        # The prefix keeps a name such as `env` or `build` clear of the usual .gitignore patterns.
        word = re.sub(r"[^a-z0-9]+", "-", name.lower())[:50].strip("-") or "module"
        first = f"{self.path}/plugin-{word}"
        if found.tool:
            first = f"{self.path}/tool-{word}"
        folder, number = first, 1
        while folder in self.wrappers or self._files.exists(self.file_of(folder)):
            number += 1
            folder = f"{first}-{number}"
        return folder

    def _update(self, path: str, text: str) -> None:
        if needs_writing(self._text(path), text):
            self._job.written[path] = content_of(text)

    def remove(self, folder: str) -> bool:
        """False for an edited wrapper, which stays."""
        if is_edited(self._text(self.file_of(folder)) or ""):
            return False
        self._job.deleted.add(self.file_of(folder))
        self._remove_toasts(folder)
        del self.wrappers[folder]
        return True

    def finish(self) -> None:
        """Writes, updates or removes the bridge itself, as the wrappers need."""
        texts = {f"{self.path}/{name}": text for name, text in runtime().items()}
        present = [path for path in texts if self._text(path) is not None]
        edited = self._edited_files()
        for path in edited:
            self._report_edit(path)
        if not self.may_write:
            return
        if any(not wrapper.native for wrapper in self.wrappers.values()):
            needed = {f"{self.path}/{name}" for name in self._needed(runtime().get)}
            for path in sorted(needed):
                # Its files belong to one version.
                if not edited or (path not in present and not self.is_complete):
                    self._update(path, texts[path])
            if not edited:
                self._job.deleted.update(set(present) - needed)
                self._job.deleted.update(self._left_by_other_versions())
        elif not edited and any(path.startswith(self.path + "/") for path in self._job.deleted):
            self._job.deleted.update(present)

    def _left_by_other_versions(self) -> list[str]:
        others = (f"{self.path}/{name}" for name in self._files.names(self.path) if name not in runtime())
        return [path for path in others if not is_edited(self._text(path) or "")]
