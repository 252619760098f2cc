"""Reads the settings of a stack of files: each file by itself, then merged, then what has an effect."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...opencode.checker.readings import facts
from ...setups import Setup, Source
from .. import v1
from ..stacks import v1_stack, v2_stack
from . import defaults, definitions, general, options, providers, servers
from .lenses import Lens
from .policies import Access, merged_access, take_access
from .trees import Setting, SettingPath, SettingTree, WrittenIn

_NOT_SETTINGS = ("$schema", "permission", "permissions", "tools", "theme", "keybinds", "tui")


class _File(NamedTuple):
    tree: SettingTree
    modes: SettingTree | None = None
    access: Access | None = None


@dataclass(eq=False, repr=False)
class SettingsReading:
    """What one release makes of the settings."""

    settings: dict[SettingPath, Setting]
    access: Access
    layers: list[SettingTree]
    """What each file says by itself."""

    def with_refusals(self, provider_ids: Collection[str]) -> dict[SettingPath, Setting]:
        """The settings, and one more for each of these providers that may not be used."""
        settings = dict(self.settings)
        for provider in provider_ids:
            if refusal := self.access.refusal(provider):
                settings["provider_refused", provider] = refusal
        return settings


class SettingsReader:
    """Reads each file of a set-up once, however many start folders it applies in."""

    def __init__(self, setup: Setup, lens: Lens, *, with_personal: bool = False) -> None:
        """Without the user's own layers, those still tell which package serves a provider."""
        self.setup = setup
        self.lens = lens
        self.with_personal = with_personal
        self._files: dict[str, _File] = {}

    def take_over(self, other: "SettingsReader", but: Collection[str]) -> None:
        """What another reader has made of the files that both read alike."""
        self._files = {path: file for path, file in other._files.items() if path not in but}

    def read(self, start: str) -> SettingsReading:
        stack = self._stack(start)
        sources = [source for source in stack if self.with_personal or not source.personal]
        if not sources:
            return SettingsReading({}, Access(), [])
        files = [self._file(source) for source in sources]
        configs = []
        if any(file.tree.branch("providers") for file in files):
            configs = [self._file(source).tree for source in stack if source.kind == "config"]
        layers = [options.with_options_as_sent(file.tree, configs, self.lens) for file in files]
        layers += [file.modes for file in files if file.modes]
        access = merged_access([file.access for file in files if file.access])
        settings = self._merged(layers, configs).settings()
        for action, policies in access.other_policies().items():
            settings["policies", action] = policies
        return SettingsReading(settings, access, layers)

    def _stack(self, start: str) -> list[Source]:
        if self.lens.on_v2:
            return [source for source in v2_stack(self.setup, start) if source.kind != "skill"]
        return v1_stack(self.setup, start)

    def _merged(self, layers: Sequence[SettingTree], configs: Sequence[SettingTree]) -> SettingTree:
        merged = SettingTree(layers[0].origin)
        for layer in layers:
            merged.overlay(layer)
            # V2 removes an agent at once, and a later entry starts it afresh.
            if self.lens.on_v2 and _switches_an_agent(layer):
                definitions.forget_disabled_agents(merged)
        servers.settle_servers(merged, self.lens)
        options.settle_providers(merged, configs, self.lens)
        definitions.settle_definitions(merged, self.lens)
        general.settle_general(merged)
        defaults.offer_todo_tool(merged, self.lens)
        return merged

    def _file(self, source: Source) -> _File:
        if source.path not in self._files:
            if source.kind == "config":
                self._files[source.path] = _read_config(source, self.lens)
            else:
                self._files[source.path] = _read_definition(source, self.lens)
        return self._files[source.path]


def _switches_an_agent(layer: SettingTree) -> bool:
    return "agents" in layer and any("disabled" in agent for _, agent in layer.branch("agents").branches())


def _top_level(source: Source, lens: Lens, without: Collection[str]) -> SettingTree:
    tree = SettingTree(Setting(True, source, None, "both"))
    for entry in source.document.root.members():
        if entry.key not in without and entry not in lens.left_out:
            tree[entry.key] = lens.read(entry, source, _dialect(source, entry.key))
    return tree


def _dialect(source: Source, key: str) -> WrittenIn:
    if source.kind == "config" and key in facts().v1_keys:
        return "v1"
    if source.kind == "config" and key in facts().native_keys:
        return "native"
    return "both"


def _read_config(source: Source, lens: Lens) -> _File:
    config = _top_level(source, lens, _NOT_SETTINGS)
    access = take_access(config, lens)
    servers.read_servers(config, lens)
    providers.read_providers(config, lens)
    definitions.read_commands(config, lens)
    agent_modes = definitions.read_agents(config, lens)
    general.read_general(config, source, lens)
    if not agent_modes:
        return _File(config, None, access)
    modes = SettingTree(config.origin)
    modes["agents"] = agent_modes
    return _File(config, modes, access)


def _read_definition(source: Source, lens: Lens) -> _File:
    header = _top_level(source, lens, ("permission", "permissions"))
    # Rules are not read here, but their key tells V2 the dialect of the file.
    for key in ("permission", "permissions"):
        if source.document.root.get(key):
            header[key] = header.origin
    name = source.name
    if not lens.on_v2:
        name = v1.identity(source)
    if source.kind == "command":
        section, definition = "commands", definitions.read_command_file(header, source, lens)
    else:
        section, definition = "agents", definitions.read_agent_file(header, source, lens)
    tree = SettingTree(header.origin)
    if definition is not None:
        tree.put((section, name), definition)
    return _File(tree)
