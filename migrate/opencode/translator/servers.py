"""`mappings/servers.toml`: the addresses of hosted MCP servers."""

from collections.abc import Mapping
from functools import cache

from ..tables import Record, load


class ServerFacts(Record):
    sources: Mapping[str, str]
    streamable: Mapping[str, str]


@cache
def streamable_addresses() -> Mapping[str, str]:
    """By the SSE address of the same server."""
    return load("servers", ServerFacts).streamable
