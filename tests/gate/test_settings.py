"""A fault in the translator that changes a setting must stop the write, and nothing else may."""

import subprocess
import sys
from pathlib import Path

import pytest
from ocmigrate.findings import kinds
from ocmigrate.opencode.checker.excuses import excuses
from ocmigrate.plans import Options
from ocmigrate.run.planning import plan_target
from ocmigrate.translate import stages
from ocmigrate.translate.providers import provider_lists

from tests.gate.random_settings import random_settings
from tests.support import read_tree, target_at, write_tree

LOCAL = {"type": "local", "command": ["false"]}
IDLE_POLICY = {"action": "provider.use", "resource": "shop", "effect": "deny"}
# Most entries give a finding of their own, which must not cover for a fault beside it.
CONFIG = {
    "model": "shop/large",
    "small_model": "shop/small",
    "default_agent": "review",
    "shell": "/bin/sh",
    "snapshot": False,
    "autoupdate": False,
    "logLevel": "INFO",
    "unheard_of": {"a": 1},
    "subagent_depth": 2,
    "instructions": ["rules.md"],
    "skills": {"paths": ["team"]},
    "formatter": {},
    "compaction": {"reserved": 10, "prune": True},
    "plugin": [["some-plugin", {"strict": True}]],
    "enabled_providers": ["shop", "lab"],
    "disabled_providers": ["lab"],
    "provider": {
        "shop": {
            "id": "shop",
            "api": "http://127.0.0.1:9/unused",
            "blacklist": ["old"],
            "options": {
                "baseURL": "http://127.0.0.1:9/v1",
                "apiKey": "first-secret",
                "headers": {"x-team": "a"},
            },
            "models": {
                "large": {
                    "id": "large-1",
                    "temperature": True,
                    "reasoning": False,
                    "limit": {"context": 1000, "output": 100},
                    "cost": {"input": 1, "output": 2, "cache_read": 3},
                    "options": {"seed": 1},
                    "variants": {"deep": {"reasoningEffort": "high"}},
                },
                "small": {},
            },
        },
        "lab": {
            "options": {"baseURL": "http://127.0.0.1:9/v1", "queryParams": {"v": "1"}},
            "models": {"m": {}},
        },
        "deepseek": {"options": {"apiKey": "third-secret"}},
    },
    "experimental": {"policies": [IDLE_POLICY]},
    "mcp": {
        "off": {**LOCAL, "enabled": False, "args": []},
        "near": {**LOCAL, "environment": {"A": "1"}, "timeout": 500},
        "far": {"type": "remote", "url": "http://127.0.0.1:9/mcp", "oauth": {"clientId": "me"}},
        "theirs": {"enabled": False},
    },
    "command": {
        "ship": {"template": "Ship @notes.md", "agent": "plan", "model": "shop/small", "subtask": True}
    },
    "agent": {
        "review": {
            "prompt": "Use todowrite.",
            "model": "shop/large",
            "variant": "deep",
            "maxSteps": 3,
            "top_p": 0.5,
        },
    },
}
GONE = object()
SHOP, LARGE = "providers shop", "providers shop models large"
FAULTS = [
    ("mcp servers off disabled", False, "mcp.off.enabled"),
    ("mcp servers off disabled", GONE, "mcp.off.enabled"),
    ("mcp servers theirs", GONE, "mcp.theirs.enabled"),
    ("mcp servers near disabled", True, "mcp.servers.near.disabled"),
    ("mcp servers near command", ["true"], "mcp.near.command"),
    ("mcp servers near cwd", "/", "mcp.servers.near.cwd"),
    ("mcp servers near environment A", "2", "mcp.near.environment.A"),
    ("mcp servers near timeout startup", GONE, "mcp.near.timeout"),
    ("mcp servers near", GONE, "mcp.near"),
    ("mcp servers new", LOCAL, "mcp.servers.new"),
    ("mcp servers far url", "http://127.0.0.1:9/other", "mcp.far.url"),
    ("mcp servers far oauth", {"clientId": "me"}, "mcp.far.oauth.clientId"),
    ("policies 3 effect", "allow", "disabled_providers"),
    ("policies 0", GONE, "enabled_providers"),
    ("policies 1 effect", "deny", "policies[1]"),
    (f"{SHOP} settings baseURL", "http://127.0.0.1:9/unused", "provider.shop.options.baseURL"),
    (f"{SHOP} settings apiKey", "second-secret", "provider.shop.options.apiKey"),
    (f"{SHOP} headers x-team", GONE, "provider.shop.options.headers.x-team"),
    (f"{SHOP} package", GONE, "provider.shop.models.large"),
    (f"{SHOP} package", "aisdk:other", "provider.shop.models.large"),
    (f"{SHOP} env", "one wrong value drops the provider", "provider.shop"),
    (f"{SHOP} models old disabled", False, "provider.shop.blacklist"),
    (SHOP, GONE, "provider.shop"),
    ("mcp servers near codemode", GONE, "mcp.near"),
    ("mcp servers near codemode", True, "mcp.near"),
    ("experimental todo", GONE, "agent.review.prompt"),
    ("providers deepseek env", GONE, "provider.deepseek.options.apiKey"),
    (f"{LARGE} capabilities input", GONE, "provider.shop.models.large"),
    (f"{LARGE} capabilities input", ["text", "image"], "provider.shop.models.large"),
    ("providers lab settings baseURL", "http://127.0.0.1:9/v1", "provider.lab.options.queryParams.v"),
    ("providers new", {}, "providers.new"),
    (f"{LARGE} modelID", "large-2", "provider.shop.models.large.id"),
    (
        f"{LARGE} settings",
        {"baseURL": "http://127.0.0.1:9/x"},
        "providers.shop.models.large.settings.baseURL",
    ),
    (f"{LARGE} limit context", 1, "provider.shop.models.large.limit.context"),
    (f"{LARGE} cost cache", {"write": 3}, "provider.shop.models.large.cost.cache_read"),
    (f"{LARGE} capabilities reasoning supported", True, "provider.shop.models.large.reasoning"),
    (f"{LARGE} body", GONE, "provider.shop.models.large.options.seed"),
    (f"{LARGE} variants 0", GONE, "provider.shop.models.large.variants.deep"),
    ("commands ship template", "Sink", "command.ship.template"),
    ("commands ship agent", "build", "command.ship.agent"),
    ("commands ship model", "shop/large", "command.ship.model"),
    ("commands ship subagent", False, "command.ship.subtask"),
    ("commands ship", GONE, "command.ship"),
    ("commands new", {"template": "Go"}, "commands.new"),
    ("agents review model", "shop/small#deep", "agent.review.model"),
    ("agents review model", "shop/large", "agent.review.variant"),
    ("agents review system", "Leap.", "agent.review.prompt"),
    ("agents review steps", 30, "agent.review.maxSteps"),
    ("agents review hidden", True, "agents.review.hidden"),
    ("agents title model", "shop/large", "small_model"),
    ("model", "shop/small", "model"),
    ("default_agent", "build", "default_agent"),
    ("shell", "/bin/bash", "shell"),
    ("snapshots", True, "snapshot"),
    ("update", "auto", "autoupdate"),
    ("unheard_of a", 2, "unheard_of.a"),
    ("experimental subagent_depth", 9, "subagent_depth"),
    ("instructions", ["rules.md", "CLAUDE.md"], "instructions"),
    ("skills", [], "skills.paths"),
    ("formatter", GONE, "formatter"),
    ("compaction buffer", 1, "compaction.reserved"),
    ("plugins 0 options strict", False, "plugin[0]"),
]


def change(root, path, value):
    """Edits a draft in a way that the accounting of entries accepts."""
    *parents, key = path.split()
    node = root
    for parent in parents:
        node = member(node, parent).node
    entry = member(node, key)
    heir = root.get("$schema")
    if value is not GONE:
        heir = node.add(key, value)
    if entry:
        entry.retire(heir)


def member(node, key):
    if key.isdigit():
        return node.members()[int(key)]
    return node.get(key)


@pytest.fixture
def plant(monkeypatch):
    def with_fault(path, value, file="opencode.json"):
        def fault(job):
            (draft,) = [draft for draft in job.drafts if draft.source.path == file]
            job.reported.update(draft.parsed)
            change(draft.root, path, value)

        monkeypatch.setattr(stages, "STAGES", (*stages.STAGES, fault))

    return with_fault


def plan_of(root, files, kind="project", **options):
    marked = {
        name: {"$schema": "s", **text} if isinstance(text, dict) else text for name, text in files.items()
    }
    write_tree(root, {**marked, ".git/HEAD": ""})
    return plan_target(target_at(root, kind), Options(read_global=False, **options))


def refusals(plan):
    return [finding for finding in plan.findings if finding.code == "setting-changed"]


def test_without_a_fault_everything_is_accounted_for(tmp_path):
    assert plan_of(tmp_path, {"opencode.json": CONFIG}).status == "pending"
    assert plan_of(tmp_path, {"opencode.json": CONFIG}, carry_sampling=True).status == "pending"


@pytest.mark.parametrize(("path", "value", "field"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_planted_fault(path, value, field, plant, tmp_path):
    plant(path, value)
    plan = plan_of(tmp_path, {"opencode.json": CONFIG})
    assert field in [finding.field for finding in refusals(plan)]
    assert (plan.status, plan.changes, plan.proved) == ("failed", (), "")


def test_the_refusal_names_the_place_and_both_values_and_no_secret(plant, space):
    plant(f"{SHOP} settings baseURL", "http://127.0.0.1:9/v2")
    plant(f"{SHOP} settings apiKey", "second-secret")
    before = read_tree(space.write({"opencode.json": CONFIG}).project)
    result = space.run("--write", "--format", "json")
    key, address = [finding for finding in result.findings if finding["code"] == "setting-changed"][::-1]
    assert 'was "http://127.0.0.1:9/v1", and would be "http://127.0.0.1:9/v2"' in address["message"]
    assert "baseURL" in before[address["file"]].decode().splitlines()[address["line"] - 1]
    assert 'apiKey was "***"' in key["message"]
    assert "-secret" not in result.out + result.err
    assert (result.code, read_tree(space.project)) == (2, before)


def test_a_fault_in_a_nested_start_folder(plant, tmp_path):
    files = {"opencode.json": {"mcp": {"s": LOCAL}}, "app/opencode.json": {"mcp": {"s": {"enabled": False}}}}
    plant("mcp servers s", GONE, "app/opencode.json")
    (refusal,) = refusals(plan_of(tmp_path, files))
    assert (refusal.file, refusal.data.name) == ("app/opencode.json", "s")
    assert "when started in app" in refusal.detail


def test_a_fault_in_the_global_folder(plant, tmp_path):
    plant("mcp servers off disabled", False)
    (refusal,) = refusals(plan_of(tmp_path, {"opencode.json": CONFIG}, "folder"))
    assert refusal.field == "mcp.off.enabled"


@pytest.mark.parametrize(
    ("path", "value"), [("agents review color", "accent"), (f"{LARGE} settings", {"textVerbosity": "low"})]
)
def test_a_fault_that_only_the_older_release_shows(path, value, plant, tmp_path):
    shop = {"models": {"large": {"options": {"textVerbosity": "low"}}}}
    plant(path, value)
    if "settings" in path:
        plant(f"{LARGE} body", GONE)
    found = refusals(
        plan_of(tmp_path, {"opencode.json": {"provider": {"shop": shop}, "agent": {"review": {}}}})
    )
    assert found
    assert all("V2 2.1.2" in finding.detail for finding in found)


def test_policies_that_v1_ignored_may_not_come_to_life(monkeypatch, tmp_path):
    monkeypatch.setattr(provider_lists, "_set_aside_idle_policies", lambda job, draft: None)
    plan = plan_of(tmp_path, {"opencode.json": {"experimental": {"policies": [IDLE_POLICY]}}})
    assert [finding.data.name for finding in refusals(plan)] == ["shop"]


def test_a_fault_in_a_markdown_command(monkeypatch, tmp_path):
    monkeypatch.setattr(
        stages, "STAGES", (*stages.STAGES, lambda job: job.drafts[0].root.add("agent", "build"))
    )
    (refusal,) = refusals(plan_of(tmp_path, {".opencode/commands/ship.md": "---\nsubtask: true\n---\nGo\n"}))
    assert (refusal.file, refusal.field) == (".opencode/commands/ship.md", "agent")


def test_a_v1_key_left_in_a_native_entry_counts(plant, tmp_path):
    plant("mcp servers s disabled", GONE)
    config = {"snapshot": True, "mcp": {"servers": {"s": {**LOCAL, "enabled": False}}}}
    assert [f.field for f in refusals(plan_of(tmp_path, {"opencode.json": config}))] == [
        "mcp.servers.s.enabled"
    ]


@pytest.mark.parametrize(
    ("path", "code", "stops"),
    [
        (f"{SHOP} settings baseURL", "needless-field", True),
        (f"{SHOP} settings baseURL", "overridden-setting", True),
        (f"{SHOP} settings apiKey", "no-equivalent", False),
        ("mcp servers off disabled", "no-equivalent", True),
        ("mcp servers off disabled", "layers-differ", True),
        ("shell", "needless-field", True),
        ("snapshots", "needless-field", False),
    ],
)
def test_a_loss_needs_a_finding_of_fitting_kind_and_severity(path, code, stops, monkeypatch, tmp_path):
    def set_aside(job):
        job.set_aside(code, job.drafts[0], job.drafts[0].root.entry_at(*path.split()))

    monkeypatch.setattr(stages, "STAGES", (*stages.STAGES, set_aside))
    assert bool(refusals(plan_of(tmp_path, {"opencode.json": CONFIG}))) == stops


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (f"{LARGE} variants 1 body top_p", 1),
        (f"{LARGE} variants 1 body", GONE),
        (f"{LARGE} variants 1 settings baseURL", "http://127.0.0.1:9/x"),
        ("agents review model", "shop/small"),
        ("agents review model", "shop/large"),
    ],
)
def test_carried_sampling_covers_only_what_the_agent_ran_with(path, value, plant, tmp_path):
    plant(path, value)
    assert refusals(plan_of(tmp_path, {"opencode.json": CONFIG}, carry_sampling=True))


def test_a_field_that_v2_would_lose_across_start_folders_is_not_lost_in_silence(tmp_path):
    files = {
        ".opencode/opencode.json": {"command": {"ship": {"template": "Go"}}},
        "app/opencode.json": {"command": {"ship": {"template": "Go", "agent": "plan"}}},
    }
    assert {"setting-changed", "command-differs"} & {f.code for f in plan_of(tmp_path, files).findings}


@pytest.mark.parametrize("native_share", [0, 0.3])
def test_generated_set_ups_pass(native_share, tmp_path):
    for seed in range(15):
        files = random_settings(seed, native_share)
        plan = plan_of(tmp_path / str(seed), files, carry_sampling=seed % 2 == 0)
        assert not refusals(plan), seed


def test_every_excuse_is_a_finding():
    assert excuses().keys() <= kinds().keys()


def test_an_ordinary_migration_does_not_import_deepdiff(tmp_path):
    write_tree(tmp_path, {**read_tree(Path(__file__).parents[2] / "golden/kitchen-sink/input/project")})
    program = """
import sys, pathlib
from ocmigrate.plans import Options, Target
from ocmigrate.run.planning import plan_target
plan = plan_target(Target(pathlib.Path(sys.argv[1])), Options(read_global=False))
print(plan.status, "deepdiff" in sys.modules)
"""
    answer = subprocess.run(
        [sys.executable, "-c", program, tmp_path], capture_output=True, text=True, check=True
    )
    assert answer.stdout.split() == ["pending", "False"]
