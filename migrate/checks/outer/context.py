"""Definitions and settings that differ because the versions read other files around a project."""

from collections.abc import Callable, Iterator

from ...findings import Finding, FindingData
from ...models.calls import Calls, decide
from ...models.paths.outside_files import real_parents
from ...models.rules import Agent, Reading
from ...models.stacks import identity, v1_stack, v2_stack
from ...opencode.patterns import matches
from ...setups import Setup, Source
from ..compare import compare, strictest
from ..differences import Difference, is_wider, is_written_narrowing
from ..groups import grouped
from ..reporting import DifferenceReporter
from ..wording import change_of_agent, names

_SPAWNING = Calls("task", "subagent")
_PROVED_KEYS = ("$schema", "permission", "permissions", "tools", "agent", "agents", "mode")
_RENAME = "Run `ocmigrate --global`, or rename the file to the agent's `name`."


def _has_no_exception(widening: Difference) -> bool:
    return not widening.exception


class ContextCheck:
    """`before` is the set-up that the baseline was read from, and `after` that of V2's reading."""

    def __init__(
        self,
        before: Setup,
        after: Setup,
        start: str,
        counts: Callable[[Difference], bool] = _has_no_exception,
    ) -> None:
        self.counts = counts
        """Whether a wider call is to be reported."""
        self.home = before.home
        self.parents = real_parents(before)
        self.before = before
        self.after = after
        self.start = start
        self.reporter = DifferenceReporter(before, start)
        on_v2 = [source for source in v2_stack(after, start) if source.kind != "skill"]
        self.misnamed = [source for source in on_v2 if _is_misnamed_agent(source)]
        paths_on_v1 = {source.path for source in v1_stack(after, start)}
        paths_on_v2 = {source.path for source in on_v2}
        self.only_on_v2 = [source for source in on_v2 if _is_new_to_v2(source, paths_on_v1)]
        self.only_on_v1 = [
            source for source in v1_stack(after, start) if source.personal and source.path not in paths_on_v2
        ]

    def findings(self, baseline: Reading, result: Reading) -> Iterator[Finding]:
        for source in self.misnamed:
            yield from self._renamed_agent(source, baseline, result)
        yield from _rebuilt_agents(baseline, result)
        yield from self._agents_from_above(result)
        yield from self._agents_left_behind(baseline, result)
        if self.only_on_v1 or self.only_on_v2:
            from .one_version import settings_findings  # Few set-ups need it.

            yield from settings_findings(self.after, self.start, self.only_on_v1, self.only_on_v2)
        yield from self._settings_that_both_read()
        for source in self.only_on_v2:
            if what := _unproved_content(source):
                detail = f"V2 reads this file here, and V1 did not. It {what}."
                yield Finding("read-by-one-version", source.path, 1, None, detail)
        for source in self.only_on_v1:
            if what := _unproved_content(source):
                detail = f"V1 read this file here, and V2 does not. It {what}."
                yield Finding("read-by-one-version", source.path, 1, None, detail)

    def _settings_that_both_read(self) -> Iterator[Finding]:
        """The global folder has `--global` to speak for it."""
        unread = {source.path for source in self.only_on_v1}
        outer = [source for source in v1_stack(self.before, self.start) if _has_outer_settings(source)]
        outer = [source for source in outer if source.path not in unread]
        if outer:
            from .both_versions import unmigrated_settings  # Few set-ups need it.
            from .one_version import without

            before, after = without(self.before, self.only_on_v1), without(self.after, self.only_on_v2)
            yield from unmigrated_settings(before, after, self.start, outer)

    def _agents_from_above(self, result: Reading) -> Iterator[Finding]:
        touched = []
        for name, agent in result.agents.items():
            if any(source.place.is_above_git_root for source, _ in agent.definitions):
                touched.append(name)
        if touched:
            detail = f"Here V2 also builds {names(touched)} from files above the git root, and V1 did not."
            advice = "Move those definitions, or define the agents in full in this repository."
            yield Finding("outer-agent-differs", ".", None, None, detail, advice)

    def _agents_left_behind(self, baseline: Reading, result: Reading) -> Iterator[Finding]:
        """Those with a definition that V2 does not read here."""
        unread = {source.place for source in self.only_on_v1 if source.name != "config.json"}
        advice = "Move the definition to a folder that V2 reads here."
        for name, agent in baseline.agents.items():
            left = [source for source, _ in agent.definitions if source.place in unread]
            if not left:
                continue
            now = result.agents.get(name)
            if now is None:
                detail = f"V2 does not read this file here, and has no agent {name}."
                yield Finding("agent-lost", left[0].path, 1, None, detail, advice, FindingData(name))
            elif (now.mode, now.prompt) != (agent.mode, agent.prompt):
                detail = f"V2 does not read this file here, and gives {name} another mode or prompt."
                yield Finding("agent-differs", left[0].path, 1, None, detail, advice, FindingData(name))

    def _renamed_agent(self, source: Source, baseline: Reading, result: Reading) -> Iterator[Finding]:
        old_name, new_name = identity(source), source.name
        if new_name not in result.agents:
            return
        data = FindingData(old_name, new_name)
        if old_name in baseline.disabled:
            detail = f"The agent {old_name} is switched off, and V2 runs it as {new_name}."
            yield Finding("global-unmigrated", source.path, 1, None, detail, _RENAME, data)
        if old_name not in baseline.agents:
            return
        if source.place.kind != "global":
            detail = f"V1 called this agent {old_name}, and V2 calls it {new_name}."
            advice = "Run ocmigrate on the folder that holds the file, or rename it to the agent's `name`."
            yield Finding("outer-agent-differs", source.path, 1, None, detail, advice, data)
        as_it_was = Reading({old_name: baseline.agents[old_name]}, {}, servers=baseline.servers)
        as_it_is = Reading({old_name: result.agents[new_name]}, {}, servers=result.servers)
        compared = list(compare(as_it_was, as_it_is, self.home, self.parents))
        for name, agent in baseline.agents.items():
            now = result.agents.get({old_name: new_name}.get(name, name))
            if now:
                compared += self._spawned_otherwise(agent, now, old_name, new_name)
        narrower = [difference for difference in compared if _is_noticeably_narrower(difference)]
        for group in grouped(narrower):
            yield self.reporter.described("global-narrower", group, _RENAME)
        found = [difference for difference in compared if difference.wider and self.counts(difference)]
        for group in grouped(found):
            rule, call = group.example.before, group.example.example(self.home)
            detail = f"V2 calls the agent {old_name} {new_name}, and is wider for {call} ({rule.where})."
            yield self.reporter.finding("global-unmigrated", group, detail, _RENAME)

    def _spawned_otherwise(self, old: Agent, new: Agent, old_name: str, new_name: str) -> list[Difference]:
        before = strictest(old, _SPAWNING, old_name, self.home)
        after = decide(new.blocks, _SPAWNING, new_name, self.home)
        written_for_v2 = before.native and matches(before.resource, new_name)
        is_wider_than_written = before.file and is_wider(before.effect, after.effect)
        if not written_for_v2 and (is_wider_than_written or is_wider(after.effect, before.effect)):
            return [Difference(old.name, _SPAWNING, new_name, before, after, old_name)]
        return []


def _is_noticeably_narrower(difference: Difference) -> bool:
    return not difference.wider and (bool(difference.after.file) or is_written_narrowing(difference))


def _rebuilt_agents(baseline: Reading, result: Reading) -> Iterator[Finding]:
    """Those that other layers alone define. The global folder has `--global` to speak for it."""
    for name, agent in baseline.agents.items():
        now = result.agents.get(name)
        if agent.is_own or now is None:
            continue
        detail = change_of_agent(agent, now)
        outer = [source for source, _ in agent.definitions if source.place.kind != "global"]
        if not detail or not outer:
            continue
        places = {source.place for source, _ in (*agent.definitions, *now.definitions)}
        code = "outer-agent-differs"
        if len(places) > 1 or outer[-1].place.is_variable:
            code = "agent-differs"  # No run on one folder mends it.
        advice = ""
        if outer[-1].place.is_variable:
            advice = "Write the agent's `mode` in the variable, and set each field in one place only."
        paths = [outer[-1].path]
        if code == "outer-agent-differs":  # Each of the folder's definitions has that effect by itself.
            paths = list(dict.fromkeys(source.path for source in outer))
        for path in paths:
            yield Finding(code, path, 1, None, detail, advice, FindingData(name))


def _is_misnamed_agent(source: Source) -> bool:
    if not source.personal or source.place.is_above_git_root or source.kind not in ("agent", "mode"):
        return False
    return identity(source) != source.name


def _has_outer_settings(source: Source) -> bool:
    if not source.personal or source.place.kind == "global":
        return False
    if source.kind != "config":
        return source.kind == "command"
    return any(entry.key not in _PROVED_KEYS for entry in source.document.root.members())


def _is_new_to_v2(source: Source, paths_on_v1: set[str]) -> bool:
    place = source.place
    return (place.is_above_git_root or place.is_managed) and source.path not in paths_on_v1


def _unproved_content(source: Source) -> str:
    """What a source holds besides rules, which are compared call by call."""
    if source.kind != "config":
        return f"defines the {source.kind} {source.name}"
    if source.place.is_variable:
        return ""
    keys = [entry.key for entry in source.document.root.members() if entry.key not in _PROVED_KEYS]
    for key in ("agent", "agents", "mode"):
        keys += [f"{key}.{entry.key}" for entry in source.document.root.members_at(key)]
    if keys:
        return f"sets {', '.join(keys)}"
    return ""
