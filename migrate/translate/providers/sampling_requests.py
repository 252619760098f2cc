"""Moves an agent's sampling values to its `request.body`, from which generated code sends them."""

from collections.abc import Sequence

from ...syntax.tree import Entry, Node
from ..config_layers import JsonValue, as_map, copied, merged
from ..job import Draft, Job
from .catalog import ModelRef, is_custom
from .model_users import ModelUser, users_in
from .withheld_sampling import SAMPLING_KEYS

BEHAVIOUR = "agent-sampling"
_KINDS = ("config", "agent", "mode")


def can_hold(agent: ModelUser, entry: Entry) -> bool:
    holders = [agent.node.get("request"), agent.node.entry_at("request", "body")]
    if entry.key == "options":
        holders.append(entry)
    return all(holder is None or holder.node.kind == "map" for holder in holders)


def move_to_request(job: Job, agent: ModelUser, entries: Sequence[Entry]) -> None:
    """Options lie beside `temperature` there, as in V2's own conversion."""
    body = agent.node.ensure("request", before=entries[0]).ensure("body")
    # Within one file, V1 put unknown keys on top of `options`.
    for entry in sorted(entries, key=lambda entry: entry.key != "options"):
        job.report("sampling-kept", agent.draft, entry, f"{entry.field} moves to `request.body`.")
        if entry.key != "options":
            _move(job, agent, entry, body)
            continue
        heirs = []
        for option in entry.node.members():
            holder = body
            if option.key in SAMPLING_KEYS:
                holder = body.ensure("options")  # V1 sent these by other rules than the agent's own.
            heirs.append(_move(job, agent, option, holder))
        entry.retire(*heirs)


def _move(job: Job, agent: ModelUser, entry: Entry, into: Node) -> Entry:
    twin = into.get(entry.key)
    if twin is None:
        return into.adopt(entry)
    if twin.node.kind == entry.node.kind == "map":
        entry.retire(*(_move(job, agent, member, twin.node) for member in entry.node.members()))
        return twin
    job.set_aside("overridden", agent.draft, twin, why=f"V1 sent {entry.field}.")
    return into.adopt(entry)


def report_personal_models(job: Job, agent: ModelUser, temperature: Entry, ref: ModelRef | None) -> None:
    """V2 drops `temperature: true` from a model in V1 form, and the code then sends that model none.

    An agent without a model runs on any.
    """
    for source in job.upcoming:
        if source.kind != "config":
            continue
        for provider in source.document.root.members_at("provider"):
            for model in provider.node.members_at("models"):
                name = f"{provider.key}/{model.key}"
                if model.node.value_at("temperature") is not True or (ref and ref.without_variant != name):
                    continue
                if is_custom(job, agent.draft, provider.key):
                    detail = f"V2 sends no temperature to {name} while {source.path} has it in V1 form."
                    advice = "Migrate that file too; for your global folder, run `ocmigrate --global`."
                    job.report("behaviour-lost", agent.draft, temperature, detail, advice)
                    return


def keep_v1_merge(job: Job, names: set[str]) -> None:
    """V1 merged maps at any depth, and in its own order of files. V2 replaces each key of the body whole."""
    by_v1 = {start: _layers(job.v1_stack(start, *_KINDS), names) for start in job.setup.starts}
    # Taken first, because what is written for one start folder had no say on V1 in those below it.
    written = {}
    for by_name in by_v1.values():
        for layers in by_name.values():
            written.update({layer: _body(layer) for layer in layers})
    for start, by_name in by_v1.items():
        by_v2 = _layers(job.v2_stack(start, *_KINDS), names)
        for name, layers in by_name.items():
            if len(layers) > 1:
                _restore(job, start, {layer: written[layer] for layer in layers}, by_v2[name])


def _layers(drafts: list[Draft], names: set[str]) -> dict[str, list[ModelUser]]:
    layers: dict[str, list[ModelUser]] = {}
    for agent in users_in([draft for draft in drafts if not draft.personal], "agents"):
        if agent.name in names:
            layers.setdefault(agent.name, []).append(agent)
    return layers


def _body(agent: ModelUser) -> dict[str, JsonValue]:
    return as_map(agent.node.value_at("request", "body"))


def _restore(job: Job, start: str, by_v1: dict[ModelUser, JsonValue], by_v2: list[ModelUser]) -> None:
    last = by_v2[-1]
    wanted = merged(*(copied(body, layer.draft, last.draft) for layer, body in by_v1.items()))
    result: dict[str, JsonValue] = {}
    for layer in by_v2:
        result.update(copied(_body(layer), layer.draft, last.draft))
    missing = {key: value for key, value in wanted.items() if result.get(key) != value}
    if not missing:
        return
    draft, node = last.draft, last.node
    if draft.source.place.start != start:
        draft = job.config_at(start, after=last.draft)
        node = draft.root.ensure("agents").ensure(last.name)
    body = node.ensure("request").ensure("body")
    for key, value in missing.items():
        if partial := body.get(key):
            job.set_aside("overridden", draft, partial, why="What V1 merged from all files takes its place.")
        body.add(key, copied(value, last.draft, draft))
