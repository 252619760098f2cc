"""Gathers the texts of a project that the model is sent."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from ...setups import Files, Setup, Source, once_for_each_setup
from ...syntax.limits import MAX_FILE_BYTES
from ...syntax.tree import Entry
from ..config_layers import strings
from ..dialects import dialects_of
from ..files.included_files import FILE_PLACEHOLDER

MAX_LISTINGS = 2_000
"""Of folders, for all patterns under `instructions`."""
_SECTIONS = ("agent", "mode", "agents", "command", "commands")
_PROMPT_KEYS = ("prompt", "system", "template")
_FALLBACKS = ("CLAUDE.md", "CONTEXT.md")


class PromptFile(NamedTuple):
    path: str
    text: str
    start: str
    source: Source | None = None
    """None for a file that is a prompt as a whole."""


class Prompt(NamedTuple):
    text: str
    offset: int
    """In its file. Each character has its place there, so a JSON string's escapes are only blanked."""


class ToolMention(NamedTuple):
    """A name of V1's, for a tool or for one of its arguments."""

    tool: str
    offset: int
    word: str
    new_word: str
    """Empty where a rename could change the meaning."""
    is_forbidden: bool = False
    """The prompt tells the model not to make the call."""


class PromptFiles(NamedTuple):
    files: list[PromptFile]
    unsearched: dict[str, str]
    """Files and patterns beyond a limit, with the reason."""


def prompts_in(file: PromptFile) -> Iterator[Prompt]:
    if file.source is None:
        yield Prompt(file.text, 0)
    elif file.source.kind != "config":
        body = file.source.document.body
        yield Prompt(body, len(file.text) - len(body))
    elif entries := list(_prompt_entries(file.source)):
        line_starts = [0, *(newline.end() for newline in re.finditer("\n", file.text))]
        for entry in entries:
            spelling = entry.node.text or ""
            start = line_starts[(entry.line or 1) - 1]
            # Another key on the line may have the same value.
            offset = file.text.find(spelling, max(start, file.text.find(f'"{entry.key}"', start)))
            if offset >= 0:
                yield Prompt(re.sub(r"\\(?:u....|.)", _blanked, spelling[1:-1]), offset + 1)
                line_starts[(entry.line or 1) - 1] = offset + len(spelling)


def _blanked(escape: re.Match[str]) -> str:
    return {"\\n": " \n", '\\"': '""'}.get(escape[0], " " * len(escape[0]))


def _prompt_entries(config: Source) -> Iterator[Entry]:
    """In the file's order."""
    for section in config.document.root.entries:
        if section.key in _SECTIONS:
            for definition in section.node.entries:
                for entry in definition.node.entries:
                    if entry.key in _PROMPT_KEYS and type(entry.node.value) is str:
                        yield entry


@once_for_each_setup
def prompt_files(setup: Setup) -> PromptFiles:
    """The project's own, as they stand."""
    own = [source for source in setup.sources if not source.personal]
    files = {
        source.path: PromptFile(source.path, source.text, source.place.start or "", source) for source in own
    }
    search = _PatternSearch(setup.files)
    unsearched = {}
    for path, start in _further_paths(setup, own, search):
        if path in files or path.startswith(("/", "~", "..")):
            continue
        try:
            content = setup.files.read(path) or b""
        except OSError as error:
            unsearched[path] = f"It cannot be read: {error.strerror}."
            continue
        if len(content) > MAX_FILE_BYTES:
            unsearched[path] = f"It is larger than the limit of {MAX_FILE_BYTES:,} bytes."
        elif content:
            files[path] = PromptFile(path, content.decode("utf-8", "surrogateescape"), start)
    return PromptFiles(list(files.values()), unsearched | search.unsearched)


def _further_paths(setup: Setup, own: list[Source], search: "_PatternSearch") -> Iterator[tuple[str, str]]:
    """Each with the start folder in which it counts."""
    for start in setup.starts:
        yield _instruction_file(setup, start), start
    for path in setup.inner_agents_files:
        yield path, ""
    for folder in setup.inner_instructions:
        yield _instruction_file(setup, folder), ""
    for config in own:
        if config.kind != "config":
            continue
        start = config.place.start or ""
        if "{file:" in config.text:
            for entry in _prompt_entries(config):
                for path in FILE_PLACEHOLDER.findall(entry.value):
                    yield _inside(setup, config.place.path, path), start
        for pattern in strings(config.document.root.value_at("instructions")):
            if "://" not in pattern:
                for path in search.matches(_inside(setup, start, pattern), config.path):
                    yield path, start


def _instruction_file(setup: Setup, folder: str) -> str:
    """The one that V1 read. Once a project is native, `instructions` names a fallback that counts."""
    usual = posixpath.join(folder, "AGENTS.md")
    if not setup.files.exists(usual):
        for name in _FALLBACKS:
            path = posixpath.join(folder, name)
            if setup.files.exists(path) and dialects_of(setup) != {"native"}:
                return path
    return usual


def _inside(setup: Setup, folder: str, path: str) -> str:
    if setup.is_config_folder:
        path = path.removeprefix("~/.config/opencode/")
    if path.startswith("~"):
        return path
    return posixpath.normpath(posixpath.join(folder, path))


class _PatternSearch:
    def __init__(self, files: Files) -> None:
        self.unsearched: dict[str, str] = {}
        self._files = files
        self._listings = 0

    def matches(self, pattern: str, config: str) -> Iterator[str]:
        if not pattern.startswith(("/", "~", "..")):
            yield from self._below("", pattern.split("/"), config)

    def _below(self, folder: str, parts: list[str], config: str) -> Iterator[str]:
        if not parts:
            yield folder
            return
        part, *rest = parts
        if not re.search(r"[*?\[]", part):
            yield from self._below(posixpath.join(folder, part), rest, config)
            return
        if part == "**":
            yield from self._below(folder, rest or ["*"], config)
        for name in self._names(folder, config):
            path = posixpath.join(folder, name)
            if part != "**":
                if fnmatchcase(name, part):
                    yield from self._below(path, rest, config)
            elif self._is_entered(path, name):
                yield from self._below(path, parts, config)

    def _is_entered(self, path: str, name: str) -> bool:
        if name.startswith(".") or name == "node_modules":
            return False
        return self._files.is_folder(path) and not self._files.is_link(path)

    def _names(self, folder: str, config: str) -> list[str]:
        self._listings += 1
        if self._listings > MAX_LISTINGS:
            self.unsearched[config] = (
                f"Its `instructions` are followed through {MAX_LISTINGS:,} folders only."
            )
            return []
        try:
            return self._files.names(folder)
        except OSError as error:
            self.unsearched[folder] = f"It cannot be listed: {error.strerror}."
            return []
