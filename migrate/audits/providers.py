"""The providers that V2 drops, or reads in part."""

from collections.abc import Iterator, Sequence

from ..findings import Finding
from ..models.shapes import judge
from ..opencode.providers import current_id, in_catalog
from ..setups import Source
from ..syntax.tree import Entry, Node
from .ignored_keys import CONVERTS, finding_at, ignored_key, value_finding

_DROPPED_FROM_V1_MODELS = {
    "release_date": "inert-field",
    "reasoning": "inert-field",
    "reasoning_options": "ignored-setting",
    "temperature": "inert-field",
}


def provider_findings(source: Source, stack: list[Source]) -> Iterator[Finding]:
    """`stack` holds the config files that V2 reads, lowest first."""
    root = source.document.root
    for provider in root.members_at("provider"):
        yield from _about_provider(source, provider, stack, is_native=False)
    for provider in root.members_at("providers"):
        yield from _about_provider(source, provider, stack, is_native=True)


def _about_provider(
    source: Source, provider: Entry, stack: list[Source], *, is_native: bool
) -> Iterator[Finding]:
    shape = "v1_provider"
    if is_native:
        shape = "provider"
    fit = judge(provider, shape)
    if fit.faults:
        fault, what = fit.faults[0]
        advice = "Correct the value. If it is in V1's form, ocmigrate converts it."
        yield value_finding("provider-dropped", source, fault, f"{what}, so V2 drops {provider.key}.", advice)
        return
    root, successor = source.document.root, current_id(provider.key)
    rival = root.entry_at("providers", successor) or root.entry_at("provider", successor)
    if not is_native and rival and rival is not provider:
        detail = f"V2 drops {provider.field} whole, in favour of {rival.field}."
        yield finding_at("provider-dropped", source, provider, detail, CONVERTS)
        return
    if _lacks_package(provider, stack):
        detail = (
            f'{provider.key} names no package that V2 reads, so its requests fail with "Unsupported package".'
        )
        advice = 'Give it a `package`; V1 assumed "aisdk:@ai-sdk/openai-compatible".'
        yield finding_at("provider-dropped", source, provider, detail, advice)
    passed_on = provider.node.members_at("options")
    for entry in fit.ignored:
        if entry not in passed_on:
            yield ignored_key(source, entry, ("provider.*.models.*", "provider.*"))
    if not is_native:
        yield from _lost_in_conversion(source, provider.node)
        yield from _addresses_that_win(source, provider.node)


def _lacks_package(provider: Entry, stack: list[Source]) -> bool:
    name = provider.key
    shared = [("provider", name, "npm"), ("providers", name, "package"), ("providers", name, "canonical")]
    if in_catalog(name) or _any_file_has(stack, shared):
        return False
    for model in provider.node.members_at("models"):
        v1_path = ("provider", name, "models", model.key, "provider", "npm")
        native_path = ("providers", name, "models", model.key, "package")
        if not _any_file_has(stack, [v1_path, native_path]):
            return True
    return False


def _any_file_has(stack: list[Source], paths: Sequence[tuple[str, ...]]) -> bool:
    return any(source.document.root.entry_at(*path) for source in stack for path in paths)


def _lost_in_conversion(source: Source, provider: Node) -> Iterator[Finding]:
    for key in ("whitelist", "blacklist"):
        if listed := provider.get(key):
            yield value_finding("models-not-hidden", source, listed, "is ignored, so every model is offered.")
    for model in provider.members_at("models"):
        for key, code in _DROPPED_FROM_V1_MODELS.items():
            if dropped := model.node.get(key):
                yield value_finding(code, source, dropped, "is ignored.", CONVERTS)
        status = model.node.get("status")
        if status and status.value == "alpha":
            yield value_finding("models-not-hidden", source, status, "no longer hides the model.", CONVERTS)
        for variant in model.node.members_at("variants"):
            if variant.node.value_at("disabled") is True:
                yield value_finding("variant-not-removed", source, variant, "stays selectable.", CONVERTS)


def _addresses_that_win(source: Source, provider: Node) -> Iterator[Finding]:
    base_url = provider.value_at("options", "baseURL")
    if not base_url:
        return
    addresses = [provider.get("api")]
    addresses += [model.node.entry_at("provider", "api") for model in provider.members_at("models")]
    for address in addresses:
        if address and address.value != base_url:
            yield value_finding("ignored-setting", source, address, "now beats `options.baseURL`.", CONVERTS)
