"""Where the files leave open which agent or model runs, and the two versions choose differently."""

from collections.abc import Iterator

from ..checks.wording import names
from ..findings import Finding, FindingData
from ..models.rules import Agent, Reading, is_internal
from ..setups import Setup, Source
from ..syntax.tree import Node

_FIRST_ON_BOTH = ("build", "plan")


def choice_findings(setup: Setup, on_v1: Reading) -> Iterator[Finding]:
    yield from _unset_default_agent(setup, on_v1)
    for name, source in on_v1.commands.items():
        if not source.personal:
            yield from _woken_command_model(name, source, on_v1)


def _unset_default_agent(setup: Setup, on_v1: Reading) -> Iterator[Finding]:
    """Each version then takes the first of its own order, which for V1's markdown files is the disk's."""
    candidates = [agent for agent in on_v1.agents.values() if _may_be_default(agent)]
    own = [agent for agent in candidates if agent.is_own]
    if len(candidates) < 2 or not own or any(agent.name in _FIRST_ON_BOTH for agent in candidates):
        return
    if any(source.document.root.get("default_agent") for source in setup.sources if source.kind == "config"):
        return
    choices = names(sorted(agent.name for agent in candidates))
    detail = f"Without build and plan, V2 may start with another agent than V1 did: one of {choices}."
    yield Finding("default-agent-unset", *own[0].where, detail)


def _may_be_default(agent: Agent) -> bool:
    return agent.mode != "subagent" and not agent.hidden and not is_internal(agent.name)


def _woken_command_model(name: str, source: Source, on_v1: Reading) -> Iterator[Finding]:
    """V1 ran a subtask on its agent's own model, whatever the command said."""
    command = source.document.root
    if source.kind == "config":
        entry = command.entry_at("command", name)
        if entry is None:
            return
        command = entry.node
    model = command.get("model")
    agent = on_v1.agents.get(str(command.value_at("agent")))
    if model is None or agent is None or not _is_subtask(command, agent):
        return
    own_model = _model_of(agent)
    if own_model and own_model != model.value:
        detail = f"V1 ran {name} on {own_model}, the model of {agent.name}. V2 runs it on {model.value}."
        yield Finding(
            "command-model-woken", source.path, model.line, model.field, detail, data=FindingData(name)
        )


def _is_subtask(command: Node, agent: Agent) -> bool:
    said = command.value_at("subtask")
    return said is True or (said is None and agent.mode == "subagent")


def _model_of(agent: Agent) -> object:
    for source, entry in reversed(agent.definitions):
        node = source.document.root
        if entry:
            node = entry.node
        if model := node.value_at("model"):
            return model
    return None
