"""The keys of a config file that V2 passes over."""

from collections.abc import Iterator

from ..findings import Finding
from ..masking import show
from ..opencode.translator.fields import Row, native_keys, rows
from ..setups import Source
from ..syntax.tree import Entry, Node

CONVERTS = "ocmigrate converts it."
_TERMINAL_KEYS = ("theme", "keybinds", "tui")
_BEATEN_BY = {"snapshot": "snapshots", "attachment": "media", "autoupdate": "update"}


def finding_at(code: str, source: Source, entry: Entry, detail: str, advice: str = "") -> Finding:
    return Finding(code, source.path, entry.line, entry.field, detail, advice)


def value_finding(code: str, source: Source, entry: Entry, consequence: str, advice: str = "") -> Finding:
    """Its text begins with the entry and its value."""
    detail = f"{entry.field}: {show(entry.value, entry.field)} {consequence}"
    return finding_at(code, source, entry, detail, advice)


def ignored_fields(source: Source, node: Node, prefix: str = "") -> Iterator[Finding]:
    for entry in node.members():
        if entry.key in native_keys(prefix):
            continue
        path = f"{prefix}.{entry.key}".lstrip(".")
        row = rows().get(path)
        if row is None or "." in entry.key:
            yield value_finding("unknown-key", source, entry, "is ignored.")
        elif row.inert:
            yield value_finding("inert-field", source, entry, "has no effect.", row.inert)
        elif row.none:
            yield _without_equivalent(source, entry, row)
        elif path in ("compaction", "experimental"):
            yield from ignored_fields(source, entry.node, path)
        elif not prefix:
            yield from _ignored_at_top_level(source, entry)


def _without_equivalent(source: Source, entry: Entry, row: Row) -> Finding:
    code = "ignored-setting"
    if row.harmless or (row.switch and entry.value is False):
        code = "needless-field"
    return value_finding(code, source, entry, "is ignored.", row.none)


def _ignored_at_top_level(source: Source, entry: Entry) -> Iterator[Finding]:
    key = entry.key
    if key in _TERMINAL_KEYS:
        yield value_finding("terminal-setting", source, entry, "is ignored.")
    elif key == "subagent_depth":
        yield value_finding("ignored-setting", source, entry, "is read only under `experimental`.", CONVERTS)
    elif key in _BEATEN_BY and source.document.root.get(_BEATEN_BY[key]):
        yield value_finding("ignored-setting", source, entry, f"gives way to `{_BEATEN_BY[key]}`.", CONVERTS)
    elif key in ("model", "small_model") and isinstance(entry.value, str):
        yield from _ignored_in_model(source, entry)


def _ignored_in_model(source: Source, model: Entry) -> Iterator[Finding]:
    if "/" not in model.value and "{" not in model.value:
        yield value_finding("ignored-setting", source, model, "is skipped.", "Write it as provider/model.")
    elif model.key == "model" and "#" in model.value:
        advice = "Give the variant in the `model` of each agent that needs it."
        yield value_finding("ignored-setting", source, model, "runs without its variant.", advice)


def ignored_key(source: Source, entry: Entry, prefixes: tuple[str, ...]) -> Finding:
    """A key that its server or provider does not have in that form. `prefixes` are the rows to look in."""
    row = _first_row(entry.key, prefixes)
    if row and row.inert:
        return value_finding("inert-field", source, entry, "is ignored.", row.inert)
    if row or any(entry.key in native_keys(prefix) for prefix in prefixes):
        advice = f"It belongs to the other version's form. {CONVERTS}"
        return value_finding("ignored-setting", source, entry, "is ignored.", advice)
    return value_finding("unknown-key", source, entry, "is ignored.")


def _first_row(key: str, prefixes: tuple[str, ...]) -> Row | None:
    for prefix in prefixes:
        row = rows().get(f"{prefix}.{key}")
        if row:
            return row
    return None
