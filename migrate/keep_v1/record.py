"""`keep-v1.json`: the entries that were added for V2 alone, and the differences that have been reported.

Every later run starts from the files without those entries. So `--keep-v1` makes them anew from V1's form,
and a plain migration gives what it would have given at once.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..findings import Finding
from ..opencode.behaviours import KEEP_RECORD
from ..setups import Setup, Source
from ..syntax.tree import Entry, Node
from ..translate.generated.folders import place_at
from ..translate.job import Job
from ..translate.permissions.defaults import V1_PLANS, open_folders
from .maps import V2_ONLY_KEYS

_ABOUT = "Written by `ocmigrate --keep-v1`. Commit it; a plain migration removes it."
_KEYS_OF_V2 = {key for keys in V2_ONLY_KEYS.values() for key in keys}
_NATIVE_SECTIONS = (("providers",), ("commands",), ("mcp", "servers"))


def record_path(setup: Setup) -> str:
    return place_at(setup, "").join(KEEP_RECORD)


def without_additions(setup: Setup, *, is_finishing: bool) -> Setup:
    """An entry that has been edited since is the user's own. `is_finishing` drops V1's extra rule too."""
    added = _read_added(setup)
    long_output = open_folders("long_output")[-1].resource
    has_prompt = any(long_output in source.text for source in setup.without_personal().sources)
    sources = []
    for source in setup.sources:
        if source.personal or source.kind in ("command", "skill"):
            sources.append(source)
            continue
        names = added.get(source.path, [])
        entries = [entry for name, entry in _for_v2_alone(source, source.document.root) if name in names]
        if is_finishing and has_prompt:
            entries += _for_v1_alone(source)
        if entries:
            source = replace(source, left_out=_with_emptied(source, entries))
        sources.append(source)
    return replace(setup, sources=tuple(sources))


def _read_added(setup: Setup) -> dict[str, list[object]]:
    """Nothing where the record is missing or damaged, which leaves the entries to the usual checks."""
    try:
        added = json.loads(setup.files.read(record_path(setup)) or b"")["added"]
        return {path: list(names) for path, names in added.items()}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}


def _for_v2_alone(source: Source, root: Node) -> Iterator[tuple[str, Entry]]:
    """Only these can be left out, whatever the record says. Each is named by its path and content."""
    holders: list[tuple[tuple[str, ...], Node]] = [((), root)]
    if source.kind == "config":
        holders += [((key, one.key), one.node) for key in ("agent", "mode") for one in root.members_at(key)]
        for section in _NATIVE_SECTIONS:
            yield from (_named(section, entry) for entry in root.members_at(*section))
        for entry in root.members_at("experimental"):
            if entry.key in ("todo", "subagent_depth"):
                yield _named(("experimental",), entry)
        for key in ("plugins", "policies"):
            yield from (_named((key,), item) for item in root.members_at(key))
    for path, holder in holders:
        for entry in holder.members_at("permission"):
            if entry.key in _KEYS_OF_V2:
                yield _named((*path, "permission"), entry)


def _named(path: tuple[str, ...], entry: Entry) -> tuple[str, Entry]:
    # Only the order of rules has a meaning, and a copy that is made anew may have its keys in another.
    content = json.dumps(entry.value, default=str, sort_keys="permission" not in path)
    checksum = hashlib.sha256(content.encode()).hexdigest()[:8]
    if entry.keyed:
        path = (*path, entry.key)
    return f"{'.'.join(path)} {checksum}", entry


def _for_v1_alone(source: Source) -> Iterator[Entry]:
    """The allow for V1's folder of plans, which the restored prompt made necessary."""
    root, path = source.document.root, ("permission", V1_PLANS.action, V1_PLANS.resource)
    found = [root.entry_at(key, "plan", *path) for key in ("agent", "mode")]
    if source.kind != "config" and source.name == "plan":
        found = [root.entry_at(*path)]
    yield from (entry for entry in found if entry and entry.value == V1_PLANS.effect)


def _with_emptied(source: Source, entries: Iterable[Entry]) -> frozenset[str]:
    """The fields of the entries, and of the containers that hold nothing else."""
    gone = set(entries)
    for entry in reversed(source.document.root.walk()):
        members = entry.node.members()
        is_mode = entry.field == f"mode.{entry.key}"  # Even an empty one makes its agent primary.
        if members and gone.issuperset(members) and not is_mode:
            gone.add(entry)
    return frozenset(entry.field for entry in gone)


def keep_unchanged_files(job: Job) -> None:
    """A file whose entries have come out as they were keeps its text, however it has been formatted."""
    for draft in job.own("config", "agent", "mode"):
        if not draft.source.left_out:
            continue
        on_disk = replace(draft.source, left_out=frozenset()).parse()
        if _content(on_disk.root) == _content(draft.root):
            draft.document = on_disk
            made_anew = ("copied-for-v2", "rules-repeated")
            job.findings[:] = [f for f in job.findings if f.file != draft.path or f.code not in made_anew]


def _content(node: Node, *, is_ordered: bool = False) -> object:
    """Only the order of rules has a meaning."""
    if node.kind == "scalar":
        return str(node.value)
    if node.kind == "list":
        return [_content(item.node) for item in node.members()]
    pairs = [
        (entry.key, _content(entry.node, is_ordered=is_ordered or entry.key in ("permission", "tools")))
        for entry in node.members()
    ]
    if is_ordered:
        return pairs
    return dict(pairs)


def write_record(job: Job, findings: Iterable[Finding]) -> None:
    """`findings` are the gate's. A project with nothing to record has no record."""
    added = {}
    for draft in job.own("config", "agent", "mode"):
        if names := [name for name, entry in _for_v2_alone(draft.source, draft.root) if not entry.field]:
            added[draft.path] = sorted(names)
    differences = sorted({name for finding in findings for name in _differences(finding)})
    path = record_path(job.setup)
    if not added and not differences:
        remove_record(job)
        return
    content = {"about": _ABOUT, "added": dict(sorted(added.items())), "differences": differences}
    try:
        is_current = json.loads(job.setup.files.read(path) or b"") == content
    except (ValueError, RecursionError):
        is_current = False
    if not is_current:
        job.written[path] = (json.dumps(content, indent=2) + "\n").encode()


def remove_record(job: Job) -> None:
    if job.setup.files.exists(record_path(job.setup)):
        job.deleted.add(record_path(job.setup))


def _differences(finding: Finding) -> Iterator[str]:
    """Listed, so that a new one changes the record, and so fails `--check`."""
    if finding.code == "narrower":
        for decision in finding.data.decisions:
            yield f"V2 is stricter about {decision.call_after[0]} for {decision.agent}"
    elif finding.code == "setting-unkept":
        yield f"V2 reads {finding.field or finding.data.name} otherwise"
