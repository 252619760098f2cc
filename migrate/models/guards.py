"""The generated guards that V2 loads from a set-up, and what they add to its decisions."""

import json
import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..opencode.behaviours import ENTRY_FILE, LIST_FILE, REPEATS, SHELL_HOME, SUBFOLDER, behaviours
from ..opencode.patterns import matches
from ..setups import Files, Source
from ..syntax.tree import Entry
from .rules import Block, Reading, Rule

_PLUGIN_ID = "v1.behaviours.000000"
_ASK_ON_REPEATS = Block(2, [Rule("doom_loop", "*", "ask")], "built-in")


def loaded_guards(files: Files, stack: Iterable[Source]) -> dict[str, list[str]]:
    """The folders from which each guard is loaded: it is listed there, and has all of its files."""
    folders: list[str] = []
    for source in stack:
        if source.kind != "config":
            continue
        for item in source.document.root.members_at("plugins"):
            if folder := behaviours_folder(source, item):
                folders.append(folder)
            elif _switches_them_off(item.value):
                folders.clear()
    guards: dict[str, list[str]] = {}
    for folder in folders:
        for name in guards_in(files, folder):
            guards.setdefault(name, []).append(folder)
    return guards


def behaviours_folder(source: Source, item: Entry) -> str:
    """The folder of generated behaviours that an item of `plugins` names. Empty for any other item."""
    spec = (item.node.get("package") or item).value
    if not isinstance(spec, str) or not spec.startswith(("./", "../")):
        return ""
    folder = posixpath.normpath(posixpath.join(posixpath.dirname(source.path), spec))
    if f"/{folder}".endswith(f"/{SUBFOLDER}"):
        return folder
    return ""


def _switches_them_off(item: object) -> bool:
    return isinstance(item, str) and item.startswith("-") and matches(item[1:], _PLUGIN_ID)


def listed_in(files: Files, folder: str) -> dict[str, object]:
    """The data of each behaviour that a folder lists. Nothing is counted on from a damaged list."""
    try:
        listed = json.loads(files.read(f"{folder}/{LIST_FILE}") or b"{}")
    except (ValueError, RecursionError):
        return {}
    if not isinstance(listed, dict):
        return {}
    return listed


def has_its_files(name: str, files: Files, folder: str) -> bool:
    return all(files.read(f"{folder}/{file}") for file in (ENTRY_FILE, *behaviours()[name].files))


def guards_in(files: Files, folder: str) -> Iterator[str]:
    listed = listed_in(files, folder)
    for name, behaviour in behaviours().items():
        if behaviour.is_guard and name in listed and has_its_files(name, files, folder):
            yield name


def as_guarded(reading: Reading) -> Reading:
    """With the rules that the guards go by. A call gets the stricter of this decision and V2's own."""
    if SHELL_HOME not in reading.guards and REPEATS not in reading.guards:
        return reading
    guarded: dict[Block, Block] = {}

    def as_read(written: tuple[Block, ...]) -> tuple[Block, ...]:
        blocks = list(written)
        if SHELL_HOME in reading.guards:
            for block in blocks:
                if block not in guarded:
                    guarded[block] = Block(block.version, _with_home_expanded(block.rules), block.level)
            blocks = [guarded[block] for block in blocks]
        if REPEATS in reading.guards:
            blocks.insert(1, _ASK_ON_REPEATS)
        return tuple(blocks)

    agents = {}
    for name, agent in reading.agents.items():
        agents[name] = replace(agent, blocks=as_read(agent.blocks), held=tuple(map(as_read, agent.held)))
    return replace(reading, agents=agents)


def _with_home_expanded(rules: Iterable[Rule]) -> Iterator[Rule]:
    for rule in rules:
        yield rule
        if not matches(rule.action, "shell"):
            continue
        if rule.resource == "~" or rule.resource.startswith("~/"):
            rest = rule.resource.removeprefix("~")
        elif rule.resource.startswith("$HOME"):
            rest = rule.resource.removeprefix("$HOME")
        else:
            continue
        yield rule._replace(action="shell", resource="{env:HOME}" + rest, exception="home-in-shell")
