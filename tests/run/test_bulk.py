import io
import multiprocessing
import os
import subprocess
from pathlib import Path

import pytest
from ocmigrate.disk.discover import discover
from ocmigrate.disk.reading.load import load_setup
from ocmigrate.disk.state import journal_entry, private_folder
from ocmigrate.plans import Options
from ocmigrate.run import planning, workers

from scripts import kill_writes
from tests.cli.terminals import on_terminal
from tests.support import target_at, write_tree
from tests.trees import OCMIGRATE, V1_AGENT, V1_CONFIG, picture, project

NAMES = [f"p{number:02}" for number in range(12)]
forking = pytest.mark.skipif(
    multiprocessing.get_start_method() != "fork", reason="workers must see the patch"
)


@pytest.fixture
def fleet():
    for name in NAMES:
        project(name)
    return picture(".")


@pytest.mark.parametrize("form", ["text", "json", "markdown", "sarif"])
def test_output_is_the_same_on_any_number_of_cores(cli, fleet, form):
    assert cli("-r", "--format", form, "--jobs", "1") == cli("-r", "--format", form, "--jobs", "3")


def test_a_project_inside_another_waits_for_an_unfinished_batch(cli):
    for number in range(40):
        project(f"p{number:02}")
    project("p01/inner")
    on_one_core = cli("-r", "--format", "json", "--jobs", "1")
    assert len(on_one_core.statuses) == 41
    assert cli("-r", "--format", "json", "--jobs", "2") == on_one_core


def record_listings(monkeypatch):
    listed, listdir = [], os.listdir
    monkeypatch.setattr(
        os, "listdir", lambda folder: listed.append(Path(folder).resolve()) or listdir(folder)
    )
    return listed


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("paths", [["-r"], NAMES, [f"{name}/opencode.json" for name in NAMES]])
def test_the_folder_above_is_not_listed_for_each_project(cli, monkeypatch, paths, in_git):
    for name in NAMES:
        write_tree(
            name, {"opencode.json": {"tools": {"bash": False}}} | ({".git/HEAD": ""} if in_git else {})
        )
    listed = record_listings(monkeypatch)
    assert "12 projects: 12 pending" in cli(*paths, "--dry-run", "--jobs", "1").stderr
    assert Path(NAMES[0]).resolve() in listed
    assert listed.count(Path.cwd()) <= 2


def test_a_repository_is_not_listed_for_each_path_in_it(monkeypatch):
    paths = [f"{name}/opencode.json" for name in NAMES]
    write_tree(".", {".git/HEAD": ""} | {path: {"tools": {"bash": False}} for path in paths})
    listed = record_listings(monkeypatch)
    (target,) = discover(paths).targets
    assert target.starts == ("", *NAMES)
    assert listed.count(Path.cwd()) == 1


def test_a_config_file_in_the_folder_above_is_read():
    write_tree(".", {"opencode.jsonc": {"permission": {"bash": "deny"}}, "p/.git/HEAD": ""})
    write_tree("p", {"opencode.json": {"username": "u"}})
    setup, _ = load_setup(target_at(Path("p")), Options())
    assert [(source.place.kind, source.name) for source in setup.sources] == [
        ("above", "opencode.jsonc"),
        ("plain", "opencode.json"),
    ]


def test_one_failure_does_not_stop_the_rest_and_a_rerun_takes_what_is_left(cli, fleet):
    Path("p03/opencode.jsonc").write_text("{ broken")
    first = cli("-r", "--write")
    assert first.code == 2
    assert "\n  failed   p03: opencode.jsonc:1: " in first.stderr
    assert "12 projects: 11 written, 1 failed; 1 needs attention." in first.stderr
    Path("p03/opencode.jsonc").write_text(V1_CONFIG)
    statuses = cli("-r", "--write", "--format", "json").statuses
    assert list(statuses.items()) == [(name, "written" if name == "p03" else "unchanged") for name in NAMES]
    assert (cli("undo").code, cli("undo").code, picture(".")) == (0, 0, fleet)


@forking
@pytest.mark.parametrize(("fault", "jobs"), [("exception", 1), ("exception", 2), ("death", 2)])
@pytest.mark.parametrize("batches_ahead", [1, 4])  # With one, the faulty project shares a batch.
def test_a_fault_in_ocmigrate_fails_only_its_project(cli, fleet, monkeypatch, fault, jobs, batches_ahead):
    monkeypatch.setattr(workers, "_BATCHES_AHEAD_PER_WORKER", batches_ahead)
    plan_target = planning.plan_target

    def faulty(target, *rest):
        if target.root.name == "p05":
            raise os._exit(1) if fault == "death" else KeyError("surprise")
        return plan_target(target, *rest)

    monkeypatch.setattr(planning, "plan_target", faulty)
    result = cli("-r", "--format", "json", "--jobs", jobs)
    assert result.statuses == {name: "failed" if name == "p05" else "pending" for name in NAMES}
    assert (result.code, result.codes.count("internal-error")) == (2, 1)


@pytest.mark.parametrize("listing", [b"p01\np02\n", b"\xef\xbb\xbfp02\r\n\r\np01\r\n./p01/", b"p01\0p02\0"])
def test_paths_from(cli, fleet, monkeypatch, listing):
    Path("list").write_bytes(listing)
    assert list(cli("--paths-from", "list", "--format", "json").statuses) == ["p01", "p02"]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(listing)))
    assert list(cli("audit", "p00", "--paths-from", "-", "--format", "json").statuses) == NAMES[:3]


def test_an_empty_list_of_paths_migrates_nothing(cli):
    before = picture(write_tree(project("."), {"list": ""}))
    assert (cli("--paths-from", "list", "--write").code, picture(".")) == (0, before)


def test_a_file_that_two_projects_reach_is_migrated_once(cli):
    project("outer", {"opencode.json": V1_CONFIG, ".opencode/agents/own.md": V1_AGENT})
    project("outer/inner")
    Path("outer/.opencode/agents/shared.md").symlink_to("../../inner/.opencode/agents/review.md")
    assert cli("-r").stdout.count(b"+++ b/outer/inner/.opencode/agents/review.md") == 1
    assert cli("-r", "--write", "--format", "json").statuses == {"outer": "written", "outer/inner": "written"}


def test_runs_at_once_give_the_clean_result_and_sound_backups(cli, fleet):
    cli("-r", "--write")
    clean = picture(".")
    cli("undo")
    command = [*OCMIGRATE, "-r", "--write", "--jobs", "2"]
    processes = [
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for _ in range(3)
    ]
    reports = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0, 0], reports
    assert picture(".") == clean
    for _ in processes:
        cli("undo")
    assert picture(".") == fleet


def test_a_preview_tells_of_an_interrupted_write(cli):
    root = project(".").resolve()
    private_folder("journal")
    journal_entry(root).write_text("20260101-000000-000000")
    assert "interrupted-write" in cli("--format", "json").codes
    assert "interrupted-write" not in cli("--check", "--format", "json").codes


def test_the_progress_bar_is_for_terminals(cli, fleet):
    assert "/12 projects" in on_terminal("-r", "--check")[1]
    assert "\r" not in cli("-r", "--check").stderr


def test_kills_at_random_moments(tmp_path):
    assert kill_writes.run(tmp_path, kills=2, seed=1, projects=8).total() == 2
