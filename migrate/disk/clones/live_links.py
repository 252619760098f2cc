"""Links that would lead nowhere after a migration, or that keep V2 from its files."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...findings import Finding
from ...opencode.behaviours import ENTRY_FILE
from ...opencode.locations import global_folder
from ...outcomes import file_name
from ...plans import Change, Target
from ...setups import Setup
from ..files import DiskFiles, raise_unless_absent
from ..layouts import CONFIG_FILES

_CODE_FOLDER = "v1-bridge"


def link_findings(target: Target, changes: Sequence[Change]) -> Iterator[Finding]:
    if target.kind == "global":
        return
    gone, new = [], []
    for change in changes:
        if change.moved_from or change.after is None:
            gone.append(change.moved_from or change.path)
        is_new_in_folder = change.before is None and target.kind == "folder"
        if is_new_in_folder and not change.path.is_relative_to(target.root / _CODE_FOLDER):
            new.append(change.path)
    if not gone and not new:
        return
    links = _links_by_pointee()
    written = [change.path for change in changes if change.after is not None]
    for pointee, link in links.items():
        is_emptied = pointee.is_dir() and _holds_any(pointee, gone) and not _holds_any(pointee, written)
        if pointee in gone or is_emptied:
            detail = f"It has to move, and {file_name(link, target.root)} would then lead nowhere."
            yield Finding("linked-from-global", file_name(pointee, target.root), 1, None, detail)
    if any(pointee.is_relative_to(target.root) for pointee in links):
        for path in new:
            if links.keys().isdisjoint(path.parents):
                yield Finding("not-linked", file_name(path, target.root), 1, None, "The file is new.")


def unlinked_code(target: Target, changes: Sequence[Change]) -> Iterator[Finding]:
    """Where the global folder has the config file of `target` by a link, but not the code that it names."""
    top = global_folder()
    if top is None or not any((top / name).resolve() == target.root / name for name in CONFIG_FILES):
        return
    files = DiskFiles(target, changes)
    for name in files.names(_CODE_FOLDER):
        path = f"{_CODE_FOLDER}/{name}"
        if not files.exists(str(top / path)):
            yield Finding(
                "not-linked", _CODE_FOLDER, None, None, "V2 runs none of its code until it is linked."
            )
            return


def code_behind_file_links(setup: Setup) -> Iterator[Finding]:
    """V2 silently skips a plugin whose entry file lies outside its folder, as after `stow --no-folding`."""
    files = setup.files
    for place in setup.places:
        if place.is_variable:
            continue
        code = place.join(_CODE_FOLDER)
        for name in files.names(code):
            folder = f"{code}/{name}"
            entry = f"{folder}/{ENTRY_FILE}"
            if files.is_link(entry) and not Path(files.resolve(entry)).is_relative_to(files.resolve(folder)):
                detail = "It is a link out of its folder, so V2 does not load this code."
                advice = f"Link the folder {code} as a whole, in place of its files."
                yield Finding("guard-code-dead", entry, None, None, detail, advice)


def _holds_any(folder: Path, paths: Sequence[Path]) -> bool:
    return any(folder in path.parents for path in paths)


def _links_by_pointee() -> dict[Path, Path]:
    top = global_folder()
    if top is None:
        return {}
    return links_in(top)


def links_in(top: Path) -> dict[Path, Path]:
    """Each link at any depth, by what it leads to."""
    links: dict[Path, Path] = {}
    for folder, folders, files in os.walk(
        top, onerror=lambda error: raise_unless_absent(error, error.filename)
    ):
        folders[:] = [name for name in folders if name not in ("node_modules", ".git")]
        for name in folders + files:
            path = Path(folder, name)
            if path.is_symlink():
                links[Path(os.path.realpath(path))] = path
    return links
