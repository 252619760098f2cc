"""`mappings/terminal.toml`: V1's terminal settings and their places in V2's cli.json."""

from collections.abc import Mapping
from functools import cache
from typing import Literal

from ..tables import Record, load


class TerminalRow(Record):
    """The head of the table explains the columns."""

    to: str
    takes: Literal["text", "flag", "count", "positive", "fraction"] | tuple[str, ...]
    source: str
    values: Mapping[str, str] | None = None
    default: bool | int | None = None


class Keybinds(Record):
    dotted: tuple[str, ...]
    unchanged: tuple[str, ...]
    no_equivalent: tuple[str, ...]
    renamed: Mapping[str, str]
    not_imported: Mapping[str, str]


class TerminalFacts(Record):
    sources: Mapping[str, str]
    schema: str
    settings: Mapping[str, TerminalRow]
    preferences: Mapping[str, TerminalRow]
    keybinds: Keybinds


@cache
def terminal_facts() -> TerminalFacts:
    return load("terminal", TerminalFacts)


@cache
def keybind_names() -> Mapping[str, str]:
    """V2's name for each of V1's that has one."""
    keybinds = terminal_facts().keybinds
    dotted = {name: name.replace("_", ".") for name in keybinds.dotted}
    unchanged = {name: name for name in keybinds.unchanged}
    return {**dotted, **unchanged, **keybinds.renamed, **keybinds.not_imported}


class ThemeFacts(Record):
    sources: Mapping[str, str]
    stand_ins: Mapping[str, str]


@cache
def theme_stand_ins() -> Mapping[str, str]:
    """From `mappings/themes.toml`."""
    return load("themes", ThemeFacts).stand_ins
