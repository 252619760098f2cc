"""How V2 takes one definition: in which dialect, when it drops the whole, and which fields it ignores."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..opencode.permissions import permission_facts
from ..opencode.releases import Traits
from ..setups import Source
from ..syntax.tree import Entry, Node
from .rules import Unread

_SHARED_KEYS = {"model", "variant", "description", "mode", "hidden", "color", "steps"}
_NATIVE_ONLY_KEYS = {"permissions", "request", "system", "disabled"}
_NATIVE_KEYS = _SHARED_KEYS | _NATIVE_ONLY_KEYS
_V1_KEYS = _SHARED_KEYS | {"name", "permission", "tools", "prompt", "disable", "maxSteps"}
_MODEL = re.compile(r"[^/#]+/[^#]+(#[^#]+)?|.*\{(env|file):.*", re.S)
_HEX_COLOR = r"#[0-9a-fA-F]{6}|\{(env|file):.*"
_NO_PROVIDER = "its model has no provider"


class V2Definition(NamedTuple):
    """One layer of an agent."""

    name: str
    source: Source
    entry: Entry | None
    """None for a markdown file."""
    node: Node
    native: bool
    always_primary: bool

    def unread(self, entry: Entry | None, reason: str) -> Unread:
        return Unread(self.source, entry, reason, self.name)

    @property
    def switch(self) -> Entry | None:
        """The entry that switches the agent off, if one does."""
        entry = self.node.get("disabled" if self.native else "disable")
        if entry and entry.value is True:
            return entry
        return None

    @property
    def prompt(self) -> str | None:
        if self.entry is None:
            return self.source.document.body.strip()
        prompt: str | None = self.node.value_at("system" if self.native else "prompt")
        return prompt


def markdown_definition(source: Source, traits: Traits) -> V2Definition:
    root = source.document.root
    keys = {entry.key for entry in root.members()}
    native = keys <= _NATIVE_KEYS
    if not native and keys & _NATIVE_ONLY_KEYS:
        native = traits.consult().one_native_key_suffices
    return V2Definition(source.name, source, None, root, native, always_primary=source.kind == "mode")


def json_definitions(source: Source) -> tuple[list[V2Definition], list[Unread]]:
    """Those that count, and those that another of the same name in this file replaces."""
    by_name: dict[str, V2Definition] = {}
    replaced = []
    for key in ("agent", "mode", "agents"):
        for entry in source.document.root.members_at(key):
            if earlier := by_name.get(entry.key):
                replaced.append(earlier.unread(earlier.entry, f"{entry.field} replaces it whole"))
            by_name[entry.key] = V2Definition(
                entry.key, source, entry, entry.node, native=key == "agents", always_primary=key == "mode"
            )
    return list(by_name.values()), replaced


def why_command_is_dropped(source: Source) -> Unread | None:
    if model := _model_without_provider(source.document.root):
        return Unread(source, model, _NO_PROVIDER, source.name)
    return None


def why_agent_is_dropped(definition: V2Definition, traits: Traits) -> Unread | None:
    if not definition.source.text:
        return definition.unread(None, "the file is empty")
    named_color = _color_that_is_not_hex(definition.node)
    if not definition.native:
        if named_color and str(named_color.value) not in permission_facts().colors:
            return definition.unread(named_color, "its colour is neither hex nor a theme's")
        return None
    rules = definition.node.get("permissions")
    if rules and rules.node.kind != "list":
        return definition.unread(rules, "its `permissions` is not a list")
    if model := _model_without_provider(definition.node):
        return definition.unread(model, _NO_PROVIDER)
    if named_color and not traits.consult().native_agents_take_theme_colors:
        return definition.unread(named_color, "its colour is not a hex value")
    return None


def _model_without_provider(node: Node) -> Entry | None:
    model = node.get("model")
    if model and isinstance(model.value, str) and not _MODEL.fullmatch(model.value):
        return model
    return None


def _color_that_is_not_hex(node: Node) -> Entry | None:
    color = node.get("color")
    if color and not re.fullmatch(_HEX_COLOR, str(color.value)):
        return color
    return None


def ignored_fields(definition: V2Definition) -> Iterator[Unread]:
    for entry in definition.node.members():
        if reason := _why_ignored(entry, native=definition.native):
            yield definition.unread(entry, reason)


def _why_ignored(entry: Entry, *, native: bool) -> str | None:
    key = entry.key
    if native and key not in _NATIVE_KEYS:
        return "it reads this agent as native, and the key is not"
    if key == "request" or (key not in _V1_KEYS and key not in _NATIVE_KEYS):
        return "it takes that for a model option, and sends none"
    if native:
        return None
    names_a_variant = key == "model" and "#" in str(entry.value)
    if key in _NATIVE_ONLY_KEYS or names_a_variant:
        return "it reads this agent as V1, and this is native syntax"
    return None
