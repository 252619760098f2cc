"""`mappings/fields.toml`: every V1 field and what becomes of it."""

from collections.abc import Mapping
from functools import cache, lru_cache

from ..tables import Record, load


class Row(Record):
    """What becomes of one V1 field. The head of the table explains the columns."""

    KEY = "path"

    path: str
    source: str
    to: str = ""
    inert: str = ""
    none: str = ""
    code: bool = False
    harmless: bool = False
    switch: bool = False
    on: tuple[str, ...] = ()
    values: Mapping[str, str] | None = None
    prefix: str = ""
    note: str = ""

    @property
    def advice(self) -> str:
        return self.none or self.inert

    def switches_on(self, value: object) -> bool:
        if isinstance(value, dict):
            return "map" in self.on
        return str(value).lower() in self.on


class Fields(Record):
    sources: Mapping[str, str]
    fields: Mapping[str, Row]
    native: Mapping[str, tuple[str, ...]]


@cache
def _table() -> Fields:
    return load("fields", Fields)


def rows() -> Mapping[str, Row]:
    return _table().fields


@cache
def parent_paths() -> frozenset[str]:
    """The paths that have rows below them."""
    return frozenset(path.rpartition(".")[0] for path in rows())


@cache
def native_keys(prefix: str) -> tuple[str, ...]:
    """The keys that only V2 has, in the map whose V1 path is `prefix`."""
    keys = list(_table().native.get(prefix, ()))
    for renamed in rows().values():
        if not renamed.to or renamed.code or renamed.path.rpartition(".")[0] != prefix:
            continue
        key = renamed.to.partition(".")[0]
        if key not in keys and _path_of(prefix, key) not in rows():
            keys.append(key)
    return tuple(keys)


def _path_of(prefix: str, key: str) -> str:
    return f"{prefix}.{key}".removeprefix(".")


@lru_cache(maxsize=1024)
def row_for(prefix: str, key: str) -> Row | None:
    """The row of a key in the map at `prefix`, such as `agent.*`. A native key has none."""
    if key in native_keys(prefix):
        return None
    path = _path_of(prefix, key)
    if "." not in key and path in rows():
        return rows()[path]
    return rows().get(f"{prefix}.*")


def row(path: str) -> Row | None:
    """The row that governs a dotted V1 path, such as `mode.review.permission.bash`."""
    first, *rest = path.split(".")
    if first == "mode" and rest:
        first = "agent"
    found = rows().get(first)
    for key in rest:
        if found is None or found.path not in parent_paths():
            break
        found = row_for(found.path, key)
    return found
