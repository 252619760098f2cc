"""Agent keys that V2 does not send, moved for generated code to send, carried to the model, or set aside."""

import pytest

AGENT = ".opencode/agent/x.md"


def shop(**model):
    return {
        "provider": {"shop": {"options": {"baseURL": "u"}, "models": {"m": {"temperature": True, **model}}}}
    }


def carry(migrate_config, config, **agent):
    result = migrate_config({**config, "agent": {"x": agent}}, carry_sampling=True, bridge=False)
    provider, _, name = result.config["agents"]["x"].get("model", "").partition("/")
    models = result.config.get("providers", {}).get(provider, {}).get("models", {})
    return name, models.get(name.partition("#")[0]), result


def test_only_native_keys_remain_and_each_says_what_to_do(migrate_config):
    header = "mode: subagent\nmodel: shop/m\ntemperature: 0.2\nmemory: project\nskills: [research]\n"
    result = migrate_config(shop(), {AGENT: f"---\n{header}---\nText.\n"}, bridge=False)
    assert set(result.data(AGENT)) <= {"mode", "model", "permissions"}
    messages = {f.line: f.message for f in result.plan.findings if f.file == AGENT}
    assert '{"id": "x", "body": {"temperature": 0.2}}' in messages[4]
    assert "AGENTS.md" in messages[5]
    assert "`skill` tool" in messages[6]
    assert "variants" not in result.config["providers"]["shop"]["models"]["m"]


def test_a_new_variant(migrate_config):
    name, model, _ = carry(
        migrate_config, shop(), model="shop/m", temperature=0.2, reasoningEffort="low", memory="project"
    )
    assert name == "m#x"
    assert model["variants"] == [
        {"id": "x", "body": {"temperature": 0.2}, "settings": {"reasoningEffort": "low"}}
    ]


def test_a_declared_variant_is_copied_on_top(migrate_config):
    config = shop(variants={"x": {"seed": 2}})
    name, model, _ = carry(
        migrate_config, config, model="shop/m", variant="x", top_p=0.5, options={"seed": 1}
    )
    assert name == "m#x-2"
    assert model["variants"][1] == {"id": "x-2", "body": {"top_p": 0.5, "seed": 2}}


def test_a_generated_variant_needs_an_alias(migrate_config):
    name, model, _ = carry(
        migrate_config, shop(id="real", reasoning=True), model="shop/m", variant="high", temperature=0.2
    )
    assert name == "m-x#high"
    assert (model["modelID"], model["body"]) == ("real", {"temperature": 0.2})
    assert "high" in model["capabilities"]["reasoning"]["effort"]


@pytest.mark.parametrize(
    ("ref", "body"),
    [
        ("google/gemini-2.5-pro", {"generationConfig": {"temperature": 0.2, "topP": 0.5}}),
        ("openai/gpt-4o", {"temperature": 0.2, "top_p": 0.5}),
        ("anthropic/claude-sonnet-4-5", {"temperature": 0.2}),
    ],
)
def test_the_names_on_the_wire(migrate_config, ref, body):
    assert carry(migrate_config, {}, model=ref, temperature=0.2, top_p=0.5)[1] == {
        "variants": [{"id": "x", "body": body}]
    }


@pytest.mark.parametrize(
    ("config", "agent"),
    [
        (shop(temperature=False), {"model": "shop/m"}),
        ({"provider": {"shop": {"models": {"m": {}}}}}, {"model": "shop/m"}),
        (shop(options={"temperature": 1}), {"model": "shop/m"}),
        ({}, {"model": "anthropic/claude-sonnet-4-5", "variant": "high"}),
        ({}, {"model": "anthropic/claude-sonnet-4-5", "thinking": {"type": "enabled"}}),
        ({}, {"model": "anthropic/claude-opus-4-7"}),
        ({}, {"model": "openai/gpt-4.1", "reasoningEffort": "low"}),
        ({}, {"model": "openai/gpt-5"}),
        ({}, {"model": "opencode/kimi-k3"}),
        ({}, {"model": "openrouter/anthropic/claude-opus-4.7"}),
    ],
)
def test_what_v1_withheld_is_not_added(migrate_config, config, agent):
    *_, result = carry(migrate_config, config, temperature=0.25, **agent)
    assert "0.25" not in result.text("opencode.json")
    assert [f.field for f in result.found("sampling-never-sent")] == ["agent.x.temperature"]


@pytest.mark.parametrize(
    "agent", [{}, {"model": "amazon-bedrock/m"}, {"model": "elsewhere/m"}, {"model": "{env:M}"}]
)
def test_without_a_working_form_nothing_is_written(migrate_config, agent):
    *_, result = carry(migrate_config, {"model": "openai/gpt-4o"}, temperature=0.25, **agent)
    assert "providers" not in result.config
    assert '"temperature": 0.25' in result.found("sampling-set-aside")[0].detail


def test_values_merge_across_json_and_markdown(migrate_config):
    config = {**shop(), "agent": {"x": {"model": "shop/m", "temperature": 0.9, "top_p": 0.5}}}
    result = migrate_config(config, {AGENT: "---\ntemperature: 0.1\n---\nText.\n"}, carry_sampling=True)
    variants = result.config["providers"]["shop"]["models"]["m"]["variants"]
    assert variants == [{"id": "x", "body": {"temperature": 0.1, "top_p": 0.5}}]


def test_markdown_text_never_becomes_a_placeholder(migrate_config):
    header = 'model: shop/m\nseed: 1\nnote: "{file:~/.ssh/id}"\nsince: 2024-01-02\n'
    result = migrate_config(shop(), {AGENT: f"---\n{header}---\n"}, carry_sampling=True)
    assert result.config["providers"]["shop"]["models"]["m"]["variants"] == [{"id": "x", "body": {"seed": 1}}]


def test_a_personal_variant_is_not_copied(migrate_config):
    personal = shop(variants={"mine": {"word": "private-word"}})
    agent = {"model": "shop/m", "variant": "mine", "temperature": 0.2}
    result = migrate_config({"agent": {"x": agent}}, personal=personal, carry_sampling=True)
    assert "providers" not in result.config
    assert not any("private-word" in f.message for f in result.plan.findings)


def test_a_misplaced_permission_is_not_taken_for_a_model_option(migrate_config):
    name, _, result = carry(
        migrate_config, shop(), model="shop/m", webfetch="deny", bash={"rm *": "ask"}, options={}
    )
    assert name == "m"
    assert [f.field for f in result.found("misplaced-rule")] == ["agent.x.bash"]
    assert [f.field for f in result.found("restriction-unenforced")] == ["agent.x.bash.rm *"]
    assert "sampling-set-aside" not in result.codes


def test_a_label_is_told_from_a_model_option(migrate_config):
    result = migrate_config(
        {**shop(), "agent": {"x": {"model": "shop/m", "category": "a", "reasoningEffort": "low"}}}
    )
    assert result.found("foreign-agent-key")[0].detail == 'agent.x.category: "a" is set aside.'
    assert result.config["agents"]["x"]["request"] == {"body": {"reasoningEffort": "low"}}


def test_values_move_with_their_comments(migrate_config):
    header = "temperature: 0.2 # steady\noptions:\n  # rare words\n  min_p: 0.1\n  top_p: 0.3\nseed: 1\n"
    result = migrate_config({}, {AGENT: f"---\n{header}---\nText.\n"})
    body = {"temperature": 0.2, "min_p": 0.1, "options": {"top_p": 0.3}, "seed": 1}
    assert result.data(AGENT)["request"] == {"body": body}
    assert "temperature: 0.2 # steady" in result.text(AGENT)
    assert len(result.found("sampling-kept")) == 3
    assert {finding.severity for finding in result.plan.findings if finding.file == AGENT} == {"note"}
    assert "inert-field" not in migrate_config(None).codes


@pytest.mark.parametrize("agent", [{"mode": "subagent", "model": "shop/m"}, {"disable": True}])
def test_what_could_never_be_sent_gets_no_code(migrate_config, agent):
    result = migrate_config({**shop(temperature=False), "agent": {"x": {"temperature": 0.2, **agent}}})
    assert "sampling-never-sent" in result.codes
    assert "plugins" not in result.config


def test_the_flag_leaves_to_code_what_no_variant_can_carry(migrate_config):
    result = migrate_config({"agent": {"x": {"top_p": 0.2, "rare": 1}}}, carry_sampling=True)
    assert result.config["agents"]["x"]["request"] == {"body": {"top_p": 0.2, "rare": 1}}


@pytest.mark.parametrize("lower", ["opencode.json", "app/opencode.json", "app/.opencode/opencode.json"])
def test_maps_merge_across_layers_as_on_v1(migrate_config, lower):
    files = {
        lower: {"agent": {"x": {"options": {"thinking": {"type": "enabled", "budgetTokens": 1}, "seed": 1}}}},
        AGENT: "---\nthinking: {budgetTokens: 2}\nseed: 2\n---\nText.\n",
    }
    result = migrate_config(None, files)
    last = result.data(AGENT)
    if lower != "opencode.json":
        last = result.data("app/.opencode/opencode.json")["agents"]["x"]
    assert last["request"]["body"]["thinking"] == {"type": "enabled", "budgetTokens": 2}
    assert last["request"]["body"].get("seed", 2) == 2


def test_a_value_beside_a_native_body(migrate_config):
    agent = {"temperature": 0.2, "request": {"body": {"temperature": 1, "seed": 3}, "headers": {"a": "b"}}}
    result = migrate_config({"agents": {"x": agent}})
    assert result.config["agents"]["x"]["request"]["body"] == {"temperature": 0.2, "seed": 3}
    assert [finding.field for finding in result.found("inert-field")] == ["agents.x.request.headers"]
