"""The outside folders that V1 let agents into without any rule: references, and each skill's own."""

import posixpath
from collections.abc import Iterator, Sequence

from ...opencode.platforms import has_drive
from ...setups import Files, Setup, Source
from ...syntax.tree import Entry
from ..rules import Rule
from .clones import clone_folder
from .references import opened_references

_NEVER_SEARCHED = (".", "node_modules")


def opened_by_v1(setup: Setup, start: str, sources: Sequence[Source]) -> Iterator[Rule]:
    """`sources` are those that V1 reads, lowest first."""
    configs = [source for source in sources if source.kind == "config"]
    for folder in (*_skill_folders(setup, start, configs), *_references(setup, configs)):
        yield Rule("external_directory", posixpath.join(folder, "*"), "allow")


def folders_with_skills(files: Files, folder: str, above: tuple[str, ...] = ()) -> Iterator[str]:
    """The outermost ones at or below a folder. `above` holds the real folders on the way, to end a loop."""
    real = files.resolve(folder)
    if real in above:
        return
    try:
        names = files.names(folder)
        below = [f"{folder}/{name}" for name in names if not name.startswith(_NEVER_SEARCHED)]
        folders = list(filter(files.is_folder, below))
    except OSError:
        return  # OpenCode finds no skill there either.
    if "SKILL.md" in names:
        yield folder
        return
    for inner in folders:
        yield from folders_with_skills(files, inner, (*above, real))


def _skill_folders(setup: Setup, start: str, configs: Sequence[Source]) -> Iterator[str]:
    named: list[Entry] = []
    for source in configs:
        if paths := source.document.root.entry_at("skills", "paths"):
            named = paths.node.members()
    base: str | None = start
    if setup.is_config_folder:
        base = None  # It counts from whichever project is open.
    for item in named:
        folder = _outside_folder(setup, item.value, base)
        if folder and setup.files:
            yield from folders_with_skills(setup.files, folder)


def _references(setup: Setup, configs: Sequence[Source]) -> Iterator[str]:
    for source, entry in opened_references(setup, configs):
        path = entry.node.value_at("path")
        if isinstance(entry.value, str) and entry.value.startswith((".", "/", "~")):
            path = entry.value
        local = _outside_folder(setup, path, posixpath.dirname(source.path))
        if folder := local or clone_folder(entry.value):
            yield folder


def _outside_folder(setup: Setup, path: object, base: str | None) -> str:
    """As an absolute path or from `~`. Empty if it lies in the project, or is not known."""
    if not isinstance(path, str):
        return ""
    path = path.replace("\\", "/").replace("{env:HOME}/", "~/")
    if path.startswith(("/", "~/")) or has_drive(path):
        return posixpath.normpath(path)
    if base is None or "{" in path or not setup.files:
        return ""
    path = posixpath.normpath(posixpath.join(base, path))
    if path.startswith(("/", "~/")):
        return path
    if path.partition("/")[0] != ".." and not setup.is_config_folder:
        return ""
    root = setup.files.resolve("").replace("\\", "/")
    return posixpath.normpath(posixpath.join(root, path))
