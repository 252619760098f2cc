"""Carries out the rows of `mappings/fields.toml`: renames, moves, and fields that have no equivalent."""

import json
from collections.abc import Collection

from ..masking import show
from ..opencode.translator.fields import Row, native_keys, parent_paths, row_for
from ..syntax.tree import Entry, Node, Placeholder
from .dialects import uses_v1_dialect
from .job import Draft, Job

_SAME = object()
"""Stands for the value that the entry has."""


def apply_rows(job: Job, draft: Draft, node: Node, prefix: str, skip: Collection[str] = ()) -> None:
    """Convert the members of one map, whose V1 path is `prefix`, and of the plain maps below it."""
    if node.kind != "map":
        return
    for entry in node.members():
        if entry.key in skip or entry.key in native_keys(prefix):
            continue
        row = row_for(prefix, entry.key)
        if row is None:
            job.report("unknown-key", draft, entry, f"{shown(entry)} stays, and V2 ignores it.")
        elif not row.code:
            _apply_row(job, draft, entry, row)


def _apply_row(job: Job, draft: Draft, entry: Entry, row: Row) -> None:
    if row.none:
        _set_aside(job, draft, entry, row)
    elif row.inert:
        _report_inert(job, draft, entry, row)
    elif row.to:
        _convert(job, draft, entry, row)
    elif row.path in parent_paths():
        apply_rows(job, draft, entry.node, row.path)


def _report_inert(job: Job, draft: Draft, entry: Entry, row: Row) -> None:
    """A feature is lost only once, when its file leaves V1."""
    code = "inert-field"
    if row.switches_on(entry.value) and (job.first_migration or uses_v1_dialect(draft.source)):
        code = "ignored-setting"
    job.report(code, draft, entry, f"{shown(entry)} stays, and has no effect.", row.inert)


def _set_aside(job: Job, draft: Draft, entry: Entry, row: Row) -> None:
    if row.switch and entry.value is False:
        job.set_aside("needless-field", draft, entry, "V2 has no such switch, and it was off.")
    elif row.harmless:
        job.set_aside("needless-field", draft, entry, row.none)
    else:
        job.set_aside("no-equivalent", draft, entry, row.none)


def _convert(job: Job, draft: Draft, entry: Entry, row: Row) -> None:
    value = _SAME
    if row.values or row.prefix:
        if isinstance(entry.value, Placeholder):
            leave_in_v1_form(job, draft, entry)
            return
        value = _native_value(entry.value, row)
        if value is None:
            set_aside_invalid(job, draft, entry)
            return
    move(job, draft, entry, entry.parent, *row.to.split("."), value=value)


def _native_value(value: object, row: Row) -> str | None:
    """None if the row has no translation for it."""
    if row.values and isinstance(value, bool):
        return row.values.get(json.dumps(value))
    if row.values:
        return row.values.get(str(value))
    if isinstance(value, str):
        return row.prefix + value.removeprefix(row.prefix)
    return None


def move(
    job: Job,
    draft: Draft,
    entry: Entry,
    into: Node,
    *path: str,
    before: Entry | None = None,
    value: object = _SAME,
) -> bool:
    """Put an entry at a path of keys below `into`. What is there already wins, and then this is False.

    What has to be made goes before `before`, or else where the entry stood. With `value` it changes as well.
    """
    *parents, key = path
    for parent in parents:
        holder = into.get(parent)
        if holder and holder.node.kind != "map":
            give_way(job, draft, entry, holder)
            return False
        if entry.parent is into:
            before = entry
        into = into.ensure(parent, before=before)
        before = None
    native = into.get(key)
    if native and native is not entry:
        give_way(job, draft, entry, native, value)
        return False
    _put(entry, into, key, value, before)
    return True


def _put(entry: Entry, into: Node, key: str, value: object, before: Entry | None) -> None:
    stays_in_place = entry.parent is into
    value_changes = value is not _SAME and (type(value) is not type(entry.value) or value != entry.value)
    if value_changes and entry.node.entries:  # A container cannot be assigned to.
        if stays_in_place:
            before = entry
        entry.retire(into.add(key, value, before=before))
        return
    if value_changes:
        entry.assign(value)
    if stays_in_place:
        entry.key = key
    else:
        into.adopt(entry, key, before=before)


def merge(job: Job, draft: Draft, entry: Entry, winner: Entry) -> None:
    """Fold an entry into another form of the same thing, which wins wherever the two disagree."""
    if entry.node.kind != "map" or winner.node.kind != "map":
        give_way(job, draft, entry, winner)
        return
    for member in entry.node.members():
        if twin := winner.node.get(member.key):
            merge(job, draft, member, twin)
        else:
            winner.node.adopt(member)
    entry.retire(winner)


def give_way(job: Job, draft: Draft, entry: Entry, winner: Entry, value: object = _SAME) -> None:
    """Drop an entry for another that sets the same thing, with a finding if the two disagree."""
    if value is _SAME:
        value = entry.value
    if value == winner.value:
        entry.retire(winner)
    else:
        job.reported.update(entry.node.walk())  # A reshaped entry holds what stood elsewhere.
        job.set_aside("both-forms", draft, entry, why=f"{shown(winner)} takes its place.")


def add_in_place_of(entry: Entry, value: object) -> Entry:
    """A new entry with the same key, to take over another's content. Findings about it name the old place."""
    successor = entry.parent.add(entry.key, value, after=entry)
    successor.line, successor.field = entry.line, entry.field
    return successor


def drop_if_emptied(entry: Entry) -> None:
    """Remove a container once all that it held has moved or been set aside."""
    if entry.state == "live" and entry.node.kind != "scalar" and not entry.node.members():
        entry.retire()


def has_kind(job: Job, draft: Draft, entry: Entry, kind: str) -> bool:
    """Whether an entry is the map or list that it has to be for reshaping. If not, it is dealt with here."""
    if isinstance(entry.node.value, Placeholder):
        leave_in_v1_form(job, draft, entry)
    elif entry.node.kind != kind:
        set_aside_invalid(job, draft, entry)
    return entry.node.kind == kind


def leave_in_v1_form(job: Job, draft: Draft, entry: Entry) -> None:
    detail = f"{shown(entry)} is unquoted, so its value is not known before OpenCode starts."
    job.report("left-in-v1-form", draft, entry, detail)


def set_aside_invalid(job: Job, draft: Draft, entry: Entry) -> None:
    job.set_aside("unconvertible-value", draft, entry, why="Neither version accepts this value.")


def shown(entry: Entry) -> str:
    """An entry as a finding names it: its path and its masked value."""
    name = entry.field or entry.key
    return f"{name}: {show(entry.value, name)}"
