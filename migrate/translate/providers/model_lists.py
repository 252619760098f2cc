"""A provider's `blacklist` and `whitelist` become `disabled: true` on its models.

Only code can hide the models that no file of the project names.
"""

from ...opencode.providers import in_catalog, provider_facts
from ...syntax.tree import Entry, Node
from ..config_layers import has_placeholder, start_of, strings
from ..fields import has_kind
from ..generated.needs import keep_written
from ..job import Draft, Job
from .catalog import package_of, written_providers


def convert_model_lists(job: Job, draft: Draft, provider: Entry) -> None:
    blacklist, whitelist = provider.node.get("blacklist"), provider.node.get("whitelist")
    if blacklist and has_kind(job, draft, blacklist, "list"):
        _retire_list(job, draft, blacklist, _disable(provider.node, strings(blacklist.value)))
    if whitelist and has_kind(job, draft, whitelist, "list"):
        _convert_whitelist(job, draft, provider, whitelist)


def _convert_whitelist(job: Job, draft: Draft, provider: Entry, whitelist: Entry) -> None:
    listed = strings(whitelist.value)
    personal_first = sorted(
        written_providers(job, draft, provider.key), key=lambda pair: not pair[0].personal
    )
    is_only_personal: dict[str, bool] = {}
    for other, node in personal_first:
        for model in node.members_at("models"):
            if model.key not in listed:
                is_only_personal[model.key] = other.personal
    heirs = _disable(provider.node, [name for name, personal in is_only_personal.items() if not personal])
    heirs += _disable_in_inner_folders(job, draft, provider.key, listed)
    has_other_models = in_catalog(provider.key) or any(is_only_personal.values())
    if not has_other_models and package_of(job, draft, provider.key):
        _retire_list(job, draft, whitelist, heirs)
    elif _keep_by_code(job, draft, provider.key, whitelist):
        detail = f"{whitelist.field} moves to v1-bridge/behaviours/behaviours.json."
        job.report("whitelist-kept", draft, whitelist, detail)
        whitelist.retire()
    else:
        job.set_aside("models-not-hidden", draft, whitelist, why="The provider's other models come back.")


def _keep_by_code(job: Job, draft: Draft, provider: str, whitelist: Entry) -> bool:
    listed = strings(whitelist.value)
    # The list of a retired provider would also hide the models of the one that it has joined.
    is_retired = any(whitelist.field.endswith(f".{name}.whitelist") for name in provider_facts().retired)
    if is_retired or any(map(has_placeholder, listed)):
        return False
    return keep_written(job, "guard-model-whitelist", draft, whitelist, {provider: listed})


def _disable_in_inner_folders(job: Job, draft: Draft, provider: str, listed: list[str]) -> list[Entry]:
    """The list also hid the models that an inner folder adds, unless another list replaced it there."""
    flags = []
    for inner in job.own("config"):
        entry = inner.root.entry_at("providers", provider)
        if entry is None or start_of(inner) == start_of(draft):
            continue
        holders = [other for other, node in written_providers(job, inner, provider) if node.get("whitelist")]
        if holders[:1] == [draft]:
            added = [
                model.key for model in entry.node.members_at("models") if model.field.startswith("provider.")
            ]
            flags += _disable(entry.node, [name for name in added if name not in listed])
    return flags


def _disable(provider: Node, names: list[str]) -> list[Entry]:
    """Returns the `disabled` entries of these models."""
    flags = []
    for name in names:
        models = provider.ensure("models")
        if models.kind != "map":
            break
        model = models.ensure(name, Node.of({}, compact=True))
        if model.kind != "map":
            continue
        flag = model.get("disabled") or model.add("disabled", True)
        if flag.value is False:
            flag.assign(True)
        flags.append(flag)
    return flags


def _retire_list(job: Job, draft: Draft, entry: Entry, heirs: list[Entry]) -> None:
    if heirs:
        entry.retire(*heirs)
    else:
        job.set_aside("needless-field", draft, entry, "It hides no model.")
