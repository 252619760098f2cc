"""What V1 did by itself, spelt as the native settings that make V2 do the same."""

import re
from collections.abc import Sequence

from ...opencode.providers import in_catalog
from .lenses import Lens
from .trees import Setting, SettingTree

DIRECT_TOOLS = "(direct tools)"
"""Marks a server that some file defines in V1's form."""
_TODO_TOOL = r"(?<!: )(?<!: [\"'])(?<!:\")\btodowrite\b(?![\"']?\s*:)"
_ADDRESS_WITH_QUERY = r"([^?#]*)/chat/completions\?([^#]*)#"


def _as_on_v1(cause: Setting, value: object) -> Setting:
    return Setting(value, cause.source, cause.entry, "v1")


def offer_tools_directly(server: SettingTree, lens: Lens) -> None:
    mark = server.take(DIRECT_TOOLS)
    if mark and not lens.v2_defaults:
        server.put(("codemode",), _as_on_v1(mark, False))


def prefer_configured_key(name: str, provider: SettingTree, lens: Lens) -> None:
    key = provider.branch("settings").leaf("apiKey")
    variables = provider.leaf("env")
    is_written_for_v2 = variables is not None and variables.dialect == "native"
    if key and key.dialect == "v1" and not lens.on_v2 and not is_written_for_v2:
        provider["env"] = _as_on_v1(key, [])
    if provider.value("env") == [] and not in_catalog(name):
        del provider["env"]  # Such a provider has no variables to begin with.


def take_only_text(name: str, provider: SettingTree, layers: Sequence[SettingTree], lens: Lens) -> None:
    """`layers` includes the user's own, which may say what a model takes."""
    if in_catalog(name) or lens.v2_defaults:
        return
    for model_name, model in provider.branch("models").branches():
        written = [layer.branch("providers", name, "models").get(model_name) for layer in layers]
        entries = [entry for entry in written if isinstance(entry, SettingTree)]
        if any("input" in entry.branch("capabilities") for entry in entries):
            continue
        for entry in entries:
            if entry.origin.dialect == "v1" and not entry.origin.source.personal:
                model.put(("capabilities", "input"), _as_on_v1(entry.origin, ["text"]))


def read_query(provider: SettingTree, lens: Lens, *, is_compatible: bool) -> None:
    """For the compatible package V2 sends a query only from the address, up to a `#`."""
    settings = provider.branch("settings")
    query = settings.get("queryParams")
    if not is_compatible:
        return
    if isinstance(query, SettingTree) and (lens.on_v2 or query.origin.dialect != "v1"):
        del settings["queryParams"]
    address = settings.leaf("baseURL")
    if address is None:
        return
    parts = re.fullmatch(_ADDRESS_WITH_QUERY, str(address.value))
    if parts:
        from urllib.parse import parse_qsl  # Few set-ups have a query.

        settings["baseURL"] = address = address.saying(parts[1])
        for key, value in parse_qsl(parts[2], keep_blank_values=True):
            settings.put(("queryParams", key), address.saying(value))
    if isinstance(address.value, str):
        settings["baseURL"] = address.saying(address.value.rstrip("/"))


def offer_todo_tool(merged: SettingTree, lens: Lens) -> None:
    """V1 always had the tool. Its loss counts where a prompt or a template names it."""
    if lens.on_v2 or not lens.all_v1 or lens.v2_defaults:
        return
    for section, key in (("agents", "system"), ("commands", "template")):
        for _, definition in merged.branch(section).branches():
            text = definition.leaf(key)
            if text and "todowrite" in str(text.value) and re.search(_TODO_TOOL, str(text.value)):
                merged.put(("experimental", "todo"), _as_on_v1(text, True))
                return
