import os
import shutil
import subprocess
import sys
from pathlib import Path

import ocmigrate
import pytest

from tests.cli.terminals import on_terminal
from tests.fixtures.system import needs_posix
from tests.support import write_tree
from tests.trees import OCMIGRATE, V1_AGENT, V1_CONFIG, git, picture, project


def test_preview_check_write_and_undo(cli, home):
    before = picture(project("."))
    for arguments in ([], ["--dry-run"]):
        preview = cli(*arguments)
        assert (preview.code, preview.stdout[:11]) == (0, b"diff --git ")
    check = cli("--check")
    assert (check.code, check.stdout) == (1, b"")
    assert "to migrate: opencode.jsonc" in check.stderr
    assert (picture("."), picture(home)) == (before, {})

    written = cli("--write")
    assert (written.code, written.stdout) == (0, preview.stdout)
    assert (cli("--check").code, cli("--write", "--format", "json").statuses) == (0, {".": "unchanged"})
    assert cli(*written.stderr.split("To undo: ocmigrate ")[1].split()).code == 0
    assert picture(".") == before


def test_the_json_report_after_a_write(cli):
    project(".")
    assert cli("--format", "json").statuses == {".": "pending"}
    report = cli("--write", "--format", "json").json
    (record,) = report["projects"]
    assert (report["version"], record["status"]) == (1, "written")
    edit = record["changes"][1]
    assert (edit["path"], edit["from"], edit["action"]) == ("opencode.jsonc", None, "edit")
    assert list(edit) == ["path", "from", "action", "added", "removed"]
    assert report["run"].encode() in cli("backups").stdout


def test_a_partial_plan_is_written_and_gives_exit_2(cli):
    write_tree(project("."), {".opencode/agents/broken.md": "---\nhidden: maybe\n---\n"})
    result = cli("--write", "--format", "json")
    assert (result.code, result.statuses, result.json["projects"][0]["written"]) == (
        2,
        {".": "partial"},
        True,
    )
    assert '"permissions"' in Path("opencode.jsonc").read_text()


def test_a_failed_write_is_a_failed_project(cli):
    (project(".") / "opencode.jsonc").chmod(0o444)
    result = cli("--write", "--format", "json")
    assert (result.code, result.statuses) == (2, {".": "failed"})
    assert "read-only-file" in result.codes


@pytest.mark.parametrize(
    ("start", "arguments", "applied_in"),
    [
        ("fleet/a", [], "fleet/a"),
        ("fleet/a/sub", [], "fleet/a"),
        (".", ["fleet/a"], "fleet/a"),
        ("fleet", ["a", "b"], "fleet"),
        (".", ["-r", "fleet"], "fleet"),
        ("fleet/b/.config/opencode", [], "fleet/b"),
        ("fleet/a", ["--global"], "fleet"),
    ],
)
def test_git_apply_of_the_diff_equals_a_write(cli, tmp_path, monkeypatch, start, arguments, applied_in):
    write_tree(project("fleet/a"), {"sub/opencode.json": V1_CONFIG.replace("\n", "\r\n").rstrip()})
    project("fleet/b", {".config/opencode/agents/a.md": V1_AGENT, ".config/opencode/opencode.json": "{}"})
    write_tree("fleet", {"dotfiles/oc.jsonc": V1_CONFIG, "xdg/opencode/AGENTS.md": ""})
    Path("fleet/xdg/opencode/opencode.jsonc").symlink_to("../../dotfiles/oc.jsonc")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "fleet/xdg"))
    for name in "ab":
        git(f"fleet/{name}", "init", "-q")
    shutil.copytree("fleet", "twin/fleet", symlinks=True)
    monkeypatch.chdir(start)
    preview = cli(*arguments, "--dry-run")
    assert (f"relative to {tmp_path / applied_in}" in preview.stderr) == (start != applied_in)
    git(tmp_path / "twin" / applied_in, "apply", stdin=preview.stdout)
    cli(*arguments, "--write")
    assert picture(tmp_path / "fleet") == picture(tmp_path / "twin/fleet")


def test_check_gives_the_same_answer_whatever_the_user_has(cli, home, monkeypatch):
    write_tree(project("."), {".opencode/opencode.json": {"plugin": ["guard"]}})
    alone = cli("--check", "--format", "json")
    write_tree(home, {".config/opencode/opencode.json": "{ broken", ".opencode/agent/a.md": V1_AGENT})
    plugin = 'export const Guard = async () => ({ "tool.execute.before": async () => {} })'
    write_tree(".opencode/node_modules/guard", {"package.json": {"main": "index.js"}, "index.js": plugin})
    monkeypatch.setenv("OPENCODE_PERMISSION", '{"bash": "deny"}')
    assert cli("--check", "--format", "json") == alone


def test_the_global_folder_is_written_only_on_request(cli, home):
    before = picture(write_tree(home, {".config/opencode/opencode.json": V1_CONFIG}) / ".config")
    project("app")
    cli("app", "--write")
    assert picture(home / ".config") == before
    (record,) = cli("--global", "--write", "--format", "json").json["projects"]
    assert (record["global"], record["status"]) == (True, "written")
    assert cli("undo", "--project", home / ".config/opencode").code == 0
    assert picture(home / ".config") == before


@pytest.mark.parametrize("links", [["opencode.json", "agent"], ["opencode.json", "agent/a.md"]])
def test_dotfiles_behind_the_global_folder_s_links_are_migrated_once(cli, home, links):
    before = picture(project(".", {"opencode/opencode.json": V1_CONFIG, "opencode/agent/a.md": V1_AGENT}))
    for name in links:
        (home / ".config/opencode" / name).parent.mkdir(parents=True, exist_ok=True)
        (home / ".config/opencode" / name).symlink_to(Path("opencode", name).absolute())
    result = cli("--global", "--tidy-folders", "--write", "--format", "json")
    assert (result.code, [record["global"] for record in result.json["projects"]]) == (0, [True])
    assert all((home / ".config/opencode" / name).is_symlink() for name in links)
    assert (cli("--check").code, cli("undo").code, picture(".")) == (0, 0, before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--write", "--dry-run"], "--dry-run and --write cannot be used together"),
        (["--check", "--output", "x"], "cannot be used together"),
        (["--write", "--ignore", "unknown-kye"], "Did you mean unknown-key?"),
        (["--write", "--ignore", "write-failed"], "cannot be accepted"),
        (["audit", "--ignore", "zzz:file"], "no finding with the code zzz"),
        (["--paths-from", "absent"], "absent"),
        (["--format", "xml"], "xml"),
        (["--jobs", "0"], "--jobs"),
        (["typo"], "typo does not exist"),
    ],
)
def test_usage_errors(cli, arguments, message):
    before = picture(project("."))
    result = cli(*arguments)
    assert (result.code, result.stdout, picture(".")) == (2, b"", before)
    assert message in result.stderr


def test_ignore_accepts_a_finding_in_the_named_file(cli):
    project(".", {"opencode.json": {"colour": 1}, ".opencode/opencode.json": {"colour": 1}})
    for ignore, left in {
        "unknown-key:other.json": 2,
        "unknown-key:opencode.json": 1,
        "unknown-key": 0,
    }.items():
        assert cli("--format", "json", "--ignore", ignore).codes.count("unknown-key") == left


def test_nothing_found(cli):
    result = cli("--check", "--format", "json")
    assert (result.code, result.json["projects"]) == (0, [])
    assert "No OpenCode configuration found" in result.stderr


def test_notes_about_paths_that_would_be_passed_over_silently(cli):
    project("config", {"opencode.json": "{}", "agent/a.md": V1_AGENT, ".claude-plugin/x": ""})
    assert "--config-folder" in cli("config").stderr
    assert b"+++ b/agent/a.md" in cli("config", "--config-folder").stdout
    project("app", {"opencode.json": "{}", "other.json": '{"version": 1}'})
    assert "not-configuration" in cli("app/other.json", "--format", "json").codes


@pytest.mark.parametrize(
    ("answer", "writes"), [("y\n", True), ("\n", False), ("no\n", False), ("\x04", False)]
)
def test_the_prompt(answer, writes):
    before = picture(project("."))
    code, shown = on_terminal(answer=answer)
    assert (code, picture(".") != before, "To undo" in shown) == (0, writes, writes)
    assert "\x1b[32m+" in shown


def test_an_edit_while_the_prompt_waits_is_not_overwritten():
    config = project(".") / "opencode.jsonc"
    code, shown = on_terminal(answer="y\n", before_answer=lambda: config.write_text("{}"))
    assert (code, config.read_text(), Path(".opencode/agents/review.md").read_text()) == (2, "{}", V1_AGENT)
    assert "changed-since-plan" in shown


def test_a_terminal_gets_no_control_character_from_a_file_but_a_pipe_gets_all(cli, monkeypatch):
    project(".", {"opencode.jsonc": V1_CONFIG.replace("keep me", "\x1b]0;title\x07 \u202e \x9b2J")})
    monkeypatch.setenv("NO_COLOR", "1")
    shown = on_terminal("--dry-run")[1]
    assert "\\x1b]0;title\\x07 \\u202e \\x9b2J" in shown
    assert not {"\x1b", "[y/N]"} & {*shown, *shown.split()}
    assert b"\x1b]0;title\x07" in cli("--dry-run").stdout


def test_a_reader_that_leaves_does_not_stop_a_write():
    project(".")
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*OCMIGRATE, "--write"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, b"To undo" in done.stderr) == (0, True)


@needs_posix
def test_closed_streams_do_not_stop_a_write(cli):
    project(".")
    assert subprocess.run(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *OCMIGRATE, "--write"]).returncode == 0
    assert cli("--check").code == 0


@pytest.mark.parametrize(
    ("words", "offered"),
    [("au", "audit"), ("--dry", "--dry-run"), ("undo --fo", "--force"), ("--format sa", "sarif")],
)
def test_shell_completion(words, offered):
    asking = {"_OCMIGRATE_COMPLETE": "complete_bash", "COMP_WORDS": f"ocmigrate {words}"}
    environment = {**os.environ, **asking, "COMP_CWORD": str(len(words.split()))}
    assert subprocess.run(OCMIGRATE, env=environment, capture_output=True).stdout.split() == [
        offered.encode()
    ]


@pytest.mark.parametrize("command", ["undo", "backups", "audit", "explain", "verify"])
def test_each_command_is_listed_and_has_help(cli, command):
    assert f"\n  {command} ".encode() in cli("--help").stdout
    assert cli(command, "--help").stdout.startswith(f"Usage: ocmigrate {command} ".encode())


def test_a_dry_run_imports_nothing_heavy():
    project(".")
    command = [sys.executable, "-X", "importtime", "-m", "ocmigrate", "--dry-run", "--verbose"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"rich", "pydantic", "filelock", "multiprocessing", "tree_sitter", "ocmigrate.live"}


def test_the_api():
    before = picture(project("app"))
    assert ocmigrate.audit("app")[0].changes == ()
    (outcome,) = ocmigrate.apply(ocmigrate.plan("app", options=ocmigrate.Options(read_global=False)))
    assert (outcome.status, ocmigrate.plan("app")[0].status) == ("written", "unchanged")
    assert len(ocmigrate.undo(outcome.run)[0].files) == len(outcome.plan.changes)
    assert picture("app") == before
    with pytest.raises(ocmigrate.UsageError):
        ocmigrate.undo()
