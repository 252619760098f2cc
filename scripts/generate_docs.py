"""Writes docs/fields.md and docs/findings.md from the tables in mappings/. With --check, only compares."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from ocmigrate.findings import Kind, kinds, subject_of
from ocmigrate.opencode.environment import variables
from ocmigrate.opencode.translator import fields
from ocmigrate.opencode.translator.terminal import terminal_facts

ROOT = Path(__file__).resolve().parent.parent
SECTIONS = {
    "Permissions and plugins": ("permission", "tools", "plugin"),
    "Compaction and experiments": ("compaction", "experimental"),
    "Agents and modes": ("agent", "mode"),
    "Commands": ("command",),
    "Providers and models": ("provider",),
    "MCP servers": ("mcp",),
}
FIELDS_HEAD = """# Fields

Every V1 field and what it becomes. Generated from `mappings/` by `python scripts/generate_docs.py`.

A row with no rows below it covers everything inside that field. A native name is relative to the map that
held the V1 key. A field with no equivalent is set aside as a comment and reported; an ignored one stays and
is reported. [Settings](settings.md) explains the behaviour behind the rows."""
FINDINGS_HEAD = """# Findings

Every finding code. Generated from `mappings/findings/` by `python scripts/generate_docs.py`.

[Jobs](jobs.md) says how a finding outlives a write, and how to accept one. Where no advice is listed,
each finding carries its own."""
EXITS = {"error": "1", "warning": "0", "note": "0"}


def table(heading: str, columns: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Iterator[str]:
    yield f"\n## {heading}\n"
    for cells in (columns, ("---",) * len(columns), *rows):
        yield "| " + " | ".join(cell.replace("|", "\\|").replace("\n", " ") for cell in cells) + " |"


def target_of(row: fields.Row) -> str:
    if row.none:
        return "no equivalent"
    if row.inert:
        return "same, but ignored"
    if row.to and not row.code:
        return f"`{row.to}`"
    return row.to or "same"


def field_row(row: fields.Row) -> tuple[str, str, str]:
    notes = [row.advice]
    if row.values:
        changed = [f"`{old}` is `{new}`" for old, new in row.values.items() if old != new]
        notes.append(", ".join(changed) + ".")
    if row.prefix:
        notes.append(f"The value gains `{row.prefix}`.")
    notes.append(row.note)
    return f"`{row.path}`", target_of(row), " ".join(note for note in notes if note)


def section_of(path: str) -> str:
    first = path.partition(".")[0].partition("[")[0]
    for heading, keys in SECTIONS.items():
        if first in keys:
            return heading
    return "Top level"


def fields_page() -> Iterator[str]:
    yield FIELDS_HEAD
    for heading in ("Top level", *SECTIONS):
        rows = [field_row(row) for path, row in fields.rows().items() if section_of(path) == heading]
        yield from table(heading, ("V1", "V2", "Notes"), rows)
    terminal = terminal_facts()
    settings = [(f"`{key}`", f"`{row.to}`") for key, row in terminal.settings.items()]
    settings += [
        ("`attention.enabled: false`", "`attention.notifications` and `attention.sound`, both false"),
        ("`plugin`, `plugin_enabled`", "`plugins`"),
    ]
    yield from table("Terminal settings", ("`tui.json`", "`cli.json`"), settings)
    keybinds = terminal.keybinds
    new_names = {**keybinds.renamed, **keybinds.not_imported}
    renamed = [(f"`{old}`", f"`{new}`") for old, new in new_names.items()]
    renamed.append((", ".join(f"`{name}`" for name in keybinds.no_equivalent), "no equivalent"))
    renamed.append(("any other", "each `_` becomes `.`; a name that has a dot stays"))
    yield from table("Keybinds", ("V1", "V2"), renamed)
    unread = [(f"`{name}`", advice) for name, advice in variables().unread.items()]
    yield from table("Environment variables that V2 does not read", ("Variable", "Instead"), unread)


def finding_row(kind: Kind) -> tuple[str, ...]:
    exit_code = EXITS[kind.severity]
    if kind.stops:
        exit_code = "2"
    after_write = ""
    if kind.severity != "note" and not kind.stops:
        after_write = kind.after_write
        if not kind.acceptable:
            after_write += ", never accepted"
    return f"`{kind.code}`", kind.severity, exit_code, after_write, kind.title, kind.advice


def findings_page() -> Iterator[str]:
    yield FINDINGS_HEAD
    for path in sorted((ROOT / "mappings" / "findings").glob("*.toml")):
        rows = [finding_row(kinds()[code]) for code in sorted(kinds()) if subject_of(code) == path.stem]
        heading = path.stem.replace("_", " ").capitalize()
        yield from table(heading, ("Code", "Severity", "Exit", "After a write", "Subject", "Advice"), rows)


def main(arguments: list[str]) -> int:
    stale = []
    for name, lines in (("fields.md", fields_page()), ("findings.md", findings_page())):
        path, text = ROOT / "docs" / name, "\n".join(lines) + "\n"
        if "--check" not in arguments:
            path.write_text(text, "utf-8", newline="\n")
        elif not path.exists() or path.read_text("utf-8") != text:
            stale.append(f"docs/{name}")
    if stale:
        print(f"Out of date: {', '.join(stale)}. Run python scripts/generate_docs.py.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
