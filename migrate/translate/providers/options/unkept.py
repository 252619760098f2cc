"""Options that are carried over, and with which V2 still sends another request."""

from ....findings import FindingData
from ....opencode.providers import provider_facts
from ....syntax.tree import Entry, Node
from ...config_layers import is_number
from ...job import Draft, Job
from ..catalog import V1_OUTPUT_CAP, named_package, package_of


def report_unkept_options(job: Job, draft: Draft, provider: Entry) -> None:
    for model in provider.node.members_at("models"):
        if not model.field.startswith("provider."):
            continue  # It was written for V2.
        name = f"{provider.key}/{model.key}"
        options = _settings_of(model.node)
        if provider.key in provider_facts().choose_endpoint and not named_package(
            job, draft, provider.key, model.key
        ):
            if any(entry.key != "reasoningEffort" for node in options for entry in node.members()):
                detail = f"V2 may call {name} at another endpoint, and without these options or variants."
                job.report("copilot-options", draft, model, detail, data=FindingData(name))
        elif package_of(job, draft, provider.key, model.key) == "@ai-sdk/anthropic":
            _report_thinking_in_limit(job, draft, model, name, options)


def _settings_of(model: Node) -> list[Node]:
    """Its own, and those of each variant."""
    holders = [model, *(variant.node for variant in model.members_at("variants"))]
    return [settings.node for holder in holders if (settings := holder.get("settings"))]


def _report_thinking_in_limit(job: Job, draft: Draft, model: Entry, name: str, options: list[Node]) -> None:
    """V1 added the budget for thinking to the limit of the answer."""
    limit = model.node.value_at("limit", "output")
    budgets = [node.value_at("thinking", "budgetTokens") for node in options]
    budget = max(filter(is_number, budgets), default=0)
    if not is_number(limit) or not budget:
        return
    asked_for = min(min(limit, V1_OUTPUT_CAP) + budget, provider_facts().largest_output_with_a_budget)
    if asked_for > limit:
        detail = f"With thinking, V1 asked {name} for up to {asked_for:,} tokens, and V2 asks for {limit:,}."
        job.report("thinking-in-limit", draft, model, detail, data=FindingData(name))
