"""Rules out, without starting git, that a path is ignored. Where it cannot, git has the answer."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from ...opencode.locations import home_folder

_WILDCARDS = r"\[.*\]|[*?/\\ ]"
_UNLIKE_FNMATCH = ("\\", "[!", "[^", "[:")
_FILE_SETTING = re.compile(r'\b(excludesfile|path)[ \t]*=[ \t]*(?:"([^"]*)"|([^#;\r\n]*))', re.I)
_MAX_CONFIG_FILES = 50


class IgnoreFiles:
    """Errs on one side only: it takes no note of `!`, of letter case, or of where a pattern is anchored."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._by_folder: dict[str, list[str]] = {}
        self._everywhere = [pattern for path in _files_for_all_of(root) for pattern in _patterns_in(path)]
        if "GIT_CONFIG_COUNT" in os.environ or "GIT_CONFIG_PARAMETERS" in os.environ:
            self._everywhere.append("*")  # These may name any file.

    def may_ignore(self, path: str) -> bool:
        """`path` is relative to the repository."""
        lowered = path.lower()
        return any(_may_match(pattern, lowered) for pattern in self._patterns_for(path.rpartition("/")[0]))

    def _patterns_for(self, folder: str) -> list[str]:
        """Its own, and those of the folders above it."""
        if folder not in self._by_folder:
            above = self._everywhere
            if folder:
                above = self._patterns_for(folder.rpartition("/")[0])
            self._by_folder[folder] = above + _patterns_in(os.path.join(self._root, folder, ".gitignore"))
        return self._by_folder[folder]


def _may_match(pattern: str, path: str) -> bool:
    if pattern[:2].isalpha() and pattern[:2] not in path:
        return False  # Most patterns end here.
    if not all(literal in path for literal in re.split(_WILDCARDS, pattern)):
        return False
    if any(sign in pattern for sign in _UNLIKE_FNMATCH):
        return True
    names = path.split("/")
    return all(any(fnmatchcase(name, part) for name in names) for part in pattern.split("/") if part)


def _patterns_in(path: str) -> list[str]:
    lines = (line.rstrip() for line in _text_of(path).lower().split("\n"))
    return [line for line in lines if line and not line.startswith(("#", "!"))]


def _text_of(path: str) -> str:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return os.fsdecode(file.read()).removeprefix("\ufeff")
    return ""


def _files_for_all_of(root: str) -> Iterator[str]:
    """The ignore files outside the work tree, and any that a setting names, whether or not that applies."""
    home = str(home_folder() or "")
    own_folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git")
    yield os.path.join(own_folder, "ignore")
    configs = [
        os.environ.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"),
        os.path.join(own_folder, "config"),
    ]
    for folder in _git_folders(root):
        yield os.path.join(folder, "info", "exclude")
        configs += [os.path.join(folder, name) for name in ("config", "config.worktree")]
    for config in configs:
        for key, quoted, bare in _FILE_SETTING.findall(_text_of(config)):
            path = os.path.expanduser(quoted or bare.strip())
            if key.lower() == "excludesfile":
                yield os.path.join(root, path)
            elif len(configs) < _MAX_CONFIG_FILES:
                configs.append(os.path.join(os.path.dirname(config), path))


def _git_folders(root: str) -> list[str]:
    """In a submodule or worktree, `.git` is a file that names the folder."""
    folder = os.path.join(root, ".git")
    pointer = _text_of(folder)
    if not pointer:
        return [folder]
    folder = os.path.join(root, pointer.removeprefix("gitdir:").strip())
    common = _text_of(os.path.join(folder, "commondir")).strip()
    return [folder, os.path.join(folder, common)]
