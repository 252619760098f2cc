"""Providers, models, variants and the provider lists."""

import pytest

COMPATIBLE = "@ai-sdk/openai-compatible"
EFFORTS = {"supported": True, "effort": ["low", "medium", "high"]}


def policies(config):
    return [
        (rule["resource"], rule["effect"])
        for rule in config.get("policies", [])
        if "provider" in rule["action"]
    ]


def converted(migrate_config, model, provider="shop", name="m", **fields):
    result = migrate_config({"provider": {provider: {**fields, "models": {name: model}}}})
    return result.config["providers"][provider]["models"][name], result


def test_a_custom_provider_keeps_the_defaults_of_v1(migrate_config):
    options = {"baseURL": "u", "headers": {"A": "1"}, "chunkTimeout": False, "setCacheKey": True}
    assert migrate_config({"provider": {"shop": {"options": options, "models": {"m": {}}}}}).config[
        "providers"
    ]["shop"] == {
        "package": f"aisdk:{COMPATIBLE}",
        "compatibility": {"supportsPromptCacheKey": True, "maxTokensField": "max_tokens"},
        "settings": {"baseURL": "u", "chunkTimeout": False},
        "headers": {"A": "1"},
        "models": {"m": {}},
    }


@pytest.mark.parametrize(
    ("name", "personal"),
    [("anthropic", None), ("shop", {"provider": {"shop": {"npm": "@ai-sdk/anthropic"}}})],
)
def test_a_provider_whose_package_is_known_gets_none(migrate_config, name, personal):
    result = migrate_config(
        {"provider": {name: {"models": {"m": {"options": {"top_k": 1}}}}}}, personal=personal
    )
    assert result.config["providers"][name] == {"models": {"m": {"settings": {"top_k": 1}}}}


def test_options_of_a_compatible_catalog_provider_go_to_the_body(migrate_config):
    model, _ = converted(migrate_config, {"options": {"top_k": 1, "reasoningEffort": "low"}}, "deepseek")
    assert model == {"settings": {"reasoningEffort": "low"}, "body": {"top_k": 1}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"id": "real"}, {"modelID": "real"}),
        ({"release_date": "2026-03"}, {"releaseDate": "2026-03"}),
        ({"release_date": "March"}, {}),
        ({"options": {"textVerbosity": "low", "user": "u"}}, {"body": {"verbosity": "low", "user": "u"}}),
        ({"status": "alpha"}, {"disabled": True}),
        ({"status": "beta"}, {}),
        ({"interleaved": {"field": "r"}}, {"compatibility": {"reasoningField": "r"}}),
        ({"limit": {"context": 8.5, "output": 2}}, {"limit": {"context": 8, "output": 2}}),
        (
            {"modalities": {"input": ["text"]}, "tool_call": False},
            {"capabilities": {"input": ["text"], "tools": False}},
        ),
        ({"reasoning": False}, {"capabilities": {"reasoning": {"supported": False}}}),
        ({"reasoning": True}, {"capabilities": {"reasoning": EFFORTS}}),
        (
            {"reasoning_options": [{"type": "effort", "values": [None, "max"]}]},
            {"capabilities": {"reasoning": {"supported": True, "effort": ["none", "max"]}}},
        ),
        (
            {"reasoning": True, "variants": {"low": {"disabled": True}, "x": {"seed": 1, "disabled": False}}},
            {
                "capabilities": {"reasoning": {"supported": True, "effort": ["medium", "high"]}},
                "variants": [{"id": "x", "body": {"seed": 1}}],
            },
        ),
        (
            {"variants": {"x": {"id": 1, "body": {}}}},
            {"variants": [{"id": "x", "body": {"id": 1}, "settings": {"body": {}}}]},
        ),
        (
            {
                "cost": {
                    "input": 1,
                    "output": 2,
                    "context_over_200k": {"input": 3, "output": 4, "cache_read": 5},
                }
            },
            {
                "cost": [
                    {"input": 1, "output": 2},
                    {
                        "tier": {"type": "context", "size": 200000},
                        "input": 3,
                        "output": 4,
                        "cache": {"read": 5},
                    },
                ]
            },
        ),
        (
            {
                "provider": {"npm": "@ai-sdk/anthropic", "api": "u"},
                "options": {"thinking": {"blockBinding": False}},
            },
            {
                "package": "aisdk:@ai-sdk/anthropic",
                "settings": {"baseURL": "u"},
                "compatibility": {"supportsThinkingBlockBinding": False},
            },
        ),
    ],
)
def test_model(migrate_config, before, after):
    assert converted(migrate_config, before)[0] == after


def test_the_variants_of_a_catalog_model_are_not_replaced(migrate_config):
    model, result = converted(
        migrate_config, {"reasoning": True, "variants": {"max": {"disabled": True}}}, "anthropic"
    )
    assert model == {"variants": []}
    assert result.found("variant-not-removed")[0].field.endswith("variants.max")


def test_base_url_beats_every_api(migrate_config):
    model, result = converted(
        migrate_config, {"provider": {"api": "model"}}, api="provider", options={"baseURL": "used"}
    )
    assert (model, result.config["providers"]["shop"]["settings"]) == ({}, {"baseURL": "used"})
    assert len(result.found("shadowed-url")) == 2


def test_an_empty_base_url_gives_way_to_api(migrate_config):
    _, result = converted(migrate_config, {}, api="used", options={"baseURL": ""})
    assert result.config["providers"]["shop"]["settings"] == {"baseURL": "used"}


def test_hidden_models_stay_hidden(migrate_config):
    provider = {"whitelist": ["a", "b"], "blacklist": ["b"], "models": {"a": {}, "b": {}, "c": {}}}
    result = migrate_config({"provider": {"shop": provider}})
    assert result.config["providers"]["shop"]["models"] == {
        "a": {},
        "b": {"disabled": True},
        "c": {"disabled": True},
    }
    assert "models-not-hidden" not in result.codes


def test_the_whitelist_of_a_catalog_provider_is_reported_without_code(migrate_config):
    result = migrate_config({"provider": {"openai": {"whitelist": ["gpt-5"]}}}, bridge=False)
    assert result.found("models-not-hidden")[0].line == 4


def test_both_forms_of_a_provider_are_joined(migrate_config):
    result = migrate_config(
        {
            "provider": {"shop": {"name": "Old", "options": {"apiKey": "k"}, "blacklist": ["m"]}},
            "providers": {"shop": {"name": "New", "npm": COMPATIBLE, "settings": {"baseURL": "u"}}},
        }
    )
    assert result.config == {
        "providers": {
            "shop": {
                "name": "New",
                "package": f"aisdk:{COMPATIBLE}",
                "settings": {"baseURL": "u", "apiKey": "k"},
                "models": {"m": {"disabled": True}},
            }
        }
    }
    assert [f.field for f in result.found("both-forms")] == ["provider.shop.name"]


def test_retired_ids_are_renamed_everywhere(migrate_config):
    old = "google-vertex-anthropic"
    config = {"provider": {old: {"models": {"m": {}}}, "google-vertex": {"options": {"project": "p"}}}}
    files = {f".opencode/{kind}/x.md": f"---\nmodel: {old}/m\n---\nText.\n" for kind in ("agent", "command")}
    result = migrate_config({**config, "disabled_providers": [old]}, files)
    assert result.config["providers"] == {
        "google-vertex": {
            "settings": {"project": "p"},
            "models": {"m": {"package": "aisdk:@ai-sdk/google-vertex/anthropic"}},
        }
    }
    assert [result.data(path)["model"] for path in files] == ["google-vertex/m"] * 2
    assert policies(result.config) == [("google-vertex", "deny")]
    assert "provider-renamed" in result.codes


def test_the_azure_resource_name_is_not_taken_for_a_key(migrate_config):
    provider = {"npm": COMPATIBLE, "env": ["AZURE_COGNITIVE_SERVICES_RESOURCE_NAME", "KEY"]}
    azure = migrate_config({"provider": {"azure-cognitive-services": provider}}).config["providers"]["azure"]
    assert azure["env"] == ["KEY"]
    assert azure["settings"]["baseURL"].endswith(".cognitiveservices.azure.com/openai")


def test_a_provider_with_an_unknown_part_stays_whole(migrate_config):
    result = migrate_config(
        '{"provider": {"a": {"whitelist": {env:LIST}}, "b": {"options": {"timeout": {env:T}}}}}'
    )
    assert '"providers": {"b": {"settings": {"timeout": {env:T}}}}' in " ".join(
        result.text("opencode.json").split()
    )
    assert list(result.config["provider"]) == ["a"]


@pytest.mark.parametrize(
    ("provider", "variant", "kept", "code"),
    [
        ("shop", "mine", True, None),
        ("shop", "high", True, None),
        ("shop", "low", False, "unknown-variant"),
        ("shop", "typo", False, "unknown-variant"),
        ("openai", "xhigh", True, None),
        ("openai", "low", False, "unknown-variant"),
    ],
)
def test_the_variant_of_an_agent(migrate_config, provider, variant, kept, code):
    model = {"reasoning": True, "variants": {"mine": {"seed": 1}, "low": {"disabled": True}}}
    agent = {"model": f"{provider}/m", "variant": variant}
    result = migrate_config({"provider": {provider: {"models": {"m": model}}}, "agent": {"a": agent}})
    assert result.config["agents"]["a"]["model"] == f"{provider}/m" + f"#{variant}" * kept
    assert [c for c in result.codes if c.endswith("-variant")] == [code] * bool(code)


@pytest.mark.parametrize(
    ("model", "variant", "may_be_missing"),
    [
        ("openai/gpt-5.4", "high", False),
        ("anthropic/claude-haiku-4-5", "thinking", True),
        ("opencode-go/mimo-v2.5-pro", "high", True),
    ],
)
@pytest.mark.parametrize("bridge", [True, False])
def test_code_keeps_an_agent_whose_variant_may_be_missing(
    migrate_config, model, variant, may_be_missing, bridge
):
    result = migrate_config({"agent": {"a": {"model": model, "variant": variant}}}, bridge=bridge)
    assert ("unchecked-variant" in result.codes) == (may_be_missing and not bridge)
    assert ("code-generated" in result.codes) == (may_be_missing and bridge)


def test_provider_lists(migrate_config):
    native = {"action": "provider.use", "resource": "z", "effect": "deny"}
    lists = {"disabled_providers": ["b"], "enabled_providers": ["a", "*"]}
    result = migrate_config({**lists, "experimental": {"policies": [native]}, "snapshots": False})
    assert policies(result.config) == [("*", "deny"), ("a", "allow"), ("b", "deny"), ("z", "deny")]
    assert "experimental" not in result.config


def test_an_empty_allow_list_refuses_all(migrate_config):
    assert policies(migrate_config({"enabled_providers": []}).config) == [("*", "deny")]


def test_the_highest_allow_list_still_decides(migrate_config):
    result = migrate_config(
        {"enabled_providers": ["a"]}, {".opencode/opencode.json": {"enabled_providers": ["b"]}}
    )
    assert policies(result.config) == []
    assert policies(result.data(".opencode/opencode.json")) == [("*", "deny"), ("b", "allow")]


def test_a_refusal_is_repeated_below_the_allow_that_would_win(migrate_config):
    result = migrate_config(
        {"enabled_providers": ["a", "b"]}, {".opencode/opencode.json": {"disabled_providers": ["b"]}}
    )
    assert policies(result.config)[-1] == ("b", "deny")


def test_a_policy_that_v1_ignored_does_not_lift_a_refusal(migrate_config):
    allow = {"action": "provider.use", "resource": "b", "effect": "allow"}
    assert policies(
        migrate_config({"disabled_providers": ["b"], "experimental": {"policies": [allow]}}).config
    )[-1] == (
        "b",
        "deny",
    )


@pytest.mark.parametrize(
    ("config", "files", "personal"),
    [
        ({"disabled_providers": ["b"]}, {}, {"enabled_providers": ["a", "b"]}),
        (
            {"enabled_providers": ["a"]},
            {},
            {"policies": [{"action": "provider.use", "resource": "*", "effect": "allow"}]},
        ),
        ({"enabled_providers": ["a", "b"]}, {"sub/opencode.json": {"enabled_providers": ["a"]}}, None),
    ],
)
def test_a_refusal_that_cannot_be_kept_is_an_error(migrate_config, config, files, personal):
    assert [
        f.severity for f in migrate_config(config, files, personal=personal).found("provider-reopened")
    ] == ["error"]


def test_a_personal_refusal_that_the_project_had_lifted_is_reported(migrate_config):
    result = migrate_config({"disabled_providers": []}, personal={"disabled_providers": ["b"]})
    assert '"b"' in result.found("provider-closed")[0].detail


def test_a_provider_that_v2_will_drop_is_an_error(migrate_config):
    _, result = converted(migrate_config, {"capabilities": {"reasoning": True}})
    assert result.found("provider-dropped")[0].field == "provider.shop.models.m.capabilities.reasoning"


def test_a_label_on_many_models_is_one_note(migrate_config):
    models = {name: {"attachment": name != "d"} for name in ("a", "b.1", "c", "d")}
    first, other = migrate_config({"provider": {"shop": {"models": models}}}).found("needless-field")
    assert (first.line, first.detail.endswith("lines 9, 12."), other.line) == (6, True, 15)


def test_a_disabled_variant_that_nothing_defines_is_no_loss(migrate_config):
    _, result = converted(migrate_config, {"variants": {"mine": {"disabled": True}}}, "openai")
    assert "variant-not-removed" not in result.codes


@pytest.mark.parametrize(("package", "takes_code"), [(COMPATIBLE, True), ("@ai-sdk/azure", False)])
def test_only_a_query_that_v2_does_not_send_takes_code(migrate_config, package, takes_code):
    _, result = converted(migrate_config, {}, npm=package, options={"queryParams": {"v": "1"}})
    assert result.config["providers"]["shop"]["settings"] == {"queryParams": {"v": "1"}}
    assert ("code-generated" in result.codes) == takes_code


@pytest.mark.parametrize(("name", "part"), [("glm-5", "body"), ("claude-opus-4-5", "settings")])
def test_the_options_of_a_gateway_model_follow_its_package(migrate_config, name, part):
    assert converted(migrate_config, {"options": {"thinking": {}}}, "opencode", name)[0] == {
        part: {"thinking": {}}
    }


@pytest.mark.parametrize(
    ("name", "model", "reasoning"),
    [
        ("qwen3", {}, {"supported": True}),
        ("fast", {"id": "qwen3"}, EFFORTS),
        ("fast", {"id": "GLM-5.2"}, {"supported": True, "effort": ["high", "max"]}),
        ("old", {"provider": {"npm": "@ai-sdk/anthropic"}}, {"supported": True, "budget": {}}),
    ],
)
def test_the_variants_that_v1_generated(migrate_config, name, model, reasoning):
    assert (
        converted(migrate_config, {**model, "reasoning": True}, name=name)[0]["capabilities"]["reasoning"]
        == reasoning
    )


@pytest.mark.parametrize(("name", "count"), [("opencode", 1), ("openai", 0)])
def test_an_address_that_some_models_would_bypass_is_reported(migrate_config, name, count):
    assert (
        len(migrate_config({"provider": {name: {"options": {"baseURL": "u"}}}}).found("address-bypassed"))
        == count
    )


def test_an_alias_keeps_what_it_took_from_an_earlier_model(migrate_config):
    base = {"name": "Base", "headers": {"A": "1"}, "options": {"seed": 1, "top_k": 2}}
    models = {"early": {"id": "m"}, "m": base, "late": {"id": "m", "options": {"seed": 3}}}
    result = migrate_config({"provider": {"shop": {"models": models}}})
    after = result.config["providers"]["shop"]["models"]
    assert after["early"] == {"modelID": "m"}
    assert after["late"] == {"modelID": "m", "body": {"seed": 3, "top_k": 2}, "headers": {"A": "1"}}
    assert "late gets headers, body from m" in result.found("settings-repeated")[0].detail


def test_model_options_that_v1_never_sent_from_a_provider_are_set_aside(migrate_config):
    options = {"reasoningEffort": "high", "store": True, "timeout": 5000}
    result = migrate_config({"provider": {"openai": {"options": options}}})
    assert result.config["providers"]["openai"]["settings"] == {"timeout": 5000}
    assert {finding.data.name for finding in result.found("needless-field")} == {"openai"}
    result = migrate_config({"provider": {"shop": {"npm": "own-package", "options": options}}})
    assert result.config["providers"]["shop"]["settings"] == options


def test_options_that_v2_wakes_are_reported(migrate_config):
    options = {"reasoningEffort": "high"}
    result = migrate_config({"plugin": ["codex-auth"], "provider": {"openai": {"options": options}}})
    assert result.config["providers"]["openai"]["settings"] == options
    assert [finding.data.name for finding in result.found("option-woken")] == ["openai"]
    for model in ({"options": {"extraBody": {"think": True}}}, {"variants": {"x": {"body": {"seed": 1}}}}):
        result = converted(migrate_config, model)[1]
        assert [finding.data.name for finding in result.found("option-woken")] == ["shop/m"]


def test_a_server_that_takes_no_request_for_usage_gets_none(migrate_config):
    result = converted(migrate_config, {}, options={"includeUsage": False})[1]
    assert result.config["providers"]["shop"]["compatibility"]["streamUsage"] is False
    assert "settings" not in result.config["providers"]["shop"]


def test_a_written_header_still_wins_over_the_key(migrate_config):
    options = {"apiKey": "dummy", "headers": {"Authorization": "Token t"}}
    result = converted(migrate_config, {}, options=options, env=["SHOP_KEY"])[1]
    shop = result.config["providers"]["shop"]
    assert (shop["headers"], shop.keys() & {"settings", "env"}) == (options["headers"], set())
    assert "key-header-replaced" not in result.codes


@pytest.mark.parametrize(
    ("provider", "options", "reported"),
    [
        ("openai", {"headers": {"Authorization": "Bearer t"}}, True),
        ("openai", {"headers": {"Authorization": "Bearer t"}, "apiKey": "t"}, False),
        ("anthropic", {"headers": {"Authorization": "Bearer t"}}, False),
        ("anthropic", {"headers": {"X-Api-Key": "t"}}, True),
    ],
)
def test_a_header_that_the_key_would_replace_is_reported(migrate_config, provider, options, reported):
    result = migrate_config({"provider": {provider: {"options": options}}})
    assert ("key-header-replaced" in result.codes) == reported


@pytest.mark.parametrize(
    ("provider", "name", "options", "expected"),
    [
        ("openrouter", "m", {"temperature": 0.2}, {"body": {"temperature": 0.2}}),
        ("groq", "m", {"reasoningFormat": "hidden"}, {"body": {"reasoning_format": "hidden"}}),
        ("opencode", "gpt-5", {"promptCacheRetention": "24h"}, {"body": {"prompt_cache_retention": "24h"}}),
        ("openai", "m", {"user": "u", "store": True}, {"body": {"user": "u"}, "settings": {"store": True}}),
        ("anthropic", "m", {"metadata": {"userId": "u"}, "effort": "low"}, {"settings": {"effort": "low"}}),
    ],
)
def test_options_that_v2_does_not_send_from_settings(migrate_config, provider, name, options, expected):
    model, result = converted(migrate_config, {"options": options}, provider, name)
    assert model == expected
    assert ("no-equivalent" in result.codes) == (provider == "anthropic")


@pytest.mark.parametrize(
    ("model", "is_named"),
    [
        ({"options": {"store": False}}, True),
        ({"variants": {"high": {"thinking": {"type": "enabled"}}}}, True),
        ({"options": {"reasoningEffort": "high"}, "name": "Opus"}, False),
    ],
)
def test_a_copilot_model_with_options_is_named(migrate_config, model, is_named):
    _, result = converted(migrate_config, model, provider="github-copilot")
    assert ("copilot-options" in result.codes) == is_named


@pytest.mark.parametrize(("limit", "is_named"), [(34_000, True), (8_000, True), (48_000, False)])
def test_a_limit_that_now_includes_the_thinking_is_named(migrate_config, limit, is_named):
    thinking = {"thinking": {"type": "enabled", "budgetTokens": 16_000}}
    model = {"limit": {"context": 200_000, "output": limit}, "variants": {"high": thinking}}
    _, result = converted(migrate_config, model, npm="@ai-sdk/anthropic")
    assert ("thinking-in-limit" in result.codes) == is_named
