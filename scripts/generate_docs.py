"""Writes docs/fields.md and docs/findings.md from the tables in mappings/. With --check, only compares."""

import sys
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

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

Accept a known finding with `--ignore CODE` or `--ignore CODE:FILE`. Where no advice is listed, each finding
carries its own."""
EXITS = {"error": "1", "warning": "0", "note": "0"}


def read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


def mapping(name: str) -> dict[str, Any]:
    return read(ROOT / "mappings" / f"{name}.toml")


def table(heading: str, columns: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Iterator[str]:
    yield f"\n## {heading}\n"
    for cells in (columns, ("---",) * len(columns), *rows):
        yield "| " + " | ".join(cell.replace("|", "\\|").replace("\n", " ") for cell in cells) + " |"


def field_row(path: str, row: dict[str, Any]) -> tuple[str, str, str]:
    if "none" in row:
        target = "no equivalent"
    elif "inert" in row:
        target = "same, but ignored"
    else:
        target = row.get("to", "same") if row.get("code") or "to" not in row else f"`{row['to']}`"
    notes = [row.get("none"), row.get("inert")]
    if "values" in row:
        notes.append(
            ", ".join(f"`{old}` is `{new}`" for old, new in row["values"].items() if old != new) + "."
        )
    if "prefix" in row:
        notes.append(f"The value gains `{row['prefix']}`.")
    return f"`{path}`", target, " ".join(filter(None, [*notes, row.get("note")]))


def section_of(path: str) -> str:
    first = path.partition(".")[0].partition("[")[0]
    return next((heading for heading, keys in SECTIONS.items() if first in keys), "Top level")


def fields_page() -> Iterator[str]:
    yield FIELDS_HEAD
    fields = mapping("fields")["fields"]
    for heading in ("Top level", *SECTIONS):
        rows = [field_row(path, row) for path, row in fields.items() if section_of(path) == heading]
        yield from table(heading, ("V1", "V2", "Notes"), rows)
    terminal = mapping("terminal")
    settings = [(f"`{key}`", f"`{row['to']}`") for key, row in terminal["settings"].items()]
    settings += [
        ("`attention.enabled: false`", "`attention.notifications` and `attention.sound`, both false"),
        ("`plugin`, `plugin_enabled`", "`plugins`"),
    ]
    yield from table("Terminal settings", ("`tui.json`", "`cli.json`"), settings)
    keybinds = terminal["keybinds"]
    renamed = [
        (f"`{old}`", f"`{new}`") for old, new in (keybinds["renamed"] | keybinds["not_imported"]).items()
    ]
    renamed.append((", ".join(f"`{name}`" for name in keybinds["no_equivalent"].split()), "no equivalent"))
    renamed.append(("any other", "each `_` becomes `.`; a name that has a dot stays"))
    yield from table("Keybinds", ("V1", "V2"), renamed)
    variables = [(f"`{name}`", advice) for name, advice in mapping("environment")["unread"].items()]
    yield from table("Environment variables that V2 does not read", ("Variable", "Instead"), variables)


def findings_page() -> Iterator[str]:
    yield FINDINGS_HEAD
    for path in sorted((ROOT / "mappings" / "findings").glob("*.toml")):
        rows = [
            (
                f"`{code}`",
                kind["severity"],
                "2" if kind.get("stops") else EXITS[kind["severity"]],
                kind["title"],
                kind.get("advice", ""),
            )
            for code, kind in sorted(read(path).items())
        ]
        heading = path.stem.replace("_", " ").capitalize()
        yield from table(heading, ("Code", "Severity", "Exit", "Subject", "Advice"), rows)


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
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
