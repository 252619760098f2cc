"""Puts back the V1 keys that ocmigrate 0.1.0 set aside, and that generated code can now keep.

Rules return in V2's form. Settings return in V1's, so that the translation finishes a half-migrated file.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..findings import Finding
from ..masking import show
from ..opencode.patterns import matches
from ..opencode.providers import in_catalog, provider_facts
from ..setups import Repair, Setup, Source
from ..syntax.tree import Entry, Node, ParseError, Placeholder

_Path = tuple[str, ...]


def with_revivals(setup: Setup, earlier_texts: Mapping[str, str]) -> tuple[Setup, list[Finding]]:
    sources, findings = [], []
    for source in setup.sources:
        if source.path in earlier_texts and source.kind in ("config", "agent", "mode"):
            try:
                source, revived = _revived(source, replace(source, text=earlier_texts[source.path]))
            except ParseError:
                revived = []
            for entry in revived:
                detail = f"{entry.field}: {show(entry.value, entry.field)} is put back, from the backup."
                findings.append(Finding("setting-revived", source.path, 1, None, detail))
        sources.append(source)
    return replace(setup, sources=tuple(sources)), findings


def _revived(source: Source, earlier: Source) -> tuple[Source, list[Entry]]:
    document = source.parse()
    revived = []
    for path, entry in _set_aside(earlier):
        is_there = path[-1] != "permissions" and document.root.entry_at(*path)
        if is_there or _has_placeholder_without_quotes(entry):
            continue
        holder = document.root
        for key in path[:-1]:
            holder = holder.ensure(key)
        if path[-1] == "permissions":
            rule = {"action": entry.key, "resource": "*", "effect": entry.value}
            holder.ensure("permissions", []).add(None, Node.of(rule, compact=True))
        else:
            holder.add(path[-1], entry.value)
        revived.append(entry)
    if not revived:
        return source, []
    return replace(source, text=document.render(), repair=Repair(source.text_on_disk, (), ())), revived


def _has_placeholder_without_quotes(entry: Entry) -> bool:
    return any(isinstance(part.node.value, Placeholder) for part in (entry, *entry.node.walk()))


def _set_aside(earlier: Source) -> Iterator[tuple[_Path, Entry]]:
    """Each with the place that it takes in the native file."""
    root = earlier.document.root
    if earlier.kind != "config":
        yield from _of_agent(root)
        return
    yield from _doom_loop(root)
    if (prune := root.entry_at("compaction", "prune")) and prune.value is True:
        yield ("compaction", "prune"), prune
    for agent in (*root.members_at("mode"), *root.members_at("agent")):
        for path, entry in _of_agent(agent.node):
            yield ("agents", agent.key, *path), entry
    for provider in root.members_at("provider"):
        whitelist = provider.node.get("whitelist")
        # For any other provider the models were disabled one by one.
        if whitelist and in_catalog(provider.key) and provider.key not in provider_facts().retired:
            yield ("provider", provider.key, "whitelist"), whitelist


def _of_agent(agent: Node) -> Iterator[tuple[_Path, Entry]]:
    yield from _doom_loop(agent)
    for entry in agent.members():
        if entry.key in ("temperature", "top_p", "options") or entry.key in provider_facts().model_options:
            yield (entry.key,), entry


def _doom_loop(holder: Node) -> Iterator[tuple[_Path, Entry]]:
    """It goes to the end of its list, so one that a later wildcard overrode stays out."""
    rules = holder.members_at("permission")
    deciding = [rule for rule in rules if matches(rule.key, "doom_loop")]
    if deciding and deciding[-1].key == "doom_loop" and deciding[-1].value in ("allow", "ask", "deny"):
        yield ("permissions",), deciding[-1]
