"""How V1 deep-merges its files into one configuration, with each value remembering where it was written."""

import re
from typing import NamedTuple

from ..opencode.permissions import permission_facts
from ..setups import Source
from ..syntax.tree import Entry, Node

_AGENT_FIELDS = ("mode", "disable", "prompt", "hidden")
_ARRAY_INDEX = re.compile(r"0|[1-9][0-9]{0,8}")


class Leaf(NamedTuple):
    value: object
    source: Source
    entry: Entry


Tree = dict[str, "Tree | Leaf | str"]
"""Nested maps. A bare string is a value that no entry spells, such as the body of a markdown file."""


def branch(tree: Tree, key: str) -> Tree:
    """The map under a key; empty if there is none."""
    found = tree.get(key)
    if isinstance(found, dict):
        return found
    return {}


def value_at(tree: Tree, key: str) -> object:
    found = tree.get(key)
    if isinstance(found, Leaf):
        return found.value
    return found


def merge(lower: Tree, upper: Tree) -> Tree:
    """A key keeps its first position, and a map and a leaf replace each other."""
    merged = dict(lower)
    for key, value in upper.items():
        below = merged.get(key)
        if isinstance(value, dict) and isinstance(below, dict):
            value = merge(below, value)
        merged[key] = value
    return _in_javascript_order(merged)


def _in_javascript_order(tree: Tree) -> Tree:
    """Integer keys come first, in ascending order."""
    if not any(map(str.isdigit, tree)):
        return tree
    numbered = sorted(filter(_ARRAY_INDEX.fullmatch, tree), key=int)
    return {key: tree[key] for key in numbered} | tree


def config_tree(source: Source) -> Tree:
    """What a config file adds to the merge, as far as it bears on agents and rules."""
    root = source.document.root
    config: Tree = {"permission": _permission(root, source)}
    for key in ("agent", "mode"):
        config[key] = {entry.key: agent_tree(entry.node, source) for entry in root.members_at(key)}
    for key in ("tools", "references", "reference"):
        entry = root.get(key)
        if entry and entry.node.kind == "map":
            config[key] = _tree(entry, source)
    if depth := root.get("subagent_depth") or root.entry_at("experimental", "subagent_depth"):
        config["subagent_depth"] = _tree(depth, source)
    if reserved := root.entry_at("experimental", "primary_tools"):
        config["primary_tools"] = _tree(reserved, source)
    config["mcp"] = {name: name for name in mcp_servers(root)}
    return config


def agent_tree(node: Node, source: Source) -> Tree:
    """One definition of an agent. V1 folds its `tools` into its `permission` before any merge."""
    agent: Tree = {}
    tools: Tree = {}
    for entry in node.members():
        if entry.key in _AGENT_FIELDS:
            agent[entry.key] = _tree(entry, source)
        elif entry.key == "tools":
            tools = tools_as_permission(_members(entry.node, source))
    agent["permission"] = _in_javascript_order(tools | _permission(node, source))
    return agent


def tools_as_permission(tools: Tree) -> Tree:
    permission: Tree = {}
    for name, switch in tools.items():
        assert isinstance(switch, Leaf)  # Validation has shown it.
        if name in permission_facts().v1.edit_tools:
            name = "edit"
        effect = "allow" if switch.value else "deny"
        permission[name] = Leaf(effect, switch.source, switch.entry)
    return permission


def mcp_servers(root: Node) -> list[str]:
    """The names of the servers that a config file defines, in either dialect."""
    entries = root.members_at("mcp") + root.members_at("mcp", "servers")
    return [entry.key for entry in entries if isinstance(entry.node.value_at("type"), str)]


def _permission(node: Node, source: Source) -> Tree:
    entry = node.get("permission")
    if entry is None:
        return {}
    if entry.node.kind == "map":
        return _members(entry.node, source)
    return {"*": _tree(entry, source)}


def _tree(entry: Entry, source: Source) -> Tree | Leaf:
    if entry.node.kind == "map":
        return _members(entry.node, source)
    return Leaf(entry.value, source, entry)


def _members(node: Node, source: Source) -> Tree:
    return {member.key: _tree(member, source) for member in node.members()}
