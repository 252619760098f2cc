"""Checks a value against the shapes in `mappings/shapes.toml`, as V2's loader does."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from ..opencode.shapes import shapes
from ..syntax.tree import Entry, Placeholder

_ALTERNATIVES = re.compile(r"\[[^\]]*\]|[^|]+")
_DATE = r"[0-9]{4}-[0-9]{2}(-[0-9]{2})?"
_CONTAINERS = {"[": "list", "{": "map"}


class _ScalarShape(NamedTuple):
    description: str
    accepts: Callable[[object], bool]


def _is_count(value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    return value > 0 and value % 1 == 0


def _is_date(value: object) -> bool:
    """A placeholder may stand for one."""
    return isinstance(value, str) and ("{" in value or bool(re.fullmatch(_DATE, value)))


_SCALARS = {
    "any": _ScalarShape("anything", lambda value: True),
    "text": _ScalarShape("text", lambda value: isinstance(value, str)),
    "flag": _ScalarShape("true or false", lambda value: isinstance(value, bool)),
    "false": _ScalarShape("false", lambda value: value is False),
    "map": _ScalarShape("a map", lambda value: isinstance(value, dict)),
    "number": _ScalarShape("a number", lambda value: type(value) in (int, float)),
    "count": _ScalarShape("a positive whole number", _is_count),
    "port": _ScalarShape("a port number", lambda value: type(value) is int and 0 < value < 65536),
    "date": _ScalarShape("YYYY-MM or YYYY-MM-DD", _is_date),
}


@dataclass(eq=False, repr=False)
class Fit:
    """What keeps a value from fitting a shape."""

    faults: list[tuple[Entry, str]] = field(default_factory=list)
    """The entries that do not fit, each with what is wrong."""
    ignored: list[Entry] = field(default_factory=list)
    """The keys that the shape does not have."""


def judge(entry: Entry, shape: str) -> Fit:
    fit = Fit()
    _visit(entry, shape, fit)
    return fit


def _visit(entry: Entry, shape: str, fit: Fit) -> None:
    node = entry.node
    if isinstance(node.value, Placeholder):
        return
    alternatives = _alternatives(shape)
    for alternative in alternatives:
        if _CONTAINERS.get(alternative[0]) == node.kind:
            for member in node.members():
                _visit(member, alternative[1:-1], fit)
            return
        if alternative in shapes() and node.kind == "map":
            _visit_table(entry, alternative, fit)
            return
        if _is_scalar_of(entry, alternative):
            return
    descriptions = dict.fromkeys(map(_described, alternatives))
    fit.faults.append((entry, f"must be {' or '.join(descriptions)}"))


@cache
def _alternatives(shape: str) -> tuple[str, ...]:
    return tuple(_ALTERNATIVES.findall(shape))


def _is_scalar_of(entry: Entry, shape: str) -> bool:
    if shape in _SCALARS:
        return _SCALARS[shape].accepts(entry.value)
    return shape == f"'{entry.node.value}'"


@cache
def _required_keys(table: str) -> list[str]:
    return [key.removesuffix("!") for key in shapes()[table] if key.endswith("!")]


def _visit_table(entry: Entry, table: str, fit: Fit) -> None:
    keys = shapes()[table]
    for key in _required_keys(table):
        if not entry.node.get(key):
            fit.faults.append((entry, f"needs `{key}`"))
    for member in entry.node.members():
        shape = keys.get(member.key) or keys.get(f"{member.key}!")
        if shape:
            _visit(member, shape, fit)
        else:
            fit.ignored.append(member)


def _described(shape: str) -> str:
    if shape in _SCALARS:
        return _SCALARS[shape].description
    if shape.startswith("["):
        return "a list"
    if shape.startswith("'"):
        return shape.replace("'", '"')
    return "a map"
