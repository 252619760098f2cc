"""The copy of a set-up on which `verify` starts OpenCode."""

import json
import os
import posixpath
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..disk.files import DiskFiles
from ..opencode.behaviours import LIST_FILE
from ..opencode.file_names import as_system_name, as_text
from ..opencode.locations import home_folder
from ..opencode.sources import PROJECT_SWITCH, V2_PROJECT_SWITCH, variable_of
from ..setups import Place, Setup, Source
from ..syntax.documents import parse_document
from .disarm import DECIDING_KEYS, PLUGIN_KEYS, disarmed_agent, disarmed_config, without_placeholders
from .own_guards import guard_folders, list_for_verify
from .server import LiveError, clean_environment

_CONFIG_NAMES = ("opencode.json", "opencode.jsonc")
_CODE = re.compile(r"\.([cm]?[jt]sx?|json|wasm)$")
_NOT_CODE_FOLDERS = (".git", ".venv", "venv", "target", "__pycache__")


class Scratch:
    """Mirrors real paths below one folder, so that what lay above the project, or in home, still does."""

    def __init__(self, folder: Path, setup: Setup, files: DiskFiles) -> None:
        self._files = files
        self._mirror = folder / "files"
        self.programs = folder / "bin"
        self._real_home = home_folder() or Path("/no-home")
        self.home = self._in_mirror(self._real_home)
        self.global_folder = self.home / ".config/opencode"
        self.outside = self._mirror / "outside-the-project"
        self.project = self._located("")
        if setup.is_config_folder:
            self.project = self._mirror / "empty-project"
        self.setup = self.mirrored(setup)
        _refuse_configuration_above(folder)

    def mirrored(self, setup: Setup) -> Setup:
        """With no secret, and with the paths of the copy. Both the expectations and the files come from it.

        A rule for the real home folder has to reach the copy's, and one for `/tmp` must not.
        """
        home = as_text(self._real_home.as_posix())
        moved = (re.escape(path) for path in (home, f"/{self._mirror.parts[1]}") if path != "/")
        absolute = re.compile(rf"(?<![\w.*?~/}}-])(?=(?:{'|'.join(moved)})(?![\w.-]))")

        def copy(source: Source) -> Source:
            if source.place.is_managed:
                return source
            text = source.text
            if source.kind == "config":
                text = without_placeholders(text, os.environ, json.dumps(home)[1:-1])
            return replace(source, text=absolute.sub(lambda _: str(self._mirror), text))

        return replace(setup, sources=tuple(map(copy, setup.sources)), home=str(self.home))

    def folder_of(self, start: str) -> Path:
        return self.project / as_system_name(start)

    def _in_mirror(self, path: Path) -> Path:
        path = Path(os.path.abspath(path))
        return self._mirror / path.relative_to(path.anchor)

    def _located(self, path: str) -> Path:
        return self._in_mirror(Path(self._files.locate(path)))

    def copy_of(self, place: Place, path: str) -> Path:
        if place.kind == "global":
            return self.global_folder / as_system_name(path.removeprefix(place.path).lstrip("/"))
        return self._located(path)

    def variables(self) -> dict[str, str]:
        """Those that make OpenCode read the copy as it reads the set-up."""
        environment = self.setup.environment
        variables = {
            name: environment[name] for name in (PROJECT_SWITCH, V2_PROJECT_SWITCH) if name in environment
        }
        if profile := self.setup.profile:
            variables[variable_of("profile")] = str(self.copy_of(profile, profile.path))
        for source in self.setup.sources:
            if source.place.kind == "named":
                variables[variable_of("named")] = str(self._located(source.path))
        return variables

    def over_top_layers(self, config: Mapping[str, object]) -> dict[str, object]:
        """The server's own configuration joined with OPENCODE_CONFIG_CONTENT, whose place it takes."""
        joined: dict[str, object] = {}
        for source in self.setup.sources:
            if source.place.kind == "content":
                joined = parse_document(disarmed_config(source.text), markdown=False).root.plain()
        for key, value in config.items():
            below = joined.get(key)
            if isinstance(below, dict) and isinstance(value, dict):
                value = below | value
            joined[key] = value
        return joined

    def fill(self, *, with_plugins: bool) -> None:
        for folder in (self.home, self.outside, *(self.folder_of(start) for start in self.setup.starts)):
            folder.mkdir(parents=True, exist_ok=True)
        if self.setup.in_git and (git := shutil.which("git")):
            command = [git, "init", "--quiet", "--template=", str(self.project)]
            subprocess.run(command, env=clean_environment(self.home), capture_output=True)
        keep = DECIDING_KEYS
        if with_plugins:
            keep |= PLUGIN_KEYS
            self._copy_code()
            self._link_cached_packages()
            self._free_the_helper()
        guards = [folder for folder in guard_folders(self.setup) if folder.files and not with_plugins]
        for ours in guards:
            for name, code in ours.files.items():
                write(self.copy_of(ours.source.place, f"{ours.path}/{name}"), code.encode())
        for source in self.setup.sources:
            if source.place.is_variable or source.place.is_managed:
                continue  # OpenCode reads the machine's own managed folder, whatever its home.
            if source.kind == "config":
                plugins = [folder.spec for folder in guards if folder.source is source]
                text = disarmed_config(source.text, keep, plugins)
            elif source.kind in ("agent", "mode"):
                text = disarmed_agent(source.text)
            elif source.kind == "skill":
                text = source.text
            else:
                continue
            write(self.copy_of(source.place, source.path), text.encode("utf-8", "surrogateescape"))

    def _copy_code(self) -> None:
        """Config folders whole, and from the rest of the project whatever a plugin could import."""
        for place in self.setup.places:
            is_config_folder = place.kind in ("global", "profile") or place.path.endswith(".opencode")
            if not is_config_folder and place.path:
                continue
            for path in self._walk(place.path, ()):
                copy = self.copy_of(place, path)
                if copy.name in _CONFIG_NAMES or os.path.lexists(copy):
                    continue
                if copy.name == "node_modules":
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.symlink_to(self._files.resolve(path))
                elif is_config_folder or _CODE.search(path):
                    content = self._files.read(path)
                    if content is not None:
                        write(copy, content)

    def _free_the_helper(self) -> None:
        for folder in guard_folders(self.setup):
            if folder.files:
                listed = json.dumps(list_for_verify(self.setup, folder.path))
                write(self.copy_of(folder.source.place, f"{folder.path}/{LIST_FILE}"), listed.encode())

    def _link_cached_packages(self) -> None:
        """So that the releases are tried which the user runs. OpenCode changes no copy that it has made."""
        cache = Path(os.environ.get("XDG_CACHE_HOME") or self._real_home / ".cache") / "opencode"
        copies = [cache / "packages", *cache.glob("npm/[!@]*/[0-9]*"), *cache.glob("npm/@*/*/[0-9]*")]
        for copy in filter(Path.is_dir, copies):
            link = self.home / ".cache/opencode" / copy.relative_to(cache)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(copy)

    def _walk(self, folder: str, above: tuple[str, ...]) -> Iterator[str]:
        real = self._files.resolve(folder)
        if real in above or self._mirror.parent == Path(real):
            return
        for name in self._files.names(folder):
            path = posixpath.join(folder, name)
            if name == "node_modules" or not self._files.is_folder(path):
                yield path
            elif name not in _NOT_CODE_FOLDERS:
                yield from self._walk(path, (*above, real))

    def holds(self, path: Path) -> bool:
        """Whether a file tool may be pointed at a path: in the copy, and none of OpenCode's own files."""
        real = Path(os.path.realpath(path))
        if real != path or not real.is_relative_to(self._mirror):
            return False
        base = self._mirror
        if real.is_relative_to(self.project):
            base = self.project
        elif real.is_relative_to(self.home):
            base = self.home
        return not re.search(r"opencode|(^|/)\.git(/|$)", real.relative_to(base).as_posix(), re.I)

    def shown(self, text: str) -> str:
        """With the user's own paths for those of the copy."""
        return text.replace(str(self._mirror), "")

    def named(self, text: str) -> str:
        """With files named as findings name them: from the project, or from home."""
        text = text.replace(f"file://{self._mirror}", str(self._mirror))
        return self.shown(text.replace(f"{self.project}/", "").replace(f"{self.home}/", "~/"))


def _refuse_configuration_above(folder: Path) -> None:
    for parent in folder.parents:
        for name in (*_CONFIG_NAMES, ".opencode"):
            if (parent / name).exists():
                raise LiveError(
                    f"OpenCode would read {parent / name}, which lies above the scratch folder. "
                    "Set TMPDIR to a folder that has no OpenCode configuration above it."
                )


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
