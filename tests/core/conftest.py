from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import Result, run, write_tree


@dataclass
class Workspace:
    """A git project and a home, both scratch, and the command line between them."""

    project: Path
    home: Path
    monkeypatch: pytest.MonkeyPatch

    def write(self, files):
        write_tree(self.project, files)
        return self

    def write_global(self, files):
        write_tree(self.home / ".config/opencode", files)
        return self

    def run(self, *arguments, folder="") -> Result:
        return run(self.monkeypatch, self.project / folder, *arguments, home=self.home)

    def findings(self, *arguments):
        return self.run(*arguments, "--format", "json").findings

    def codes(self, *arguments):
        return {finding["code"] for finding in self.findings(*arguments)}

    def effect(self, *call, folder=""):
        """What V2 decides, which both releases must agree on."""
        answers = self.run("explain", *call, "--format", "json", folder=folder).json["answers"]
        (effect,) = {answer["effect"] for answer in answers[1:]}
        return effect


@pytest.fixture
def space(tmp_path, monkeypatch):
    for folder in ("project/.git", "home"):
        (tmp_path / folder).mkdir(parents=True)
    return Workspace(tmp_path / "project", tmp_path / "home", monkeypatch)
