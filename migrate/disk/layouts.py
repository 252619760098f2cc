"""Tells from its content what a folder is: a place to start OpenCode in, a config folder, or neither."""

import json
import os
import re
from collections.abc import Collection, Iterator
from itertools import islice

from ..opencode.locations import home_folder
from ..syntax.limits import MAX_FILE_BYTES
from .dotfile_names import chezmoi_target, is_config_template

CONFIG_FILES = frozenset({"opencode.json", "opencode.jsonc"})
_AGENT_FOLDERS = ("agent", "agents", "mode", "modes", "command", "commands")
_GLOBAL_CONTENT = CONFIG_FILES.union(
    _AGENT_FOLDERS, ("config.json", "config", "tui.json", "skill", "skills", "plugin", "plugins")
)
_SOURCE_MARKS = frozenset({"src", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "Gemfile"})
# Dotfile managers spell a leading dot and a file's attributes as prefixes, such as `private_dot_config`.
_PREFIXES = r"(?:(?:private|exact|readonly|dot|xdg)[-_])*[._]?"
_OPENCODE = re.compile(rf"{_PREFIXES}opencode")
_CONFIG_HOME = rf"(?i){_PREFIXES}config(?:[-_]home)?"
_PLUGIN_FOLDERS = ("plugin", "plugins", "tool", "tools")
_CODE_FOLDER = "v1-bridge"
_ONLY_IN_CONFIG_FOLDER = frozenset({*_AGENT_FOLDERS, *_PLUGIN_FOLDERS, _CODE_FOLDER})
# Patterns, compiled on first use. Other programs' agents have a `description`, `model` and `tools` too.
_IN_HEADER = rb"\A(?:\xef\xbb\xbf)?---\s*?\n(?:(?!---).*\n)*?"
_DEFINITION = _IN_HEADER + rb"(?:description|mode|model|permissions?|tools|agent):"
_OPENCODE_HEADER = _IN_HEADER + rb"(?:mode: *(?:subagent|primary|all)\b|permissions?:|subtask:|subagent:)"
_V1_HEADER = _IN_HEADER + rb"(?:permission:|subtask:|temperature:|tools:\s*\n\s+\S+:)"
_V1_PLUGIN = rb"""@opencode-ai/plugin|["']tool\.execute\."""
_BYTES_TO_SAMPLE = 16_384
_FILES_TO_SAMPLE = 20


def names_in(folder: str) -> list[str]:
    """Of a folder that may only be passed through, as `/home` often is, the names that mark a project."""
    try:
        return os.listdir(folder)
    except OSError:
        marks = (".git", ".opencode", *CONFIG_FILES)
        return [name for name in marks if os.path.lexists(os.path.join(folder, name))]


def is_configured(names: Collection[str]) -> bool:
    return ".opencode" in names or not CONFIG_FILES.isdisjoint(names)


def is_config_folder(folder: str, names: Collection[str]) -> bool:
    """Whether a folder is laid out like the global one."""
    parent, name = os.path.split(folder)
    named = bool(_OPENCODE.fullmatch(name)) and name != ".opencode"
    if named and ("dot_" in name or re.fullmatch(_CONFIG_HOME, os.path.basename(parent))):
        return _has_global_content(names)
    if not _could_be_config_folder(names):
        return False
    if ".git" in names:
        return _is_plainly_config_folder(folder, names)
    has_config = not CONFIG_FILES.isdisjoint(names)
    if not (named or has_config):
        return False
    if holds_definitions(folder, names):
        return not (_is_package(folder, names) and _lies_in_project(folder))
    return named and has_config and not _is_package(folder, names) and not _lies_in_project(folder)


def _has_global_content(names: Collection[str]) -> bool:
    """Also under the names that a dotfile manager gives it."""
    return any(chezmoi_target(name) in _GLOBAL_CONTENT or is_config_template(name) for name in names)


def _is_plainly_config_folder(root: str, names: Collection[str]) -> bool:
    """Of a git root: it holds what only a config folder loads, and nothing speaks for a project."""
    if _ONLY_IN_CONFIG_FOLDER.isdisjoint(names) or ".claude-plugin" in names or _is_package(root, names):
        return False
    configs = b"".join(_start_of(os.path.join(root, name), MAX_FILE_BYTES) for name in CONFIG_FILES)
    if _CODE_FOLDER in names:
        has_signs = f"./{_CODE_FOLDER}/".encode() in configs
    else:
        has_signs = any(_unloaded_files(root, names, configs, any_header=bool(configs)))
    return has_signs and not _has_configuration_below(root)


def _unloaded_files(root: str, names: Collection[str], configs: bytes, *, any_header: bool) -> Iterator[str]:
    """The definitions and plugins in a git root, apart from those that its `configs` bring in by path."""
    header = _OPENCODE_HEADER
    if any_header:
        header = _DEFINITION
    for name in (*_AGENT_FOLDERS, *_PLUGIN_FOLDERS):
        if name not in names:
            continue
        folder = os.path.join(root, name)
        if name in _AGENT_FOLDERS:
            paths = [path for path in islice(_markdown(folder), _FILES_TO_SAMPLE) if _has(header, path)]
        elif configs and not re.search(rb'"(?:\./)?%b/' % name.encode(), configs):
            scripts = [os.path.join(folder, file) for file in sorted(names_in(folder))[:_FILES_TO_SAMPLE]]
            paths = [path for path in scripts if path.endswith((".js", ".ts")) and _has(_V1_PLUGIN, path)]
        else:
            continue
        for path in paths:
            if os.fsencode(os.path.relpath(path, root).replace(os.sep, "/")) not in configs:
                yield path


def _has_configuration_below(root: str) -> bool:
    for folder, folders, files in os.walk(root):
        if folder != root and is_configured([*folders, *files]):
            return True
        folders[:] = [name for name in folders if name not in (".git", "node_modules", "skill", "skills")]
    return False


def v1_files_left_out(root: str, names: Collection[str]) -> Iterator[str]:
    """Of a git root that was taken for a project: what is V1's, and would load if it were a config folder."""
    if ".git" not in names or CONFIG_FILES.isdisjoint(names) or _ONLY_IN_CONFIG_FOLDER.isdisjoint(names):
        return
    if not _SOURCE_MARKS.isdisjoint(names):
        return
    configs = b"".join(_start_of(os.path.join(root, name), MAX_FILE_BYTES) for name in CONFIG_FILES)
    for path in _unloaded_files(root, names, configs, any_header=False):
        is_linked = os.path.exists(os.path.join(root, ".opencode", os.path.relpath(path, root)))
        if path.endswith(".md"):
            is_v1 = _has(_V1_HEADER, path)
        else:
            is_v1 = _CODE_FOLDER not in names and not _is_package(root, names)
        if is_v1 and not is_linked:
            yield path


def _is_package(folder: str, names: Collection[str]) -> bool:
    """The `package.json` that OpenCode puts into a config folder has no name."""
    path = os.path.join(folder, "package.json")
    if "package.json" not in names or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return "name" in json.load(file)
    except (OSError, ValueError, TypeError, RecursionError):
        return False


def _lies_in_project(folder: str) -> bool:
    """Whether V1, started in the folder, would merge its config with a project's."""
    home = os.path.realpath(home_folder() or os.sep)
    parent = os.path.dirname(folder)
    while parent not in (folder, home):
        if any(os.path.lexists(os.path.join(parent, name)) for name in (".opencode", *CONFIG_FILES)):
            return True
        if os.path.lexists(os.path.join(parent, ".git")):
            return False
        folder, parent = parent, os.path.dirname(parent)
    return False


def is_config_repository(folder: str, names: Collection[str]) -> bool:
    """A git root with definitions where only a config folder has them. It may be a project all the same."""
    return ".git" in names and _could_be_config_folder(names) and holds_definitions(folder, names)


def is_linked_from(folder: str, links: str) -> bool:
    """Whether `links` leads to all the configuration in `folder`, as when stow has built it."""
    names = _GLOBAL_CONTENT.intersection(names_in(folder))
    return all(_is_reached(f"{folder}/{name}", f"{links}/{name}") for name in names)


def _is_reached(path: str, link: str) -> bool:
    """Through that link, or through one for each thing inside."""
    if os.path.realpath(path) == os.path.realpath(link):
        return True
    if os.path.islink(path) or not os.path.isdir(path):
        return False
    return all(_is_reached(f"{path}/{name}", f"{link}/{name}") for name in names_in(path))


def _could_be_config_folder(names: Collection[str]) -> bool:
    return ".opencode" not in names and _SOURCE_MARKS.isdisjoint(names)


def holds_definitions(folder: str, names: Collection[str]) -> bool:
    """Whether `agents/` and the like hold markdown with a definition's header, and not just documents."""
    for name in _AGENT_FOLDERS:
        if name in names:
            sample = islice(_markdown(os.path.join(folder, name)), _FILES_TO_SAMPLE)
            if any(_has(_DEFINITION, path) for path in sample):
                return True
    return False


def _markdown(top: str) -> Iterator[str]:
    for folder, folders, files in os.walk(top):
        folders.sort()
        for name in sorted(files):
            path = os.path.join(folder, name)
            if name.endswith(".md") and os.path.isfile(path):
                yield path


def _has(sign: bytes, path: str) -> bool:
    return bool(re.search(sign, _start_of(path, _BYTES_TO_SAMPLE)))


def _start_of(path: str, size: int) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except OSError:
        return b""
