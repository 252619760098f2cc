"""The way of looking at files: as they were meant, or as one V2 release reads them."""

import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...opencode.releases import Release, Traits
from ...setups import Source
from ...syntax.tree import Entry
from ..shapes import judge
from .trees import Setting, SettingTree, WrittenIn

_INCLUDED_PATH = r"(?<=\{file:)[^}]+"
_GLOBAL_FOLDER = "~/.config/opencode/"


@dataclass(eq=False, repr=False)
class Lens:
    """How one release looks at the values of a file."""

    release: Release | None = None
    """None reads the files as they were meant: V1's reading, together with the native parts."""
    left_out: Collection[Entry] = ()
    """Entries to read as if they were not there."""
    moves: Mapping[str, str] = field(default_factory=dict)
    """The new paths of files and folders, by which `{file:}` placeholders are spelt."""
    is_config_folder: bool = False
    all_v1: bool = False
    """Nothing in the files is native, so what both versions accept was written for V1."""
    v2_defaults: bool = False
    """The user accepts V2's defaults in place of V1's."""

    @property
    def on_v2(self) -> bool:
        return self.release is not None

    @cached_property
    def traits(self) -> Traits:
        assert self.release
        return Traits(self.release)

    def read(self, entry: Entry, source: Source, dialect: WrittenIn) -> SettingTree | Setting:
        value = entry.node.value
        if isinstance(value, str) and "{file:" not in value:
            return Setting(value, source, entry, dialect)
        if entry.node.kind != "map":
            return Setting(self._value(entry, source), source, entry, dialect)
        tree = SettingTree(Setting(True, source, entry, dialect))
        for member in entry.node.members():
            if member not in self.left_out:
                tree[member.key] = self.read(member, source, dialect)
        return tree

    def read_items(self, listed: Setting) -> list[SettingTree | Setting]:
        if not listed.entry or listed.entry.node.kind != "list":
            return []
        items = [item for item in listed.entry.node.members() if item not in self.left_out]
        return [self.read(item, listed.source, listed.dialect) for item in items]

    def _value(self, entry: Entry, source: Source) -> object:
        value = entry.node.value
        if isinstance(value, str) and "{file:" not in value:
            return value
        if entry.node.kind == "list":
            return [self._value(item, source) for item in entry.node.members() if item not in self.left_out]
        if entry.node.kind == "map":
            return {member.key: self._value(member, source) for member in entry.node.members()}
        if isinstance(value, str) and source.kind == "config":
            return re.sub(_INCLUDED_PATH, lambda hit: self._included(hit[0], source), value)
        if value != value:
            return "NaN"  # The number is not equal to itself.
        return value

    def _included(self, path: str, source: Source) -> str:
        """One spelling for a file, whichever file includes it."""
        if self.is_config_folder:
            path = path.removeprefix(_GLOBAL_FOLDER)
        if path.startswith(("~", "/", "{")):
            return path
        path = posixpath.normpath(source.place.join(path))
        for old, new in self.moves.items():
            if path == old or path.startswith(old + "/"):
                return new + path.removeprefix(old)
        return path


def fits(tree: SettingTree, shape: str) -> bool:
    """Whether V2 accepts an entry. One wrong value makes it drop the whole."""
    assert tree.origin.entry
    return not judge(tree.origin.entry, shape).faults
