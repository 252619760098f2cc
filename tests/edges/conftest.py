import json
import os
from dataclasses import dataclass

import pytest
from ocmigrate.cli.main import main


@pytest.fixture(autouse=True)
def home(tmp_path_factory, tmp_path, monkeypatch):
    """A scratch home, so that no test reads or writes the real one. Tests start in `tmp_path`."""
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(("XDG_", "OPENCODE_", "GIT_", "NO_COLOR"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.chdir(tmp_path)
    return folder


@dataclass
class Result:
    code: int
    stdout: bytes
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def statuses(self):
        return {os.path.relpath(project["path"]): project["status"] for project in self.json["projects"]}

    @property
    def codes(self):
        return [finding["code"] for project in self.json["projects"] for finding in project["findings"]]


@pytest.fixture
def run(capfdbinary):
    """Runs the command line in this process."""

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        stdout, stderr = capfdbinary.readouterr()
        return Result(stop.value.code, stdout, stderr.decode())

    return call
