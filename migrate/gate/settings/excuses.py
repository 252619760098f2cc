"""Decides whether a finding accounts for a setting that differs. It goes by code, place and data alone."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ...checks.settings import SettingChange, Settings, agree, subject_of
from ...findings import SEVERITIES, Finding, Severity
from ...masking import mask_text
from ...models.settings.policies import ANY_OTHER
from ...models.settings.reading import SettingsReading
from ...models.settings.trees import DEFINED, Setting, SettingPath
from ...opencode.checker.excuses import excuses
from ...setups import Setup
from ...syntax.tree import Entry

_MODEL_LISTS = ("whitelist", "blacklist")


class Pointer(NamedTuple):
    """A finding, and the entry of the input at which it points. None stands for a whole file."""

    finding: Finding
    entry: Entry | None

    def is_at(self, setting: Setting) -> bool:
        return setting.source.path == self.finding.file and setting.entry is self.entry

    def is_at_least(self, severity: Severity) -> bool:
        return SEVERITIES.index(self.finding.severity) <= SEVERITIES.index(severity)


def pointers(setup: Setup, findings: Iterable[Finding]) -> list[Pointer]:
    sources = {source.path: source for source in setup.sources}
    by_place: dict[str, dict[tuple[int | None, str], Entry]] = {}
    found = []
    for finding in findings:
        source = sources.get(finding.file)
        if source is None:
            continue
        if finding.field is None:
            found.append(Pointer(finding, None))
            continue
        if source.path not in by_place:
            by_place[source.path] = {
                (entry.line, entry.field): entry for entry in source.document.root.walk()
            }
        found.append(Pointer(finding, _entry_at(by_place[source.path], finding)))
    return found


def _entry_at(entries: Mapping[tuple[int | None, str], Entry], finding: Finding) -> Entry | None:
    if entry := entries.get((finding.line, finding.field or "")):
        return entry
    for (line, field), entry in entries.items():
        if line == finding.line and mask_text(field) == finding.field:
            return entry
    return None


def set_aside(found: Iterable[Pointer], severity: Severity) -> frozenset[Entry]:
    """The entries whose loss is announced with at least this severity."""
    announced = [
        pointer for pointer in found if _how(pointer) == "set-aside" and pointer.is_at_least(severity)
    ]
    return frozenset(pointer.entry for pointer in announced if pointer.entry)


def _how(pointer: Pointer) -> str:
    excuse = excuses().get(pointer.finding.code)
    if excuse is None:
        return ""
    return excuse.how


def is_excused(
    change: SettingChange, found: Iterable[Pointer], written: SettingsReading, today: Settings
) -> bool:
    """`today` is what V2 makes of the files as they stand."""
    as_today = agree(change.after, today.get(change.path))
    fitting = [pointer for pointer in found if pointer.is_at_least(change.severity)]
    if change.path[0] == "provider_refused":
        return any(_announces_provider(pointer, change, written, as_today=as_today) for pointer in fitting)
    return any(_announces(pointer, change, written, as_today=as_today) for pointer in fitting)


def _announces(pointer: Pointer, change: SettingChange, written: SettingsReading, *, as_today: bool) -> bool:
    subject = subject_of(change.path)
    match _how(pointer):
        case "layers":
            return lies_in(pointer, subject, written) and _has_other_layer(pointer, change, written)
        case "as-today":
            return as_today and lies_in(pointer, subject, written)
        case "dropped":
            return (as_today or change.after is None) and lies_in(pointer, subject, written)
        case "lost" if change.after is None and change.path[-1] == excuses()[pointer.finding.code].key:
            return lies_in(pointer, subject, written) or _names_model_of(pointer, subject, written)
    return False


def _names_model_of(pointer: Pointer, subject: SettingPath, written: SettingsReading) -> bool:
    """A finding about an entry that the migration adds has no place in the input."""
    model = written.settings.get((*subject, "model"))
    return pointer.entry is None and model is not None and pointer.finding.data.name == model.value


def _announces_provider(
    pointer: Pointer, change: SettingChange, written: SettingsReading, *, as_today: bool
) -> bool:
    code = "provider-closed"
    if change.opens_something:
        code = "provider-reopened"
    if pointer.finding.code != code:
        return False
    if name := pointer.finding.data.name:
        return name == change.path[1] or (change.path[1] == ANY_OTHER and not name.isprintable())
    lists = [listed for listed in (written.access.enabled, written.access.disabled) if listed]
    return as_today and any(pointer.is_at(listed) for listed in lists)


def _has_other_layer(pointer: Pointer, change: SettingChange, written: SettingsReading) -> bool:
    """Whether the result is what some file says. A finding at a single value speaks of that alone."""
    in_layers = list(_in_layers(subject_of(change.path), written))
    single_values = [path for path, setting in in_layers if pointer.is_at(setting) and _is_scalar(setting)]
    if single_values and change.path not in single_values and not change.opens_something:
        return False
    if change.after is None:
        own = [setting for path, setting in in_layers if path == change.path]
        return not any(setting.source.path == pointer.finding.file for setting in own) or bool(single_values)
    hides_a_model = change.path[0] == "providers" and change.path[4:] in (("disabled",), (DEFINED,))
    if hides_a_model and any(path[-1] in _MODEL_LISTS and pointer.is_at(at) for path, at in in_layers):
        return True
    # Merging can move a value, as it does a variant, or cut it out of a longer one.
    candidates = [setting.value for path, setting in in_layers if _is_same_setting(path, change.path)]
    if change.path[-1] in ("model", "variant"):
        candidates += [part for value in candidates for part in str(value).split("#")]
    return change.after.value in candidates


def _is_same_setting(written: SettingPath, merged: SettingPath) -> bool:
    if merged[0] == "skills":
        return written[-1] == merged[-1]
    if merged[-1] == "variant":
        return written[:-1] == merged[:-1]
    return written == merged


def _is_scalar(setting: Setting) -> bool:
    return setting.entry is not None and setting.entry.node.kind == "scalar"


def _in_layers(subject: SettingPath, written: SettingsReading) -> Iterator[tuple[SettingPath, Setting]]:
    for layer in written.layers:
        item = layer.branch(*subject[:-1]).get(subject[-1])
        if isinstance(item, Setting):
            yield subject, item
        elif item is not None:
            yield subject, item.origin
            yield from item.settings(subject).items()


def lies_in(pointer: Pointer, subject: SettingPath, written: SettingsReading) -> bool:
    """Whether a finding points into what some file says about a subject."""
    for _, setting in _in_layers(subject, written):
        if setting.source.path != pointer.finding.file:
            continue
        if setting.source.kind != "config":
            return True
        if setting.entry and pointer.entry in (setting.entry, *setting.entry.node.walk()):
            return True
    return False
