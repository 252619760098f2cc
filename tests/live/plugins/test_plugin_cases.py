"""The projects in tests/cases/plugins, on real V2 after a real write."""

import json
import shutil
import sys
from pathlib import Path

import ocmigrate
import pytest
from ocmigrate.live.model import Call

from tests.support import read_tree
from tests.translate.plugins.driving import listed, play_titled, wait_for_text, wait_for_tool

CASES = sorted((Path(__file__).parents[2] / "cases" / "plugins").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, v2, model, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    project = shutil.copytree(case, tmp_path / "project").resolve()
    (project / ".git").mkdir()
    if (project / "vendor").exists():
        shutil.copytree(project / "vendor", project / ".opencode/node_modules")
    if (project / "mcp.py").exists():
        config = project / "opencode.json"
        config.write_text(config.read_text().replace('"python3"', json.dumps(sys.executable)))
    steps = json.loads((case / "steps.json").read_text().replace("$PWD", project.as_posix()))
    before = read_tree(project)

    # With V1's defaults restored, no MCP tool would be left in Code Mode for a guard to see.
    options = ocmigrate.Options(read_global=False, v2_defaults=case.name.endswith("code-mode"))
    [outcome] = ocmigrate.apply(ocmigrate.plan(project, options=options))
    after = read_tree(project)
    assert {name for name in before if before[name] != after.get(name)} <= {"opencode.json"}

    earlier = len(v2.log())
    v2.agents(project)
    for tool in steps.get("mcp_tools", ()):
        wait_for_tool(v2, project, model, tool)
    calls = [Call(*call) for call in steps["calls"] + steps.get("v2_calls", [])]
    script = model.script(*calls)
    if "other" in steps:
        other = Path(steps["other"]).resolve()
        other.mkdir()
        play_titled(v2, other, "other", model.script(), model)
    first_request = len(model.requests)
    session = play_titled(v2, project, "t", script, model)
    if steps.get("compact"):
        v2.request("POST", f"/api/session/{session}/compact", {}, directory=project)

    results = [call.result for call in calls]
    for expected, result in zip(steps.get("expect", ()), results, strict=False):
        assert expected in result, results
    assert not [word for word in steps.get("never", ()) if word in str(results)]
    assert not [call.asked for call in calls if call.asked]
    for mark in steps.get("sent", ()):
        v2.wait_for(lambda mark=mark: mark in str(model.requests[first_request:]), mark)
    for line in steps.get("log", ()):
        assert line in v2.log()[earlier:]
    for name, content in steps.get("files", {}).items():
        if isinstance(content, list):
            check_journal(v2, project / name, content)
        else:
            assert ((project / name).read_text() if (project / name).exists() else None) == content
    assert listed(v2, project, "failed") == []
    assert listed(v2, project, "active")
    v2.forget(project)

    ocmigrate.undo(outcome.run)
    assert {name: content for name, content in read_tree(project).items() if name in after} == before
    assert not (project / ".opencode/v1-bridge").exists()


def check_journal(server, journal, lines):
    absent = [line[1:] for line in lines if line.startswith("!")]
    for line in lines:
        if not line.startswith("!"):
            wait_for_text(server, journal, line)
    assert not [line for line in absent if line in journal.read_text()]
    assert journal.read_text().count("session.created") == 1
