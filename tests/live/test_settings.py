"""Settings, providers and MCP servers: real V1 before against real V2 after."""

import re
from pathlib import Path

import jsonschema
import pytest
from ocmigrate.syntax.documents import parse_document

from tests.settings import test_audit as audited
from tests.support import migrated, read_tree, write_tree

KITCHEN_SINK = Path(__file__).parents[2] / "golden/kitchen-sink/input/project"
PLAIN = "---\nmodel: shop/large\ntemperature: 0.2\ntop_p: 0.9\nreasoningEffort: low\n---\n"
AGENTS = ("plain", "declared", "generated", "cold", "mistyped")
SENT = (
    "model",
    "temperature",
    "top_p",
    "top_k",
    "seed",
    "reasoning_effort",
    "max_tokens",
    "max_completion_tokens",
)


def shop_project(url):
    large = {
        "id": "large-2",
        "temperature": True,
        "reasoning": True,
        "limit": {"context": 100_000, "output": 4000},
        "headers": {"X-Tier": "gold"},
        "options": {"top_k": 40},
        "provider": {"api": f"{url}/shadowed"},
        "variants": {"careful": {"reasoningEffort": "low", "seed": 1}},
    }
    provider = {
        "api": f"{url}/shadowed",
        "options": {
            "baseURL": f"{url}/shop/v1",
            "apiKey": "{file:./key.txt}",
            "headers": {"X-Team": "docs"},
            "body": {"seed": 99},
            "chunkTimeout": False,
        },
        "models": {"large": large, "small": {"limit": {"context": 100_000, "output": 500}}},
    }
    agents = {
        "declared": {"model": "shop/large", "variant": "careful", "temperature": 0.3, "seed": 7},
        "generated": {"model": "shop/large", "variant": "high", "top_p": 0.7, "options": {"top_k": 5}},
        "cold": {"model": "shop/small", "temperature": 0.1, "top_p": 0.2},
        "mistyped": {"model": "shop/small", "variant": "high"},
    }
    return {
        "opencode.json": {"provider": {"shop": provider}, "agent": agents, "instructions": ["docs/*.md"]},
        ".opencode/agent/plain.md": PLAIN,
        "key.txt": "shop-key\n",
        "CLAUDE.md": "marker-claude\n",
        "CONTEXT.md": "marker-context\n",
        "docs/style.md": "marker-style\n",
    }


def as_git_project(root, files):
    write_tree(
        root,
        {**files, ".git/HEAD": "ref: refs/heads/main\n", ".git/objects/.keep": "", ".git/refs/.keep": ""},
    )
    return root


def request_of(server, directory, agent, model, chosen=None):
    script = model.script()
    server.play(directory, agent, script, model, chosen)
    request = script.requests[0]
    return {
        "path": request.path,
        "headers": {name: request.headers.get(name) for name in ("authorization", "x-team", "x-tier")},
        "body": {key: request.body[key] for key in SENT if key in request.body},
        "instructions": sorted(re.findall(r"marker-\w+", request.text("system", "user"))),
    }


@pytest.fixture(scope="module")
def sent_by_v1(v1, model, tmp_path_factory):
    project = as_git_project(tmp_path_factory.mktemp("before"), shop_project(model.url))
    return {agent: request_of(v1, project, agent, model) for agent in AGENTS}


def test_v2_sends_what_v1_sent(v2, model, sent_by_v1, tmp_path):
    project = as_git_project(tmp_path, {})
    migrated(project, shop_project(model.url), carry_sampling=True)
    assert sent_by_v1["declared"] == {
        "path": "/shop/v1/chat/completions",
        "headers": {"authorization": "Bearer shop-key", "x-team": "docs", "x-tier": "gold"},
        "body": {
            "model": "large-2",
            "temperature": 0.3,
            "top_k": 40,
            "seed": 1,
            "reasoning_effort": "low",
            "max_tokens": 4000,
        },
        "instructions": ["marker-claude", "marker-style"],
    }
    agents = v2.agents(project)
    for name in AGENTS:
        # 2.1.2 does not take a session's model from its agent, so the client names it, as the terminal does.
        chosen = agents[name]["model"]
        body = {"title": "t", "agent": name, "model": chosen, "location": {"directory": str(project)}}
        assert request_of(WithSession(v2, body), project, name, model) == sent_by_v1[name], name


class WithSession:
    """Plays a script in a session that has the given settings."""

    def __init__(self, server, body):
        self.server, self.body = server, body

    def play(self, directory, agent, script, model, _):
        session = self.server.request("POST", "/api/session", self.body, directory=directory)["data"]["id"]
        self.server.request(
            "POST", f"/api/session/{session}/prompt", {"text": script.prompt}, directory=directory
        )
        self.server.finish(directory, [session], model)
        assert script.requests, self.server.failure(directory, session)


def custom(**more):
    return {
        "options": {"baseURL": "http://127.0.0.1:9", "apiKey": "k"},
        "models": {"a": {}, "b": {}, "c": {}},
        **more,
    }


SERVER = {"type": "local", "command": ["false"]}
LAYERED = {
    "opencode.json": {
        "enabled_providers": ["listed", "hiding", "refused"],
        "provider": {
            "listed": custom(whitelist=["a"], blacklist=["a"]),
            "hiding": custom(
                models={"a": {"status": "alpha"}, "b": {"status": "beta"}, "c": {"status": "deprecated"}}
            ),
            "refused": custom(),
            "unlisted": custom(),
        },
        "mcp": {
            "switched-off": SERVER,
            "redefined": {**SERVER, "enabled": False},
            "switched-on": {**SERVER, "enabled": False},
        },
    },
    ".opencode/opencode.json": {
        "disabled_providers": ["refused"],
        "provider": {"listed": {"blacklist": ["b"]}},
        "mcp": {"switched-off": {"enabled": False}, "redefined": SERVER, "switched-on": {"enabled": True}},
    },
}


@pytest.fixture(scope="module")
def offered_by_v1(v1, tmp_path_factory):
    project = as_git_project(tmp_path_factory.mktemp("layered"), LAYERED)
    providers = v1.get("/config/providers", project)["providers"]
    models = {f"{provider['id']}/{name}" for provider in providers for name in provider["models"]}
    return models, {name: status["status"] for name, status in v1.get("/mcp", project).items()}


def test_layers_offer_the_same_models_and_start_the_same_servers(v2, offered_by_v1, tmp_path):
    project = migrated(as_git_project(tmp_path, {}), LAYERED).root
    models = {f"{item['providerID']}/{item['id']}" for item in v2.get("/api/model", project)}
    assert (models, v2.mcp_servers(project)) == offered_by_v1
    assert offered_by_v1 == (
        {"listed/a", "hiding/b"},
        {"switched-off": "disabled", "redefined": "disabled", "switched-on": "failed"},
    )


def test_every_key_passes_the_schema_of_v2_without_a_warning(v2, tmp_path):
    result = migrated(as_git_project(tmp_path, {}), read_tree(KITCHEN_SINK), carry_sampling=True)
    components = v2.request("GET", "/openapi.json")["components"]
    schema = {"$ref": "#/components/schemas/Config.InfoEncoded", "components": components}
    for name in ("opencode.jsonc", ".opencode/opencode.json"):
        jsonschema.validate(parse_document(result.text(name), markdown=False).root.plain(), schema)
    assert v2.mcp_servers(tmp_path)["inherited"] == "disabled"
    assert [line for line in v2.log().splitlines() if "normaliz" in line and str(tmp_path) in line] == []


def test_the_audit_agrees_on_providers_and_servers(v2, tmp_path):
    files = {**audited.SERVERS, "opencode.jsonc": audited.provider_config()}
    project = as_git_project(tmp_path, files)
    findings = audited.audit(project)
    kept = {provider["id"] for provider in v2.get("/api/provider", project)}
    assert audited.named(findings, "provider-dropped") == audited.PROVIDERS.keys() - kept
    statuses = v2.mcp_servers(project)
    assert audited.named(findings, "mcp-starts") == {
        name for name in statuses if statuses[name] != "disabled"
    }
    assert audited.named(findings, "mcp-dropped") == audited.DROPPED
    assert statuses.keys() == audited.STARTING | {"off", "native-off", "timed"}
    assert any("normaliz" in line and str(project) in line for line in v2.log().splitlines())
