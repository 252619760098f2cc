"""`mappings/permissions.toml`: what each version checks, and the rules that it has built in."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from .tables import Record, load


class BuiltInRule(NamedTuple):
    action: str
    resource: str
    effect: Literal["allow", "ask", "deny"]
    exception: str = ""
    """The exception that covers the differences which this rule causes."""


class BuiltInAgent(Record):
    mode: Literal["primary", "subagent"]
    rules: tuple[BuiltInRule, ...]


class V1Rules(Record):
    file_commands: tuple[str, ...]
    edit_tools: tuple[str, ...]
    unchecked: tuple[str, ...]
    single_effect_keys: tuple[str, ...]
    first: tuple[BuiltInRule, ...]
    defaults: tuple[BuiltInRule, ...]
    last: BuiltInRule
    agents: Mapping[str, BuiltInAgent]


class V2Rules(Record):
    only_actions: tuple[str, ...]
    internal_agents: tuple[str, ...]
    defaults: tuple[BuiltInRule, ...]
    agents: Mapping[str, BuiltInAgent]


class ReferenceFacts(Record):
    clones: str
    marks_of_v1: tuple[str, ...]


class PermissionFacts(Record):
    sources: Mapping[str, str]
    no_form: Mapping[str, str]
    v1: V1Rules
    v2: V2Rules
    folders: Mapping[str, tuple[str, ...]]
    references: ReferenceFacts
    colors: Mapping[str, str]
    color_names: Mapping[str, str]

    def hex_color(self, name: str) -> str | None:
        return self.colors.get(name) or self.color_names.get(name.lower())


@cache
def permission_facts() -> PermissionFacts:
    return load("permissions", PermissionFacts)


@lru_cache(maxsize=128)
def file_commands_for(first_sign: str) -> tuple[str, ...]:
    """Those of V1's commands that name files, which a pattern that starts so may match."""
    return tuple(name for name in permission_facts().v1.file_commands if first_sign in ("*", "?", name[0]))
