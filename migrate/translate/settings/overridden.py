"""Values that another file overrode on V1, and that V2 would bring back. Runs on the V1 keys."""

from collections.abc import Iterator

from ...opencode.providers import in_catalog
from ...opencode.translator.fields import native_keys, row_for
from ...syntax.tree import Entry, Node
from ..config_layers import always_applies_with, strings
from ..fields import drop_if_emptied, shown
from ..job import Draft, Job
from ..layer_order import v2_position

_Path = tuple[str, ...]
_PROVIDER_LISTS = {"enabled_providers", "disabled_providers"}
# The order of the files does not matter for these, or their own stages see to it.
_ELSEWHERE = {
    "$schema", "agent", "mode", "command", "permission", "tools", "plugin", "instructions", "mcp", "skills",
    "watcher", *_PROVIDER_LISTS,
}  # fmt: skip
_ALLOW_LISTS = {"enabled_providers", "whitelist"}
_RESTRICTING_LISTS = {*_PROVIDER_LISTS, "whitelist", "blacklist"}


def translate(job: Job) -> None:
    seen: set[tuple[Draft, Draft]] = set()
    for start in job.setup.starts:
        stack = job.v1_stack(start, "config")
        for index, lower in enumerate(stack):
            for upper in reversed(stack[index + 1 :]):
                if (lower, upper) not in seen and not (lower.personal and upper.personal):
                    seen.add((lower, upper))
                    _compare_lists(job, lower, upper)
                    _compare_order(job, lower, upper)


def _compare_lists(job: Job, lower: Draft, upper: Draft) -> None:
    for path in _replaced_lists(job, lower, upper):
        loser, winner = lower.root.entry_at(*path), upper.root.entry_at(*path)
        if not (loser and winner and loser.node.kind == winner.node.kind == "list"):
            continue
        below, above = set(strings(loser.value)), set(strings(winner.value))
        changed = below - above
        if path[-1] in _ALLOW_LISTS:
            changed = below ^ above
        if changed and not _code_replaces_it(job, path, lower, upper, above - below):
            _settle(job, (lower, loser), (upper, winner), "V1 replaced the list; V2 applies both")


def _code_replaces_it(job: Job, path: _Path, lower: Draft, upper: Draft, regained: set[str]) -> bool:
    """Generated code takes the whitelist of the higher layer alone. A model that a file disables stays so."""
    if path[-1] != "whitelist" or not in_catalog(path[1]) or not job.options.bridge:
        return False
    if upper.personal or (always_applies_with(upper, lower) and not lower.personal):
        return False
    return not any(lower.root.entry_at("provider", path[1], "models", model) for model in regained)


def _compare_order(job: Job, lower: Draft, upper: Draft) -> None:
    if v2_position(lower.source) <= v2_position(upper.source):
        return
    for loser in lower.root.members():
        winner, row = upper.root.get(loser.key), row_for("", loser.key)
        if winner is None or row is None or loser.key in _ELSEWHERE:
            continue
        # A key that both versions have may have been written with V2's order in mind.
        if job.first_migration or row.to:
            for lost, won in _disagreements(loser, winner):
                _settle(job, (lower, lost), (upper, won), "V2 reads the two files in the other order")


def _replaced_lists(job: Job, lower: Draft, upper: Draft) -> Iterator[_Path]:
    yield "skills", "paths"
    yield "skills", "urls"
    for key in sorted(_PROVIDER_LISTS):
        yield (key,)
    for provider in lower.root.members_at("provider"):
        yield "provider", provider.key, "whitelist"
        yield "provider", provider.key, "blacklist"
    if job.first_migration:
        yield "watcher", "ignore"
        if lower.source.place.kind == upper.source.place.kind == "global":
            yield ("instructions",)


def _disagreements(loser: Entry, winner: Entry) -> Iterator[tuple[Entry, Entry]]:
    if _merges(loser.node, loser.key) and _merges(winner.node, winner.key):
        for member in loser.node.members():
            if (twin := winner.node.get(member.key)) and member.key not in native_keys(loser.field):
                yield from _disagreements(member, twin)
    elif loser.value != winner.value:
        yield loser, winner


def _merges(node: Node, key: str) -> bool:
    """A cost or a reference is not valid with a key taken out."""
    return node.kind == "map" and key != "cost" and not node.get("path") and not node.get("repository")


def _settle(job: Job, losing: tuple[Draft, Entry], winning: tuple[Draft, Entry], cause: str) -> None:
    (lower, loser), (upper, winner) = losing, winning
    if not lower.personal and always_applies_with(upper, lower):
        why = f"{upper.source.path}:{winner.line} overrode it. {cause}."
        code = "overridden-setting"
        if loser.key in _RESTRICTING_LISTS:
            code = "restriction-discarded"
        job.set_aside(code, lower, loser, "Write it again if you want it to apply.", why)
        holder = lower.root.get(loser.field.partition(".")[0])
        if holder and holder is not loser:
            drop_if_emptied(holder)
    elif loser.field not in _PROVIDER_LISTS:  # For those, provider_lists names the providers that it affects.
        advice = "Delete the value that should not apply."
        if upper.personal:
            detail = f"{shown(loser)} was overridden by the value in {upper.source.path}. {cause}."
            job.report("layers-differ", lower, loser, detail, advice)
        else:
            detail = f"{shown(winner)} overrode the value in {lower.source.path}. {cause}."
            job.report("layers-differ", upper, winner, detail, advice)
