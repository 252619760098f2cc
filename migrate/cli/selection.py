"""Checks and expands what the user gave: paths, states, codes and the format of the report."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import get_args

from ..findings import kind_of, kinds
from ..outcomes import ProjectState, UsageError, text_of_name


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    SARIF = "sarif"
    PATHS = "paths"


class AnswerFormat(StrEnum):
    """For `explain` and `verify`."""

    TEXT = "text"
    JSON = "json"


def given_paths(paths: list[str] | None, paths_from: str | None) -> list[str] | None:
    """None if the user gave none. An empty list stays empty: it must not come to mean this folder."""
    if paths_from is None:
        return expanded(paths or []) or None
    listing = _content_of(paths_from).removeprefix(b"\xef\xbb\xbf")
    lines = listing.splitlines()
    if b"\0" in listing:
        lines = listing.split(b"\0")
    listed = [os.fsdecode(line) for line in lines if line.strip()]
    return expanded(paths or []) + listed


def _content_of(file: str) -> bytes:
    if file == "-":
        return sys.stdin.buffer.read()
    return Path(os.path.expanduser(file)).read_bytes()


def expanded(paths: list[str]) -> list[str]:
    """A shell on Windows leaves `*` and `~` to the program. Only paths are expanded, and never a pattern."""
    if sys.platform != "win32":
        return paths
    from glob import glob

    found = []
    for path in map(os.path.expanduser, paths):
        if os.path.lexists(path):
            found.append(path)
        else:
            found.extend(sorted(glob(path)) or [path])
    return found


def checked_states(only: list[str] | None) -> list[ProjectState]:
    known: tuple[ProjectState, ...] = get_args(ProjectState)
    words = [word.strip() for given in only or () for word in given.split(",")]
    for word in words:
        if word not in known:
            raise UsageError(f'--only: "{word}" is none of {", ".join(known)}.')
    return [state for state in known if state in words]


def checked_ignores(ignore: list[str] | None) -> tuple[str, ...]:
    return checked_codes(ignore or [], "--ignore")


def checked_codes(selectors: list[str], given_to: str) -> tuple[str, ...]:
    for entry in selectors:
        code = entry.partition(":")[0]
        if code not in kinds():
            from difflib import get_close_matches

            hint = "A report shows each code in brackets."
            if close := get_close_matches(code, kinds(), n=1):
                hint = f"Did you mean {close[0]}?"
            raise UsageError(f"{given_to}: there is no finding with the code {code}. {hint}")
        if kind_of(code).stops:
            raise UsageError(
                f"{given_to}: {code} stops a migration, so it cannot be accepted. See --exclude."
            )
    return tuple(map(text_of_name, selectors))
