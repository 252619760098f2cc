"""A carrier is the model variant, or alias of a model, through which V2 sends an agent's sampling values."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ...opencode.providers import in_catalog, provider_facts
from ...syntax.tree import Entry, Node
from ..config_layers import as_map, configs, copied, has_placeholder, merged, start_of
from ..job import Draft, Job
from .catalog import ModelRef, is_custom, model_entries, package_of, split_options, variants_in
from .model_users import ModelUser
from .withheld_sampling import ModelInUse, withheld_values

_NEEDS_A_MODEL = "Give the agent a `model`, and pass --carry-sampling."


class AgentValues(NamedTuple):
    """What an agent gave the model on V1."""

    sampling: dict[str, object]
    options: dict[str, object]


@dataclass(eq=False, repr=False)
class Carrier:
    """One for an agent, or the reason why there can be none."""

    source: Draft
    """The file whose spelling of `{file:}` paths the definition has."""
    parts: dict[str, object] = field(default_factory=dict)
    """The `settings` and `body` that V1 sent for the agent's own keys."""
    withheld: dict[str, str] = field(default_factory=dict)
    """The keys that V1 did not send, each with the reason."""
    obstacle: str = ""
    """Why it cannot be written."""
    definition: dict[str, object] = field(default_factory=dict)
    result: ModelRef = field(default=ModelRef("", "", ""))
    """What the agent's `model` becomes."""
    is_alias: bool = False
    home: Draft | None = None
    """The project's file that defines the model."""

    @property
    def label(self) -> str:
        if self.is_alias:
            return f"A model {self.result.without_variant}"
        if self.result.model:
            return f"A variant of {self.result.without_variant}"
        return "A model variant"

    def write(self, job: Job, agent_file: Draft) -> ModelRef:
        target = self.home or job.config_at(start_of(agent_file))
        definition = copied(self.definition, self.source, target)
        models = target.root.ensure("providers").ensure(self.result.provider).ensure("models")
        if self.is_alias:
            models.add(self.result.model, definition)
        else:
            variants = models.ensure(self.result.model).ensure("variants", [])
            variants.add(None, Node.of(definition, compact=True))
        return self.result


class _AgentModel:
    """What the files say about an agent's model, with `{file:}` paths as the agent's file spells them."""

    def __init__(self, job: Job, draft: Draft, ref: ModelRef) -> None:
        self.ref = ref
        self.package = package_of(job, draft, ref.provider, ref.model)
        self.has_custom_provider = is_custom(job, draft, ref.provider)
        self.entries: list[tuple[Draft, Entry]] = model_entries(job, draft, ref)
        self.value = merged(*(copied(entry.value, other, draft) for other, entry in self.entries))
        self.capabilities = as_map(self.value.get("capabilities"))
        self.variants: list[object] = []
        for other, entry in self.entries:
            self.variants += [copied(item.value, other, draft) for item in entry.node.members_at("variants")]
        self.declared = [as_map(item) for item in self.variants if as_map(item).get("id") == ref.variant]
        """The declarations of the agent's variant."""
        self.is_custom = self.has_custom_provider and bool(self.entries)

    def in_use(self, package: str, agent_options: dict[str, object]) -> ModelInUse:
        options = merged(self.value.get("settings"), self.value.get("body"), agent_options)
        for variant in self.declared:
            options = merged(options, merged(variant.get("settings"), variant.get("body")))
        generated_variant = self.ref.variant
        if self.declared:
            generated_variant = ""
        model_id = str(self.value.get("modelID", self.ref.model))
        takes_temperature = self.capabilities.get("temperature")
        return ModelInUse(model_id, package, self.is_custom, takes_temperature, options, generated_variant)


def find_carrier(
    job: Job, agent: ModelUser, ref: ModelRef | None, values: AgentValues, used_with_variant: set[str]
) -> Carrier:
    """`used_with_variant` holds the models that some agent or command uses with a variant."""
    carrier = Carrier(agent.draft, obstacle=_NEEDS_A_MODEL)
    name = re.sub(r"[^\w.-]", "-", agent.name)
    model, package = None, None
    if ref:
        model = _AgentModel(job, agent.draft, ref)
        package = model.package
    if model and package and package in provider_facts().wire:
        carrier.withheld = withheld_values(model.in_use(package, values.options), values.sampling)
    sampling = {key: value for key, value in values.sampling.items() if key not in carrier.withheld}
    carrier.parts = merged(_in_body(sampling, package), split_options(values.options, package))
    if model is None or has_placeholder(str(model.ref)):
        carrier.definition = {"id": name, **carrier.parts}
        return carrier

    for draft, _ in model.entries:
        if not draft.personal:
            carrier.home = draft
    if _needs_alias(model, used_with_variant):
        _define_alias(job, carrier, model, name)
    else:
        _define_variant(carrier, model, name)
    if _copies_personal_settings(carrier, model):
        carrier.obstacle = "It would hold a copy of your personal settings for the model."
        carrier.definition = merged({"id": name}, carrier.parts)
        if carrier.is_alias:
            carrier.definition = merged({"modelID": model.ref.model}, carrier.parts)
    else:
        names_are_known = package in provider_facts().wire or bool(package and not sampling)
        carrier.obstacle = _obstacle(job, model, names_are_known=names_are_known)
    return carrier


def _in_body(sampling: dict[str, object], package: str | None) -> dict[str, object]:
    """Sampling values at the place where the package puts them in a request."""
    paths = {}
    if wire := provider_facts().wire.get(package or ""):
        paths = {"temperature": wire.temperature, "top_p": wire.top_p}
    parts: dict[str, object] = {}
    for key, value in sampling.items():
        nested = value
        for step in reversed(paths.get(key, key).split(".")):
            nested = {step: nested}
        parts = merged(parts, {"body": nested})
    return parts


def _needs_alias(model: _AgentModel, used_with_variant: set[str]) -> bool:
    reasons = "reasoning" in model.capabilities
    if model.ref.variant:
        # A new variant cannot build on a generated one, whose settings only OpenCode knows.
        generates = reasons or not model.has_custom_provider
        return not model.declared or (generates and model.ref.variant in provider_facts().generated_variants)
    # Declaring the first variant of a custom model takes its generated ones from whoever uses them.
    is_bare = "variants" not in model.value and not reasons
    return is_bare and model.is_custom and model.ref.without_variant in used_with_variant


def _define_variant(carrier: Carrier, model: _AgentModel, name: str) -> None:
    taken = {str(as_map(variant).get("id")) for variant in model.variants}
    taken.update(provider_facts().generated_variants)
    carrier.result = model.ref._replace(variant=_unused(name, taken))
    identity = {"id": carrier.result.variant}  # It comes first, and replaces that of the declared variant.
    carrier.definition = merged(identity, carrier.parts, *model.declared, identity)


def _define_alias(job: Job, carrier: Carrier, model: _AgentModel, name: str) -> None:
    """An alias inherits from the catalog, but not from the files, so it repeats what they say."""
    ref = model.ref
    taken: set[str] = set()
    for draft in configs(job):
        taken.update(entry.key for entry in draft.root.members_at("providers", ref.provider, "models"))
    carrier.is_alias = True
    carrier.result = ref._replace(model=_unused(f"{ref.model}-{name}", taken))
    carrier.definition = merged({"modelID": ref.model}, model.value, carrier.parts)
    carrier.definition["name"] = f"{model.value.get('name', ref.model)} ({name})"
    if model.variants:
        carrier.definition["variants"] = model.variants


def _copies_personal_settings(carrier: Carrier, model: _AgentModel) -> bool:
    personal = [entry for draft, entry in model.entries if draft.personal]
    return any(carrier.is_alias or variants_in(entry, model.ref.variant) for entry in personal)


def _obstacle(job: Job, model: _AgentModel, *, names_are_known: bool) -> str:
    ref = model.ref
    if not model.entries and not in_catalog(ref.provider):
        return "No file here defines that model."
    if not names_are_known:
        return "Check the names that this provider expects, and write it by hand."
    for draft in configs(job):
        is_in_v1_form = draft.root.entry_at("provider", ref.provider) and not draft.personal
        if is_in_v1_form or not _can_hold_variant(draft.root, ref):
            return f"The provider in {draft.source.path} must be converted first."
    return ""


def _can_hold_variant(node: Node, ref: ModelRef) -> bool:
    for key in ("providers", ref.provider, "models", ref.model):
        entry = node.get(key)
        if entry is None:
            return True
        if entry.node.kind != "map":
            return False
        node = entry.node
    variants = node.get("variants")
    return variants is None or variants.node.kind == "list"


def _unused(name: str, taken: set[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}-{number}"
    return candidate
