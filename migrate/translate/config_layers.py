"""Looking across config files, for the sections whose result depends on more than one."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from ..syntax.tree import Node
from .job import Draft, Job

JsonValue: TypeAlias = Any
"""Plain data as `Entry.value` gives it."""

_RELATIVE_FILE = r"(?<=\{file:)(?![~/{]|[A-Za-z]:)[^}]+"


def configs(job: Job) -> list[Draft]:
    """Every config file. The user's own are converted too, in memory, so that all layers look alike."""
    return job.of_kind("config")


def start_of(draft: Draft) -> str:
    return draft.source.place.start or ""


def beside(job: Job, draft: Draft) -> list[Draft]:
    """The config files that apply wherever a draft does, in V1's order."""
    stack = job.v1_stack(start_of(draft), "config")
    return [other for other in stack if other.personal or not draft.personal]


def always_applies_with(other: Draft, draft: Draft) -> bool:
    """Whether everyone who gets `draft` gets `other` too."""
    return not other.personal and other.source.place.applies_at(start_of(draft))


def as_written(draft: Draft) -> Node:
    return draft.source.document.root


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def has_placeholder(text: str) -> bool:
    return "{env:" in text or "{file:" in text


def as_map(value: object) -> dict[str, JsonValue]:
    """The value if it is a map, and otherwise an empty one."""
    if isinstance(value, dict):
        return value
    return {}


def strings(value: object) -> list[str]:
    """The strings in a list; none if the value is no list."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, str)]


def merged(*layers: object) -> dict[str, JsonValue]:
    """V1's merge: maps key by key, anything else replaced by the later layer."""
    result: dict[str, JsonValue] = {}
    for layer in layers:
        for key, value in as_map(layer).items():
            if isinstance(value, dict):
                result[key] = merged(result.get(key), value)
            else:
                result[key] = value
    return result


def leaves(value: dict[str, JsonValue], *path: str) -> Iterator[tuple[tuple[str, ...], JsonValue]]:
    """Each value that is no map, with the keys that lead to it."""
    for key, item in value.items():
        if isinstance(item, dict):
            yield from leaves(item, *path, key)
        else:
            yield (*path, key), item


def copied(value: object, source: Draft, target: Draft) -> JsonValue:
    """A value as another file must spell it: `{file:}` paths are relative to the file that holds them."""
    if isinstance(value, dict):
        return {key: copied(item, source, target) for key, item in value.items()}
    if isinstance(value, list):
        return [copied(item, source, target) for item in value]
    old_folder, new_folder = source.source.place.path, target.source.place.path
    if not isinstance(value, str) or old_folder == new_folder:
        return value
    way_back = posixpath.relpath("/" + old_folder, "/" + new_folder)
    text = re.sub(_RELATIVE_FILE, lambda path: posixpath.normpath(f"{way_back}/{path[0]}"), value)
    return type(value)(text)  # An unquoted placeholder stays one.
