"""The generated guards that `verify` may run unasked: those whose every file is as ocmigrate ships it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from ..findings import Finding
from ..models.guards import behaviours_folder, guards_in, listed_in
from ..opencode.behaviours import ENTRY_FILE, LIST_FILE, V1_RULES, behaviours
from ..setups import Setup, Source
from ..translate.generated.signed_files import shipped, text_at

HELPER = "ocmigrate-verify"
"""An agent that may do everything. It shows that a refusal comes from a rule, not from a broken server."""


@dataclass(frozen=True)
class GuardFolder:
    source: Source
    """The config file that names it."""
    spec: object
    """Its item in `plugins`."""
    path: str
    files: dict[str, str]
    """What the copy gets: ocmigrate's own texts, and a list with no other behaviour."""
    foreign: list[str]
    """The files that differ from ours, whose guards are left out."""


def guard_folders(setup: Setup) -> Iterator[GuardFolder]:
    for source in setup.sources:
        if source.kind != "config":
            continue
        for item in source.document.root.members_at("plugins"):
            if path := behaviours_folder(source, item):
                yield GuardFolder(source, item.value, path, *_checked_files(setup, path))


def _checked_files(setup: Setup, folder: str) -> tuple[dict[str, str], list[str]]:
    ours = shipped("behaviours")
    listed: dict[str, object] = {}
    files: dict[str, str] = {}
    foreign: list[str] = []
    for guard in guards_in(setup.files, folder):
        names = (ENTRY_FILE, *behaviours()[guard].files)
        differing = [name for name in names if text_at(setup.files, f"{folder}/{name}") != ours[name]]
        foreign += differing
        if not differing:
            listed[guard] = {}
            if guard == V1_RULES:  # No other needs any data.
                listed[guard] = list_for_verify(setup, folder)[guard]
            files |= {name: ours[name] for name in names}
    if listed:
        files[LIST_FILE] = json.dumps(listed)
    return files, list(dict.fromkeys(foreign))


def list_for_verify(setup: Setup, folder: str) -> dict[str, object]:
    """Of a folder that has a guard. The helper is freed from the rules that hold for all other agents."""
    listed = listed_in(setup.files, folder)
    held = listed.get(V1_RULES)
    if isinstance(held, dict) and isinstance(held.setdefault("agents", {}), dict):
        held["agents"][HELPER] = []
    return listed


def code_left_out(setup: Setup) -> Iterator[Finding]:
    for folder in guard_folders(setup):
        for name in folder.foreign:
            detail = "It differs from what this ocmigrate writes, so its guard was not run."
            yield Finding("verify-code-left-out", f"{folder.path}/{name}", 1, None, detail)
