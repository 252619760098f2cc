"""The places that name a model: `model`, `small_model`, agents and commands."""

import re

from ...findings import FindingData
from ...opencode.providers import current_id, in_catalog, provider_facts
from ...syntax.tree import Entry, Node
from ..config_layers import as_map, as_written, configs, has_placeholder, start_of, strings
from ..fields import move, shown
from ..generated.asking import try_to_keep
from ..job import Draft, Job
from ..layer_order import v2_position
from .catalog import ModelRef, is_compatible, model_entries, package_of, variants_in, written_models
from .model_users import ModelUser, model_users


def translate(job: Job) -> None:
    for draft in job.own("config"):
        if (entry := draft.root.get("model")) and _is_usable(job, draft, entry):
            _rename_provider(job, draft, entry)
        if (entry := draft.root.get("small_model")) and _is_usable(job, draft, entry):
            _convert_small_model(job, draft, entry)
    for user in model_users(job):
        if entry := user.node.get("model"):
            _rename_provider(job, user.draft, entry)
            _check_variant(job, user, entry)


def _is_usable(job: Job, draft: Draft, entry: Entry) -> bool:
    value = entry.value
    native_map = entry.key == "model" and isinstance(value, dict)
    if native_map or ModelRef.parse(value) or (isinstance(value, str) and has_placeholder(value)):
        return True
    why = "Neither version can use a model without its provider."
    job.set_aside("unconvertible-value", draft, entry, "Write it as provider/model.", why)
    return False


def _rename_provider(job: Job, draft: Draft, entry: Entry) -> None:
    ref = ModelRef.parse(entry.value)
    if ref and current_id(ref.provider) != ref.provider:
        defined = any(d.root.entry_at("providers", ref.provider) for d in configs(job))
        if not defined:
            entry.assign(str(ref._replace(provider=current_id(ref.provider))))


def _convert_small_model(job: Job, draft: Draft, entry: Entry) -> None:
    if why := _title_agent_obstacle(job, draft):
        job.set_aside("needless-field", draft, entry, "V2 uses a small model only for titles.", why)
    else:
        move(job, draft, entry, draft.root, "agents", "title", "model")


def _title_agent_obstacle(job: Job, draft: Draft) -> str:
    """Why a draft cannot give the title agent a model. Empty if it can."""
    for other in job.drafts:
        applies_too = other.source.place.applies_at(start_of(draft))
        if not applies_too and v2_position(other.source) >= v2_position(draft.source):
            continue
        for title in _title_agents(other):
            if title.value_at("disable") is True or title.value_at("disabled") is True:
                return f"{other.source.path} disables the title agent, which an entry here would revive."
            if title.get("model") and applies_too and not _was_small_model(other):
                return f"The title agent has a model of its own in {other.source.path}."
    return ""


def _title_agents(draft: Draft) -> list[Node]:
    if draft.source.kind == "config":
        found = (as_written(draft).entry_at(key, "title") for key in ("agent", "mode", "agents"))
        return [entry.node for entry in found if entry]
    if draft.source.kind in ("agent", "mode") and draft.name == "title":
        return [as_written(draft)]
    return []


def _was_small_model(draft: Draft) -> bool:
    """In a global file that is migrated already, this is what its `small_model` became."""
    return draft.personal and as_written(draft).entry_at("agents", "title", "model") is not None


def _check_variant(job: Job, user: ModelUser, entry: Entry) -> None:
    """V1 ignored a variant that the model lacks. V2 fails every request."""
    draft, ref = user.draft, ModelRef.parse(entry.value)
    if not ref or not ref.variant or has_placeholder(str(ref)):
        return
    was_v1 = draft.had_key(user.node, "variant") or _is_new(entry, draft)
    models = model_entries(job, draft, ref)
    data = FindingData(name=ref.without_variant)
    if not _is_switched_off(job, draft, ref):
        if any(variants_in(model, ref.variant) for _, model in models):
            return
        generated = _generated_variants(job, draft, ref, models, was_v1)
        if generated is None and was_v1 and not re.search(provider_facts().sure_variants, str(ref)):
            _survive_a_missing_variant(job, draft, entry, ref)
            _report_if_woken(job, draft, entry, ref, models)
        if generated is None or ref.variant in generated:
            return
    if was_v1 and not any(other.personal for other, _ in models):
        detail = f"{ref.without_variant} has no variant {ref.variant}, which V1 ignored. It is left out."
        job.report("unknown-variant", draft, entry, detail, data=data)
        entry.assign(ref.without_variant)
    else:
        detail = f"{shown(entry)} makes every request fail on V2."
        job.report("unknown-variant", draft, entry, detail, data=data)


def _survive_a_missing_variant(job: Job, draft: Draft, entry: Entry, ref: ModelRef) -> None:
    if not try_to_keep(job, "missing-variants", draft, {str(ref): True}):
        detail = f"{shown(entry)} relies on a built-in variant."
        job.report("unchecked-variant", draft, entry, detail, data=FindingData(name=ref.without_variant))


def _report_if_woken(
    job: Job, draft: Draft, entry: Entry, ref: ModelRef, models: list[tuple[Draft, Entry]]
) -> None:
    """V1 gave variants only to a model that was said to reason, by the files or by the catalog."""
    if not models or ref.variant not in provider_facts().generated_variants:
        return
    if not any(model.get("reasoning") for model in written_models(job, draft, ref.provider, ref.model)):
        detail = f"Unless the catalog has {ref.without_variant}, V1 ignored {ref.variant}. V2 may apply it."
        job.report("variant-woken", draft, entry, detail, data=FindingData(name=ref.without_variant))


def _is_new(entry: Entry, draft: Draft) -> bool:
    """Whether the variant was joined to the model in this run."""
    return entry.node.text is None and not draft.is_new


def _is_switched_off(job: Job, draft: Draft, ref: ModelRef) -> bool:
    for model in written_models(job, draft, ref.provider, ref.model):
        disabled = model.value_at("variants", ref.variant, "disabled")
        if disabled is not None:
            return disabled is True
    return False


def _generated_variants(
    job: Job, draft: Draft, ref: ModelRef, models: list[tuple[Draft, Entry]], was_v1: bool
) -> list[str] | None:
    """The variants that a model has without declaring them, or None if the files do not tell."""
    for _, model in reversed(models):
        reasoning = as_map(model.node.value_at("capabilities", "reasoning"))
        if "budget" in reasoning or "toggle" in reasoning:
            return None
        if reasoning:
            return strings(reasoning.get("effort"))
    if not models or in_catalog(ref.provider):
        return None
    _, lowest = models[0]
    compatible = is_compatible(package_of(job, draft, ref.provider, ref.model))
    if lowest.node.get("variants") or (was_v1 and compatible):
        return []
    return None
