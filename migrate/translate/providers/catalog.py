"""What is known about a provider or a model: from the files, or else from OpenCode's built-in catalog."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...opencode.providers import catalog_packages, in_catalog, provider_facts
from ...syntax.tree import Entry, Node
from ..config_layers import as_map, as_written, beside, start_of
from ..job import Draft, Job

V1_OUTPUT_CAP = 32_000
_OWN_PACKAGES = "@opencode/ai/providers/"


def is_compatible(package: str | None) -> bool:
    """Whether it is the package for any server that speaks OpenAI's protocol."""
    return package == provider_facts().default_package


def written_providers(job: Job, draft: Draft, provider: str) -> Iterator[tuple[Draft, Node]]:
    """A provider's entries as the user wrote them, in the files around a draft, highest first."""
    for other in reversed(beside(job, draft) or [draft]):
        for key in ("providers", "provider"):
            entry = as_written(other).entry_at(key, provider)
            if entry and entry.node.kind == "map":
                yield other, entry.node


def written_models(job: Job, draft: Draft, provider: str, model: str) -> Iterator[Node]:
    """Likewise for one of its models."""
    for _, node in written_providers(job, draft, provider):
        if entry := node.entry_at("models", model):
            yield entry.node


def named_package(job: Job, draft: Draft, provider: str, model: str | None = None) -> str | None:
    """The npm package that the files give a provider or one of its models."""
    nodes = [node for _, node in written_providers(job, draft, provider)]
    package = None
    if model:
        package = _first_text(nodes, ("models", model, "package"), ("models", model, "provider", "npm"))
    if package is None:
        package = _first_text(nodes, ("package",), ("npm",))
    if package is None:
        return None
    return package.removeprefix("aisdk:").replace(_OWN_PACKAGES, "@ai-sdk/")


def _first_text(nodes: list[Node], *paths: tuple[str, ...]) -> str | None:
    for node in nodes:
        for path in paths:
            entry = node.entry_at(*path)
            if entry and isinstance(entry.value, str):
                return entry.value
    return None


def package_of(job: Job, draft: Draft, provider: str, model: str | None = None) -> str | None:
    """The package that served it on V1. None for a provider that neither the files nor the catalog have."""
    package = named_package(job, draft, provider, model) or _package_in_catalog(provider, model)
    if package:
        return package
    for _, node in written_providers(job, draft, provider):
        models = node.get("models")
        if models and models.node.entries:
            return provider_facts().default_package
    return None


def _package_in_catalog(provider: str, model: str | None) -> str | None:
    gateways = provider_facts().gateways
    if model and provider in gateways.providers:
        for pattern, package in gateways.packages.items():
            if re.search(pattern, model):
                return package
    return catalog_packages().get(provider)


def is_custom(job: Job, draft: Draft, provider: str) -> bool:
    """Whether the files say all that there is to know about the models that they define for a provider."""
    return not in_catalog(provider) or is_compatible(named_package(job, draft, provider))


def split_options(options: dict[str, object], package: str | None) -> dict[str, dict[str, object]]:
    """V1's model options as V2's `settings` and `body`."""
    parts: dict[str, dict[str, object]] = {}
    for key, value in options.items():
        part, name = place_of(key, package)
        parts.setdefault(part, {})[name] = value
    return parts


def place_of(option: str, package: str | None) -> tuple[str, str]:
    """Whether V2 sends a model option from `settings` or from `body`, and its key there."""
    facts = provider_facts()
    if is_compatible(package) and option not in facts.compatible_settings:
        return "body", facts.compatible_names.get(option, option)
    wire = facts.wire.get(package or "")
    if wire and wire.body and option in wire.body:
        return "body", wire.body[option]
    return "settings", option


class ModelRef(NamedTuple):
    """`provider/model`, or `provider/model#variant`."""

    provider: str
    model: str
    variant: str

    @staticmethod
    def parse(text: object) -> "ModelRef | None":
        if not isinstance(text, str):
            return None
        provider, _, rest = text.partition("/")
        model, _, variant = rest.partition("#")
        if not provider or not model or "#" in provider:
            return None
        return ModelRef(provider, model, variant)

    @property
    def without_variant(self) -> str:
        return f"{self.provider}/{self.model}"

    def __str__(self) -> str:
        if self.variant:
            return f"{self.without_variant}#{self.variant}"
        return self.without_variant


def model_entries(job: Job, draft: Draft, ref: ModelRef) -> list[tuple[Draft, Entry]]:
    """A model's entries once the providers are converted, lowest first."""
    entries = []
    for other in job.v2_stack(start_of(draft), "config"):
        entry = other.root.entry_at("providers", ref.provider, "models", ref.model)
        if entry and entry.node.kind == "map":
            entries.append((other, entry))
    return entries


def variants_in(model: Entry, name: str) -> list[dict[str, object]]:
    items = [as_map(item.value) for item in model.node.members_at("variants")]
    return [item for item in items if item.get("id") == name]
