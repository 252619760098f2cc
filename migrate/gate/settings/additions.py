"""What a migration may add to the settings, because V2 has to be told what V1 did by itself."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...checks.settings import SettingChange, Settings, agree
from ...findings import Finding
from ...models.settings.trees import DEFINED, Setting, SettingPath
from .excuses import Pointer

TODO_TOOL = ("experimental", "todo")
_INSTRUCTION_FALLBACKS = ("CLAUDE.md", "CONTEXT.md", "~/.claude/CLAUDE.md")
_GENERATED_THINKING = {("none", "disabled"), ("thinking", "adaptive")}
_REASONING = ("capabilities", "reasoning")


def spells_out_v1(change: SettingChange, before: Settings, findings: Iterable[Finding]) -> bool:
    path = change.path
    if path[0] == "providers" and path[4:6] == _REASONING:
        return _is_generated_reasoning(change, before)
    if path[::2] == ("agents", "system") and change.before and change.after:
        # The prompt included the very file whose body V2 takes.
        is_body = change.after.entry is None
        return is_body and change.before.value == f"{{file:{change.after.source.path}}}"
    if path[::2] == ("servers", "url") and change.before and change.after:
        old, new = str(change.before.value), str(change.after.value)
        is_same_server = old.endswith("/sse") and new == f"{old.removesuffix('/sse')}/mcp"
        announced = [finding.data.name for finding in findings if finding.code == "mcp-address-updated"]
        return is_same_server and path[1] in announced
    if change.before is not None or change.after is None:
        return False
    if path[0] == "instructions":
        is_announced = any(finding.code == "instructions-kept" for finding in findings)
        return is_announced and path[1] in _INSTRUCTION_FALLBACKS
    if path == TODO_TOOL:
        return change.after.value is True and any(finding.code == "todo-tool-kept" for finding in findings)
    if path[0] != "providers":
        return False
    if path[4:] == ("options", "verbosity"):
        return change.after.value is None  # It says no more than its absence did.
    if path[-2:] == ("compatibility", "maxTokensField"):
        return change.after.value == "max_tokens"
    if len(path) > 6 and path[4] == "variants" and _reasons_as_v1(path, before):
        if path[6] == DEFINED:
            return path[5] in dict(_GENERATED_THINKING)
        return path[-2:] == ("thinking", "type") and (path[5], str(change.after.value)) in _GENERATED_THINKING
    return False


def _reasons_as_v1(path: SettingPath, before: Settings) -> bool:
    flag = before.get((*path[:4], *_REASONING, "supported"))
    return flag is not None and flag.dialect == "v1"


def _is_generated_reasoning(change: SettingChange, before: Settings) -> bool:
    """The variants generated from V1's `reasoning` are not modelled, but the flag may not flip."""
    if not _reasons_as_v1(change.path, before):
        return False
    if change.path[-1] == "supported":
        return change.after is None
    return change.before is None


def bridged_plugins(found: Sequence[SettingChange]) -> Iterator[SettingPath]:
    """The bridge's wrappers, and for each the plugin with the same options that it stands, or stood, for."""
    plugins = [change for change in found if change.path[0] == "plugins"]
    wrappers = [change for change in plugins if "v1-bridge/" in change.path[1]]
    for wrapper in wrappers:
        if wrapper.before is None:
            yield wrapper.path
        for plugin in plugins:
            is_wrapped = wrapper.before is None and plugin.after is None
            is_unwrapped = wrapper.after is None and plugin.before is None and plugin not in wrappers
            if (is_wrapped and agree(plugin.before, wrapper.after)) or (
                is_unwrapped and agree(wrapper.before, plugin.after)
            ):
                plugins.remove(plugin)
                yield from (plugin.path, wrapper.path)
                break


def carried_sampling(before: Settings, after: Settings, found: Iterable[Pointer]) -> Iterator[SettingPath]:
    """The variants and aliases of `--carry-sampling`, as far as they hold what the agent ran with."""
    carried = [pointer for pointer in found if pointer.finding.code == "sampling-carried"]
    if not carried:
        return
    values: dict[str, dict[str, object]] = {}
    for path, setting in before.items():
        if path[0] == "agents" and path[2] == "options" and any(_holds(p, setting) for p in carried):
            values.setdefault(path[1], {})[".".join(path[3:])] = setting.value
    for agent, own_values in values.items():
        yield from _carrier(agent, own_values, before, after)


def _holds(pointer: Pointer, setting: Setting) -> bool:
    if pointer.entry is None or pointer.finding.file != setting.source.path:
        return False
    return setting.entry is pointer.entry or setting.entry in pointer.entry.node.walk()


def _carrier(
    agent: str, own_values: Mapping[str, object], before: Settings, after: Settings
) -> Iterator[SettingPath]:
    old_model, old_variant = _model_of(agent, before)
    new_model, new_variant = _model_of(agent, after)
    if new_model[:2] != old_model[:2]:
        return
    base, carrier, choice = old_model, new_model, "model"
    if new_model == old_model:
        base, carrier = (*old_model, "variants", old_variant), (*old_model, "variants", new_variant)
        choice = "variant"
    held = {
        path[len(carrier) :]: setting for path, setting in after.items() if path[: len(carrier)] == carrier
    }
    if (*carrier, DEFINED) in before or not held:
        return
    if _sends_all(held, own_values, before, base):
        yield from [(*old_model[:2], DEFINED), (*old_model, DEFINED), ("agents", agent, choice)]
    for rest, setting in held.items():
        # The base is compared in its own right, and may have gained other agents' variants.
        is_copy = agree(setting, after.get((*base, *rest))) or agree(setting, before.get((*base, *rest)))
        is_sampling = rest[0] in ("options", "body") and setting.value in own_values.values()
        is_label = rest in ((DEFINED,), ("name",), ("compatibility", "maxTokensField"))
        if is_copy or is_sampling or is_label or (rest, setting.value) == (("modelID",), old_model[3]):
            yield (*carrier, *rest)


def _sends_all(held: Settings, own: Mapping[str, object], before: Settings, base: SettingPath) -> bool:
    """An option of the agent's variant beat the agent's own on V1."""
    sent = [setting.value for setting in held.values()]
    overridden = {path[-1] for path in before if path[: len(base)] == base}
    return all(value in sent or key.rpartition(".")[2] in overridden for key, value in own.items())


def _model_of(agent: str, settings: Settings) -> tuple[SettingPath, str]:
    """The path of an agent's model, and its variant."""
    model, variant = (_text(settings.get(("agents", agent, key))) for key in ("model", "variant"))
    provider, _, name = model.partition("/")
    return ("providers", provider, "models", name), variant


def _text(setting: Setting | None) -> str:
    if setting is None:
        return ""
    return str(setting.value)
