"""The way from a stage's need to files, with two behaviours that exist only here."""

import json
import subprocess

import pytest
from ocmigrate.gate import guards as gate
from ocmigrate.opencode import behaviours as table
from ocmigrate.plans import Options
from ocmigrate.run.auditing import audit_target
from ocmigrate.translate import stages
from ocmigrate.translate.generated import folders, needs
from ocmigrate.translate.generated.signed_files import shipped, signed

from tests.support import migrated, read_tree, run, target_at, write_tree

FOLDER = ".opencode/v1-bridge/behaviours"
LIST = f"{FOLDER}/behaviours.json"
ROWS = {
    "greeting": table.Behaviour(name="greeting", source="", what="the greeting", imports=("words.js",)),
    "guard-door": table.Behaviour(name="guard-door", source="", what="the lock", by_itself="the latch"),
}
DOOR = {"opencode.json": {"door": "locked"}}


def ask_for_code(job):
    for draft in job.of_kind("config"):
        if entry := draft.root.get("greeting"):
            needs.keep_written(job, "greeting", draft, entry, entry.value)
            job.set_aside("needless-field", draft, entry)
        if entry := draft.root.get("door"):
            needs.keep_written(job, "guard-door", draft, entry)
        if draft.root.get("latch"):
            needs.keep_like_v1(job, "guard-door")


@pytest.fixture(autouse=True)
def sample_behaviours(monkeypatch):
    code = {name: signed(f"// {name}\n") for name in ("greeting.js", "words.js", "guard-door.js")}
    monkeypatch.setattr(table, "load", lambda *_: table.BehaviourTable(sources={}, behaviours=ROWS))
    monkeypatch.setattr(folders, "shipped_file", lambda folder, name: (shipped(folder) | code)[name])
    monkeypatch.setattr(gate, "_foreign_files", lambda *_: ())
    monkeypatch.setattr(stages, "STAGES", (ask_for_code, *stages.STAGES[-2:]))
    table.behaviours.cache_clear()
    yield
    table.behaviours.cache_clear()


def audited(root):
    plan = audit_target(target_at(root), Options(read_global=False))
    return [finding.code for finding in plan.findings if "code-" in finding.code]


def code_in(root):
    return sorted(path.removeprefix(f"{FOLDER}/") for path in read_tree(root) if "v1-bridge" in path)


def test_a_project_with_no_need_gets_no_code(tmp_path):
    assert not migrated(tmp_path, {"opencode.json": {}}, like_v1=True).plan.changes


def test_only_the_needed_files_are_written_and_registered(tmp_path):
    result = migrated(tmp_path, DOOR)
    assert code_in(tmp_path) == ["behaviours.json", "guard-door.js", "index.js"]
    assert result.data("opencode.json")["plugins"] == [f"./{FOLDER}"]
    assert "code-generated" in result.codes
    assert audited(tmp_path) == []


def test_each_layer_gets_its_own(tmp_path):
    migrated(tmp_path / "a", {"opencode.json": {}, "pkg/.opencode/opencode.json": {"door": 1}})
    assert code_in(tmp_path / "a")[0] == f"pkg/{LIST}"
    result = migrated(tmp_path / "b", DOOR, kind="folder")
    assert result.data("opencode.json")["plugins"] == ["./v1-bridge/behaviours"]


def test_data_outlasts_its_source_and_stays_text(tmp_path):
    text = '`${x}` */ "\\ \u2028 {env:HOME}'
    migrated(tmp_path, {"opencode.json": {"greeting": {"a": text}}})
    result = migrated(tmp_path, {"opencode.jsonc": {"greeting": {"__proto__": 1}}})
    assert json.loads(result.text(LIST)) == {"greeting": {"a": text, "__proto__": 1}}


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        ({f"{FOLDER}/guard-door.js": signed("// older\n")}, "code-stale"),
        ({f"{FOLDER}/guard-door.js": None}, "guard-code-dead"),
        ({f"{FOLDER}/index.js": None}, "guard-code-dead"),
        ({LIST: None}, "guard-code-dead"),
        (DOOR, "guard-code-dead"),
    ],
)
def test_audit_notices_damage_and_a_run_repairs_it(tmp_path, damage, code):
    migrated(tmp_path, DOOR)
    whole = read_tree(tmp_path)
    for path, content in damage.items():
        (tmp_path / path).unlink()
        if content:
            write_tree(tmp_path, {path: content})
    assert audited(tmp_path) == [code]
    migrated(tmp_path, {})
    assert read_tree(tmp_path) == whole


def test_an_edited_file_and_a_broken_list_are_left_alone(tmp_path):
    migrated(tmp_path, {"opencode.json": {"greeting": {}}})
    result = migrated(tmp_path, {f"{FOLDER}/greeting.js": "// mine\n"})
    assert result.found("bridge-edited") and not result.plan.changes
    result = migrated(tmp_path, {LIST: "{"})
    assert result.found("code-dead") and not result.plan.changes


def test_an_emptied_list_takes_the_code_away(tmp_path):
    migrated(tmp_path, {"opencode.json": {"greeting": {}}})
    result = migrated(tmp_path, {LIST: {}})
    assert code_in(tmp_path) == []
    assert result.data("opencode.json")["plugins"] == []


def test_no_bridge_reports_instead(tmp_path):
    result = migrated(tmp_path, {"opencode.json": {"door": 1, "greeting": {}}}, bridge=False)
    assert result.found("restriction-lost")[0].severity == "error"
    assert result.found("behaviour-lost")[0].line == 3
    assert code_in(tmp_path) == []


def test_like_v1_is_one_line_until_it_is_asked_for(tmp_path, monkeypatch):
    root = write_tree(tmp_path / "project", {"opencode.json": {"latch": 1}, ".git/HEAD": ""})
    result = run(monkeypatch, root, "--assume-v1", "--v2-defaults", "--write", home=tmp_path)
    assert "--like-v1 would also restore the latch.\n" in result.err
    assert "only-like-v1" not in result.err
    run(monkeypatch, root, "--like-v1", "--output", tmp_path / "copy", home=tmp_path)
    assert code_in(root) == []
    assert any(path.endswith("guard-door.js") for path in read_tree(tmp_path / "copy"))
    before = read_tree(root)
    run(monkeypatch, root, "--like-v1", "--write", home=tmp_path)
    assert "guard-door.js" in code_in(root)
    run(monkeypatch, root, "undo", home=tmp_path)
    assert read_tree(root) == before


@pytest.mark.parametrize(
    ("patterns", "codes"),
    [(".opencode/", ["code-ignored"]), ("*.js", ["code-ignored"]), ("*", []), ("x", [])],
)
def test_audit_notices_code_that_git_ignores(tmp_path, patterns, codes):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    migrated(tmp_path, DOOR)
    write_tree(tmp_path, {".gitignore": patterns})
    assert audited(tmp_path) == codes
