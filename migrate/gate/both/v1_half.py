"""Proves that V1 makes of the output what it made of the input: agents, decisions and settings."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from ...checks.groups import grouped
from ...checks.on_v1.decisions import changed_on_v1
from ...checks.on_v1.variants import further_variants
from ...checks.reporting import DifferenceReporter
from ...checks.settings import SettingChange, changes, sentence
from ...checks.wording import main_file
from ...findings import Finding
from ...models.placeholders import with_files_anchored
from ...models.settings.on_v1 import refusals, settings_on_v1
from ...models.v1 import read_v1
from ...setups import Setup
from ..verdicts import Migration

_FALLBACK_INSTRUCTIONS = ("CLAUDE.md", "CONTEXT.md", "~/.claude/CLAUDE.md")


def changes_on_v1(migration: Migration) -> Iterator[Finding]:
    """The user's own layers count as they will be, on both sides. Raises NotProven."""
    after = migration.on_disk
    for source in after.without_personal().sources:
        for entry in refusals(source):
            yield Finding("v1-changed", source.path, entry.line, entry.field, "V1 would refuse this file.")
    personal = after.only_personal().sources
    before = replace(migration.before, sources=(*personal, *migration.before.without_personal().sources))
    sides = [(before.without_personal(), after.without_personal())]
    if personal:
        sides.append((before, after))
    for old, new in sides:
        for start in old.starts:
            yield from _changed_settings(old, new, start, migration.moves)
        as_written = with_files_anchored(old), with_files_anchored(new)
        for variant in chain([as_written], further_variants(old, new)):
            for start in old.starts:
                yield from _changed_decisions(*variant, start)


def _changed_decisions(before: Setup, after: Setup, start: str) -> Iterator[Finding]:
    old, new = read_v1(before, start), read_v1(after, start)
    for name in sorted(old.agents.keys() ^ new.agents.keys()):
        yield Finding("v1-changed", main_file(before), 1, None, f"V1 would gain or lose the agent {name}.")
    reporter = DifferenceReporter(before, start, versions=(1, 1))
    for group in grouped(changed_on_v1(old, new, before.home)):
        yield reporter.described("v1-changed", group, now="with the edits it")


def _changed_settings(before: Setup, after: Setup, start: str, moves: Mapping[str, str]) -> Iterator[Finding]:
    for change in changes(settings_on_v1(before, start, moves), settings_on_v1(after, start)):
        if not _names_same_instructions(change, moves):
            setting = change.before or change.after
            assert setting
            line = setting.entry.line if setting.entry else 1
            yield Finding("v1-changed", setting.source.path, line, None, f"{sentence(change)} on V1.")


def _names_same_instructions(change: SettingChange, moves: Mapping[str, str]) -> bool:
    """A file that moves is named by its new path, and one that V1 read unasked may be named."""
    if change.path != ("instructions",) or change.after is None or not isinstance(change.after.value, list):
        return False
    old = change.before.value if change.before else []
    if not isinstance(old, list):
        return False
    new = [item for item in change.after.value if item in old or item not in _FALLBACK_INSTRUCTIONS]
    if change.before and change.before.source.path != change.after.source.path and not new:
        return True  # The lists of several files add up.
    return len(old) == len(new) and all(_is_moved(*pair, moves) for pair in zip(old, new, strict=True))


def _is_moved(old: object, new: object, moves: Mapping[str, str]) -> bool:
    if old == new:
        return True
    old_path, new_path = (
        str(path).removeprefix("./").removeprefix("~/.config/opencode/") for path in (old, new)
    )
    return moves.get(old_path) == new_path
