"""A model's variants: those that it declares, and those that V1 generated from `reasoning`."""

import re

from ...opencode.providers import ReasoningVariants, provider_facts
from ...syntax.tree import Entry, Node
from ..config_layers import as_map, is_number, strings
from ..fields import add_in_place_of, has_kind, move, set_aside_invalid
from ..job import Draft, Job
from .catalog import is_compatible, is_custom, place_of, written_providers
from .options.idle import settle_model_options

_BUDGET_VARIANTS = ("none", "thinking", "high", "max")
"""V2 generates these from a budget or a toggle, and no list leaves one out."""


def convert_variants(job: Job, draft: Draft, provider: str, model: Entry, package: str | None) -> None:
    node = model.node
    declared = node.get("variants")
    if declared and declared.node.kind != "map":
        declared = None
    if not (declared or node.get("reasoning") or node.get("reasoning_options")):
        return
    removed = []
    if declared:
        removed = [entry for entry in declared.node.members() if entry.node.value_at("disabled") is True]
    removed_names = {entry.key for entry in removed}
    lower = _lower_entries(job, draft, provider, model.key)
    declared_below = any(entry.node.get("variants") for entry in lower)
    custom = is_custom(job, draft, provider)
    v1_generated = custom and node.value_at("reasoning") is True and not node.get("reasoning_options")
    if declared_below:
        _drop_reasoning(job, draft, node, "On V2 it would discard the variants that a lower file declares.")
    else:
        _convert_reasoning(job, draft, model, removed_names, custom, package)
    for entry in removed:
        exists_elsewhere = declared_below or entry.key in provider_facts().generated_variants
        if exists_elsewhere and not _can_leave_out(node, entry.key, stands_alone=custom and not lower):
            job.set_aside("variant-not-removed", draft, entry)
        else:
            job.set_aside("needless-field", draft, entry, "The variant is left out.")
    if declared:
        _convert_to_list(job, draft, declared, package)
    if v1_generated:
        _spell_out(node, _generated_by_v1(model, package), removed_names)


def _lower_entries(job: Job, draft: Draft, provider: str, model: str) -> list[Entry]:
    """The model's entries in the files below a draft."""
    entries = []
    is_below = False
    for other, node in written_providers(job, draft, provider):
        if other is draft:
            is_below = True
        elif is_below and (entry := node.entry_at("models", model)):
            entries.append(entry)
    return entries


def _can_leave_out(model: Node, variant: str, *, stands_alone: bool) -> bool:
    """Whether this entry of a model decides by itself that V2 does not have the variant."""
    reasoning = as_map(model.value_at("capabilities", "reasoning"))
    has_budget = ("budget" in reasoning and "effort" not in reasoning) or reasoning.get("toggle")
    if has_budget and variant in _BUDGET_VARIANTS:
        return False
    return bool(reasoning) or stands_alone


def _convert_to_list(job: Job, draft: Draft, declared: Entry, package: str | None) -> None:
    native = add_in_place_of(declared, [])
    for variant in declared.node.members():
        if not has_kind(job, draft, variant, "map"):
            continue
        settle_model_options(job, draft, variant.node, package)
        node, options = variant.node, variant.node.members()
        name = node.add("id", variant.key, before=next(iter(node.entries), None))
        parts: dict[str, Node] = {}
        for option in options:
            if option.key == "disabled":
                option.retire(name)
                continue
            part, key = place_of(option.key, package)
            parts[part] = parts.get(part) or node.add(part, {}).node
            move(job, draft, option, parts[part], key)
        native.node.adopt(variant)
    declared.retire(native)


def _generated_by_v1(model: Entry, package: str | None) -> ReasoningVariants:
    sent_id = str(model.node.value_at("modelID") or model.key)
    *special_cases, default = provider_facts().reasoning
    for row in special_cases:
        searches = ((row.package, package or ""), (row.key, model.key), (row.id, sent_id))
        if all(re.search(pattern, name, re.I) for pattern, name in searches):
            return row
    return default


def _spell_out(model: Node, generated: ReasoningVariants, removed: set[str]) -> None:
    """Variants that V1 generated, and that V2 can only be given in full."""
    for name, body in (generated.variants or {}).items():
        items = model.ensure("variants", [])
        declared = [item.node.value_at("id") for item in items.members()]
        if items.kind == "list" and name not in removed and name not in declared:
            items.add(None, Node.of({"id": name, "body": body}, compact=True))


def _convert_reasoning(
    job: Job, draft: Draft, model: Entry, removed: set[str], custom: bool, package: str | None
) -> None:
    node, generated = model.node, _generated_by_v1(model, package)
    flag, options = node.get("reasoning"), node.get("reasoning_options")
    if flag and not isinstance(flag.value, bool):
        set_aside_invalid(job, draft, flag)
        flag = None
    if options and has_kind(job, draft, options, "list"):
        source, native = options, _from_options(options.value)
    elif flag and custom and not flag.value:
        source, native = flag, {"supported": False}
    elif flag and custom and (is_compatible(package) or node.get("variants") or generated.budget):
        source, native = flag, {"supported": True}
        if generated.effort:
            native["effort"] = list(generated.effort)
        if generated.budget:
            native["budget"] = {}
    else:
        _drop_reasoning(job, draft, node, "V2 finds this model's reasoning variants by itself.")
        return
    if "effort" in native:
        native["effort"] = [effort for effort in strings(native["effort"]) if effort not in removed]
    move(job, draft, source, node, "capabilities", "reasoning", value=native)
    heir = node.entry_at("capabilities", "reasoning")
    if flag and heir and flag is not source:
        flag.retire(heir)


def _drop_reasoning(job: Job, draft: Draft, model: Node, advice: str) -> None:
    for key, code in (("reasoning", "needless-field"), ("reasoning_options", "no-equivalent")):
        if entry := model.get(key):
            job.set_aside(code, draft, entry, advice)


def _from_options(options: list[object]) -> dict[str, object]:
    """`reasoning_options` as `capabilities.reasoning`. The first option of each type counts."""
    native: dict[str, object] = {"supported": True}
    for option in map(as_map, options):
        if option.get("type") == "effort" and isinstance(option.get("values"), list):
            native.setdefault("effort", _efforts(option["values"]))
        elif option.get("type") == "toggle":
            native["toggle"] = True
        elif option.get("type") == "budget_tokens":
            limits = {key: option[key] for key in ("min", "max") if is_number(option.get(key))}
            native.setdefault(
                "budget", {key: int(limit) for key, limit in limits.items() if abs(limit) < 2**53}
            )
    return native


def _efforts(values: list[object]) -> list[str]:
    efforts = []
    for value in values:
        if value is None:
            efforts.append("none")
        elif isinstance(value, str):
            efforts.append(value)
    return efforts
