"""Agent keys that V2 does not have: sampling values, model options, and keys of other tools.

None stays where it is, because some releases read a whole agent file as V1's if it has one such key.
"""

import math
from typing import NamedTuple

from ...masking import show
from ...opencode.providers import provider_facts
from ...opencode.translator.fields import Row, row_for, rows
from ...syntax.tree import Entry
from ..config_layers import as_map, copied, has_placeholder, merged, start_of
from ..fields import shown
from ..finding_names import findings_about
from ..generated.asking import is_kept, try_to_keep
from ..job import Job
from .carriers import AgentValues, Carrier, find_carrier
from .catalog import ModelRef
from .catalog_changes import report_other_temperature
from .model_users import ModelUser, model_users, users_in
from .sampling_requests import BEHAVIOUR, can_hold, keep_v1_merge, move_to_request, report_personal_models
from .withheld_sampling import SAMPLING_KEYS

_UNKNOWN_KEY = "agent.*.*"
_ROWS_FOR_THE_MODEL = ("agent.*.temperature", "agent.*.top_p", "agent.*.options", _UNKNOWN_KEY)
_V2_RULE = "V2 sends such values only from a model or its variant."


class _SentKey(NamedTuple):
    """A key of an agent that V1 passed to the model."""

    agent: ModelUser
    entry: Entry


def translate(job: Job) -> None:
    by_agent: dict[tuple[str, str], list[_SentKey]] = {}
    with_request = []
    for agent in users_in(job.own("config", "agent", "mode"), "agents"):
        with findings_about(job, agent.name):
            keys = _sort_out(job, agent)
        if keys:
            by_agent.setdefault((start_of(agent.draft), agent.name), []).extend(keys)
        if request := agent.node.get("request"):
            with_request.append(_SentKey(agent, request))
    if by_agent:
        _carry_all(job, by_agent)
    for agent, request in with_request:
        _report_unsent(job, agent, request)


def _carry_all(job: Job, by_agent: dict[tuple[str, str], list[_SentKey]]) -> None:
    used_with_variant = _models_used_with_variant(job)
    layers = {start: _layers_by_agent(job, start) for start in job.setup.starts}
    moved = set()
    for (start, name), keys in by_agent.items():
        own_layers = layers[start].get(name, [])
        is_refined = any(len(others.get(name, [])) > len(own_layers) for others in layers.values())
        with findings_about(job, name):
            if _carry(job, own_layers, keys, used_with_variant, is_refined=is_refined):
                moved.add(name)
    if moved:
        keep_v1_merge(job, moved)


def _report_unsent(job: Job, agent: ModelUser, request: Entry) -> None:
    unsent: Entry | None = request
    if is_kept(job, BEHAVIOUR, start_of(agent.draft)):
        unsent = request.node.get("headers")
    if unsent:
        advice = "Put the values in a variant of the agent's model, and name it as model#variant."
        job.report("inert-field", agent.draft, unsent, f"{shown(unsent)} is never sent.", advice)


def _sort_out(job: Job, agent: ModelUser) -> list[_SentKey]:
    """Deals with the keys that are not meant for the model, and returns those that may be."""
    keys = []
    for entry in agent.node.members():
        row = row_for("agent.*", entry.key)
        if entry.key == "options" and entry.value == {}:
            entry.retire()
        elif row and row.path == _UNKNOWN_KEY and _looks_like_a_rule(entry):
            job.set_aside("misplaced-rule", agent.draft, entry)
        elif row and row.path in _ROWS_FOR_THE_MODEL:
            keys.append(_SentKey(agent, entry))
        elif row and row.none:
            job.set_aside("foreign-agent-key", agent.draft, entry, row.none)
    return keys


def _looks_like_a_rule(entry: Entry) -> bool:
    """Such as `bash: deny`, indented one level too little."""
    effects = [part.node.value for part in (entry, *entry.node.walk()) if part.node.kind != "map"]
    return bool(effects) and all(effect in ("allow", "ask", "deny") for effect in effects)


def _models_used_with_variant(job: Job) -> set[str]:
    refs = [ModelRef.parse(user.node.value_at("model")) for user in model_users(job)]
    return {ref.without_variant for ref in refs if ref and ref.variant}


def _layers_by_agent(job: Job, start: str) -> dict[str, list[ModelUser]]:
    layers: dict[str, list[ModelUser]] = {}
    for agent in users_in(job.v1_stack(start, "config", "agent", "mode"), "agents"):
        layers.setdefault(agent.name, []).append(agent)
    return layers


def _carry(
    job: Job, layers: list[ModelUser], keys: list[_SentKey], used_with_variant: set[str], *, is_refined: bool
) -> bool:
    """True if code is to send some of the keys.

    `layers` are all that the files say about one agent, lowest first. A subfolder may add more: `is_refined`.
    """
    heights = {layer.node: height for height, layer in enumerate(layers)}
    keys.sort(key=lambda key: heights.get(key.agent.node, -1))
    agent = keys[-1].agent
    with_model = [layer for layer in layers if layer.node.get("model")]
    ref = None
    if with_model:
        ref = ModelRef.parse(with_model[-1].node.value_at("model"))
    carrier = find_carrier(job, agent, ref, _merged_values(keys, agent), used_with_variant)
    if with_model and not carrier.obstacle:
        carrier.obstacle = _obstacle_in_agent(agent, with_model[-1], layers)
    carried = job.options.carry_sampling and not carrier.obstacle and bool(carrier.parts)
    if carried and with_model and (entry := with_model[-1].node.get("model")):
        entry.assign(str(carrier.write(job, with_model[-1].draft)))
    kept = []
    if not carried:
        kept = _keep_by_code(job, keys, carrier, layers, is_refined=is_refined)
    for key in kept:
        if key.entry.key == "temperature":
            report_personal_models(job, key.agent, key.entry, ref)
            report_other_temperature(job, key.agent.draft, key.entry, ref)
    _set_aside(job, [key for key in keys if key not in kept], carrier, carried)
    return bool(kept)


def _keep_by_code(
    job: Job, keys: list[_SentKey], carrier: Carrier, layers: list[ModelUser], *, is_refined: bool
) -> list[_SentKey]:
    """Returns the keys that have moved. What V1 could never send needs no code."""
    kept = [key for key in keys if _is_portable(*key) and can_hold(*key)]
    if not job.options.carry_sampling:
        kept = [key for key in kept if _row_of(key.entry.key).path != _UNKNOWN_KEY]
    if not is_refined and _last_value(layers, "disabled") is True:
        carrier.withheld = {key.entry.key: "The agent is disabled." for key in keys}
        return []
    # A session may use any model for the other agents.
    keeps_its_model = not is_refined and _last_value(layers, "mode") == "subagent"
    if keeps_its_model and all(key.entry.key in carrier.withheld for key in kept):
        return []
    if not kept or not try_to_keep(job, BEHAVIOUR, kept[0].agent.draft):
        return []
    for agent in dict.fromkeys(key.agent for key in kept):
        move_to_request(job, agent, [key.entry for key in kept if key.agent == agent])
    return kept


def _last_value(layers: list[ModelUser], key: str) -> object:
    for layer in reversed(layers):
        if entry := layer.node.get(key):
            return entry.value
    return None


def _obstacle_in_agent(agent: ModelUser, with_model: ModelUser, layers: list[ModelUser]) -> str:
    if with_model.draft.personal or start_of(with_model.draft) != start_of(agent.draft):
        return f"Its model is set in {with_model.draft.source.path}, which others share."
    if any(layer.node.value_at("disabled") is True for layer in layers):
        return "The agent is disabled."
    return ""


def _merged_values(keys: list[_SentKey], target: ModelUser) -> AgentValues:
    """What V1 merged for the agent, as the file of `target` must spell it."""
    by_layer: dict[ModelUser, dict[str, object]] = {}
    for agent, entry in keys:
        if _is_portable(agent, entry):
            by_layer.setdefault(agent, {})[entry.key] = copied(entry.value, agent.draft, target.draft)
    sampling: dict[str, object] = {}
    options: dict[str, object] = {}
    for values in by_layer.values():
        for key in SAMPLING_KEYS:
            if key in values:
                sampling[key] = values.pop(key)
        declared = as_map(values.pop("options", None))
        # Within one file, V1 put unknown keys on top of `options`.
        options = merged(options, declared, values)
    return AgentValues(sampling, options)


def _is_portable(agent: ModelUser, entry: Entry) -> bool:
    """Markdown is never substituted, so text that looks like a placeholder must not reach a JSON file."""
    for part in (entry, *entry.node.walk()):
        value = part.node.value
        if agent.draft.source.kind != "config" and (has_placeholder(part.key) or has_placeholder(str(value))):
            return False
        if not _is_json_scalar(value):
            return False
    return True


def _is_json_scalar(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or isinstance(value, str | int)


def _row_of(key: str) -> Row:
    if key in provider_facts().model_options:
        key = "options"
    return rows().get(f"agent.*.{key}") or rows()[_UNKNOWN_KEY]


def _set_aside(job: Job, keys: list[_SentKey], carrier: Carrier, carried: bool) -> None:
    # The carrier is shown once, at the first key that it would help.
    suggestion = f"{carrier.label} would send it: {show(carrier.definition)}."
    for agent, entry in sorted(keys, key=lambda key: key.entry.key not in SAMPLING_KEYS):
        row = _row_of(entry.key)
        is_foreign = row.path == _UNKNOWN_KEY
        code = "sampling-set-aside"
        if is_foreign:
            code = "foreign-agent-key"
        if entry.key in carrier.withheld:
            job.set_aside("sampling-never-sent", agent.draft, entry, why=carrier.withheld[entry.key])
        elif not _is_portable(agent, entry) or not carrier.parts or (is_foreign and not carried):
            job.set_aside(code, agent.draft, entry, row.none)
        elif carried:
            job.set_aside("sampling-carried", agent.draft, entry, why=f"The agent now uses {carrier.result}.")
        else:
            advice = row.none
            if carrier.obstacle:
                advice = f"{_V2_RULE} {carrier.obstacle}"
            job.set_aside(code, agent.draft, entry, advice, suggestion)
            suggestion = ""
