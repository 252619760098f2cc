"""`mappings/releases.toml`: the releases of OpenCode that are modelled, each as a set of traits."""

from collections.abc import Mapping
from functools import cache

from .permissions import BuiltInRule
from .tables import Record, load


class Release(Record):
    """One release of V2. The head of the table explains the traits."""

    KEY = "version"

    version: str
    source: str
    closing_rules: tuple[BuiltInRule, ...]
    one_native_key_suffices: bool
    native_agents_take_theme_colors: bool
    v1_servers_keep_codemode: bool
    sends_text_verbosity: bool
    renamed_actions: Mapping[str, str]
    providers_with_own_addresses: tuple[str, ...] = ()


class Traits:
    """A release that notes whether it was consulted. Until then, every release reads the files alike."""

    def __init__(self, release: Release) -> None:
        self._release = release
        self.mattered = False

    def consult(self) -> Release:
        self.mattered = True
        return self._release


class Releases(Record):
    sources: Mapping[str, str]
    v1: str
    v2: Mapping[str, Release]


class UnknownReleaseError(ValueError):
    """Nothing was measured on this version, so no other release may stand in for it."""


@cache
def _table() -> Releases:
    return load("releases", Releases)


def v1_version() -> str:
    return _table().v1


def v2_releases() -> tuple[Release, ...]:
    """Newest first."""
    return tuple(_table().v2.values())


def v2_release(version: str) -> Release:
    """Raises UnknownReleaseError."""
    known = _table().v2
    if version not in known:
        raise UnknownReleaseError(f"OpenCode {version} is not modelled. These are: {', '.join(known)}.")
    return known[version]
