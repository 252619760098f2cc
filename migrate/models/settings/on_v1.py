"""The settings that V1 itself reads: its deep merge of the files, without the keys that it ignores."""

import posixpath
from collections.abc import Iterator, Mapping

from ...opencode.permissions import permission_facts
from ...setups import Setup, Source
from ...syntax.tree import Entry, Node
from ..stacks import identity, v1_stack
from .lenses import Lens
from .trees import DEFINED, Setting, SettingPath, SettingTree

_NOT_SETTINGS = ("$schema", "permission", "tools")
_IGNORED = ("plugins", "policies", "providers")
_SECTIONS = {"agent": "agent", "mode": "agent", "command": "command"}


def settings_on_v1(
    setup: Setup, start: str, moves: Mapping[str, str] | None = None
) -> dict[SettingPath, Setting]:
    """`moves` holds the new paths of files, by which `{file:}` placeholders are spelt."""
    lens = Lens(moves=moves or {}, is_config_folder=setup.is_config_folder)
    layers = []
    for source in v1_stack(setup, start):
        lens.left_out = set(_unread(source))
        layers.append(_layer(source, lens))
    if not layers:
        return {}
    merged = SettingTree(layers[0].origin)
    for layer in layers:
        merged.overlay(layer)
    for name, agent in merged.take_branch("mode").branches():
        agent["mode"] = agent.origin.saying("primary")
        last = SettingTree(agent.origin)
        last.put(("agent", name), agent)
        merged.overlay(last)
    for name, agent in merged.branch("agent").branches():
        if name not in permission_facts().v1.agents:
            agent.put(("mode",), agent.origin.saying("all"))
    for _, server in merged.branch("mcp").branches():
        if server.leaf("type"):
            server.put(("enabled",), server.origin.saying(True))
    return {path: setting for path, setting in merged.settings().items() if path[-1] != DEFINED}


def _layer(source: Source, lens: Lens) -> SettingTree:
    tree = SettingTree(Setting(True, source, None, "v1"))
    for entry in source.document.root.members():
        if entry not in lens.left_out:
            tree[entry.key] = lens.read(entry, source, "v1")
    if source.kind == "config":
        # With `codemode`, V1 takes an entry for a native one, and spells out that it is switched on.
        for server in source.document.root.members_at("mcp"):
            if server.node.get("codemode") and server.node.get("type"):
                tree.put(("mcp", server.key, "enabled"), tree.origin.saying(True))
        if depth := tree.branch("experimental").take("subagent_depth"):
            tree.put(("subagent_depth",), depth)
        if plugins := tree.leaf("plugin"):  # These add up, and their paths count from the file.
            del tree["plugin"]
            tree.put(("plugin", posixpath.dirname(source.path)), plugins)
        return tree
    body = "template" if source.kind == "command" else "prompt"
    tree[body] = tree.origin.saying(source.document.body.strip())
    if source.kind == "mode":
        tree["mode"] = tree.origin.saying("primary")
    layer = SettingTree(tree.origin)
    layer.put((_SECTIONS[source.kind], identity(source)), tree)
    return layer


def _unread(source: Source) -> Iterator[Entry]:
    root = source.document.root
    if source.kind != "config":
        yield from _entries(root, "name", "permission", "tools")
        return
    yield from _entries(root, *_NOT_SETTINGS, *_IGNORED)
    for agent in root.members_at("agent") + root.members_at("mode"):
        yield from _entries(agent.node, "permission", "tools")
    for server in root.members_at("mcp"):
        yield from _entries(server.node, "codemode")
    # Of an entry in both forms, V1 takes its own.
    yield from (server for server in root.members_at("mcp", "servers") if root.entry_at("mcp", server.key))
    yield from (command for command in root.members_at("commands") if root.entry_at("command", command.key))
    if experimental := root.get("experimental"):
        yield from _entries(experimental.node, "todo")


def _entries(node: Node, *keys: str) -> list[Entry]:
    return [entry for entry in map(node.get, keys) if entry]


def refusals(source: Source) -> Iterator[Entry]:
    """The rules for which V1 refuses the whole configuration."""
    root = source.document.root
    holders = [root]
    if source.kind == "config":
        holders += [entry.node for key in ("agent", "mode", "agents") for entry in root.members_at(key)]
        for holder in holders:
            yield from _entries(holder, "permissions")
    for holder in holders:
        for entry in holder.members_at("permission"):
            if entry.key in permission_facts().v1.single_effect_keys and entry.node.kind != "scalar":
                yield entry
