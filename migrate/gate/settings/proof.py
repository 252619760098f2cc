"""Proves that each V2 release reads from the output the settings that the input had.

The project is compared by itself, in each start folder. A difference without a finding stops the write.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ...checks.settings import SettingChange, Settings, agree, changes, described, subject_of
from ...findings import Finding, FindingData
from ...models.baseline import read_baseline
from ...models.settings.lenses import Lens
from ...models.settings.policies import ANY_OTHER
from ...models.settings.reading import SettingsReader, SettingsReading
from ...models.settings.trees import DEFINED
from ...opencode.releases import Release, v2_releases
from ...syntax.tree import Entry
from ..verdicts import Migration
from .additions import TODO_TOOL, bridged_plugins, carried_sampling, spells_out_v1
from .excuses import Pointer, is_excused, lies_in, pointers, set_aside
from .kept_by_code import without_what_code_keeps

_TOLD_APART_BY_NAME = ("providers", "provider_refused", "servers", "commands", "agents", "plugins")


def changed_settings(migration: Migration, findings: Sequence[Finding]) -> list[Finding]:
    """`findings` are all that the migration has so far."""
    return [finding for _, finding, _, _ in SettingsProof(migration, findings).differences()]


class SettingsProof:
    def __init__(self, migration: Migration, findings: Sequence[Finding]) -> None:
        # This user's variables must not hide the project's files.
        before, after = migration.before.without_variables(), migration.after.without_variables()
        self.migration = replace(migration, before=before, after=after)
        self.findings = findings
        self.lens = Lens(
            moves=migration.moves,
            is_config_folder=migration.before.is_config_folder,
            all_v1=migration.layered_as_v1,
            v2_defaults=migration.chose_v2_defaults,
        )
        self._readers: dict[tuple[str, frozenset[Entry]], SettingsReader] = {}
        self._readings: dict[tuple[str, frozenset[Entry], str], SettingsReading] = {}

    @cached_property
    def pointers(self) -> list[Pointer]:
        return pointers(self.migration.before, self.findings)

    def differences(self) -> Iterator[tuple[SettingChange, Finding, str, Release]]:
        """Each with its finding, and the start folder and release that show it."""
        reported: set[object] = set()
        for release in v2_releases():
            lens = replace(self.lens, release=release, moves={})
            output = SettingsReader(self.migration.after, lens)
            for start in self.migration.before.starts:
                for change, sentence in self._compare(start, release, output.read(start)):
                    if (change.path, sentence) not in reported:
                        reported.add((change.path, sentence))
                        yield change, _finding(change, sentence, start, release), start, release
            if not lens.traits.mattered:
                break

    def input_at(
        self, start: str, release: Release | None = None, left_out: frozenset[Entry] = frozenset()
    ) -> SettingsReading:
        """The input as it was meant, or as a release reads it."""
        version = ""
        if release:
            version = release.version
        if (version, left_out) not in self._readers:
            lens = replace(self.lens, release=release, left_out=left_out)
            reader = self._readers[version, left_out] = SettingsReader(self.migration.before, lens)
            if left_out:
                touched = {pointer.finding.file for pointer in self.pointers if pointer.entry in left_out}
                reader.take_over(self._readers[version, frozenset()], but=touched)
        if (version, left_out, start) not in self._readings:
            self._readings[version, left_out, start] = self._readers[version, left_out].read(start)
        return self._readings[version, left_out, start]

    def _compare(
        self, start: str, release: Release, result: SettingsReading
    ) -> list[tuple[SettingChange, str]]:
        written = self.input_at(start)
        providers = {ANY_OTHER, *written.access.named_providers(), *result.access.named_providers()}
        before, after = written.with_refusals(providers), result.with_refusals(providers)
        found = changes(before, after)
        if not found:
            return []
        # Each step is dearer than the one before it, and most migrations need only the first two.
        found = [change for change in found if not spells_out_v1(change, before, self.findings)]
        found = [change for change in found if not self._is_left_to_own_layers(change)]
        found = self._without_agents_kept_off(found, start)
        found = without_what_code_keeps(found, before, after, self.migration.after, start)
        found = self._without_announced_losses(found, start, providers)
        if found:
            added = {*bridged_plugins(found), *carried_sampling(before, after, self.pointers)}
            found = [change for change in found if change.path not in added]
        if found:
            today = self.input_at(start, release).with_refusals(providers)
            found = [change for change in found if not self._is_as_v2_was_told(change, today)]
            found = [change for change in found if not self._only_keeps_off(change, start, before, after)]
            found = [change for change in found if not is_excused(change, self.pointers, written, today)]
        if not found:
            return []
        return list(described(_expected(after, found), after))

    def _without_announced_losses(
        self, found: list[SettingChange], start: str, providers: set[str]
    ) -> list[SettingChange]:
        """Leaves what still differs when the entries that findings set aside are left out of the input."""
        for severity in ("note", "warning"):
            if not any(change.severity == severity for change in found):
                continue
            if left_out := set_aside(self.pointers, severity):
                rest = self.input_at(start, left_out=left_out).with_refusals(providers)
                found = [c for c in found if c.severity != severity or not agree(c.after, rest.get(c.path))]
        return found

    def _without_agents_kept_off(self, found: list[SettingChange], start: str) -> list[SettingChange]:
        """An agent that the user's own layers disabled in V1 may be disabled in the project, if announced."""
        restated = [finding.data for finding in self.findings if finding.code == "global-restated"]
        names = {data.name for data in restated if not data.rules}
        if not names:
            return found
        names &= set(read_baseline(self.migration.before, start).disabled)
        subjects = {("agents", name) for name in names}
        return [change for change in found if change.after or change.path[:2] not in subjects]

    def _is_left_to_own_layers(self, change: SettingChange) -> bool:
        """Nothing is written about the to-do tool where any file, even a personal one, decides about it."""
        if change.path != TODO_TOOL or change.before is None or change.before.dialect != "v1":
            return False
        configs = [source for source in self.migration.before.sources if source.kind == "config"]
        return any(source.document.root.entry_at(*TODO_TOOL) for source in configs)

    def _is_as_v2_was_told(self, change: SettingChange, today: Settings) -> bool:
        """What is written for V2 may count on V2's way of combining files, if it is left alone."""
        current = today.get(change.path)
        if not agree(change.after, current):
            return False
        written_for_v2 = ["native"]
        if not self.migration.layered_as_v1:
            written_for_v2.append("both")
        if change.before and change.before.dialect in written_for_v2:
            return True
        if current is None and change.path[0] in ("servers", "commands"):
            current = today.get((*subject_of(change.path), DEFINED))  # It replaces the lower ones whole.
        return current is not None and current.dialect in written_for_v2 and not change.opens_something

    def _only_keeps_off(self, change: SettingChange, start: str, before: Settings, after: Settings) -> bool:
        """A server that stays off needs nothing from other files, and a personal "off" may be restated."""
        server = subject_of(change.path)
        switch = (*server, "disabled")
        if server[0] != "servers" or switch not in after or after[switch].value is not True:
            return False
        if switch in before and change.before and change.after is None:
            return change.before.source.path != after[switch].source.path
        restated = [pointer for pointer in self.pointers if pointer.finding.code == "settings-repeated"]
        if change.path != switch or not any(lies_in(p, server, self.input_at(start)) for p in restated):
            return False
        in_context = SettingsReader(self.migration.before, self.lens, with_personal=True).read(start)
        return switch in in_context.settings


def _expected(result: Settings, found: Sequence[SettingChange]) -> Settings:
    """The result as it would be without these changes."""
    expected = dict(result)
    for change in found:
        expected.pop(change.path, None)
        if change.before:
            expected[change.path] = change.before
    return expected


def _finding(change: SettingChange, sentence: str, start: str, release: Release) -> Finding:
    setting = change.before or change.after
    assert setting
    detail = f"{sentence} on V2 {release.version}"
    if start:
        detail += f" when started in {start}"
    data = FindingData()
    if change.path[0] in _TOLD_APART_BY_NAME:
        data = FindingData(name=change.path[1])
    if setting.entry is None:
        return Finding("setting-changed", setting.source.path, 1, None, f"{detail}.", data=data)
    entry = setting.entry
    return Finding("setting-changed", setting.source.path, entry.line, entry.field, f"{detail}.", data=data)
