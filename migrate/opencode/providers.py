"""`mappings/providers.toml`: what OpenCode knows about providers and models without being told."""

from collections.abc import Mapping
from functools import cache

from .tables import Record, load


class ReasoningVariants(Record):
    """The variants that V1 generated for the models in which the three patterns are found."""

    source: str
    package: str = ""
    key: str = ""
    id: str = ""
    effort: tuple[str, ...] = ()
    budget: bool = False
    variants: Mapping[str, object] | None = None


class RetiredProvider(Record):
    """A provider that V2 knows as part of the one with this `id`."""

    id: str
    source: str
    variable: str = ""
    url: str = ""
    model_package: str = ""


class WireFormat(Record):
    """Where a package puts its key, sampling values and model options in a request."""

    source: str
    temperature: str = "temperature"
    top_p: str = "top_p"
    unsampled: str = ""
    key: str = "authorization"
    body: Mapping[str, str] | None = None
    unsent: tuple[str, ...] = ()
    woken: tuple[str, ...] = ()


class Gateways(Record):
    providers: tuple[str, ...]
    packages: Mapping[str, str]


class ProviderFacts(Record):
    """The table explains each."""

    sources: Mapping[str, str]
    default_package: str
    compatible_settings: tuple[str, ...]
    compatible_names: Mapping[str, str]
    model_options: tuple[str, ...]
    fixed_temperature: str
    terse_on_v2: str
    choose_endpoint: tuple[str, ...]
    largest_output_with_a_budget: int
    sure_variants: str
    generated_variants: tuple[str, ...]
    reasoning: tuple[ReasoningVariants, ...]
    retired: Mapping[str, RetiredProvider]
    wire: Mapping[str, WireFormat]
    gateways: Gateways
    catalog: Mapping[str, tuple[str, ...]]


@cache
def provider_facts() -> ProviderFacts:
    return load("providers", ProviderFacts)


@cache
def catalog_packages() -> Mapping[str, str]:
    """The package of each built-in provider."""
    return {name: package for package, names in provider_facts().catalog.items() for name in names}


def in_catalog(provider: str) -> bool:
    return provider in catalog_packages()


def current_id(provider: str) -> str:
    """The id under which V2 knows a provider."""
    retired = provider_facts().retired.get(provider)
    if retired is None:
        return provider
    return retired.id
