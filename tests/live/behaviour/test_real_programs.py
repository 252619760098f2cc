"""The judge of behaviour on the real programs: it passes a migration, and finds what is planted in one."""

import json
from dataclasses import replace

import pytest

from scripts.behaviour import judge
from scripts.comparison.migration import Case, migrate
from scripts.comparison.trees import PROJECT, Project, plain_setup
from scripts.real import releases

NEWEST = releases.V2[:1]
LARGE = {"temperature": True, "limit": {"context": 100_000, "output": 4000}, "options": {"top_k": 40}}
CONFIG = {
    "model": "shop/large",
    "small_model": "shop/small",
    "instructions": ["docs/style.md"],
    "provider": {
        "shop": {
            "options": {
                "baseURL": "https://shop.example/v1",
                "apiKey": "shop-key",
                "headers": {"X-Team": "a"},
            },
            "models": {"large": LARGE, "small": {}, "spare": {}},
        },
        "gateway": {
            "options": {
                "baseURL": "https://gateway.example/v1",
                "apiKey": "unused",
                "headers": {"Authorization": "Token t"},
                "includeUsage": False,
                "reasoningEffort": "low",
            },
            "models": {"m": {}},
        },
        "groq": {"models": {"m": {"options": {"reasoningFormat": "hidden"}}}},
        "openai": {
            "options": {"textVerbosity": "medium"},
            "models": {
                "gpt-4o": {"options": {"user": "u", "promptCacheRetention": "24h"}},
                "gpt-5.1-codex": {},
            },
        },
        "openrouter": {"models": {"m": {"options": {"temperature": 0.2}}}},
    },
    "mcp": {
        "files": {"type": "local", "command": ["files-server"], "environment": {"TOKEN": "{env:TOKEN}"}},
        "tracker": {"type": "remote", "url": "https://tracker.example/mcp", "enabled": False},
    },
    "agent": {
        "writer": {"prompt": "Write.", "temperature": 0.25, "tools": {"bash": False}},
        "wordy": {"model": "openai/gpt-5.4", "textVerbosity": "high"},
        "odd": {"model": "anthropic/claude-haiku-4-5", "variant": "odd"},
        "coder": {"model": "github-copilot/gpt-5.3-codex", "temperature": 0.1},
    },
    "command": {"ship": {"template": "Ship $ARGUMENTS", "agent": "writer"}, "tidy": {"template": "Tidy."}},
}
CASE = Case(
    "shop", plain_setup({}, Project({"opencode.json": json.dumps(CONFIG).encode()})), {"assume_v1": True}
)


@pytest.fixture(scope="module")
def cache(opencode, tmp_path_factory):
    for version in (releases.V1, *NEWEST):
        opencode(version)
    return tmp_path_factory.mktemp("plays")


@pytest.fixture(scope="module")
def tally(cache):
    return judge.compare([CASE], NEWEST, cache)


def test_a_migration_leaves_no_silent_difference(tally):
    assert tally.faults == []
    assert tally.counts["turns compared, in all"] == 20
    assert tally.counts["differences reported by only-like-v1"] > 0


def test_a_second_run_plays_nothing(cache, tally):
    assert judge.compare([CASE], NEWEST, cache).counts["answers that were not in the cache"] == 0


def spoilt(case, python):
    migration = migrate(case, python)
    name = f"{PROJECT}/opencode.json"
    config = json.loads(migration.after.files[name])
    shop = config["providers"]["shop"]
    shop["settings"] |= {"baseURL": shop["settings"]["baseURL"] + "/other", "apiKey": "other-key"}
    del shop["headers"], shop["models"]["spare"], config["commands"]["tidy"]
    del config["providers"]["openai"]["models"]["gpt-5.1-codex"]["settings"]
    config["instructions"].remove("docs/style.md")
    config["commands"]["ship"]["template"] += " now"
    config["agents"]["writer"] |= {"mode": "primary", "permissions": [], "request": {}}
    config["agents"]["title"]["model"] = "shop/large"
    config["mcp"]["servers"]["files"]["environment"] = {}
    config["mcp"]["servers"]["tracker"]["disabled"] = False
    files = migration.after.files | {name: json.dumps(config).encode()}
    del files[f"{PROJECT}/.opencode/skills/release/SKILL.md"]
    return replace(migration, after=replace(migration.after, files=files))


@pytest.fixture(scope="module")
def faults(cache):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(judge, "migrate", spoilt)
        return judge.compare([CASE], NEWEST, cache).faults


def test_each_planted_difference_is_found(faults):
    found = {(kind.removeprefix("silent difference, "), text.partition(": ")[0]) for kind, _, text in faults}
    assert found >= {
        ("agent", "writer"),
        ("body", "model"),
        ("body", "temperature"),
        ("body", "text.verbosity"),
        ("command", "tidy"),
        ("header", "x-team"),
        ("instructions", f"[[file {PROJECT}/docs/style.md]]"),
        ("key", "authorization"),
        ("model", "shop/spare"),
        ("server", "tracker"),
        ("server's tool", "files"),
        ("skill", "release"),
        ("subagent", "writer"),
        ("tool", "shell"),
    }
    assert {aspect for aspect, _ in found} >= {"address", "prompt", "turn"}
