"""The rules that V2 takes from one file or definition, natively or through its compatibility layer."""

from collections.abc import Iterator

from ..opencode.permissions import permission_facts
from ..opencode.releases import Traits
from ..setups import Source
from ..syntax.tree import Entry, Node
from .rules import Rule


def rule_parts(item: Entry) -> dict[str, str]:
    """Of a native rule, whose shape has been checked."""
    parts = {}
    for entry in item.node.entries:
        parts[entry.key] = entry.node.value
    return parts


def native_rules(node: Node, source: Source) -> Iterator[Rule]:
    permissions = node.get("permissions")
    if permissions is None or permissions.node.kind != "list":
        return
    for item in permissions.node.members():
        rule = rule_parts(item)
        yield Rule.written(rule["action"], rule["resource"], rule["effect"], source, item, native=True)


def top_level_rules(source: Source, traits: Traits) -> Iterator[Rule]:
    """Those of a config file. Here each key of `tools` is a rule of its own."""
    root = source.document.root
    yield from _converted({tool.key: tool for tool in root.members_at("tools")}, source, traits)
    yield from _converted(_by_action(root), source, traits)
    yield from native_rules(root, source)


def v1_agent_rules(node: Node, source: Source, traits: Traits) -> Iterator[Rule]:
    """An agent's `tools` and `permission`, as the one map that V1's own schema makes of them."""
    tools = {}
    for tool in node.members_at("tools"):
        action = "edit" if tool.key in permission_facts().v1.edit_tools else tool.key
        tools[action] = tool
    return _converted(tools | _by_action(node), source, traits)


def _by_action(node: Node) -> dict[str, Entry]:
    permission = node.get("permission")
    if permission is None:
        return {}
    if permission.node.kind == "scalar":
        return {"*": permission}
    return {entry.key: entry for entry in permission.node.members()}


def _converted(by_action: dict[str, Entry], source: Source, traits: Traits) -> Iterator[Rule]:
    for name, entry in by_action.items():
        action = traits.consult().renamed_actions.get(name, name)
        if entry.node.kind == "map":
            for pattern in entry.node.members():
                yield Rule.written(action, pattern.key, _effect(pattern), source, pattern)
        else:
            yield Rule.written(action, "*", _effect(entry), source, entry)


def _effect(entry: Entry) -> str:
    value = entry.value
    if value is True:
        return "allow"
    if value is False:
        return "deny"
    return str(value)
