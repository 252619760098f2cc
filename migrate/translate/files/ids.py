"""Which files must move to keep their id, and can. V1 took it from `name:`, and V2 takes it from the path."""

import os
import posixpath
import re
from collections.abc import Collection
from dataclasses import replace

from ...findings import Finding, FindingData
from ...opencode.patterns import matches
from ...setups import Place, Setup, Source, enclosing_skill

_ILLEGAL = r"[\x00-\x1f\\]"
_ILLEGAL_ON_WINDOWS = r'(?i)[<>:"|?*]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)([./]|$)'
_LONGEST_NAME = 250

_Key = tuple[Place, str, str]
"""A place, a kind of source, and an id or a path."""


def v1_id(source: Source) -> str:
    if source.kind == "config":
        return source.name
    name = source.document.root.value_at("name")
    if name is None:
        return source.name
    return str(name)


def naming_path(source: Source) -> str:
    """The path that has to change for the id to change: the file, or a skill's folder."""
    if source.kind == "skill":
        return posixpath.dirname(source.path)
    return source.path


def destination(source: Source) -> str:
    """The naming path that gives a source its V1 id."""
    if source.kind == "skill":
        return naming_path(source).removesuffix(source.name) + v1_id(source)
    return source.path.removesuffix(f"{source.name}.md") + f"{v1_id(source)}.md"


def is_misplaced_skill(source: Source, setup: Setup) -> bool:
    return source.loose or enclosing_skill(source, setup) is not None


def sources_to_rename(setup: Setup, v1_starts: Collection[str]) -> list[Source]:
    misnamed = [source for source in setup.sources if not source.personal and v1_id(source) != source.name]
    if not any(source.kind == "skill" for source in misnamed):
        return misnamed
    patterns = _v1_skill_patterns(setup)

    def skill_moves(skill: Source) -> bool:
        """A `name` is valid in V2 too, so after the first migration only a V1 rule can call for a rename."""
        if is_misplaced_skill(skill, setup):
            return False
        if skill.place.start in v1_starts:
            return True
        return any(matches(pattern, v1_id(skill)) != matches(pattern, skill.name) for pattern in patterns)

    return [source for source in misnamed if source.kind != "skill" or skill_moves(source)]


def _v1_skill_patterns(setup: Setup) -> set[str]:
    patterns: set[str] = set()
    for source in setup.sources:
        if not source.personal:
            entries = source.document.root.walk()
            patterns.update(entry.key for entry in entries if "permission.skill." in entry.field)
    return patterns


def without_unkeepable_ids(setup: Setup, v1_starts: Collection[str]) -> tuple[Setup, list[Finding]]:
    """The set-up without the files whose V1 id cannot be kept, and a finding for each of those."""
    refused: dict[Source, Finding] = {}
    moving = sources_to_rename(setup, v1_starts)
    if not moving:
        return setup, []
    obstacles = _Obstacles(setup, moving)
    suspects = moving
    # A file that has to stay can block the name of another, so repeat until nothing changes.
    while suspects:
        staying = []
        for source in suspects:
            if obstacle := obstacles.of(source):
                refused[source] = _id_not_kept(source, obstacle)
                staying.append(source)
        suspects = obstacles.blocked_by(staying)
    kept = tuple(source for source in setup.sources if source not in refused)
    return replace(setup, sources=kept), list(refused.values())


def _id_not_kept(source: Source, obstacle: str) -> Finding:
    line: int | None = 1
    if name := source.document.root.get("name"):
        line = name.line
    detail = f'V1 called this {source.kind} "{v1_id(source)}", and V2 calls it "{source.name}". {obstacle}'
    data = FindingData(name=v1_id(source), new_name=source.name)
    return Finding("id-not-kept", source.path, line, "name", detail, data=data)


class _Obstacles:
    """What stands in the way of each of some renames, if all of them are made at once."""

    def __init__(self, setup: Setup, moving: list[Source]) -> None:
        self._files = setup.files
        self._vacated = {naming_path(source) for source in moving}
        self._order = {source: at for at, source in enumerate(moving)}
        self._listings: dict[str, dict[str, list[str]]] = {}
        self._by_destination: dict[_Key, list[Source]] = {}
        self._by_id: dict[_Key, list[Source]] = {}
        self._by_new_path: dict[str, list[Source]] = {}
        for source in moving:
            self._by_new_path.setdefault(destination(source).casefold(), []).append(source)
            self._by_destination.setdefault(_destination_key(source), []).append(source)
            self._by_id.setdefault(_id_key(source), []).append(source)
        self._staying: dict[_Key, str] = {}
        for source in setup.sources:
            if source.kind != "skill" and source.name == v1_id(source):
                self._staying.setdefault(_id_key(source), source.path)

    def of(self, source: Source) -> str | None:
        name = v1_id(source)
        parts = name.split("/")
        may_be_nested = source.kind not in ("mode", "skill")
        if {"", ".", ".."}.intersection(parts) or (len(parts) > 1 and not may_be_nested):
            return "That name would leave its folder."
        is_hidden_skill = source.kind == "skill" and name.startswith(".")
        if is_hidden_skill or not all(_is_legal(part) for part in parts):
            return "That name cannot be a file name here."
        if rival := self._rival(source) or self._occupant(destination(source)):
            return f"That name collides with {rival}."
        return None

    def blocked_by(self, staying: list[Source]) -> list[Source]:
        """Calls off these renames. Returns the others that were to take the paths which stay occupied."""
        for source in staying:
            self._vacated.discard(naming_path(source))
            self._by_new_path[destination(source).casefold()].remove(source)
            self._by_destination[_destination_key(source)].remove(source)
            self._by_id[_id_key(source)].remove(source)
        blocked: set[Source] = set()
        for source in staying:
            blocked.update(self._by_new_path.get(naming_path(source).casefold(), ()))
        return sorted(blocked, key=lambda source: self._order[source])

    def _rival(self, source: Source) -> str | None:
        """The first other file that is to have the same path or id."""
        rivals = []
        for other in self._by_destination[_destination_key(source)]:
            if other is not source:
                rivals.append(other)
                break
        for other in self._by_id[_id_key(source)]:
            if source.kind != "skill" and other.name != source.name and not self._are_one_file(other, source):
                rivals.append(other)
                break
        if rivals:
            return min(rivals, key=lambda rival: self._order[rival]).path
        return self._staying.get(_id_key(source))

    def _are_one_file(self, first: Source, second: Source) -> bool:
        return self._files.canonical(first.path) == self._files.canonical(second.path)

    def _occupant(self, path: str) -> str | None:
        """What lies at a path and stays there, whatever its letter case."""
        folder, name = posixpath.split(path)
        if self._files.exists(folder) and not self._files.is_folder(folder):
            return folder
        for occupant in self._listing(folder).get(name.casefold(), ()):
            if occupant not in self._vacated:
                return occupant
        return None

    def _listing(self, folder: str) -> dict[str, list[str]]:
        """The paths in a folder, by case-folded name."""
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for name in self._files.names(folder):
                listing.setdefault(name.casefold(), []).append(posixpath.join(folder, name))
        return self._listings[folder]


def _id_key(source: Source) -> _Key:
    return source.place, source.kind, v1_id(source)


def _destination_key(source: Source) -> _Key:
    return source.place, source.kind, destination(source).casefold()


def _is_legal(name: str) -> bool:
    if re.search(_ILLEGAL, name) or not name.isprintable():
        return False
    if os.name == "nt" and re.search(_ILLEGAL_ON_WINDOWS, name):
        return False
    return len(name.encode()) <= _LONGEST_NAME and name.lower() != ".git"
