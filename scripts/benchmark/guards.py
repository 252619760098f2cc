"""What the generated code adds to a turn of real V2."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ocmigrate.live.model import MODEL, PROVIDER, Call, ScriptedModel
from ocmigrate.live.v2 import V2Server, effect_of
from ocmigrate.opencode.behaviours import LIST_FILE, SUBFOLDER, behaviours

from scripts.benchmark.bench import Bench, Paired

_ONLY_WITH_KEEP_V1 = "guard-v1-rules"


def turn_times(bench: Bench) -> Paired:
    """For 20 tool calls, with every behaviour and with none. Each call gives a guard work to do."""
    with ScriptedModel() as model, V2Server(bench.program, bench.folder(), config=model.config()) as server:
        with_code, without = _migrated(bench, "--like-v1"), _migrated(bench, "--no-bridge")
        listed = json.loads((with_code.parent / ".opencode" / SUBFOLDER / LIST_FILE).read_text())
        if missing := behaviours().keys() - listed.keys() - {_ONLY_WITH_KEEP_V1}:
            raise SystemExit(f"The project did not get {sorted(missing)}, so its time means nothing.")
        return bench.paired(_timer(server, model, with_code), _timer(server, model, without))


def config_for_every_behaviour() -> dict[str, Any]:
    return {
        "permission": {
            "bash": {"~/bin/deploy *": "deny"},
            "read": {"secrets/*": "deny"},
            "external_directory": {"*": "deny", "*/open/*": "allow"},
            "doom_loop": "ask",
        },
        "provider": {
            PROVIDER: {"models": {MODEL: {"headers": {"User-Agent": "gateway/1"}}}},
            "gate": {"options": {"queryParams": {"team": "{env:TEAM}"}}, "models": {"m": {}}},
            "anthropic": {"whitelist": ["claude-haiku-4-5"]},
        },
        "agent": {
            "build": {"top_p": 0.5, "options": {"min_p": 0.1}},
            "indexer": {"mode": "subagent", "hidden": True, "description": "Run it with the task tool."},
            "compaction": {"prompt": "Be brief."},
            "thinker": {"model": "anthropic/claude-haiku-4-5", "variant": "thinking"},
        },
        "command": {"review": {"template": "Review @$1", "agent": "plan"}},
        "compaction": {"prune": True},
        "skills": {"paths": ["skills"]},
    }


def _migrated(bench: Bench, *flags: str) -> Path:
    """A start folder below the git root."""
    folder = bench.folder()
    project, start = folder / "project", folder / "project/pkg"
    for notes in (start / "notes.txt", folder / "open/notes.txt"):
        notes.parent.mkdir(parents=True)
        notes.write_text("Text.\n")
    (project / "opencode.json").write_text(json.dumps(config_for_every_behaviour()))
    subprocess.run(["git", "init", "--quiet", project], check=True)
    bench.current.run(project, "--write", *flags)
    return start


def _timer(server: V2Server, model: ScriptedModel, start: Path) -> Callable[[], float]:
    def turn() -> float:
        calls = []
        for _ in range(10):
            calls.append(Call("shell", {"command": "cat notes.txt ../../open/notes.txt"}))
            calls.append(Call("read", {"path": "notes.txt"}))
        script = model.script(*calls)
        server.agents(start)
        started = time.perf_counter()
        session = server.start(start, "build", script)
        # Polling for the end would round the time.
        server.request("POST", f"/api/experimental/session/{session}/wait", directory=start)
        seconds = time.perf_counter() - started
        if {effect_of(call) for call in calls} != {"allow"}:
            raise SystemExit("V2 did not make every call, so its time means nothing.")
        return seconds

    return turn
