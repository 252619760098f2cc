"""V1's merge of permission maps. A key keeps its first position; a string and a map replace each other."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from .blocks import Block, Clause, Slots, flattened

Value = TypeVar("Value")


def merge_top_level(blocks: Iterable[Block]) -> list[Clause]:
    """All files' `tools` lie under all files' `permission`."""
    tools: dict[str, Clause] = {}
    permission: Slots = {}
    for block in blocks:
        tools |= block.tools
        permission = _over(permission, block.permission)
    return list(flattened(_over({clause.key: clause for clause in tools.values()}, permission)))


def merge_agent(blocks: Iterable[Block]) -> list[Clause]:
    """Each definition's `tools` is folded into its own `permission` first."""
    merged: Slots = {}
    for block in blocks:
        merged = _over(
            merged, {**{clause.key: clause for clause in block.tools.values()}, **block.permission}
        )
    return list(flattened(merged))


def _over(lower: Slots, upper: Slots) -> Slots:
    merged = dict(lower)
    for key, slot in upper.items():
        below = merged.get(key)
        merged[key] = (
            _numbers_first(below | slot) if isinstance(below, dict) and isinstance(slot, dict) else slot
        )
    return _numbers_first(merged)


def _numbers_first(entries: Mapping[str, Value]) -> dict[str, Value]:
    """JavaScript objects list their integer keys first."""
    numbers = [key for key in entries if key.isdecimal() and len(key) < 10 and str(int(key)) == key]
    return {**{key: entries[key] for key in sorted(numbers, key=int)}, **entries}
