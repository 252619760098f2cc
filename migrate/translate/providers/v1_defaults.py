"""What V1 did for a provider without being told, and V2 has to be told. Runs on the converted providers."""

import re

from ...findings import FindingData
from ...opencode.providers import in_catalog, provider_facts
from ...syntax.tree import Entry, Node
from ..config_layers import always_applies_with, configs
from ..job import Draft, Job
from ..layer_order import v2_position
from .catalog import package_of, written_models, written_providers

_OPTIONS = ("options", "settings")


def let_configured_key_win(job: Job, draft: Draft, provider: Entry) -> None:
    """V1 sent `options.apiKey`. V2 prefers a key from the variables that `env` names, or the catalog does."""
    layers = _layers_of(job, draft, provider.key)
    if not any(map(_has_v1_key, layers)):
        return
    variables = provider.node.get("env")
    if variables is None:
        reads_variables = in_catalog(provider.key) or any(layer.value_at("env") for layer in layers)
        if not (reads_variables and _has_v1_key(provider.node)):
            return
        provider.node.add("env", [], before=provider.node.get("settings"))
    elif variables.value and variables.field.startswith("provider."):
        job.set_aside("needless-field", draft, variables, "V1 sent the configured `apiKey` instead.")
        provider.node.add("env", [], after=variables)
    else:
        return
    detail = f'{provider.key} gets `"env": []`, so that its `apiKey` wins over a key in the environment.'
    job.report("configured-key-kept", draft, provider, detail)


def _layers_of(job: Job, draft: Draft, provider: str) -> list[Node]:
    """A provider's entries in the files that everyone who gets `draft` gets."""
    layers = []
    for other in configs(job):
        entry = other.root.entry_at("providers", provider)
        if entry and always_applies_with(other, draft):
            layers.append(entry.node)
    return layers


def _has_v1_key(provider: Node) -> bool:
    key = provider.entry_at("settings", "apiKey")
    return key is not None and key.field.startswith("provider.")


def keep_models_text_only(job: Job, draft: Draft, provider: Entry) -> None:
    """V1 took a model that the catalog lacks to read only text. V2 sends it images, which it may reject."""
    if in_catalog(provider.key) or job.options.v2_defaults:
        return
    layers = _layers_of(job, draft, provider.key)
    personal = [node for other, node in written_providers(job, draft, provider.key) if other.personal]
    with_input = _models_that_name_input([*layers, *personal])
    marked = []
    for model in provider.node.members_at("models"):
        if model.node.kind != "map" or not model.field.startswith("provider."):
            continue
        if model.key in with_input:
            continue
        if not _would_override(job, draft, provider.key, model):
            capabilities = model.node.ensure("capabilities", Node.of({}, compact=True))
            if capabilities.kind == "map":
                capabilities.add("input", Node.of(["text"], compact=True))
                marked.append(model.key)
    if marked:
        detail = f"V1 sent only text to {', '.join(marked)} of {provider.key}, as `capabilities.input` says."
        job.report("text-only-model", draft, provider, detail)


def _models_that_name_input(providers: list[Node]) -> set[str]:
    names = set()
    for provider in providers:
        for model in provider.members_at("models"):
            if model.node.entry_at("capabilities", "input") or model.node.entry_at("modalities", "input"):
                names.add(model.key)
    return names


def _would_override(job: Job, draft: Draft, provider: str, model: Entry) -> bool:
    """Whether a file of an inner folder, which V2 reads earlier, says what the model takes. Reports it."""
    for other in job.own("config"):
        if v2_position(other.source) >= v2_position(draft.source) or not always_applies_with(draft, other):
            continue
        written = other.root.entry_at("providers", provider, "models", model.key, "capabilities", "input")
        if written and written.field:
            detail = f"V2 sends images to {model.key} wherever {other.source.path} does not apply."
            advice = 'If it takes none there, give it `"capabilities": {"input": ["text"]}` in a lower file.'
            job.report("layers-differ", draft, model, detail, advice, FindingData(f"{provider}/{model.key}"))
            return True
    return False


def keep_verbosity_unsent(job: Job, draft: Draft, provider: Entry) -> None:
    """V2 asks a Codex model for low verbosity unless it has a setting. V1 asked for none."""
    if job.options.v2_defaults:
        return
    for model in provider.node.members_at("models"):
        sent_id = str(model.node.value_at("modelID") or model.key)
        if model.node.kind != "map" or not model.field.startswith("provider.") or "codex" not in sent_id:
            continue
        is_openai = package_of(job, draft, provider.key, model.key) == "@ai-sdk/openai"
        if not is_openai or not re.search(provider_facts().terse_on_v2, sent_id):
            continue
        written = written_models(job, draft, provider.key, model.key)
        if any(node.entry_at(key, "textVerbosity") for node in written for key in _OPTIONS):
            continue
        settings = model.node.ensure("settings", Node.of({}, compact=True))
        if settings.kind == "map":
            settings.add("textVerbosity", None)
            detail = f"V1 sent {model.key} no verbosity. `textVerbosity: null` keeps V2 from asking for low."
            job.report(
                "verbosity-unsent", draft, model, detail, data=FindingData(f"{provider.key}/{model.key}")
            )
