"""What the real programs ship, as `mappings/catalog.toml` and `mappings/default_keys.toml` record it."""

from collections.abc import Mapping
from functools import cache

from ..tables import Record, load


class CatalogFacts(Record):
    """The head of the table explains each."""

    sources: Mapping[str, str]
    deprecated: Mapping[str, tuple[str, ...]]
    other_temperature: Mapping[str, Mapping[str, tuple[str, ...]]]


class DefaultKeys(Record):
    sources: Mapping[str, str]
    keys: Mapping[str, str]


@cache
def catalog_facts() -> CatalogFacts:
    return load("catalog", CatalogFacts)


@cache
def default_keys() -> Mapping[str, str]:
    """By V2's name of the action."""
    return load("default_keys", DefaultKeys).keys
