"""Makes V2 build each agent as V1 did: present or switched off, and with the same fields."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..models.rules import Agent
from ..models.settings.lenses import Lens
from ..models.settings.on_v1 import settings_on_v1
from ..models.settings.reading import SettingsReader
from ..opencode.releases import v2_releases
from ..setups import Setup
from ..syntax.tree import Node
from ..translate.config_layers import has_placeholder
from ..translate.files.included_files import included_paths
from ..translate.job import Draft
from .workbench import Workbench

_V1_KEYS = {
    "description": "description",
    "system": "prompt",
    "model": "model",
    "variant": "variant",
    "hidden": "hidden",
    "color": "color",
    "steps": "steps",
}
"""By the name that the models give the field."""


class _FieldValue(NamedTuple):
    agent: str
    key: str
    value: object


def keep_definitions(bench: Workbench) -> None:
    _name_dropped_files(bench)
    for start in bench.job.setup.starts:
        goal = bench.goal_at(start)
        for name, agent in bench.v2_at(start)[0].agents.items():
            if name in goal.disabled:
                _set_field(bench, start, agent, "disable", True)
            elif name in goal.agents and goal.agents[name].mode != agent.mode:
                _keep_mode(bench, start, agent, goal.agents[name].mode)


def _name_dropped_files(bench: Workbench) -> None:
    """V2 reads a header without a V1 key as native, and drops it for a value that only V1 takes."""
    for draft in bench.job.own("agent", "mode"):
        bench.refresh(draft)
    for start in bench.job.setup.starts:
        dropped = {drop.source.path for reading in bench.v2_at(start) for drop in reading.dropped}
        for draft in bench.job.own("agent", "mode"):
            if draft.path in dropped and not draft.root.get("name") and not draft.shadowed:
                _add_name(bench, start, draft)


def _add_name(bench: Workbench, start: str, draft: Draft) -> None:
    def edit() -> Draft:
        draft.root.add("name", draft.name, before=next(iter(draft.root.entries), None))
        return draft

    def is_read() -> bool:
        return all(
            drop.source.path != draft.path for reading in bench.v2_at(start) for drop in reading.dropped
        )

    if bench.attempt(edit, is_read):
        detail = f"name: {draft.name} is added, which makes V2 read the header as V1's."
        bench.job.report("field-repeated", draft, None, detail)


def _keep_mode(bench: Workbench, start: str, agent: Agent, mode: str) -> None:
    """Without a mode, V1 made a custom agent `all` and V2 makes it `primary`."""
    on_v1 = bench.v1_at(start, personal=True).agents.get(agent.name)
    if on_v1 is None or on_v1.mode != mode:
        return
    if mode == "all" and bench.job.setup.is_home_layer:
        return  # V1 reads it after every project, whose own mode for the agent would no longer count.
    if mode == "all" and bench.job.setup.is_config_folder:
        # V1 reads the global markdown files after a project's opencode.json too, but not the global JSON.
        in_json = [(source, entry) for source, entry in agent.definitions if entry]
        _set_field(bench, start, replace(agent, definitions=list(in_json)), "mode", mode)
    elif len(agent.definitions) == 1 and mode == "all" and len(bench.job.setup.starts) == 1:
        # This is most agents, and V1's default, so it needs no trial.
        place = _place_for_fields(bench, start, agent)
        if place and not place[1].get("mode"):
            _add(place[1], "mode", mode)
            bench.refresh(place[0])
    else:
        _set_field(bench, start, agent, "mode", mode)


def _place_for_fields(bench: Workbench, start: str, agent: Agent) -> tuple[Draft, Node] | None:
    place = bench.last_definition(agent, start)
    if place is None or place[0].source.kind == "config":
        return place
    draft = place[0]
    # A new header would join the prompt that includes this file, or bury one that is a line too low.
    if draft.path in included_paths(bench.job) or draft.document.body.lstrip().startswith("---"):
        return bench.last_definition(Agent(agent.name, agent.mode, ()), start)
    return place


def _add(node: Node, key: str, value: object) -> None:
    if description := node.get("description"):
        node.add(key, value, after=description)
    else:
        node.add(key, value, before=next(iter(node.entries), None))


def keep_fields(bench: Workbench) -> None:
    """V2 reads some layers in another order, and forgets a variant where a later layer names a model."""
    for start in bench.job.setup.starts:
        agents = bench.v2_at(start)[0].agents
        on_v1 = bench.v1_at(start).agents
        layered = [name for name in agents if name in on_v1 and _is_layered(on_v1[name], agents[name])]
        if not layered:
            continue
        for name, key, value in list(_wrong_fields(bench, start)):
            if name in layered:
                _set_field(bench, start, bench.v2_at(start)[0].agents[name], key, value)


def _is_layered(on_v1: Agent, on_v2: Agent) -> bool:
    """Also where V2 does not read its one definition, as in the global `config.json`."""
    old, new = ([source.path for source, _ in agent.definitions] for agent in (on_v1, on_v2))
    return len(old) > 1 or old != new


def _wrong_fields(bench: Workbench, start: str) -> Iterator[_FieldValue]:
    """With the value that won on V1."""
    wanted, present = (_agent_fields(setup, start) for setup in (bench.goal, bench.current()))
    on_v1 = settings_on_v1(bench.current(), start)
    for (name, field), value in wanted.items():
        if field not in _V1_KEYS or present.get((name, field)) == value:
            continue
        keys = [_V1_KEYS[field]]
        if field == "variant":
            keys.append("model")  # V2 takes a variant only from beside its model.
        for key in keys:
            winner = on_v1.get(("agent", name, key))
            if winner and not has_placeholder(str(winner.value)):
                yield _FieldValue(name, key, winner.value)


def _agent_fields(setup: Setup, start: str) -> dict[tuple[str, str], object]:
    settings = SettingsReader(setup, Lens(release=v2_releases()[0])).read(start).settings
    return {
        (path[1], path[2]): one.value for path, one in settings.items() if path[0] == "agents" and path[2:]
    }


def _set_field(bench: Workbench, start: str, agent: Agent, key: str, value: object) -> None:
    """In the definition that V2 reads last, if V1 builds the agent as before with that."""
    before = _settings_everywhere(bench)
    replaced = []

    def edit() -> Draft | None:
        place = bench.last_definition(agent, start)
        if place is None or (key == "prompt" and place[0].source.kind != "config"):
            return None
        draft, node = place
        if entry := node.get(key):
            if entry.value == value:
                return None
            entry.comment_out()
            replaced.append(entry)
        _add(node, key, value)
        return draft

    def is_good() -> bool:
        return _settings_everywhere(bench) == before and bench.v1_decides_as_before(agent.name)

    draft = bench.attempt(edit, is_good)
    if draft is None:
        return
    for entry in replaced:
        bench.job.set_aside("overridden", draft, entry, why="Another definition won in V1.")
    if (key, value) != ("mode", "all"):
        bench.job.report(
            "field-repeated", draft, None, f"{agent.name} has the `{key}` that won in V1 here too."
        )


def _settings_everywhere(bench: Workbench) -> list[object]:
    found: list[object] = []
    for personal in (False, True):
        setup = bench.current(personal=personal)
        for start in setup.starts:
            found.append({path: setting.value for path, setting in settings_on_v1(setup, start).items()})
    return found
