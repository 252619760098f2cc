"""What V1 did by itself: real V1 before against real V2 after. One set-up holds every remedy."""

import base64
import json
import re
import sys
from pathlib import Path

import pytest
from ocmigrate.live.model import ToolCall
from ocmigrate.live.on_v1.server import V1Server
from ocmigrate.live.v2 import V2Server

from tests.support import run, write_tree
from tests.translate.plugins.driving import wait_for_tool

TRACKER = Path(__file__).parents[2] / "cases" / "remedies" / "tracker.py"
PICTURE = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
ENVIRONMENT = {"DEEPSEEK_API_KEY": "from-environment", "LOCAL_KEY": "from-environment"}


def write_setup(folder, url):
    options = {"baseURL": f"{url}/v1", "apiKey": "from-config"}
    local = {
        "env": ["LOCAL_KEY"],
        "options": {**options, "queryParams": {"api-version": "1", "team": "a&b c"}},
        "models": {"m": {}, "sees": {"modalities": {"input": ["text", "image"], "output": ["text"]}}},
    }
    config = {
        "provider": {"local": local, "deepseek": {"options": options, "models": {"team": {}}}},
        "mcp": {"tracker": {"type": "local", "command": [sys.executable, str(TRACKER)]}},
        "agent": {"build": {"prompt": "Keep your plan in the todowrite tool."}},
        "experimental": {"policies": [{"action": "provider.use", "resource": "*", "effect": "deny"}]},
    }
    files = {"opencode.json": config, "picture.png": PICTURE, ".git/HEAD": "ref: refs/heads/main\n"}
    files |= {"CLAUDE.md": "marker-root\n", "pkg/CLAUDE.md": "marker-package\n", "pkg/a.txt": "a\n"}
    for name in ("objects", "refs"):
        (folder / "project/.git" / name).mkdir(parents=True)
    write_tree(folder / "home", {".claude/CLAUDE.md": "marker-home\n"})
    return write_tree(folder / "project", files)


def observed(server, project, model, path_key):
    def requests(model_name, *files, start=project):
        script = model.script(*(ToolCall("read", {path_key: str(project / name)}) for name in files))
        server.play(start, "build", script, model, model_name)
        return script.requests

    def markers(request):
        return sorted(re.findall(r"marker-[a-z]+", json.dumps(request.body)))

    first, _, last = requests("local/m", "picture.png", "pkg/a.txt")
    return {
        "tools": sorted({"todowrite", "tracker_next"} & set(first.tools)),
        "path": first.path,
        "keys": [request.headers["authorization"] for request in (first, *requests("deepseek/team"))],
        "images": [
            "image_url" in json.dumps(r.body) for r in (last, requests("local/sees", "picture.png")[-1])
        ],
        "instructions at first": markers(first),
        "instructions after a read": markers(last),
        "instructions in the folder": markers(requests("local/m", start=project / "pkg")[0]),
    }


@pytest.fixture(scope="module")
def on_v1(v1_program, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("before").resolve()
    project = write_setup(folder, model.url)
    with V1Server(v1_program, folder / "home", environment=ENVIRONMENT) as server:
        return observed(server, project, model, "filePath")


def test_v1_does_what_is_under_test(on_v1):
    assert on_v1 == {
        "tools": ["todowrite", "tracker_next"],
        "path": "/v1/chat/completions?api-version=1&team=a%26b+c",
        "keys": ["Bearer from-config", "Bearer from-config"],
        "images": [False, True],
        "instructions at first": ["marker-home", "marker-root"],
        "instructions after a read": ["marker-home", "marker-package", "marker-root"],
        "instructions in the folder": ["marker-home", "marker-package", "marker-root"],
    }


def test_v2_does_what_v1_did(v2_program, on_v1, model, tmp_path, monkeypatch):
    folder = tmp_path.resolve()
    project = write_setup(folder, model.url)
    assert run(monkeypatch, project, "--write", "--global", ".", home=folder / "home").code == 0
    with V2Server(v2_program, folder / "home", environment=ENVIRONMENT) as server:
        wait_for_tool(server, project, model, "tracker_next", "local/m")
        assert observed(server, project, model, "path") == on_v1
