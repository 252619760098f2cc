"""The everyday calls are read without typer, and must mean what typer would make of them."""

import subprocess
import sys
from itertools import product

import pytest
from ocmigrate.cli.bare_calls import ACTIONS, bare_request
from ocmigrate.cli.commands import migrate, root
from ocmigrate.outcomes import UsageError


def test_typer_reads_each_the_same(monkeypatch):
    def stop(request):
        raise LookupError(request)

    def result(read, arguments):
        try:
            return read(arguments)
        except (LookupError, UsageError) as error:
            return error.args[0]

    monkeypatch.setattr(migrate, "carry_out", stop)
    words = [*ACTIONS, "app", "", "a b=c"]
    for length in range(4):
        for arguments in map(list, product(words, repeat=length)):
            assert result(bare_request, arguments) == result(root.run, arguments), arguments


@pytest.mark.parametrize("call", ["undo", "--write undo", "--help", "-r", "--write=1", "-- -x", "-", "--dry"])
def test_any_other_call_is_left_to_typer(call):
    assert bare_request(call.split()) is None


def test_the_shell_asks_typer_for_completions(monkeypatch):
    monkeypatch.setenv("_OCMIGRATE_COMPLETE", "complete_bash")
    assert bare_request([]) is None


def test_typer_is_not_loaded(tmp_path):
    (tmp_path / "opencode.json").write_text('{"permission": {"bash": "deny"}}')
    command = [sys.executable, "-X", "importtime", "-m", "ocmigrate", str(tmp_path), "--dry-run"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert '"action": "shell"' in done.stdout
    assert "ocmigrate.cli.migrating" in done.stderr
    assert "typer" not in done.stderr
