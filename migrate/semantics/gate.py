"""Proves a migration on its output, and says what is not as it was in V1.

The project must be no wider than V1 by itself, for any teammate; otherwise nothing is written. It is then
compared once more together with this user's own layers, and what those lose is reported.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from ..findings import Finding
from ..setups import Setup
from .baseline import read_baseline
from .blanket import blanket_allows
from .calls import LIST_RESOURCES, READ_RESOURCE
from .compare import (
    Difference,
    compare,
    differences,
    is_internal,
    is_written_narrowing,
    kinds_of_call,
    strictest,
)
from .idle import unreal_actions, written_rules
from .limits import limits
from .personal import is_restored_default, overrides_natively, v1_would_keep
from .rules import Agent, Reading, Rule
from .skills import renamed_skills
from .v2 import distinct_readings, read_v2
from .wording import as_native, describe, grouped, main_file, names, place_of, totals, without_repeats


@dataclass
class Migration:
    before: Setup
    after: Setup
    """With every file translated."""
    on_disk: Setup
    """As it will really be, where some files may not be written."""
    first: bool
    restore: Collection[str]
    chose_v2_defaults: bool
    reported_as_stricter: Collection[tuple[str, str, str]]
    changes_anything: bool


@dataclass
class Verdict:
    findings: list[Finding] = field(default_factory=list)
    agents: set[str] = field(default_factory=set)
    rules: set[Rule] = field(default_factory=set)
    stricter: bool = False
    unrestored: bool = False
    limits: dict[str, None] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        outcome = "no wider than V1, and stricter where reported" if self.stricter else "same decisions as V1"
        if self.unrestored:
            outcome += ", apart from V2's defaults"
        if any(finding.code.startswith(("global-", "held-back")) for finding in self.findings):
            outcome += " (the project by itself)"
        text = f"{totals(len(self.agents), len(self.rules))}: {outcome}"
        return f"{text}; no rule can cover {' or '.join(self.limits)}" if self.limits else text


def prove(migration: Migration) -> Verdict:
    """Raises NotProven."""
    verdict = Verdict()
    for start in migration.before.starts:
        _Proof(migration, verdict, start).run()
    verdict.findings = without_repeats(verdict.findings)
    return verdict


class _Proof:
    def __init__(self, migration: Migration, verdict: Verdict, start: str) -> None:
        self.migration = migration
        self.verdict = verdict
        self.start = start
        self.home = migration.before.home
        self.somewhere = main_file(migration.before)

    def run(self) -> None:
        migration, verdict, start = self.migration, self.verdict, self.start
        alone = read_baseline(migration.before.without_personal(), start)
        in_context = any(source.personal for source in migration.before.sources + migration.on_disk.sources)
        baseline = read_baseline(migration.before, start) if in_context else alone
        results = list(distinct_readings(migration.after.without_personal(), start).values())
        for result in results:
            self._project_alone(alone, result, baseline)
        if in_context or migration.on_disk is not migration.after:
            results = list(distinct_readings(migration.on_disk, start).values())
            for result in results:
                self._in_context(baseline, result)
        for result in results:
            verdict.findings += self._agents_and_commands(baseline, result)
        verdict.agents.update(name for name in results[0].agents if not is_internal(name))
        verdict.rules.update(written_rules(results[0]))
        if migration.changes_anything:
            self._against_today(results[0])
            verdict.findings += (*blanket_allows(baseline), *self._conflicts(alone))
            verdict.findings += unreal_actions(migration.before, alone, as_errors=False)
            for name, finding in limits(migration.before, alone, start):
                verdict.limits[name] = None
                verdict.findings.append(finding)

    def _report(self, code: str, found: list[Difference], *, advice: str = "", then: str = "V1") -> None:
        for difference, agents in grouped(found):
            detail = describe(difference, agents, self.home, self.start, then=then)
            place = place_of(difference, self.somewhere)
            self.verdict.findings.append(
                Finding(code, *place, detail, advice.replace("RULE", as_native(difference)))
            )

    def _is_unrestored_default(self, difference: Difference) -> bool:
        if difference.before.resource == "*" and difference.calls.v2_action == "subagent":
            return not self.migration.first
        return (
            "plan" if difference.calls.v2_action == "subagent" else "external_directory"
        ) not in self.migration.restore

    def _project_alone(self, baseline: Reading, result: Reading, in_context: Reading) -> None:
        wider, narrower = [], []
        for difference in compare(baseline, result, self.home):
            exception = difference.exception
            if difference.agent in in_context.disabled and not baseline.agents[difference.agent].definitions:
                continue  # An entry for it would revive it.
            if not difference.wider:
                narrower += [] if exception and exception != "defaults" else [difference]
            elif not exception or (exception == "defaults" and not self._is_unrestored_default(difference)):
                wider.append(difference)
        self._report("widening", wider)
        self._report_narrower("narrower", narrower)
        if in_context is baseline:
            self._defaults(baseline, result)
        for name, (source, switch) in baseline.disabled.items():
            if name in result.agents and switch.key == "disable":
                detail = f"V1 had the agent {name} switched off, and V2 would run it."
                self.verdict.findings.append(
                    Finding("widening", source.path, switch.line, switch.field, detail)
                )

    def _report_narrower(self, code: str, narrower: list[Difference]) -> None:
        written = list(filter(is_written_narrowing, narrower))
        self.verdict.stricter |= bool(written)
        known = self.migration.reported_as_stricter
        self._report(
            code,
            [
                d
                for d in written
                if (d.calls.v2_action, *d.after[1:3]) not in known and d.after[:3] not in known
            ],
        )

    def _defaults(self, baseline: Reading, result: Reading) -> None:
        left = [d for d in compare(baseline, result, self.home) if d.wider and d.exception == "defaults"]
        self.verdict.unrestored |= bool(left)
        if self.migration.chose_v2_defaults:
            return
        code = "default-left-to-global" if self.migration.first else "maybe-v1"
        for difference, agents in grouped(left):
            detail = (
                f"V2 allows {difference.example(self.home)} for {names(agents)}, which V1's defaults did not."
            )
            if difference.before.file is None and difference.after.file is None:
                self.verdict.findings.append(Finding(code, self.somewhere, 1, None, detail))
                return

    def _in_context(self, baseline: Reading, result: Reading) -> None:
        migration = self.migration
        found = [*compare(baseline, result, self.home), *renamed_skills(migration.on_disk, baseline, result)]
        by_code: dict[str, list[Difference]] = {}
        for difference in found:
            if difference.wider and not difference.exception and (code := self._blame(difference, baseline)):
                by_code.setdefault(code, []).append(difference)
        for code, same in by_code.items():
            self._report(
                code,
                same,
                advice="If you want it here, add RULE to the project." if code == "global-overridden" else "",
            )
        personal = [
            d
            for d in found
            if not d.wider and d.exception in ("", "defaults") and (d.after.personal or d.before.personal)
        ]
        self._report_narrower("global-narrower", personal)
        self._defaults(baseline, result)

    def _blame(self, difference: Difference, baseline: Reading) -> str | None:
        """Why a call is wider with the user's own layers, or with files that may not be written."""
        migration, before, after = self.migration, difference.before, difference.after
        agent = baseline.agents[difference.agent]
        if migration.on_disk is not migration.after and not (before.personal or after.personal):
            today = read_v2(migration.before, self.start).agents.get(agent.name)
            was_wide = (
                today
                and strictest(today, difference.calls, difference.text, self.home).effect == after.effect
            )
            return "held-back" if was_wide else "widening"
        if is_restored_default(before):
            return None
        if after.personal or (
            not after.file and not any(not source.personal for source, _ in agent.definitions)
        ):
            return "global-unmigrated"
        if overrides_natively(difference, agent):
            return "global-overridden" if v1_would_keep(difference, agent) else None
        return "global-cancelled"

    def _agents_and_commands(self, baseline: Reading, result: Reading) -> Iterator[Finding]:
        for name, agent in baseline.agents.items():
            if not any(not source.personal for source, _ in agent.definitions):
                continue
            now = result.agents.get(name)
            if now is None:
                yield Finding("agent-lost", *agent.where, f"V2 has no agent {name}.")
            elif now.mode != agent.mode and (self.migration.first or now.mode != "primary"):
                yield Finding(
                    "agent-differs",
                    *agent.where,
                    f"{name} had the mode {agent.mode} in V1, and has {now.mode} in V2.",
                )
            elif (
                agent.prompt
                and now.prompt != agent.prompt
                and self.migration.first
                and "{file:" not in agent.prompt
            ):
                yield Finding(
                    "agent-differs",
                    *agent.where,
                    f"V2 takes the prompt of {name} from another file than V1 did.",
                )
        for name, (source, switch) in baseline.disabled.items():
            if (
                source.personal
                and name in result.agents
                and not all(s.personal for s, _ in result.agents[name].definitions)
            ):
                code = "global-cancelled" if self.migration.first else "global-overridden"
                detail = f"It switches off the agent {name}, and the project's entry revives it on V2."
                advice = (
                    ""
                    if self.migration.first
                    else "If you want it off here, add `disabled: true` to the project's entry."
                )
                yield Finding(code, source.path, switch.line, switch.field, detail, advice)
        for name, source in baseline.commands.items():
            if name not in result.commands and not source.personal:
                yield Finding("command-lost", source.path, 1, None, f"V2 has no command {name}.")

    def _against_today(self, result: Reading) -> None:
        today = read_v2(self.migration.before, self.start)
        wider = [d for d in compare(today, result, self.home) if d.wider and d.exception != "data-folders"]
        self._report(
            "wider-than-today",
            [d for d in wider if d.calls.v2_action not in (READ_RESOURCE, LIST_RESOURCES)],
            then="Until now V2",
        )

    def _conflicts(self, baseline: Reading) -> Iterator[Finding]:
        """Calls that a half-migrated project's two forms of rules decide differently."""
        kinds = kinds_of_call(baseline)
        found: list[Difference] = []
        for agent in (
            agent for agent in baseline.agents.values() if agent.also and not is_internal(agent.name)
        ):
            found += differences(
                Agent(agent.name, "primary", agent.also),
                Agent(agent.name, "primary", agent.blocks),
                kinds,
                self.home,
            )
        for difference, agents in grouped(found):
            old, native = difference.before, difference.after
            detail = f"For {difference.example(self.home)} this says {old.effect}, and {native.where} says {native.effect} ({names(agents)})."
            yield Finding("rules-conflict", *place_of(difference, self.somewhere), detail)
