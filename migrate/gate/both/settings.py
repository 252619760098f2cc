"""Compares the settings that V2 reads from files in V1's syntax with those that V1 did."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...checks.settings import SettingChange, agree, subject_of
from ...findings import Finding
from ...opencode.releases import Release
from ..settings.kept_by_code import data_of
from ..settings.proof import SettingsProof
from ..verdicts import Migration

_CODES = {"error": "setting-opened", "warning": "setting-unkept", "note": "setting-differs"}
_COPIED = {"providers": ("providers",), "servers": ("mcp", "servers"), "commands": ("commands",)}


def differing_settings(migration: Migration, findings: Sequence[Finding]) -> Iterator[Finding]:
    proof = SettingsProof(migration, findings)
    for change, finding, start, release in proof.differences():
        if _is_sent_by_code(change, migration, start) or _is_needless(change, release):
            continue
        today = proof.input_at(start, release).with_refusals([change.path[-1]])
        if agree(change.after, today.get(change.path)) or not _lies_in_new_copy(change, migration):
            yield replace(finding, code=_code(change), advice="")
        else:
            yield finding


def _code(change: SettingChange) -> str:
    if change.path[::2] == ("servers", "codemode"):
        return _CODES["note"]  # Its tools are called in another way, under the same rules.
    return _CODES[change.severity]


def _is_sent_by_code(change: SettingChange, migration: Migration, start: str) -> bool:
    """V2 keeps an agent's V1 options in its `request.body`, where the code finds them."""
    is_option = change.path[0] == "agents" and change.path[2:3] == ("options",)
    return is_option and bool(data_of("agent-sampling", migration.after, start))


def _is_needless(change: SettingChange, release: Release) -> bool:
    """The finding that adds `codemode` says which releases ignore it."""
    return change.path[::2] == ("servers", "codemode") and not release.v1_servers_keep_codemode


def _lies_in_new_copy(change: SettingChange, migration: Migration) -> bool:
    """V1 ignores a native copy, so the other half of the proof has not seen it."""
    section, *name = subject_of(change.path)
    if section not in _COPIED:
        return False
    path = (*_COPIED[section], *name)
    old, new = (
        [
            source.document.root.value_at(*path)
            for source in setup.sources
            if source.document.root.entry_at(*path)
        ]
        for setup in (migration.before, migration.after)
    )
    return old != new
