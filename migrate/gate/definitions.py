"""Checks that a migration keeps each agent and command, and keeps switched off what was."""

from collections.abc import Iterator

from ..checks.wording import change_of_agent
from ..findings import Finding, FindingData
from ..models.rules import Agent, Reading
from ..setups import Source
from ..syntax.tree import Entry


def _lost(agent: Agent, result: Reading) -> Finding:
    data = FindingData(agent.name)
    for drop in result.dropped:
        if any(drop.is_of(source, agent.name) for source, _ in agent.definitions):
            detail = f"V2 has no agent {agent.name}: {drop.reason}."
            advice = "Correct or remove that value, and run again."
            line = drop.entry.line if drop.entry else 1
            return Finding("agent-lost", drop.source.path, line, agent.where[2], detail, advice, data)
    return Finding("agent-lost", *agent.where, f"V2 has no agent {agent.name}.", data=data)


def changed_definitions(baseline: Reading, result: Reading, *, all_v1: bool) -> Iterator[Finding]:
    """Unless the files were `all_v1`, V2's way of building an agent from layers may be the intended one."""
    for name, agent in baseline.agents.items():
        if not agent.is_own:
            continue
        if name not in result.agents:
            yield _lost(agent, result)
        elif all_v1 and (detail := change_of_agent(agent, result.agents[name])):
            yield Finding("agent-differs", *agent.where, detail, data=FindingData(name))
    for name, source in baseline.commands.items():
        if name not in result.commands and not source.personal:
            detail = f"V2 has no command {name}."
            yield Finding("command-lost", source.path, 1, None, detail, data=FindingData(name))


def revived_in_project(baseline: Reading, result: Reading) -> Iterator[Finding]:
    for name, (source, switch) in baseline.disabled.items():
        if name in result.agents and switch.key == "disable":
            detail = f"V1 had the agent {name} switched off, and V2 would run it."
            yield Finding("widening", source.path, switch.line, switch.field, detail, data=FindingData(name))


def revived_against_personal(baseline: Reading, result: Reading, *, all_v1: bool) -> Iterator[Finding]:
    for name, (source, switch) in baseline.disabled.items():
        if name not in result.agents:
            continue
        if not source.personal:
            yield from _revived_from_outside(result.agents[name], source, switch)
            continue
        detail = f"It switches off the agent {name}, and the project's entry revives it on V2."
        advice = ""
        if not result.agents[name].is_own:
            code = "global-unmigrated"
            detail = f"It switches off the agent {name}, and V2 runs it."
        elif all_v1:
            code = "global-cancelled"
        else:
            code = "global-overridden"
            advice = "If you want it off here, add `disabled: true` to the project's entry."
        yield Finding(code, source.path, switch.line, switch.field, detail, advice, FindingData(name))


def _revived_from_outside(agent: Agent, source: Source, switch: Entry) -> Iterator[Finding]:
    """V2 reads a `.opencode` folder above the project after the project's own config file."""
    outside = [other.path for other, _ in agent.definitions if other.personal]
    if outside:
        detail = f"It switches off the agent {agent.name}, and {outside[-1]} revives it on V2."
        advice = "Switch it off in the project's .opencode/opencode.json too."
        data = FindingData(agent.name)
        yield Finding("agent-revived", source.path, switch.line, switch.field, detail, advice, data)
