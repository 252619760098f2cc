"""Compares two readings of the settings, and says how much a difference matters."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..findings import Severity
from ..masking import show
from ..models.settings.trees import DEFINED, Setting, SettingPath

Settings = Mapping[SettingPath, Setting]
_NAMED_SECTIONS = ("providers", "servers", "commands", "agents")
_SECTIONS_THAT_MATTER = ("servers", "commands", "provider_refused", "policies", "model", "shell", "formatter")
_PROVIDER_KEYS_THAT_MATTER = {
    DEFINED,
    "package",
    "modelID",
    "disabled",
    "env",
    "headers",
    "apiKey",
    "baseURL",
}


class SettingChange(NamedTuple):
    """A setting that two readings do not share. It is None in the one that lacks it."""

    path: SettingPath
    before: Setting | None
    after: Setting | None

    @property
    def opens_something(self) -> bool:
        """A provider that was refused can be used, or a server that was off can start."""
        is_switch = self.path[0] == "provider_refused" or self.path[::2] == ("servers", "disabled")
        return is_switch and self.before is not None

    @property
    def severity(self) -> Severity:
        """The least that a finding must have to account for it."""
        if self.opens_something:
            return "error"
        if self.path[0] in _SECTIONS_THAT_MATTER:
            return "warning"
        if self.path[0] == "providers" and not _PROVIDER_KEYS_THAT_MATTER.isdisjoint(self.path[2:]):
            return "warning"
        # A small model only chooses who writes titles.
        if self.path[0] == "agents" and self.path[1] != "title" and self.path[2] in ("model", "system"):
            return "warning"
        return "note"


def subject_of(path: SettingPath) -> SettingPath:
    """The provider, server, command or agent to which a setting belongs, or else its top-level key."""
    if path[0] in _NAMED_SECTIONS:
        return path[:2]
    return path[:1]


def values_of(settings: Settings) -> dict[SettingPath, object]:
    return {path: setting.value for path, setting in settings.items()}


def agree(one: Setting | None, other: Setting | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.value == other.value


def changes(before: Settings, after: Settings) -> list[SettingChange]:
    found = []
    for path, old in before.items():
        new = after.get(path)
        if not agree(old, new):
            found.append(SettingChange(path, old, new))
    return found + [SettingChange(path, None, new) for path, new in after.items() if path not in before]


def described(expected: Settings, result: Settings) -> Iterator[tuple[SettingChange, str]]:
    """Each difference with a sentence. What is lost or invented whole is one difference."""
    from deepdiff import DeepDiff  # Importing it takes longer than a whole migration.

    report = DeepDiff(values_of(expected), values_of(result), view="tree", threshold_to_diff_deeper=0)
    paths = {level.path(output_format="list")[0] for levels in report.values() for level in levels}
    wholes = [path[:-1] for path in paths if path[-1] == DEFINED]
    for path in sorted(paths):
        change = SettingChange(path, expected.get(path), result.get(path))
        holders = [whole for whole in wholes if path[: len(whole)] == whole]
        if holders in ([], [path[:-1]]) and (not holders or path[-1] == DEFINED):
            yield change, sentence(change)


def sentence(change: SettingChange) -> str:
    name = ".".join(key for key in change.path if key != DEFINED)
    if change.path[0] == "provider_refused":
        if change.before:
            return f"The provider {show(change.path[1])} was refused, and would be allowed"
        return f"The provider {show(change.path[1])} was allowed, and would be refused"
    if change.path[-1] == DEFINED:
        if change.before:
            return f"{name} was defined, and would be gone"
        return f"{name} was not defined, and would be"
    return f"{name} was {_shown(change.before, name)}, and would be {_shown(change.after, name)}"


def _shown(setting: Setting | None, name: str) -> str:
    if setting is None:
        return "unset"
    return show(setting.value, name)
