"""`enabled_providers` and `disabled_providers` become policies, of which the lowest file's win on V2."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from ...findings import FindingData
from ...masking import show
from ...opencode.providers import current_id
from ...syntax.tree import Entry, Node
from ..config_layers import always_applies_with, as_map, as_written, configs, strings
from ..fields import has_kind, set_aside_invalid
from ..job import Draft, Job

_ACTION = "provider.use"
_EFFECTS = {"enabled_providers": "allow", "disabled_providers": "deny"}
_V1_LISTS = (("enabled_providers",), ("disabled_providers",), ("experimental", "policies"))
_ANY_OTHER = "*"
"""Stands for every provider that no list names."""


class _ProviderPolicy(NamedTuple):
    draft: Draft
    entry: Entry
    resource: str
    effect: str


class _ProviderList(NamedTuple):
    draft: Draft
    entry: Entry


def translate(job: Job) -> None:
    for draft in configs(job):
        _convert_file(job, draft)
    reported: set[tuple[Entry, str]] = set()
    for start in job.setup.starts:
        _compare_versions(job, start, reported)


def _policy(resource: str, effect: str) -> Node:
    return Node.of({"action": _ACTION, "resource": resource, "effect": effect}, compact=True)


def _is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def _convert_file(job: Job, draft: Draft) -> None:
    root = draft.root
    _set_aside_idle_policies(job, draft)
    lists = []
    for path in _V1_LISTS:
        entry = root.entry_at(*path)
        if entry and (has_kind(job, draft, entry, "list") or entry.state == "live"):
            lists.append(entry)
    native = root.get("policies")
    # V2 puts these forms before the native rules, so converting only some would change their order.
    if not lists or any(entry.node.kind != "list" for entry in [*lists, native] if entry):
        return
    if native is None:
        parents = [entry.parent for entry in lists]
        holders = [member for member in root.members() if member in lists or member.node in parents]
        native = root.add("policies", [], before=holders[0])
    first = next(iter(native.node.entries), None)
    for entry in lists:
        if entry.key == "policies":
            heirs = [native.node.adopt(item, before=first) for item in entry.node.members()]
        else:
            heirs = _add_policies(job, draft, entry, native.node, first)
        entry.retire(*(heirs or [native]))


def _set_aside_idle_policies(job: Job, draft: Draft) -> None:
    """V1 ignored them and V2 obeys them. Beside anything native, they may have been written for V2."""
    policies = draft.root.entry_at("experimental", "policies")
    if policies is None or policies.node.kind != "list" or draft.personal or not job.layered_as_v1:
        return
    items = [as_map(item) for item in policies.value]
    if any(item.get("action") != _ACTION for item in items):
        return
    if any(item.get("effect") != "allow" for item in items):
        job.set_aside("idle-policies", draft, policies, why="V1 ignored it, and V2 would refuse providers.")
    else:
        job.set_aside("needless-field", draft, policies, "V1 ignored it, and it refuses no provider.")


def _add_policies(job: Job, draft: Draft, names: Entry, into: Node, before: Entry | None) -> list[Entry]:
    effect = _EFFECTS[names.key]
    added = []
    if effect == "allow":
        added.append(into.add(None, _policy("*", "deny"), before=before))
    for item in names.node.members():
        name = item.value
        if not isinstance(name, str):
            set_aside_invalid(job, draft, item)
            continue
        if _is_pattern(name):
            why = "V1 took it as a name, which matched nothing; V2 would take it as a pattern."
            job.set_aside("needless-field", draft, item, "Write it as a policy if you mean the pattern.", why)
            continue
        new_name = current_id(name)
        added.append(into.add(None, _policy(new_name, effect), before=before))
        item.retire(added[-1])
        if new_name != name:
            detail = f"{name} is now part of {new_name}, so the {effect} covers all of that provider."
            data = FindingData(name, new_name)
            job.report("provider-renamed", draft, item, detail, "Check that this is what you want.", data)
    return added


def _compare_versions(job: Job, start: str, reported: set[tuple[Entry, str]]) -> None:
    """Finds each provider that V1's lists and V2's policies decide differently in a start folder."""
    stack = job.v1_stack(start, "config")
    enabled, disabled = _highest(stack, "enabled_providers"), _highest(stack, "disabled_providers")
    if not (enabled or disabled):
        return
    own = [found for found in (enabled, disabled) if found and not found.draft.personal]
    policies = []
    for draft in reversed(job.v2_stack(start, "config")):
        policies += _policies_in(draft)
    allowed, refused = _names_in(enabled), _names_in(disabled)
    in_policies = [policy.resource for policy in policies if policy.resource != _ANY_OTHER]
    for name in dict.fromkeys([*allowed, *refused, *in_policies, _ANY_OTHER]):
        refusal = None
        if name in refused:
            refusal = disabled
        elif name not in allowed:
            refusal = enabled
        winner = _last_match(policies, name)
        if winner is None or (winner.entry, name) in reported:
            continue
        is_new = not winner.entry.field
        if refusal and winner.effect == "allow" and not (refusal.draft.personal and winner.draft.personal):
            reported.add((winner.entry, name))
            _keep_refused(job, name, refusal, winner)
        elif not refusal and winner.effect == "deny" and own and is_new:
            reported.add((winner.entry, name))
            detail = f"V1 offered {_label(name)} here; on V2 a deny in {winner.draft.source.path} wins."
            job.report("provider-closed", own[0].draft, own[0].entry, detail, data=FindingData(name))


def _label(name: str) -> str:
    if name == _ANY_OTHER:
        return "other providers"
    return show(name)


def _keep_refused(job: Job, name: str, refusal: _ProviderList, allow: _ProviderPolicy) -> None:
    label, data, path = _label(name), FindingData(name), allow.draft.source.path
    if name != _ANY_OTHER and not allow.draft.personal and always_applies_with(refusal.draft, allow.draft):
        allow.entry.parent.add(None, _policy(name, "deny"))
        detail = f"The refusal of {label} is repeated in {path}, after the allow that would win."
        job.report("settings-repeated", refusal.draft, refusal.entry, detail, data=data)
        return
    detail = f"{refusal.draft.source.path} refuses {label}, but an allow in {path} wins."
    if refusal.draft.personal:
        job.report("provider-reopened", allow.draft, allow.entry, detail, data=data)
    else:
        job.report("provider-reopened", refusal.draft, refusal.entry, detail, data=data)


def _highest(stack: list[Draft], key: str) -> _ProviderList | None:
    """V1 took the highest file's list, and no other."""
    for draft in reversed(stack):
        entry = as_written(draft).get(key)
        if entry and entry.node.kind == "list":
            return _ProviderList(draft, entry)
        if entry:
            break
    return None


def _names_in(found: _ProviderList | None) -> list[str]:
    if found is None:
        return []
    return [current_id(name) for name in strings(found.entry.value) if not _is_pattern(name)]


def _policies_in(draft: Draft) -> list[_ProviderPolicy]:
    policies = []
    for entry in draft.root.members_at("policies"):
        value = as_map(entry.value)
        if value.get("action") == _ACTION:
            policies.append(
                _ProviderPolicy(draft, entry, str(value.get("resource")), str(value.get("effect")))
            )
    return policies


def _last_match(policies: list[_ProviderPolicy], name: str) -> _ProviderPolicy | None:
    if name == _ANY_OTHER:
        name = "\0"  # No pattern that spells out a name matches this.
    for policy in reversed(policies):
        if fnmatchcase(name, policy.resource.replace("[", "[[]")):
            return policy
    return None
