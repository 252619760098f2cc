"""The fields of agents and commands. Their rules and an agent's mode belong to the models of permissions."""

import re
from functools import cache

from ...opencode.checker.readings import facts, successor
from ...opencode.checker.tools import v2_actions
from ...opencode.permissions import permission_facts
from ...setups import Source
from .lenses import Lens
from .trees import DEFINED, Setting, SettingTree

_COMMAND_FIELDS = (DEFINED, "template", "description", "agent", "model", "subagent")
_NATIVE_ONLY = ("permissions", "request", "system", "disabled")
_SHARED = ("model", "variant", "description", "mode", "hidden", "color", "steps")
_MODELLED_ELSEWHERE = ("permission", "permissions", "tools", "mode", "name")
_HEX_COLOR = r"#[0-9a-fA-F]{6}|.*\{(env|file):.*"
_GREY = "#aaaaaa"


@cache
def _agent_fields() -> tuple[str, ...]:
    renamed = [path[0] for path in facts().renames["agent"].values()]
    return (*_SHARED, *_NATIVE_ONLY, *renamed)


def read_commands(config: SettingTree, lens: Lens) -> None:
    """Turns one file's `command` and `commands` into `commands`. A native entry replaces its twin."""
    commands = SettingTree(config.origin)
    for key in ("command", "commands"):
        for name, command in config.take_branch(key).branches():
            if key == "command" or not lens.on_v2:
                _join_variant(command)
            _read_command(command, lens)
            commands[name] = command
    config["commands"] = commands


def read_command_file(header: SettingTree, source: Source, lens: Lens) -> SettingTree | None:
    """None if the file is dropped."""
    if lens.on_v2 and _lacks_provider(header):
        return None
    header["template"] = header.origin.saying(source.document.body.strip())
    _read_command(header, lens)
    return header


def _read_command(command: SettingTree, lens: Lens) -> None:
    command.respell("command")
    spell_model(command)
    command.keep_only(_COMMAND_FIELDS)
    command.mark_defined()
    command.whole = lens.on_v2


def read_agents(config: SettingTree, lens: Lens) -> SettingTree:
    """Turns one file's `agent` and `agents` into `agents`, and returns its modes, which V1 applies last."""
    agents, modes = SettingTree(config.origin), SettingTree(config.origin)
    for key in ("agents", "mode", "agent"):
        for name, agent in config.take_branch(key).branches():
            if lens.on_v2:
                if name not in agents and _agent_on_v2(agent, lens, native=key == "agents"):
                    agents[name] = agent
                continue
            _agent_as_meant(agent)
            if key == "mode" and name not in agents:
                modes[name] = agent
            else:
                agents.put((name,), agent)
    if lens.on_v2:
        small_model = config.take("small_model")
        if small_model and agents.branch("title").origin.dialect != "native":
            agents.put(("title", "model"), small_model)
    config["agents"] = agents
    return modes


def read_agent_file(header: SettingTree, source: Source, lens: Lens) -> SettingTree | None:
    """None if the file is dropped."""
    if lens.on_v2:
        native = all(key in _agent_fields() for key in header)
        if not native and any(key in _NATIVE_ONLY for key in header):
            native = lens.traits.consult().one_native_key_suffices
        if not source.text or not _agent_on_v2(header, lens, native=native):
            return None
    else:
        _agent_as_meant(header)
    header["system"] = header.origin.saying(source.document.body.strip())
    return header


def _agent_as_meant(agent: SettingTree) -> None:
    if agent.value("disable") is True:
        agent.discard("disabled")  # The stricter of the two counts.
    agent.respell("agent")
    agent.discard(*_MODELLED_ELSEWHERE)
    spell_model(agent)
    if color := agent.leaf("color"):
        name = str(color.value)
        meant = facts().colors.get(name) or facts().color_names.get(name.lower())
        agent["color"] = color.saying(meant or color.value)
    # A restriction that stands outside `permission` is held against the output with the other rules.
    agent.discard(*[key for key in agent if key in v2_actions() and agent.value(key) in ("ask", "deny")])
    # V1 passed every other key on to the model.
    known = (*_agent_fields(), "options")
    for key in [key for key in agent if key not in known]:
        agent.put(("options", key), agent.pop(key))
    agent.mark_defined()


def _agent_on_v2(agent: SettingTree, lens: Lens, *, native: bool) -> bool:
    """False if the definition is dropped."""
    spell_model(agent)
    if native and _lacks_provider(agent):
        return False
    if not native:
        agent.discard(*_NATIVE_ONLY)
        agent.respell("agent")
        if _lacks_provider(agent) or "#" in str(agent.value("model")):
            del agent["model"]
    color = agent.leaf("color")
    if color and not re.fullmatch(_HEX_COLOR, str(color.value)):
        if native and lens.traits.consult().native_agents_take_theme_colors:
            del agent["color"]
        elif not native and color.value in facts().colors:
            agent["color"] = color.saying(_GREY)
        else:
            return False
    if not native or agent.origin.entry is None:
        _join_variant(agent)
    agent.keep_only(_agent_fields())
    for _, option in agent.branch("request", "body").branches():
        option.whole = True
    agent.discard("variant", *_MODELLED_ELSEWHERE)
    agent.mark_defined()
    return True


def spell_model(holder: SettingTree) -> None:
    """The native map for a model becomes the text that means the same."""
    if holder.value("model") == "inherit":
        holder.discard("model")  # Claude Code's word for none.
    parts = holder.get("model")
    if isinstance(parts, SettingTree) and "providerID" in parts:
        text = f"{parts.value('providerID')}/{parts.value('model')}"
        if variant := parts.value("variant"):
            text += f"#{variant}"
        holder["model"] = parts.origin.saying(text)


def _lacks_provider(holder: SettingTree) -> bool:
    model = holder.value("model")
    return isinstance(model, str) and "/" not in model and "{" not in model


def _join_variant(holder: SettingTree) -> None:
    model, variant = holder.leaf("model"), holder.take("variant")
    if model and variant and variant.value and "#" not in f"{model.value}{variant.value}":
        holder["model"] = model.saying(f"{model.value}#{variant.value}")


def forget_disabled_agents(merged: SettingTree) -> None:
    agents = merged.branch("agents")
    for name, agent in agents.branches():
        if agent.value("disabled") is True:
            del agents[name]


def settle_definitions(merged: SettingTree, lens: Lens) -> None:
    """Leaves what has an effect once the files are merged."""
    small_model = merged.take("small_model")
    if small_model and merged.branch("agents", "title").value("disabled") is not True:
        merged.put(("agents", "title", "model"), small_model)
    forget_disabled_agents(merged)
    for name, agent in merged.branch("agents").branches():
        agent.discard("disabled")
        agent.drop_if_false("hidden")
        if name in permission_facts().v2.agents:
            agent.discard(DEFINED)
        if not agent.value("system"):
            agent.discard("system")
        _settle_model(agent, merged, lens)
    for _, command in merged.branch("commands").branches():
        _settle_model(command, merged, lens)
    if model := merged.leaf("model"):
        merged["model"] = _with_current_provider(model, merged)


def _settle_model(holder: SettingTree, merged: SettingTree, lens: Lens) -> None:
    """Splits the variant off the model. One without a model has no effect."""
    model, variant = holder.leaf("model"), holder.take("variant")
    if model is None:
        return
    if not lens.on_v2 or model.dialect == "v1":
        model = _with_current_provider(model, merged)
    name, _, inline = str(model.value).partition("#")
    holder["model"] = model.saying(name)
    if inline:
        holder["variant"] = model.saying(inline)
    elif variant and variant.value:
        holder["variant"] = variant


def _with_current_provider(model: Setting, merged: SettingTree) -> Setting:
    provider, slash, rest = str(model.value).partition("/")
    if not slash or provider in merged.branch("providers"):
        return model
    return model.saying(f"{successor(provider)}/{rest}")
