"""Terminal settings. V2 has one file for them, the global cli.json, and its own import misses some."""

import posixpath

from ...findings import Finding
from ...masking import show
from ...opencode.translator.terminal import terminal_facts
from ...syntax.documents import Document, parse_document
from ...syntax.tree import Entry, Node, ParseError
from ..fields import shown
from ..job import Draft, Job
from .terminal_values import CliSetting, from_preferences, from_tui, is_v2s_default

_OLD_KEYS = ("theme", "keybinds", "tui")
_TUI_FILES = ("tui.json", "tui.jsonc")
_CLI_FILE = "cli.json"
_PROJECT_FILE = ".opencode/cli.json"
_VARIABLE = "OPENCODE_CLI_CONFIG_CONTENT"
_PREFERENCES = "~/.local/state/opencode/kv.json"
_Sources = list[tuple[str, list[Entry]]]
"""The terminal settings of each file, lowest first."""


def translate(job: Job) -> None:
    old = _old_keys(job)
    files = _tui_files(job)
    sources = [(draft.source.path, [entry]) for draft, entry in old]
    sources += [(path, document.root.members()) for path, document in files.items()]
    if not sources:
        return
    if job.setup.is_config_folder:
        moved = _write_cli_file(job, sources)
    else:
        moved = _write_for_project(job, sources, has_old_keys=bool(old))
    for draft, entry in old:
        if moved:
            job.set_aside("terminal-moved", draft, entry, "V2 reads such settings from cli.json.")
        else:
            job.set_aside("terminal-setting", draft, entry)
    if not moved:
        _report_unread_files(job, files)


def _old_keys(job: Job) -> list[tuple[Draft, Entry]]:
    """The terminal settings that stand in config files."""
    old = []
    for draft in job.own("config"):
        for key in _OLD_KEYS:
            if entry := draft.root.get(key):
                old.append((draft, entry))
        paste = draft.root.entry_at("experimental", "disable_paste_summary")
        if paste and paste.value is True:
            old.append((draft, paste))
    return old


def _report_unread_files(job: Job, files: dict[str, Document]) -> None:
    for path, document in files.items():
        entries = [entry for entry in document.root.members() if entry.key != "$schema"]
        imported_by_v2 = job.setup.is_config_folder and path == "tui.json"
        if entries and not imported_by_v2:
            detail = f"V2 does not read this file, which sets {', '.join(entry.key for entry in entries)}."
            job.findings.append(Finding("terminal-setting", path, entries[0].line, None, detail))


def _write_for_project(job: Job, sources: _Sources, *, has_old_keys: bool) -> bool:
    """V2 takes a project's settings only from a variable, so this writes the file to fill that from.

    False if they are not all the root's, or the file is not this run's to write.
    """
    is_root_only = all(posixpath.dirname(path) in ("", ".opencode") for path, _ in sources)
    exists = job.setup.files.exists(_PROJECT_FILE)
    may_write = (job.first_migration or has_old_keys) and job.setup.files.writable(_PROJECT_FILE)
    if not is_root_only or not (exists or may_write):
        return False
    document: Document | None = _new_cli_file()
    if exists:
        document = read_json(job, _PROJECT_FILE)
    if document is None:
        return False
    wanted = _without_defaults(job, _highest_settings(job, sources))
    if not wanted:
        return True
    added = [setting for _, setting in wanted if _add(document.root, setting)]
    if added and not may_write:
        return False
    if added:
        job.written[_PROJECT_FILE] = document.render().encode()
    for path, setting in wanted:
        _report_if_overruled(job, document.root, setting, path)
    if _VARIABLE not in job.setup.environment:
        path, first = wanted[0]
        names = ", ".join(dict.fromkeys(setting.to[0] for _, setting in wanted))
        detail = f"V2 reads no terminal settings from a project. {_PROJECT_FILE} holds {names} in V2's form."
        advice = f'Start V2 with {_VARIABLE}="$(cat {_PROJECT_FILE})", or copy them to the global cli.json.'
        job.findings.append(Finding("terminal-setting", path, first.entry.line, None, detail, advice))
    return True


def _without_defaults(job: Job, settings: list[tuple[str, CliSetting]]) -> list[tuple[str, CliSetting]]:
    """For a project, whose settings take a person's work to bring in. All stay if one has to."""
    if not all(is_v2s_default(setting) for _, setting in settings):
        return settings
    for path, setting in settings:
        entry = setting.entry
        detail = f"{shown(entry)} is what V2 does by itself."
        advice = "Only a user's own cli.json changes that."
        job.findings.append(Finding("needless-field", path, entry.line, entry.field, detail, advice))
    return []


def _tui_files(job: Job) -> dict[str, Document]:
    files = {}
    for place in job.setup.places:
        if place.start is None:
            continue
        for path in map(place.join, _TUI_FILES):
            if document := read_json(job, path):
                files[path] = document
    return files


def read_json(job: Job, path: str, *, quiet: bool = False) -> Document | None:
    content = job.setup.files.read(path)
    if content is None:
        return None
    try:
        return parse_document(content.decode(), markdown=False, comments_allowed=False)
    except ParseError as error:
        line, cause = error.line, error.message
    except UnicodeDecodeError:
        line, cause = 1, "it is not UTF-8"
    if not quiet:
        advice = "Fix the file, and run ocmigrate again."
        job.findings.append(
            Finding("terminal-setting", path, line, None, f"Cannot be read: {cause}.", advice)
        )
    return None


def _write_cli_file(job: Job, sources: _Sources) -> bool:
    """False if cli.json is there but cannot be read."""
    exists = job.setup.files.exists(_CLI_FILE)
    document: Document | None = _new_cli_file()
    if exists:
        document = read_json(job, _CLI_FILE)
    if document is None:
        return False
    wanted = _highest_settings(job, sources)
    if not exists and all(_v2_imports(path, setting) for path, setting in wanted):
        return True
    added = []
    for path, setting in wanted:
        if _add(document.root, setting):
            added.append(setting.to[0])
        elif not _v2_imports(path, setting):
            _report_if_overruled(job, document.root, setting, path)
    if not added:
        return True
    advice = "Keep tui.json only for as long as you use V1."
    if not exists:
        advice = _add_preferences(job, document.root)
    job.written[_CLI_FILE] = document.render().encode()
    detail = f"cli.json gains {', '.join(dict.fromkeys(added))}."
    job.findings.append(Finding("terminal-moved", _CLI_FILE, 1, None, detail, advice))
    return True


def _v2_imports(path: str, setting: CliSetting) -> bool:
    return path == "tui.json" and setting.imported_by_v2


def _add_preferences(job: Job, root: Node) -> str:
    """Does for a new cli.json what V2's import would have done. Returns what to tell the user."""
    advice = f"With this file there, V2 imports nothing. The choices that V1 saved in {_PREFERENCES}"
    if not job.setup.is_global:
        return f"{advice} are personal and not included, so set those again."
    preferences = read_json(job, _PREFERENCES, quiet=True)
    if preferences is None:
        return f"{advice} were not found, so set those again."
    for setting in from_preferences(preferences.root):
        _add(root, setting)
    return f"{advice} are included."


def _new_cli_file() -> Document:
    return parse_document(f'{{\n  "$schema": "{terminal_facts().schema}"\n}}\n', markdown=False)


def _highest_settings(job: Job, sources: _Sources) -> list[tuple[str, CliSetting]]:
    """Each with the path of its file. Reports those that are lost."""
    highest = {}
    for path, entries in sources:
        for result in from_tui(entries):
            if isinstance(result, CliSetting):
                highest[result.to] = path, result
                continue
            entry = result.entry
            detail = f"{shown(entry)} does not reach cli.json. {result.why}"
            code, advice = "no-equivalent", "Look for the nearest setting in V2's cli.json."
            if result.is_needless:
                code, advice = "needless-field", "It bound no key."
            job.findings.append(Finding(code, path, entry.line, entry.field, detail, advice))
    return list(highest.values())


def _holder_of(root: Node, setting: CliSetting) -> Node:
    """The map that a setting belongs in, or the other value that stands in its way."""
    node = root
    for parent in setting.to[:-1]:
        if node.kind == "map":
            node = node.ensure(parent)
    return node


def _add(root: Node, setting: CliSetting) -> bool:
    """What cli.json has already stays, and then this is False."""
    holder, key = _holder_of(root, setting), setting.to[-1]
    if holder.kind != "map" or holder.get(key):
        return False
    holder.add(key, setting.value)
    return True


def _report_if_overruled(job: Job, root: Node, setting: CliSetting, path: str) -> None:
    holder = _holder_of(root, setting)
    present = holder.plain()
    if holder.kind == "map":
        present = holder.value_at(setting.to[-1])
    if present != setting.value:
        name, entry = ".".join(setting.to), setting.entry
        detail = f"{shown(entry)} gives way to {name}: {show(present, name)} in cli.json."
        job.findings.append(Finding("both-forms", path, entry.line, entry.field, detail))
