"""Guards for all of mappings/. Each is also shown to fail on a planted fault."""

import json
import shutil
from dataclasses import FrozenInstanceError, dataclass, replace

import pytest
from ocmigrate import findings
from ocmigrate.opencode import tables
from ocmigrate.opencode.tables import TableError, parse

from tests.opencode import table_guards as guards

MAPPINGS = guards.ROOT / "mappings"
TABLES = sorted(guards.schemas())
FINDING_TABLES = sorted(f"findings/{path.stem}" for path in MAPPINGS.glob("findings/*.toml"))


def test_every_file_is_loaded():
    assert guards.unloaded_files(MAPPINGS) == []


@pytest.mark.parametrize("name", [*TABLES, *FINDING_TABLES])
def test_both_toml_readers_give_the_same_rows_in_the_same_order(name):
    assert json.dumps(tables.read_table(name)) == json.dumps(guards.content_of(name))


def test_a_row_is_a_frozen_value():
    row = guards.parsed("fields").fields["shell"]
    assert {row} == {replace(row)} != {replace(row, note="Another.")}
    with pytest.raises(FrozenInstanceError):
        row.note = "Another."


def test_a_file_that_nothing_loads_is_caught(tmp_path):
    for name in ("fields.toml", "planted.toml"):
        (tmp_path / name).touch()
    assert guards.unloaded_files(tmp_path) == ["planted"]


def test_every_finding_code_is_listed_once():
    listed = [
        code for path in MAPPINGS.glob("findings/*") for code in tables.read_table(f"findings/{path.stem}")
    ]
    assert sorted(listed) == sorted(findings.kinds())


def test_a_code_in_two_files_is_caught(tmp_path, monkeypatch):
    folder = shutil.copytree(MAPPINGS / "findings", tmp_path / "findings")
    (folder / "planted.toml").write_text('[plugin-differs]\nseverity = "note"\ntitle = "t"\nsource = "s"\n')
    monkeypatch.setattr(tables, "FOLDER", str(tmp_path))
    monkeypatch.setattr(findings, "FOLDER", str(tmp_path))
    with pytest.raises(TableError, match="another file has plugin-differs too"):
        findings._written_rows.__wrapped__()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"source": "s", "too": "x"}, "fields.fields.planted: there is no column too"),
        ({"source": "s", "harmless": "yes"}, "fields.fields.planted.harmless: 'yes' is no bool"),
        ({"source": "s", "values": {"a": 1}}, "fields.fields.planted.values.a: 1 is no str"),
        ({"to": "x"}, "fields.fields.planted: .* missing .* 'source'"),
    ],
)
def test_a_row_that_does_not_fit_is_refused(row, message):
    content = guards.content_of("fields")
    content["fields"]["planted"] = row
    with pytest.raises(TableError, match=message):
        parse(content, guards.schemas()["fields"], "fields")


@pytest.mark.parametrize("name", TABLES)
def test_an_unknown_section_is_refused(name):
    with pytest.raises(TableError, match="there is no column planted"):
        parse({**guards.content_of(name), "planted": {}}, guards.schemas()[name], name)


@pytest.mark.parametrize("name", TABLES)
def test_every_row_has_a_source_that_exists(name):
    assert guards.source_faults(guards.parsed(name)) == []


@pytest.mark.parametrize(
    "source",
    [
        "",
        "tests/live/test_absent.py",
        "tests/live/settings/test_schema.py::test_absent",
        "tests/opencode/test_tables.py",
        "https://example.com/",
    ],
)
def test_a_dangling_source_is_caught(source):
    table = guards.parsed("fields")
    row = replace(table.fields["shell"], source=source)
    assert guards.source_faults(replace(table, fields={"shell": row})) == [f"{source!r} leads nowhere"]
    assert guards.source_faults(replace(table, sources={"native": source})) == [f"{source!r} leads nowhere"]


def test_a_section_without_a_source_is_caught():
    table = replace(guards.parsed("fields"), sources={"planted": guards.UNCONFIRMED})
    assert guards.source_faults(table) == ["planted is no section", "native has no source"]


@pytest.mark.parametrize("name", TABLES)
def test_the_product_reads_every_section_and_column(name):
    assert guards.unread_parts(guards.parsed(name), guards.product_code()) == []


@pytest.mark.parametrize(
    ("use", "unread"),
    [("translator.plugins import", "the table"), (".skipped_packages", "skipped_packages")],
)
def test_a_table_or_section_that_loses_its_reader_is_caught(use, unread):
    replacement = use.replace("plugins", "other").replace("skipped", "other")
    code = {path: text.replace(use, replacement) for path, text in guards.product_code().items()}
    assert guards.unread_parts(guards.parsed("plugins"), code) == [unread]


def test_only_a_column_may_be_for_the_docs_alone():
    code = {path: text.replace(".unread", ".other") for path, text in guards.product_code().items()}
    assert guards.unread_parts(guards.parsed("environment"), code) == ["unread"]


def test_a_column_that_nothing_reads_is_caught():
    @dataclass
    class PlantedRow:
        planted_column: str

    table = replace(guards.parsed("plugins"), hooks={"a": PlantedRow("x")})
    assert guards.unread_parts(table, guards.product_code()) == ["PlantedRow.planted_column"]
