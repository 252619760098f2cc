"""One model of a provider."""

import math
import re

from ...syntax.tree import Entry, Node
from ..fields import (
    add_in_place_of,
    apply_rows,
    drop_if_emptied,
    has_kind,
    merge,
    move,
    set_aside_invalid,
    shown,
)
from ..job import Draft, Job
from .catalog import package_of, place_of, written_providers
from .options.idle import settle_model_options
from .variants import convert_variants

_PREFIX = "provider.*.models.*"
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}(-[0-9]{2})?")
_LONG_CONTEXT = {"type": "context", "size": 200_000}


def convert_model(job: Job, draft: Draft, provider: str, model: Entry) -> None:
    node = model.node
    package = package_of(job, draft, provider, model.key)
    if (entry := node.get("release_date")) and not _DATE.fullmatch(str(entry.value)):
        why = "V2 drops the provider for a date in any other form."
        job.set_aside("unconvertible-value", draft, entry, "Write `releaseDate` as YYYY-MM-DD.", why)
    if (entry := node.get("options")) and has_kind(job, draft, entry, "map"):
        _convert_options(job, draft, entry, package)
    if (entry := node.get("provider")) and has_kind(job, draft, entry, "map"):
        _convert_own_provider(job, draft, provider, entry)
    if (entry := node.get("modalities")) and has_kind(job, draft, entry, "map"):
        _convert_modalities(job, draft, entry)
    if entry := node.get("interleaved"):
        _convert_interleaved(job, draft, entry)
    if entry := node.get("status"):
        _convert_status(job, draft, entry)
    for entry in node.members_at("limit"):
        _cut_off_fraction(entry)
    apply_rows(job, draft, node, _PREFIX)
    convert_variants(job, draft, provider, model, package)
    if tier := node.entry_at("cost", "context_over_200k"):
        _convert_long_context_cost(job, draft, node, tier)


def _cut_off_fraction(limit: Entry) -> None:
    value = limit.value
    if isinstance(value, float) and math.isfinite(value) and not value.is_integer():
        limit.assign(int(value))


def convert_address(
    job: Job, draft: Draft, provider: str, api: Entry, into: Node, before: Entry | None = None
) -> None:
    """V1 used an `api` only where no layer had a `baseURL`."""
    written = written_providers(job, draft, provider)
    overriding = [other for other, node in written if node.value_at("options", "baseURL")]
    own = [other for other in overriding if not other.personal]
    if own:
        why = f"`options.baseURL` in {own[0].source.path} overrode it."
        job.set_aside("shadowed-url", draft, api, why=why)
        return
    if overriding:
        detail = f"{shown(api)} now applies, where V1 used the baseURL in {overriding[0].source.path}."
        job.report("layers-differ", draft, api, detail, "Delete it if requests should go to that address.")
    move(job, draft, api, into, "settings", "baseURL", before=before)


def _convert_options(job: Job, draft: Draft, options: Entry, package: str | None) -> None:
    model = options.parent
    for key in ("thinking", "reasoningConfig"):
        holder, binding = options.node.get(key), options.node.entry_at(key, "blockBinding")
        if holder and binding and binding.value is False:
            move(job, draft, binding, model, "compatibility", "supportsThinkingBlockBinding", before=options)
            drop_if_emptied(holder)
    settle_model_options(job, draft, options.node, package)
    for_body = [entry for entry in options.node.members() if place_of(entry.key, package)[0] == "body"]
    key = "settings"
    if for_body == options.node.members():
        key = "body"  # The map is renamed whole, which keeps its layout.
    for entry in for_body:
        name = place_of(entry.key, package)[1]
        if key == "body":
            move(job, draft, entry, options.node, name)
        else:
            move(job, draft, entry, model, "body", name, before=options)
    if twin := model.get(key):
        merge(job, draft, options, twin)
    else:
        options.key = key
        drop_if_emptied(options)


def _convert_own_provider(job: Job, draft: Draft, provider: str, holder: Entry) -> None:
    for entry in holder.node.members():
        if entry.key not in ("npm", "api"):
            job.set_aside("unknown-key", draft, entry)
        elif not isinstance(entry.value, str):
            set_aside_invalid(job, draft, entry)
        elif entry.key == "npm":
            move(job, draft, entry, holder.parent, "package", before=holder, value=f"aisdk:{entry.value}")
        else:
            convert_address(job, draft, provider, entry, holder.parent, holder)
    drop_if_emptied(holder)


def _convert_modalities(job: Job, draft: Draft, holder: Entry) -> None:
    for entry in holder.node.members():
        if entry.key not in ("input", "output"):
            job.set_aside("unknown-key", draft, entry)
    if twin := holder.parent.get("capabilities"):
        merge(job, draft, holder, twin)
    else:
        holder.key = "capabilities"


def _convert_interleaved(job: Job, draft: Draft, entry: Entry) -> None:
    field = entry.node.value_at("field") or entry.value
    if isinstance(field, str):
        move(job, draft, entry, entry.parent, "compatibility", "reasoningField", value=field)
    else:
        advice = (
            "If the model needs its reasoning sent back, name the field in `compatibility.reasoningField`."
        )
        job.set_aside("needless-field", draft, entry, advice)


def _convert_status(job: Job, draft: Draft, entry: Entry) -> None:
    if entry.value in ("alpha", "deprecated"):
        move(job, draft, entry, entry.parent, "disabled", value=True)
    else:
        job.set_aside("needless-field", draft, entry, "It was only a label.")


def _convert_long_context_cost(job: Job, draft: Draft, model: Node, tier: Entry) -> None:
    cost = model.get("cost")
    if cost and has_kind(job, draft, tier, "map"):
        apply_rows(job, draft, tier.node, f"{_PREFIX}.cost")
        first = next(iter(tier.node.entries), None)
        tier.node.add("tier", Node.of(_LONG_CONTEXT, compact=True), before=first)
        items = add_in_place_of(cost, []).node
        items.adopt(cost)
        items.adopt(tier)
