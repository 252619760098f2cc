"""The calls that V2 decides otherwise than V1 did, and than it would after a plain migration."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..checks.compare import Comparer, kinds_of_call
from ..checks.differences import Difference, is_written_narrowing
from ..models.calls import Calls, decide, project
from ..models.rules import Agent, Reading, Rule
from ..opencode.patterns import matches
from ..translate.permissions.defaults import V1_PLANS
from ..translate.permissions.rules.lists import NativeRule
from .workbench import Workbench

_SCRIPTS = Calls("execute", "execute")


class Gap(NamedTuple):
    """What is wrong about one action. In its differences `before` is the goal's rule, and `after` V2's."""

    action: str
    """V2's name. Empty for MCP and custom tools."""
    differences: list[Difference]
    missing: list[NativeRule]
    """Read after all other rules, these close it."""

    @property
    def is_wider(self) -> bool:
        return any(difference.wider for difference in self.differences)


def agent_in(reading: Reading, name: str | None) -> Agent | None:
    """None names the top level, which is all that an agent without rules of its own has."""
    if name is None:
        return reading.blank
    return reading.agents.get(name)


def gaps_of(bench: Workbench, start: str, name: str | None, readings: Sequence[Reading]) -> dict[str, Gap]:
    """By action, over all `readings` of the drafts."""
    on_v1, goal = agent_in(bench.baseline_at(start), name), agent_in(bench.goal_at(start), name)
    if on_v1 is None or goal is None:
        return {}
    home = bench.job.setup.home
    found: dict[str, list[Difference]] = {}
    for reading in readings:
        agent = agent_in(reading, name)
        if agent is None:
            continue
        kinds = _kinds(bench, start, name, reading)
        from_v1 = Comparer(kinds, home).differences(on_v1, agent)
        wrong = {one.calls.v2_action for one in from_v1 if _matters(one)}
        if not bench.has_twins(name):  # The goal has the restrictions of both files.
            kinds = [calls for calls in kinds if calls.v2_action in wrong]
        if _loses_scripts(goal, agent, home):
            kinds.append(_SCRIPTS)
        for difference in Comparer(kinds, home).differences(goal, agent):
            if not _opens_v1s_plans(difference):
                found.setdefault(difference.calls.v2_action, []).append(difference)
    return {action: Gap(action, found[action], _missing(goal, found[action], home)) for action in found}


def _kinds(bench: Workbench, start: str, name: str | None, reading: Reading) -> list[Calls]:
    """Tools come first, because a rule for them can match the other actions too."""
    alone = []
    for whole in (bench.baseline_at(start), bench.goal_at(start), reading):
        agent = agent_in(whole, name)
        assert agent
        alone.append(replace(whole, agents={agent.name: agent}))
    kinds = kinds_of_call(*alone)
    if (repeats := Calls("doom_loop", "doom_loop")) not in kinds and bench.plain_needs("guard-repeats"):
        kinds.append(repeats)
    return sorted(kinds, key=lambda calls: not calls.of_tools)


def _matters(difference: Difference) -> bool:
    if difference.wider:
        return difference.exception in ("", "defaults", "no-bridge") or bool(difference.after.file)
    return is_written_narrowing(difference)


def _opens_v1s_plans(difference: Difference) -> bool:
    """V1 needs that rule beside the restored prompt, and a plain migration has no use for it."""
    return difference.agent == "plan" and difference.after.plain == V1_PLANS


def _loses_scripts(goal: Agent, agent: Agent, home: str) -> bool:
    """Some releases offer MCP tools only through `execute`."""
    wanted, present = (decide(one.blocks, _SCRIPTS, "*", home) for one in (goal, agent))
    return wanted.plain == ("execute", "*", "allow") and present.effect == "deny"


def _missing(goal: Agent, found: Iterable[Difference], home: str) -> list[NativeRule]:
    """The end of the goal's list, from the first rule that V2 does not follow."""
    found = list(found)
    calls = found[0].calls
    if calls.of_tools:
        rules = list(dict.fromkeys(project(goal.blocks, calls, home)[1]))
    else:
        rules = [rule for rule in goal.rules if _decides(rule, calls.v2_action)]
    unfollowed = {difference.before for difference in found}
    first = min((at for at, rule in enumerate(rules) if rule in unfollowed), default=0)
    rest = [NativeRule(calls.v2_action or rule.action, rule.resource, rule.effect) for rule in rules[first:]]
    return _without_overruled(rest)


def _decides(rule: Rule, action: str) -> bool:
    if not rule.file and rule.plain == ("skill", "browser", "deny"):
        return False  # V2 adds it after every written rule.
    if rule.action != action and rule.resource.startswith(("~", "$HOME")) and action != "shell":
        return False  # Under a wildcard V2 does not expand it, and under the action's name it would.
    return matches(rule.action, action)


def _without_overruled(rules: Sequence[NativeRule]) -> list[NativeRule]:
    """A map has each key once."""
    last = {rule[:2]: at for at, rule in enumerate(rules)}
    return [rule for at, rule in enumerate(rules) if last[rule[:2]] == at]
