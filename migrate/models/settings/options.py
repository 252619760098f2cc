"""What becomes of a model once the files are merged: its package, its options, and whether it is offered."""

from collections.abc import Sequence

from ...opencode.checker.readings import facts
from ...opencode.providers import catalog_packages
from . import defaults
from .lenses import Lens
from .trees import DEFINED, Setting, SettingTree, items_of

COMPATIBLE = "@ai-sdk/openai-compatible"
_MIXED = "other"
"""The catalog's word for a provider whose package differs from model to model."""
_ALSO_FROM_SETTINGS = ("user", "textVerbosity")


def split_options_as_v2(options: SettingTree, npm: object) -> dict[str, SettingTree]:
    """V2's compatibility layer goes by the package in the same entry alone."""
    parts = {"settings": SettingTree(options.origin), "body": SettingTree(options.origin)}
    for key, option in options.items():
        if npm == COMPATIBLE and key not in facts().translated_options + _ALSO_FROM_SETTINGS:
            parts["body"][key] = option
        else:
            parts["settings"][key] = option
    return parts


def named_package(layers: Sequence[SettingTree], *path: str) -> str | None:
    """The npm package that the highest file gives the provider or model at a path."""
    for layer in reversed(layers):
        if package := layer.branch("providers", *path).value("package"):
            return str(package).removeprefix("aisdk:").replace("@opencode/ai/providers/", "@ai-sdk/")
    return None


def catalog_package(provider: str) -> str | None:
    return catalog_packages().get(provider)


def with_options_as_sent(layer: SettingTree, layers: Sequence[SettingTree], lens: Lens) -> SettingTree:
    """A file's tree in which `options` holds what is sent, whether from V1's key, `settings` or `body`."""
    if not layer.branch("providers"):
        return layer
    layer = layer.with_copy_of("providers")
    for name, provider in layer.branch("providers").branches():
        shared = named_package(layers, name) or catalog_package(name) or COMPATIBLE
        for model_name, model in provider.branch("models").branches():
            package = named_package(layers, name, "models", model_name) or shared
            _gather_options(model, package, lens)
            for _, variant in model.branch("variants").branches():
                _gather_options(variant, package, lens)
    return layer


def _gather_options(holder: SettingTree, package: str, lens: Lens) -> None:
    """What stays in `settings` is never sent, and what stays in `body` is sent untranslated."""
    if "settings" not in holder and "body" not in holder:
        return
    settings, body = holder.branch("settings"), holder.branch("body")
    written_for_v1 = holder.take_branch("options")
    only_from_body = facts().body_options.get(package, {})
    for key in list(body):
        is_translated = key in (*facts().translated_options, "textVerbosity")
        if key in only_from_body or (package in (COMPATIBLE, _MIXED) and not is_translated):
            holder.put(("options", key), body.pop(key))
    for key in [key for key in settings if key not in only_from_body.values()]:
        if key != "baseURL" and (package != COMPATIBLE or _is_translated(key, lens)):
            holder.put(("options", key), settings.pop(key))
    holder.put(("options",), written_for_v1)


def _is_translated(option: str, lens: Lens) -> bool:
    if option == "textVerbosity" and lens.on_v2:
        return lens.traits.consult().sends_text_verbosity
    return option in facts().translated_options + _ALSO_FROM_SETTINGS


def settle_providers(merged: SettingTree, layers: Sequence[SettingTree], lens: Lens) -> None:
    """`layers` includes the user's own, which may name a provider's package."""
    for name, provider in merged.branch("providers").branches():
        models = provider.branch("models")
        if not lens.on_v2:
            _default_package(name, provider, layers)
            _build_on_earlier_models(models)
            defaults.take_only_text(name, provider, layers, lens)
            _use_addresses(provider)
            _hide_models(name, provider)
        package = named_package(layers, name) or catalog_package(name) or COMPATIBLE
        headers = {header.lower() for header in provider.branch("headers")}
        if package == COMPATIBLE and "authorization" in headers and not catalog_package(name):
            # V1 sent that header, and no key. Where a key remains, `key-header-replaced` says so.
            provider.branch("settings").discard("apiKey")
            provider.discard("env")
        defaults.prefer_configured_key(name, provider, lens)
        defaults.read_query(provider, lens, is_compatible=package == COMPATIBLE)
        for _, model in models.branches():
            _settle_model(model)


def _default_package(name: str, provider: SettingTree, layers: Sequence[SettingTree]) -> None:
    if named_package(layers, name) or catalog_package(name):
        return
    for _, model in provider.branch("models").branches():
        if model.origin.dialect == "v1":
            provider.put(("package",), model.origin.saying(f"aisdk:{COMPATIBLE}"))


def _build_on_earlier_models(models: SettingTree) -> None:
    earlier: dict[object, SettingTree] = {}
    for name, model in models.branches():
        base = earlier.get(str(model.value("modelID")))
        if base is not None and model.origin.dialect == "v1":
            inherited = base.copied()
            inherited.discard("name")
            models.put((name,), inherited)
        earlier[name] = model


def _use_addresses(provider: SettingTree) -> None:
    """V1 used an `api` only where no file had a `baseURL`."""
    base_url = provider.branch("settings").leaf("baseURL")
    is_overridden = base_url is not None and base_url.dialect == "v1"
    holders = [provider, *(model for _, model in provider.branch("models").branches())]
    for holder in holders:
        address = holder.take("api")
        if address and not is_overridden:
            holder.put(("settings", "baseURL"), address)


def _hide_models(name: str, provider: SettingTree) -> None:
    if blacklist := provider.take("blacklist"):
        for hidden in items_of(blacklist):
            _hide(provider, str(hidden), blacklist)
    if whitelist := provider.take("whitelist"):
        for model in provider.branch("models"):
            if model not in items_of(whitelist):
                _hide(provider, model, whitelist)
        if catalog_package(name):
            provider["whitelist"] = whitelist  # It hides models that no file names, too.


def _hide(provider: SettingTree, model: str, cause: Setting) -> None:
    provider.branch("models", model).discard("disabled")
    for key in (DEFINED, "disabled"):
        provider.put(("models", model, key), Setting(True, cause.source, cause.entry, "v1"))


def _settle_model(model: SettingTree) -> None:
    model.drop_if_false("disabled")
    variants = model.branch("variants")
    for name, variant in variants.branches():
        if variant.value("disabled") is True:
            del variants[name]
        variant.discard("disabled")
    for holder in (model, *(variant for _, variant in variants.branches())):
        options = holder.branch("options")
        if not options:
            continue
        if verbosity := options.take("textVerbosity"):
            options.put(("verbosity",), verbosity)
        for fields in facts().body_options.values():
            for field, option in fields.items():
                if value := options.take(option):
                    options.put((field,), value)
        if address := options.take("baseURL"):
            holder.put(("settings", "baseURL"), address)
