"""Parses the files of `mappings/` into dataclasses, whose fields are the columns that a row may have."""

import os
from collections.abc import Mapping
from dataclasses import FrozenInstanceError, dataclass, is_dataclass
from functools import cache
from importlib import import_module
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, TypeVar, Union, dataclass_transform, get_args, get_origin

# importlib.resources would add a tenth to the start-up time.
FOLDER: str = import_module("ocmigrate.mappings").__path__[0]

try:
    _toml = import_module("rtoml")  # It reads the tables in a fifth of the time.
except ImportError:  # It is compiled, so not every platform has it.
    _toml = import_module("tomllib")

Table = TypeVar("Table")


class TableError(Exception):
    """A file of `mappings/` does not fit its dataclass. The message names the file and the row."""


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Record:
    """The base of the rows and tables: a frozen dataclass whose methods are written here once.

    `dataclass(frozen=True)` compiles six methods for each class, which for all tables was a tenth of a run.
    """

    _required: ClassVar[list[str]]

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # Otherwise `dataclass` works one out, slowly.
        dataclass(cls, init=False, repr=False, eq=False)
        cls._required = [column for column in cls.__annotations__ if not hasattr(cls, column)]

    def __init__(self, **columns: object) -> None:
        for column in self._required:
            if column not in columns:
                raise TypeError(f"the row is missing its column {column!r}")
        vars(self).update(columns)

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def _values(self) -> dict[str, object]:
        return {column: getattr(self, column) for column in type(self).__annotations__}

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other._values() == self._values()

    def __hash__(self) -> int:
        return hash(tuple(self._values().values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._values()})"


def load(name: str, schema: type[Table]) -> Table:
    """The content of `mappings/<name>.toml`."""
    return parse(read_table(name), schema, name)


def read_table(name: str) -> dict[str, object]:
    with open(os.path.join(FOLDER, f"{name}.toml"), encoding="utf-8") as file:
        content: dict[str, object] = _toml.loads(file.read())
    return content


def parse(content: object, schema: type[Table], name: str) -> Table:
    """A column's type says how it is written.

    A `tuple[str, ...]` is a list, or words in one string. A NamedTuple is a list of its fields. A row of a
    `Mapping` gets its key in the field that its class names in `KEY`.
    """
    parsed: Table = _parse(content, schema, name)
    return parsed


def _parse(value: Any, schema: Any, where: str) -> Any:
    if type(value) is schema or schema is object:
        return value
    origin, arguments = _parts_of(schema)
    if origin is Literal and value in arguments:
        return value
    if origin in (UnionType, Union):
        return _parse_alternatives(value, arguments, where)
    if origin is tuple and isinstance(value, str) and arguments[0] is str:
        return tuple(value.split())
    if origin is tuple and isinstance(value, list):
        return tuple([_parse(item, arguments[0], where) for item in value])
    if origin is Mapping and isinstance(value, dict):
        return {key: parse_keyed(key, row, arguments[1], where) for key, row in value.items()}
    if is_dataclass(schema) and isinstance(value, dict):
        return _parse_row(value, schema, where)
    if isinstance(value, list) and len(value) <= len(getattr(schema, "_fields", ())):
        return _parse_row(dict(zip(schema._fields, value, strict=False)), schema, where)
    raise TableError(f"{where}: {value!r} is no {getattr(schema, '__name__', schema)}")


@cache
def _parts_of(schema: object) -> tuple[object, tuple[Any, ...]]:
    return get_origin(schema), get_args(schema)


def _parse_alternatives(value: object, alternatives: tuple[Any, ...], where: str) -> Any:
    *others, last = (alternative for alternative in alternatives if alternative is not NoneType)
    for alternative in others:
        try:
            return _parse(value, alternative, where)
        except TableError:
            continue
    return _parse(value, last, where)


def parse_keyed(key: str, row: object, schema: type[Table], where: str) -> Table:
    """One row of a `Mapping`."""
    if isinstance(row, dict) and (column := getattr(schema, "KEY", None)):
        row = {column: key, **row}
    return parse(row, schema, f"{where}.{key}")


def _parse_row(row: dict[str, object], schema: Any, where: str) -> Any:
    columns, parsed = schema.__annotations__, {}
    for column, value in row.items():
        if column not in columns:
            raise TableError(f"{where}: there is no column {column}")
        if type(value) is columns[column]:  # Most are plain text.
            parsed[column] = value
        else:
            parsed[column] = _parse(value, columns[column], f"{where}.{column}")
    try:
        return schema(**parsed)
    except TypeError as error:
        raise TableError(f"{where}: {error}") from None
