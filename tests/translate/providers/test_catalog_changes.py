"""Models that V2 treats otherwise for what its catalog or its own defaults say."""

import pytest

from tests.support import migrated

CONFIG = "opencode.json"


def with_model(tmp_path, provider, name, model, **config):
    return migrated(tmp_path, {CONFIG: {"provider": {provider: {"models": {name: model}}}, **config}})


@pytest.mark.parametrize(
    ("provider", "name", "model", "settings"),
    [
        ("openai", "gpt-5.1-codex", {}, {"textVerbosity": None}),
        (
            "openai",
            "mine",
            {"id": "gpt-5.2-codex", "options": {"store": False}},
            {"store": False, "textVerbosity": None},
        ),
        ("openai", "gpt-5.1-codex", {"options": {"textVerbosity": "high"}}, {"textVerbosity": "high"}),
        ("openai", "gpt-5-codex", {}, None),
        ("openai", "gpt-5.1", {}, None),
        ("shop", "gpt-5.1-codex", {}, None),
    ],
)
def test_a_codex_model_stays_without_a_verbosity(tmp_path, provider, name, model, settings):
    result = with_model(tmp_path, provider, name, model)
    assert result.data(CONFIG)["providers"][provider]["models"][name].get("settings") == settings
    assert ("verbosity-unsent" in result.codes) == (None in (settings or {}).values())


def test_a_verbosity_from_another_file_is_not_overridden(tmp_path):
    def config(model):
        return {"provider": {"openai": {"models": {"gpt-5.1-codex": model}}}}

    files = {
        CONFIG: config({"options": {"textVerbosity": "high"}}),
        ".opencode/opencode.json": config({"name": "C"}),
    }
    assert "verbosity-unsent" not in migrated(tmp_path, files).codes


@pytest.mark.parametrize(
    ("name", "model", "is_named"),
    [("z-ai/glm-4.5", {}, True), ("z-ai/glm-4.5", {"status": "active"}, False), ("mine", {}, False)],
)
def test_a_deprecated_model_that_v2_offers_is_named(tmp_path, name, model, is_named):
    assert ("model-revived" in with_model(tmp_path, "openrouter", name, model).codes) == is_named


@pytest.mark.parametrize(
    ("agent", "model", "is_named"),
    [
        ({"model": "opencode/kimi-k2.5"}, {}, True),
        ({}, {}, True),
        ({"model": "opencode/kimi-k2.5"}, {"temperature": True}, False),
        ({"model": "anthropic/claude-haiku-4-5"}, {}, False),
    ],
)
def test_a_temperature_on_which_the_catalogs_differ_is_named(tmp_path, agent, model, is_named):
    config = {"model": "opencode/kimi-k2.5", "agent": {"a": {"temperature": 0.1, **agent}}}
    config["provider"] = {"opencode": {"models": {"kimi-k2.5": model}}}
    assert ("catalog-temperature" in migrated(tmp_path, {CONFIG: config}).codes) == is_named


@pytest.mark.parametrize(
    ("model", "variant", "is_named"),
    [({}, "high", True), ({"reasoning": True}, "high", False), ({}, "odd", False)],
)
def test_a_variant_that_v2_may_generate_is_named(tmp_path, model, variant, is_named):
    result = with_model(
        tmp_path, "xai", "mine", model, agent={"a": {"model": "xai/mine", "variant": variant}}
    )
    assert ("variant-woken" in result.codes) == is_named
