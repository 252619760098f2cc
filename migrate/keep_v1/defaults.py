"""V1's prompt before an agent leaves the project, which V2 has to be told."""

from collections.abc import Sequence

from ..checks.compare import Comparer, agents_in_both
from ..checks.on_v1.decisions import changed_on_v1
from ..findings import FindingData
from ..models.calls import Calls
from ..models.held_rules import rules_in
from ..models.v1 import read_v1
from ..opencode.behaviours import V1_RULES
from ..syntax.tree import Node
from ..translate.generated.folders import CodeFolder, place_at
from ..translate.job import Draft
from ..translate.permissions.defaults import ASK_OUTSIDE, V1_PLANS, open_folders, outside_prompt
from ..translate.permissions.rules.lists import NativeRule
from . import maps
from .gaps import gaps_of
from .held_rules import as_data, fit_for_code
from .workbench import Workbench

_KEY = "external_directory"
_OPENING = 4


def restore_outside_prompt(bench: Workbench) -> None:
    job = bench.job
    starts = {draft.source.path: draft.source.place.start for draft in bench.plain.drafts}
    for finding in bench.plain.findings:
        if finding.code == "default-restored" and ASK_OUTSIDE in finding.data.rules:
            start = starts.get(finding.file) or ""
            _restore(bench, start, [NativeRule(*rule) for rule in finding.data.rules])
    is_left_to_global = _KEY not in job.restore and not (job.options.v2_defaults or job.setup.is_home_layer)
    if is_left_to_global and _lacks_prompt(bench):
        _hold_by_code(bench, "", outside_prompt(job, ""))  # There it overrides nobody's own rules.


def _lacks_prompt(bench: Workbench) -> bool:
    outside = Comparer([Calls(_KEY, _KEY, "/", "/")], bench.job.setup.home)
    for before, after in agents_in_both(bench.baseline_at(""), bench.v2_at("")[0]):
        if any(one.wider and not one.before.file for one in outside.differences(before, after)):
            return True
    return False


def _restore(bench: Workbench, start: str, prompt: list[NativeRule]) -> None:
    # In a global file the key would take the first place in every project's map, ahead of a `"*": "allow"`.
    may_write = not bench.job.setup.is_config_folder and not _held_so_far(bench, start)
    config = _write(bench, start, prompt) if may_write else None
    if config is None:
        _hold_by_code(bench, start, prompt)
        return
    detail = "V1 asked before an agent left the project."
    advice = "On both versions these rules override a teammate's global ones for outside folders."
    bench.job.report("default-restored", config, None, detail, advice, FindingData(rules=tuple(prompt)))


def _held_so_far(bench: Workbench, start: str) -> list[NativeRule]:
    """They stay as they are, since a run that sees other global settings would choose otherwise."""
    listed = CodeFolder(bench.job, place_at(bench.job.setup, start)).listed or {}
    return [NativeRule(*rule.plain) for rule in rules_in(listed.get(V1_RULES, {}).get("defaults"), "")]


def _hold_by_code(bench: Workbench, start: str, prompt: list[NativeRule]) -> None:
    so_far = _held_so_far(bench, start)
    if ASK_OUTSIDE not in so_far[:1]:
        so_far = []
    prompt = fit_for_code(list(dict.fromkeys([*so_far, *prompt, *open_folders("plans")])))
    bench.guard_data.setdefault(start, {})["defaults"] = as_data(prompt)
    for inner in bench.job.setup.starts:
        if place_at(bench.job.setup, start).applies_at(inner):
            bench.held_defaults[inner] = prompt


def _write(bench: Workbench, start: str, prompt: Sequence[NativeRule]) -> Draft | None:
    def edit() -> Draft | None:
        config = bench.job.config_at(start)
        permission = maps.permission_map(config.root)
        if not _put_first(permission, prompt):
            return None
        bench.refresh(config)
        _reopen_plans(bench, start)
        return config

    def is_good() -> bool:
        gap = gaps_of(bench, start, None, bench.v2_at(start)).get(_KEY)
        is_restored = not gap or all(one.before.plain != ASK_OUTSIDE for one in gap.differences)
        return is_restored and bench.v1_decides_as_before()

    return bench.attempt(edit, is_good)


def _put_first(permission: Node, prompt: Sequence[NativeRule]) -> bool:
    """So that every written rule still overrides it."""
    entry = permission.get(_KEY) or permission.add(_KEY, {}, before=next(iter(permission.entries), None))
    # A later run knows the prompt by its first rules.
    if entry.node.kind != "map" or any(entry.node.get(rule.resource) for rule in prompt[:_OPENING]):
        return False
    first = next(iter(entry.node.entries), None)
    for rule in prompt:
        if not entry.node.get(rule.resource):
            entry.node.add(rule.resource, rule.effect, before=first)
    return True


def _reopen_plans(bench: Workbench, start: str) -> None:
    """Each version keeps a folder open for `plan`, and a written prompt outranks that."""
    plan, goal = bench.v2_at(start)[0].agents.get("plan"), bench.goal_at(start).agents.get("plan")
    if plan is None or goal is None:
        return
    setup = bench.current()
    closed = [
        one.before.plain for one in changed_on_v1(bench.v1_at(start), read_v1(setup, start), setup.home)
    ]
    kept = [rule.plain for rule in goal.rules if rule.file]
    rules = [rule for rule in (V1_PLANS, *open_folders("plans")) if rule in closed or rule in kept]
    if rules and (place := bench.last_definition(plan, start)):
        _put_first(maps.permission_map(place[1]), rules)
        bench.refresh(place[0])
