"""Settings as nested maps whose values remember where they were written."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ...opencode.checker.readings import facts
from ...setups import Source
from ...syntax.tree import Entry

SettingPath = tuple[str, ...]
WrittenIn = Literal["v1", "native", "both"]
DEFINED = "(defined)"
"""The key which says that a provider, model, variant, server, command or agent exists."""


class Setting(NamedTuple):
    value: object
    source: Source
    entry: Entry | None
    """None for a markdown file as a whole, and for its body."""
    dialect: WrittenIn

    def saying(self, value: object) -> Setting:
        return Setting(value, self.source, self.entry, self.dialect)


class SettingTree(dict[str, "SettingTree | Setting"]):
    __slots__ = ("origin", "whole")

    def __init__(self, origin: Setting, whole: bool = False) -> None:
        self.origin = origin
        """Where the map itself was written."""
        self.whole = whole
        """It replaces what a lower file says, where other maps are merged with it."""

    def branch(self, *path: str) -> SettingTree:
        """The map at a path, or else an empty one that is attached to nothing."""
        tree = self
        for key in path:
            found = tree.get(key)
            if not isinstance(found, SettingTree):
                return SettingTree(self.origin)
            tree = found
        return tree

    def branches(self) -> list[tuple[str, SettingTree]]:
        return [(key, item) for key, item in self.items() if isinstance(item, SettingTree)]

    def leaf(self, key: str) -> Setting | None:
        found = self.get(key)
        if isinstance(found, Setting):
            return found
        return None

    def value(self, key: str) -> object:
        found = self.get(key)
        if isinstance(found, Setting):
            return found.value
        return None

    def take(self, key: str) -> Setting | None:
        """Removes and returns a value that is no map."""
        found = self.get(key)
        if isinstance(found, Setting):
            del self[key]
            return found
        return None

    def take_branch(self, key: str) -> SettingTree:
        """Removes and returns a map, which is empty if there was none."""
        found = self.get(key)
        if isinstance(found, SettingTree):
            del self[key]
            return found
        return SettingTree(self.origin)

    def put(self, path: SettingPath, item: SettingTree | Setting) -> None:
        """Adds an item beneath what is there: where the two disagree, the item loses."""
        key = path[0]
        present = self.get(key)
        if len(path) > 1:
            holder = self.setdefault(key, SettingTree(origin_of(item)))
            if isinstance(holder, SettingTree):
                holder.put(path[1:], item)
        elif present is None:
            self[key] = item
        elif isinstance(present, SettingTree) and isinstance(item, SettingTree):
            for inner_key, inner in item.items():
                present.put((inner_key,), inner)

    def respell(self, kind: str) -> None:
        """Gives the V1 keys of this kind of map their native paths."""
        for key, path in facts().renames[kind].items():
            if key in self:
                self.put(path, in_v1_dialect(self.pop(key)))

    def discard(self, *keys: str) -> None:
        for key in keys:
            if key in self:
                del self[key]

    def keep_only(self, keys: tuple[str, ...]) -> None:
        for key in self.keys() - keys:
            del self[key]

    def drop_if_false(self, key: str) -> None:
        """For a switch whose default is off."""
        if self.value(key) is False:
            del self[key]

    def mark_defined(self) -> None:
        self[DEFINED] = self.origin.saying(True)

    def overlay(self, upper: SettingTree) -> None:
        """Merges a copy of a higher file's tree into this one."""
        for key, item in upper.items():
            if isinstance(item, Setting):
                self[key] = item
                continue
            lower = self.get(key)
            if item.whole or not isinstance(lower, SettingTree):
                self[key] = item.copied()
            else:
                lower.overlay(item)

    def copied(self) -> SettingTree:
        copy = SettingTree(self.origin, self.whole)
        for key, item in self.items():
            copy[key] = item if isinstance(item, Setting) else item.copied()
        return copy

    def with_copy_of(self, key: str) -> SettingTree:
        """A tree in which that branch may be changed. It shares the others."""
        tree = SettingTree(self.origin, self.whole)
        tree.update(self)
        tree[key] = self.branch(key).copied()
        return tree

    def settings(self, above: SettingPath = ()) -> dict[SettingPath, Setting]:
        found: dict[SettingPath, Setting] = {}
        self._gather(above, found)
        return found

    def _gather(self, above: SettingPath, found: dict[SettingPath, Setting]) -> None:
        for key, item in self.items():
            path = (*above, key)
            if isinstance(item, Setting):
                found[path] = item
            else:
                item._gather(path, found)


def origin_of(item: SettingTree | Setting) -> Setting:
    if isinstance(item, Setting):
        return item
    return item.origin


def in_v1_dialect(item: SettingTree | Setting) -> SettingTree | Setting:
    """Marks what stands under a V1 key, which may be left over in a native entry."""
    if origin_of(item).dialect == "v1":
        return item
    if isinstance(item, Setting):
        return item._replace(dialect="v1")
    tree = SettingTree(item.origin._replace(dialect="v1"))
    for key, inner in item.items():
        tree[key] = in_v1_dialect(inner)
    return tree


def items_of(setting: Setting | None) -> list[object]:
    if setting and isinstance(setting.value, list):
        return setting.value
    return []


def as_set(listed: Setting, *, whole: bool) -> SettingTree:
    """A list whose order has no meaning, so that files can add to it."""
    tree = SettingTree(listed, whole=whole)
    if not isinstance(listed.value, list):
        tree[str(listed.value)] = listed.saying(True)
    for item in items_of(listed):
        tree[str(item)] = listed.saying(True)
    return tree
