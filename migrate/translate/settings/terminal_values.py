"""V1's terminal settings as cli.json spells them, by the rows of `mappings/terminal.toml`."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from ...opencode.translator.stock import default_keys
from ...opencode.translator.terminal import TerminalRow, keybind_names, terminal_facts
from ...syntax.tree import Entry, Node
from ..config_layers import as_map, has_placeholder

_INVALID = "V2 would discard the whole file for this value."
_NOT_SUBSTITUTED = "V2 does not substitute placeholders there."


class CliSetting(NamedTuple):
    entry: Entry
    to: tuple[str, ...]
    value: object
    imported_by_v2: bool = True
    """Whether V2's own import of tui.json gets it right."""


class LostSetting(NamedTuple):
    entry: Entry
    why: str
    is_needless: bool = False


def from_tui(entries: list[Entry]) -> Iterator[CliSetting | LostSetting]:
    """What the members of a tui.json give, lowest first."""
    for nested in entries:
        if nested.key != "tui":
            continue
        for result in _from_members(nested.node.members()):
            if isinstance(result, CliSetting):
                yield result._replace(imported_by_v2=False)
            else:
                yield result
    yield from _from_members([entry for entry in entries if entry.key != "tui"])


def from_preferences(saved: Node) -> list[CliSetting]:
    results: list[CliSetting | LostSetting] = []
    for key, row in terminal_facts().preferences.items():
        if entry := saved.get(key):
            results += _by_row(entry, row)
    return [result for result in results if isinstance(result, CliSetting)]


def is_v2s_default(setting: CliSetting) -> bool:
    if setting.to[0] == "keybinds":
        keys = "none" if setting.value is False else setting.value
        return keys == default_keys().get(setting.to[1])
    return any(
        ".".join(setting.to) == row.to and setting.value == row.default
        for row in terminal_facts().settings.values()
    )


def _from_members(entries: list[Entry]) -> Iterator[CliSetting | LostSetting]:
    for entry in entries:
        if entry.key == "disable_paste_summary":
            yield CliSetting(entry, ("prompt", "paste"), "full", imported_by_v2=False)
        elif entry.key == "keybinds" and entry.node.kind == "map":
            yield from map(_from_keybind, entry.node.members())
        elif entry.key not in ("$schema", "plugin", "plugin_enabled"):
            yield from _from_setting(entry, entry.key)
        switch = entry.node.get("enabled")
        if entry.key == "attention" and switch and switch.value is False:
            for key in ("notifications", "sound"):
                yield CliSetting(switch, ("attention", key), value=False, imported_by_v2=False)
    by_key = {entry.key: entry for entry in entries}
    yield from _from_plugins(by_key.get("plugin"), by_key.get("plugin_enabled"))


def _from_setting(entry: Entry, path: str) -> Iterator[CliSetting | LostSetting]:
    if row := terminal_facts().settings.get(path):
        yield from _by_row(entry, row)
    elif entry.node.kind == "map":
        for member in entry.node.members():
            yield from _from_setting(member, f"{path}.{member.key}")
    elif path != "attention.enabled":
        yield LostSetting(entry, "V2 has no such setting.")


def _by_row(entry: Entry, row: TerminalRow) -> Iterator[CliSetting | LostSetting]:
    value, to = entry.value, tuple(row.to.split("."))
    if isinstance(value, str) and has_placeholder(value):
        yield LostSetting(entry, _NOT_SUBSTITUTED)
    elif not _fits(value, row):
        yield LostSetting(entry, _INVALID)
    elif row.values is None:
        yield CliSetting(entry, to, value)
    else:
        if not isinstance(value, str):
            value = json.dumps(value)
        if value in row.values:
            yield CliSetting(entry, to, row.values[value])


def _fits(value: object, row: TerminalRow) -> bool:
    if isinstance(row.takes, tuple):
        return value in row.takes
    if isinstance(value, bool):
        return row.takes == "flag"
    if isinstance(value, str):
        return row.takes == "text"
    if not isinstance(value, int | float):
        return False
    if row.takes == "count":
        return isinstance(value, int) and value > 0
    if row.takes == "positive":
        return value >= 0.001
    return row.takes == "fraction" and 0 <= value <= 1


def _from_keybind(entry: Entry) -> CliSetting | LostSetting:
    name, value = keybind_names().get(entry.key), entry.value
    if name is None:
        return LostSetting(entry, "V2 has no such action.", is_needless=value is False or value == "none")
    if not _is_binding(value):
        return LostSetting(entry, _INVALID)
    if has_placeholder(str(value)):
        return LostSetting(entry, _NOT_SUBSTITUTED)
    imported_by_v2 = entry.key not in terminal_facts().keybinds.not_imported
    return CliSetting(entry, ("keybinds", name), value, imported_by_v2)


def _is_binding(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_key, value))
    return value is False or _is_key(value)


def _is_key(value: object) -> bool:
    return isinstance(value, str) or "key" in as_map(value) or "name" in as_map(value)


def _from_plugins(listed: Entry | None, switches: Entry | None) -> Iterator[CliSetting | LostSetting]:
    plugins: list[object] = []
    if listed:
        for item in listed.node.members():
            match item.value:
                case str(package):
                    plugins.append(package)
                case [str(package), dict(options)]:
                    plugins.append({"package": package, "options": options})
                case _:
                    yield LostSetting(item, _INVALID)
    if switches:
        for switch in switches.node.members():
            if switch.value:
                plugins.append(switch.key)
            else:
                plugins.append(f"-{switch.key}")
    entry = listed or switches
    if entry and plugins:
        yield CliSetting(entry, ("plugins",), plugins)
