"""Builds a call for each written restriction that can win, and for each allowed exception to one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from ..checks.compare import compare, kinds_of_call
from ..checks.differences import Difference
from ..checks.search import winning_examples
from ..models.calls import READ_RESOURCE, Calls, decide
from ..models.rules import STRICTNESS, Rule, Version, is_internal
from ..models.v1 import identity
from ..models.v2 import read_v2
from ..opencode.patterns import matches_plain
from ..opencode.releases import Release
from ..run.verifications import Trial
from ..setups import Setup
from .expectations import Expectations, strictness

_winning_examples = lru_cache(maxsize=64)(winning_examples)  # most agents add nothing to most actions


class Trials:
    """`subject` is what OpenCode is given: the written set-up itself, or what a migration makes of it."""

    def __init__(
        self,
        written: Setup,
        subject: Setup,
        start: str,
        samples: Mapping[str, str],
        release: Release | None = None,
    ) -> None:
        """`samples` has, for some actions, a resource with which a real call is possible.

        The reading of `release`, by default the newest, says which further calls are worth a try.
        """
        planned = subject is not written
        self.start = start
        self.written = Expectations(written, start, as_meant=not planned)
        self.planned = None
        if planned:
            self.planned = Expectations(subject, start, as_meant=True)
        self._skills = {identity(s): s.name for s in subject.sources if s.kind == "skill"}
        self._home = written.home
        self.on_v2 = read_v2(subject, start, release)
        agents = self.written.reading.agents
        self._samples = {action: [resource] for action, resource in samples.items()} | {
            "subagent": [name for name, agent in agents.items() if agent.mode != "primary"],
            "skill": list(self._skills),
        }

    def build(self, version: Version = 2) -> list[Trial]:
        kinds = kinds_of_call(self.written.reading, self.on_v2)
        trials: dict[tuple[str, str, str], Trial] = {}
        for agent, calls, text, rule in self._cases(kinds):
            action, resource = calls.spell(text, version)
            if action == "skill" and version == 2 and not rule.native:
                resource = self._skills.get(resource, resource)  # V2 knows a skill by its folder
            if expected := self._expected(agent, calls, text, rule):
                trial = Trial(
                    agent, action, resource, expected, str(rule), rule.file or "", rule.line, self.start
                )
                trials.setdefault((agent, action, resource), trial)
        return sorted(trials.values(), key=lambda trial: (trial.agent, trial.file, trial.line or 0))

    def _cases(self, kinds: Sequence[Calls]) -> Iterator[tuple[str, Calls, str, Rule]]:
        agents = [name for name in self.written.reading.agents if not is_internal(name)]
        for agent in agents:
            yield from ((agent, *case) for case in self._winners(self.written, agent, kinds))
        for agent, calls, text in self._suspects(agents):
            rule = self.written.decide(agent, calls, text)
            if rule.file and strictness(rule) and self._can_occur(calls, rule):
                yield agent, calls, text, rule
        # The restrictions that the migration adds or wakes. Their lines do not exist yet.
        for agent in agents:
            if self.planned and agent in self.planned.reading.agents:
                for calls, text, rule in self._winners(self.planned, agent, kinds):
                    before = self.written.decide(agent, calls, text)
                    if strictness(rule) and (not before.file or strictness(rule) > strictness(before)):
                        yield agent, calls, text, rule._replace(line=None)

    def _suspects(self, agents: Sequence[str]) -> Iterator[tuple[str, Calls, str]]:
        """A rule may be dead for only some of its calls, so those that look dead on V2 are tried too."""
        for difference in compare(self.written.reading, self.on_v2, self._home):
            if difference.wider and not difference.exception:
                yield difference.agent, difference.calls, self._natural_text(difference)
        renamed = [name for name, folder in self._skills.items() if name != folder]
        yield from ((agent, Calls("skill", "skill"), name) for agent in agents for name in renamed)

    def _natural_text(self, difference: Difference) -> str:
        """A call as a model would make it, if one shows the same difference."""
        calls, before = difference.calls, difference.before
        for pattern in (before.resource.removeprefix(calls.v1_prefix), f"{difference.text}*"):
            for text in self._texts(calls, pattern):
                if self.written.decide(difference.agent, calls, text) == before and self._is_dead(
                    difference, text
                ):
                    return text
        return difference.text

    def _is_dead(self, difference: Difference, text: str) -> bool:
        blocks = self.on_v2.agents[difference.agent].blocks
        return decide(blocks, difference.calls, text, self._home) == difference.after

    def _winners(
        self, expectations: Expectations, agent: str, kinds: Sequence[Calls]
    ) -> Iterator[tuple[Calls, str, Rule]]:
        found: dict[tuple[str, Rule], tuple[Calls, str, Rule]] = {}
        for calls in kinds:
            for rules in expectations.lists(agent, calls):
                if not any(rule.file for _, rule in rules):
                    continue
                decisions = tuple((pattern, rule.effect) for pattern, rule in rules)
                # Backwards, because `rm *` has two patterns, of which the second gives the better example.
                examples = _winning_examples(decisions, calls.excluded)
                for at, shortest in sorted(examples.items(), reverse=True):
                    pattern, rule = rules[at]
                    if not rule.file or (calls.v2_action, rule) in found or not self._can_occur(calls, rule):
                        continue
                    for text in (*self._texts(calls, pattern), shortest.strip() or shortest, shortest):
                        if expectations.decide(agent, calls, text) == rule:
                            found[calls.v2_action, rule] = calls, text, rule
                            break
        restricted = {action for action, rule in found if strictness(rule)}
        return (case for (action, _), case in found.items() if action in restricted)

    def _texts(self, calls: Calls, pattern: str) -> Iterator[str]:
        """Calls as a model would make them, which can also be made for real."""
        filled = re.sub(r"\*+", "probe", pattern).replace("?", "x")
        if calls.v2_action == "external_directory":
            filled = f"{filled.removesuffix('/probe')}/*"
        samples = (one.removeprefix(calls.v2_prefix) for one in self._samples.get(calls.v2_action, ()))
        for text in (*samples, filled):
            if matches_plain(pattern, text) and not any(matches_plain(no, text) for no in calls.excluded):
                yield text

    def _can_occur(self, calls: Calls, rule: Rule) -> bool:
        """Without an MCP server there is no resource to read, unless a rule names one."""
        named = rule.resource.startswith("mcp:") or rule.action == READ_RESOURCE
        return calls.v2_action != READ_RESOURCE or named or bool(self.on_v2.servers)

    def _expected(self, agent: str, calls: Calls, text: str, rule: Rule) -> str | None:
        """A migration may narrow, and may differ where the promise makes an exception. It reports both."""
        if rule.effect not in STRICTNESS:
            return None
        if self.planned and agent in self.planned.reading.agents:
            after = self.planned.decide(agent, calls, text)
            if after.effect != rule.effect and (
                strictness(after) > strictness(rule) or Difference(agent, calls, text, rule, after).exception
            ):
                return after.effect
        return rule.effect
