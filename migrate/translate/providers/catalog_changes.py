"""Models that V2 treats otherwise because of what a catalog says, and not of what the files say."""

from ...findings import FindingData
from ...opencode.translator.stock import catalog_facts
from ...syntax.tree import Entry
from ..config_layers import start_of
from ..job import Draft, Job
from .catalog import ModelRef, model_entries


def report_revived_models(job: Job, draft: Draft, provider: Entry) -> None:
    """V1 hid a deprecated model whatever the files defined. V2 takes their entry for a model of its own."""
    for model in provider.node.members_at("models"):
        is_deprecated = model.key in catalog_facts().deprecated.get(provider.key, ())
        if is_deprecated and model.field.startswith("provider.") and not draft.had_key(model.node, "status"):
            name = f"{provider.key}/{model.key}"
            detail = (
                f"V1 hid {name}, which its catalog calls deprecated. V2 offers it, since it is defined here."
            )
            job.report("model-revived", draft, model, detail, data=FindingData(name))


def report_other_temperature(job: Job, draft: Draft, temperature: Entry, ref: ModelRef | None) -> None:
    """`ref` is the agent's own model, if it has one."""
    ref = ref or _default_model(job, draft)
    if ref is None:
        return
    for version, by_provider in catalog_facts().other_temperature.items():
        if ref.model not in by_provider.get(ref.provider, ()):
            continue
        if any(
            model.node.entry_at("capabilities", "temperature") for _, model in model_entries(job, draft, ref)
        ):
            return
        name = ref.without_variant
        detail = f"The catalogs built into V1 and {version} differ on whether {name} is sent a temperature."
        job.report("catalog-temperature", draft, temperature, detail, data=FindingData(name))


def _default_model(job: Job, draft: Draft) -> ModelRef | None:
    for other in reversed(job.v2_stack(start_of(draft), "config")):
        if entry := other.root.get("model"):
            return ModelRef.parse(entry.value)
    return None
