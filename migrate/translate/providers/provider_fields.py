"""`provider` becomes `providers`, and V1 keys inside a native provider are finished too."""

from ...models.shapes import judge
from ...opencode.providers import RetiredProvider, current_id, in_catalog, provider_facts
from ...opencode.releases import v2_releases
from ...opencode.translator.fields import row_for
from ...syntax.tree import Entry, Node, Placeholder
from ..config_layers import configs
from ..fields import apply_rows, drop_if_emptied, has_kind, leave_in_v1_form, merge, move, shown
from ..finding_names import findings_about
from ..job import Draft, Job
from .catalog import is_compatible, named_package, package_of
from .catalog_changes import report_revived_models
from .model_fields import convert_address, convert_model
from .model_layers import complete_models
from .model_lists import convert_model_lists
from .options.idle import settle_provider_options
from .options.key_headers import let_written_header_win
from .options.queries import convert_query
from .options.unkept import report_unkept_options
from .repeated_notes import folded, with_cause
from .v1_defaults import keep_models_text_only, keep_verbosity_unsent, let_configured_key_win

_COPIED_AS_THEY_ARE = (".options.", ".limit.", ".cost.", ".headers.", ".variants.")


def translate(job: Job) -> None:
    first = len(job.findings)
    for draft in configs(job):
        _convert_file(job, draft)
    complete_models(job)
    for draft in job.own("config"):
        for provider in draft.root.members_at("providers"):
            with findings_about(job, provider.key):
                let_configured_key_win(job, draft, provider)
                keep_models_text_only(job, draft, provider)
                keep_verbosity_unsent(job, draft, provider)
                report_unkept_options(job, draft, provider)
                report_revived_models(job, draft, provider)
    for draft in configs(job):
        for provider in draft.root.members_at("providers"):
            with findings_about(job, provider.key):
                convert_model_lists(job, draft, provider)
                _report_if_dropped(job, draft, provider)
    job.findings[first:] = folded(job.findings[first:])


def _convert_file(job: Job, draft: Draft) -> None:
    native, legacy = draft.root.get("providers"), draft.root.get("provider")
    for provider in draft.root.members_at("providers"):
        if provider.node.kind == "map":
            with findings_about(job, provider.key):
                _convert_keys(job, draft, provider)
    if legacy and has_kind(job, draft, legacy, "map") and (not native or native.node.kind == "map"):
        _convert_v1_map(job, draft, legacy, native)


def _report_if_dropped(job: Job, draft: Draft, provider: Entry) -> None:
    faults = judge(provider, "provider").faults
    if not faults:
        return
    entry, what = faults[0]
    if not entry.line:
        entry = provider
    detail = f"{entry.field} {what}, so V2 drops {provider.key}."
    job.report("provider-dropped", draft, entry, detail, "Correct the value.")


def _convert_v1_map(job: Job, draft: Draft, legacy: Entry, native: Entry | None) -> None:
    providers = []
    for provider in legacy.node.members():
        with findings_about(job, provider.key):
            if _is_convertible(job, draft, provider):
                providers.append(provider)
    if native is None and providers == legacy.node.members():
        legacy.key = "providers"
        native = legacy
    elif native is None and providers:
        native = draft.root.add("providers", {}, before=legacy)
    if native is None:
        return
    # A retired id goes last, so that it finds the entry which has its new id.
    providers.sort(key=lambda provider: provider.key in provider_facts().retired)
    for provider in providers:
        with findings_about(job, provider.key):
            _move_provider(job, draft, provider, native.node)
    if native is not legacy:
        drop_if_emptied(legacy)


def _move_provider(job: Job, draft: Draft, provider: Entry, into: Node) -> None:
    name = current_id(provider.key)
    retired = provider_facts().retired.get(provider.key)
    twin = into.get(name)
    if twin is provider:
        twin = None
    if twin and retired and retired.variable:
        why = f"V2 knows it only as {name}, which this file defines too."
        job.set_aside("provider-renamed", draft, provider, "Define it under an id of your own.", why)
        return
    _convert_keys(job, draft, provider)
    address = provider.node.entry_at("settings", "baseURL")
    if address and any(name in release.providers_with_own_addresses for release in v2_releases()):
        job.report("address-bypassed", draft, address, f"V1 sent every model of {name} to this address.")
    if retired and retired.model_package:
        _move_package_to_models(job, draft, provider.node, retired)
    elif retired:
        _keep_retired_address(job, draft, provider, retired)
    elif twin is None:
        _spell_out_defaults(job, draft, provider)
    if twin:
        merge(job, draft, provider, twin)
    else:
        move(job, draft, provider, into, name)


def _is_convertible(job: Job, draft: Draft, provider: Entry) -> bool:
    if not has_kind(job, draft, provider, "map"):
        return False
    for entry in provider.node.walk():
        if not isinstance(entry.node.value, Placeholder):
            continue
        copied = any(part in entry.field.removeprefix(provider.field) for part in _COPIED_AS_THEY_ARE)
        reshaped = entry.key == "disabled" or entry.field.endswith(f".variants.{entry.key}")
        if reshaped or not copied:
            leave_in_v1_form(job, draft, entry)
            return False
    return True


def _convert_keys(job: Job, draft: Draft, provider: Entry) -> None:
    node = provider.node
    options = node.get("options")
    if options and has_kind(job, draft, options, "map"):
        convert_query(job, draft, provider)
        let_written_header_win(job, draft, provider)
        settle_provider_options(job, draft, provider.key, options)
        _convert_options(job, draft, node, options)
    if api := node.get("api"):
        convert_address(job, draft, provider.key, api, node)
    apply_rows(job, draft, node, "provider.*", skip=["models"])
    for model in node.members_at("models"):
        if model.node.kind != "map":
            continue
        first = len(job.findings)
        entries = {entry.field: entry for entry in model.node.walk()}
        with findings_about(job, f"{provider.key}/{model.key}"):
            convert_model(job, draft, provider.key, model)
        job.findings[first:] = [with_cause(finding, provider, entries) for finding in job.findings[first:]]


def _convert_options(job: Job, draft: Draft, provider: Node, options: Entry) -> None:
    for entry in options.node.members():
        found = row_for("provider.*.options", entry.key)
        if entry.key == "headers":
            provider.adopt(entry, after=options)
            twins = [other for other in provider.entries if other.key == "headers" and other is not entry]
            if twins:
                merge(job, draft, entry, twins[0])
        elif entry.key == "setCacheKey":
            move(job, draft, entry, provider, "compatibility", "supportsPromptCacheKey", before=options)
        elif entry.key == "includeUsage" and entry.value is False:
            move(job, draft, entry, provider, "compatibility", "streamUsage", before=options)
        elif entry.key == "baseURL" and entry.value == "":
            job.set_aside("needless-field", draft, entry, "V1 took an empty address for none.")
        elif found and found.none:
            job.set_aside("no-equivalent", draft, entry, found.none)
        elif found and found.inert:
            job.report("inert-field", draft, entry, f"{shown(entry)} stays, and has no effect.", found.inert)
    if settings := provider.get("settings"):
        merge(job, draft, options, settings)
    else:
        options.key = "settings"
        drop_if_emptied(options)


def _spell_out_defaults(job: Job, draft: Draft, provider: Entry) -> None:
    """V1 fell back on the compatible package, and that package sent the output limit as `max_tokens`."""
    node, name = provider.node, provider.key
    if node.members_at("models") and not in_catalog(name) and not named_package(job, draft, name):
        after_name = [entry for entry in node.members() if entry.key != "name"]
        node.add("package", f"aisdk:{provider_facts().default_package}", before=after_name[0])
    if node.get("package") or node.entry_at("settings", "baseURL"):
        _keep_max_tokens(node, package_of(job, draft, name))
    if not node.entry_at("compatibility", "maxTokensField"):
        for model in node.members_at("models"):
            if model.node.get("package"):
                _keep_max_tokens(model.node, package_of(job, draft, name, model.key))


def _keep_max_tokens(node: Node, package: str | None) -> None:
    if not is_compatible(package):
        return
    holder = node.get("compatibility")
    if holder is None:
        anchor = node.get("package") or node.get("settings")
        holder = node.add("compatibility", Node.of({}, compact=True), after=anchor)
    if holder.node.kind == "map" and not holder.node.get("maxTokensField"):
        holder.node.add("maxTokensField", "max_tokens")


def _move_package_to_models(job: Job, draft: Draft, provider: Node, retired: RetiredProvider) -> None:
    """The provider that takes over has another package."""
    own = provider.get("package")
    package = retired.model_package
    if own:
        package = own.value
    heirs = []
    for model in provider.members_at("models"):
        if model.node.kind == "map" and not model.node.get("package"):
            heirs.append(model.node.add("package", package))
    if own and heirs:
        own.retire(*heirs)
    elif own:
        job.set_aside("needless-field", draft, own, "V2 sets this package on each model by itself.")


def _keep_retired_address(job: Job, draft: Draft, provider: Entry, retired: RetiredProvider) -> None:
    """V1 built the address from a variable that the provider which takes over does not know."""
    node = provider.node
    for item in node.members_at("env"):
        if item.value == retired.variable:
            job.set_aside("needless-field", draft, item, "V2 would take its value for the API key.")
    if is_compatible(named_package(job, draft, provider.key)) and not node.entry_at("settings", "baseURL"):
        node.ensure("settings").add("baseURL", retired.url)
