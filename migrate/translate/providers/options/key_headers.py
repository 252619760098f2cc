"""A header in `options.headers` won over V1's key. On V2 the key takes its place."""

from ....opencode.providers import in_catalog, provider_facts
from ....syntax.tree import Entry
from ...job import Draft, Job
from ..catalog import is_compatible, package_of, written_providers


def let_written_header_win(job: Job, draft: Draft, provider: Entry) -> None:
    """The provider still has V1's keys."""
    node = provider.node
    package = package_of(job, draft, provider.key)
    wire = provider_facts().wire.get(package or "")
    if wire is None:
        return
    header = next((one for one in node.members_at("options", "headers") if one.key.lower() == wire.key), None)
    if header is None or str(header.value).removeprefix("Bearer ") == node.value_at("options", "apiKey"):
        return
    own_keys = [
        entry for entry in (node.entry_at("options", "apiKey"), node.get("env")) if entry and entry.value
    ]
    others = [layer for other, layer in written_providers(job, draft, provider.key) if other is not draft]
    has_other_key = in_catalog(provider.key) or any(
        layer.value_at("options", "apiKey") or layer.value_at("env") for layer in others
    )
    if is_compatible(package) and not has_other_key:
        for entry in own_keys:
            why = f"V1 sent the header {header.key} instead, and V2 would not."
            job.set_aside("needless-field", draft, entry, why=why)
    elif has_other_key or own_keys:
        job.report("key-header-replaced", draft, header, f"V1 sent {header.field}, and not the key.")
