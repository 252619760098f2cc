"""The places from which OpenCode takes configuration for a target: its own, and those around it."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...opencode import locations
from ...opencode.sources import LayerName, variable_of
from ...plans import Target
from ...setups import Place
from ..files import DiskFiles


class Context(NamedTuple):
    """The places that are read and never written."""

    places: list[Place]
    profile: Place | None
    """The one that OPENCODE_CONFIG_DIR names, which may be one of the target's own."""


def own_places(target: Target) -> list[Place]:
    if target.kind == "file":
        # Generated code needs a folder, and must not go into one that belongs to a project.
        return [Place("dot", f"{target.config_files[0]}.d", "")]
    if target.kind != "project":
        return [Place("global", "", "")]
    places = []
    for start in target.starts:
        places.append(Place("plain", start, start))
        places.append(Place("dot", posixpath.join(start, ".opencode"), start))
    return places


def context_of(target: Target, files: DiskFiles, environment: Mapping[str, str]) -> Context:
    """A folder that has two roles is read in the first only."""
    by_real_path = {files.resolve(place.path): place for place in own_places(target)}
    places = []
    for place in _folders(target, files, environment):
        if not _is_there(place, files):
            continue
        if by_real_path.setdefault(files.resolve(place.path), place) is place:
            places.append(place)
    profile = _named_by("profile", files, environment)
    if profile:
        profile = by_real_path.get(files.resolve(profile.path), profile)
    return Context(places, profile)


def _is_there(place: Place, files: DiskFiles) -> bool:
    if place.is_managed:  # That it cannot be examined is no fault of this user's.
        return os.path.isdir(files.locate(place.path))
    return files.is_folder(place.path)


def _folders(target: Target, files: DiskFiles, environment: Mapping[str, str]) -> Iterator[Place]:
    if own_folder := locations.global_folder():
        yield Place("global", files.spell(own_folder), None)
    if home := locations.home_folder():
        dot_folder = locations.joined_path(home, ".opencode")
        yield Place("home", files.spell(dot_folder), None, files.depth_below_home or 0)
    if target.kind == "project":
        yield from _folders_above(target.root, files)
    yield Place("managed", files.spell(locations.managed_folder()), None)
    for layer in ("profile", "moved-managed"):
        if place := _named_by(layer, files, environment):
            yield place


def _folders_above(root: Path, files: DiskFiles) -> Iterator[Place]:
    plain: LayerName = "parent"
    dot: LayerName = "parent-dot"
    if files.exists(".git"):
        plain, dot = "above", "above-dot"
    for parent, dot_folder, height in _folders_down_to(root.parent, len(root.parents)):
        yield Place(plain, files.spell(parent), None, height)
        yield Place(dot, files.spell(dot_folder), None, height)


@lru_cache(maxsize=8)
def _folders_down_to(folder: Path, count: int) -> list[tuple[Path, Path, int]]:
    """Each with its `.opencode` and its height. The projects of a fleet have them in common."""
    upwards = [folder, *folder.parents][:count]
    return [(parent, parent / ".opencode", height) for height, parent in enumerate(upwards, 1)][::-1]


def _named_by(layer: LayerName, files: DiskFiles, environment: Mapping[str, str]) -> Place | None:
    path = locations.path_in(environment, variable_of(layer))
    if path is None:
        return None
    return Place(layer, files.spell(path), None)
