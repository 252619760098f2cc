"""`queryParams`, which V2 does not send for the OpenAI-compatible package, move into the address.

Where no single address can hold them they stay, and generated code sends them.
"""

from ....opencode.providers import in_catalog
from ....syntax.tree import Entry, Node
from ...config_layers import as_written, configs, has_placeholder
from ...generated.asking import try_to_keep
from ...job import Draft, Job
from ..catalog import is_compatible, package_of

_ENDPOINT = "/chat/completions"


def convert_query(job: Job, draft: Draft, provider: Entry) -> None:
    """The provider still has V1's keys."""
    query = provider.node.entry_at("options", "queryParams")
    if query is None or not is_compatible(package_of(job, draft, provider.key)):
        return
    if query.value == {}:
        job.set_aside("needless-field", draft, query, "It adds nothing to the address.")
        return
    address = provider.node.entry_at("options", "baseURL") or provider.node.get("api")
    if not (address and _is_plain(address, query) and _has_one_endpoint(job, draft, provider)):
        if query.node.kind == "map" and try_to_keep(job, "provider-query", draft, {provider.key: True}):
            return
        advice = f"Give each model a `settings.baseURL` that ends in {_ENDPOINT}?NAME=VALUE#."
        job.set_aside("no-equivalent", draft, query, advice, "V2 adds no query for this package.")
        return
    from urllib.parse import urlencode  # Few set-ups have a query.

    # V2 appends the endpoint to the text of the address. After a `#` that is never sent.
    address.assign(f"{address.value.rstrip('/')}{_ENDPOINT}?{urlencode(query.value)}#")
    query.retire(address)
    job.report("query-in-address", draft, query, f"{query.field} moves into the address of {provider.key}.")


def _is_plain(address: Entry, query: Entry) -> bool:
    """What a placeholder stands for cannot be encoded for an address."""
    if type(address.value) is not str or not address.value or {"?", "#"} & set(address.value):
        return False
    if query.node.kind != "map":
        return False
    for name, value in query.value.items():
        if type(value) is not str or has_placeholder(name + value):
            return False
    return True


def _has_one_endpoint(job: Job, draft: Draft, provider: Entry) -> bool:
    """Whether all its models use this address and this package, whichever files apply."""
    if in_catalog(provider.key) or _has_model_of_its_own_way(provider.node):
        return False
    for other in configs(job):
        for key in ("provider", "providers"):
            twin = as_written(other).entry_at(key, provider.key)
            is_this_entry = other is draft and key == "provider"
            if twin and not is_this_entry and _names_endpoint(twin.node):
                return False
    return True


def _names_endpoint(provider: Node) -> bool:
    for holder in ("options", "settings"):
        if provider.entry_at(holder, "baseURL") or provider.entry_at(holder, "queryParams"):
            return True
    if provider.get("api") or _has_model_of_its_own_way(provider):
        return True
    package = provider.value_at("npm") or provider.value_at("package")
    return bool(package) and not is_compatible(str(package).removeprefix("aisdk:"))


def _has_model_of_its_own_way(provider: Node) -> bool:
    models = [model.node for model in provider.members_at("models")]
    return any(model.get("provider") or model.get("package") for model in models)
