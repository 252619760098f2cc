"""Repeats the proof for the values that the placeholders in rules could have."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from ..checks.differences import is_wider
from ..checks.values import ValueChooser, Values
from ..checks.wording import folded
from ..findings import Decision, Finding
from ..models.calls import NO_SERVERS_RESOURCE, Calls, decide
from ..models.placeholders import PlaceholderUse, filled, uses_in, with_files_anchored, with_values
from ..models.v2 import read_v2
from ..setups import Setup
from ..syntax.tree import ParseError
from .permissions import prove
from .verdicts import Migration, Verdict

_MOST_CHOICES = 1500
_PlainRule = tuple[str, str, str]


def prove_for_all_values(migration: Migration) -> Verdict:
    """Raises NotProven."""
    migration = _with_setups(migration, with_files_anchored)
    verdict = prove(migration)
    # With `--keep-v1`, what V2 has lost already is reported later on, and stops nothing.
    if any(finding.kind.stops for finding in verdict.findings) and not migration.keeps_v1:
        return verdict
    found = _ValueProof(migration, verdict).findings()
    verdict.findings += found
    if any(finding.code == "placeholder-narrower" for finding in found):
        verdict.stricter = True
    return verdict


def _with_setups(migration: Migration, change: Callable[[Setup], Setup]) -> Migration:
    after = on_disk = change(migration.after)
    if migration.on_disk is not migration.after:
        on_disk = change(migration.on_disk)
    return replace(migration, before=change(migration.before), after=after, on_disk=on_disk)


class _ValueProof:
    def __init__(self, migration: Migration, verdict: Verdict) -> None:
        self.migration = migration
        self.uses = list(uses_in(migration.before))
        self.chooser = ValueChooser(migration.before, self.uses)
        self.texts = {use.text for use in (*self.uses, *uses_in(migration.after))}
        self.reported: set[tuple[str, str, _PlainRule, _PlainRule]] = set()
        for finding in verdict.findings:
            self.reported.update(map(_without_example, finding.data.decisions))

    def findings(self) -> list[Finding]:
        choices = {frozenset(choice.items()): choice for choice in self.chooser.choices()}
        if len(choices) > _MOST_CHOICES:
            return [self._unproved("The placeholders of these rules can combine in too many ways.")]
        found: list[Finding] = []
        try:
            for choice in choices.values():
                found += self._with(choice)
        except ParseError:
            return [self._unproved("The file cannot be read once its placeholders are filled in.")]
        found = folded(found, key=lambda finding: (finding.code, finding.file, finding.line, finding.field))
        return [*found, *self._limits()]

    def _unproved(self, detail: str) -> Finding:
        return Finding("placeholder-widening", *self.uses[0].rule.location, detail)

    def _limits(self) -> Iterator[Finding]:
        own = [use for use in self.uses if not use.rule.holder.source.personal]
        unknown = [use for use in own if use.placeholder in self.chooser.ordinary]
        if unknown:
            names = ", ".join(dict.fromkeys(use.placeholder for use in unknown))
            yield Finding("placeholder-rules", *unknown[0].rule.location, f"The rules depend on {names}.")

    def _with(self, choice: Values) -> Iterator[Finding]:
        values = self.chooser.ordinary | choice
        announced = self.migration.reported_as_stricter
        migration = replace(
            _with_setups(self.migration, lambda setup: with_values(setup, values)),
            reported_as_stricter={agent: _filled_rules(rules, values) for agent, rules in announced.items()},
            restated=_filled_rules(self.migration.restated, values),
            changes_anything=False,
        )
        # A finding holds for every value like this one, so its rules get their placeholders back.
        templates = {filled(text, values): text for text in self.texts}
        reported = set(self.reported)
        for finding in prove(migration).findings:
            decisions = [one for one in finding.data.decisions if _can_occur(one)]
            general = [_with_templates(one, templates) for one in decisions]
            is_new = any(_without_example(one) not in reported for one in general)
            if finding.severity == "error":
                # What the project loses by itself is not blamed on the user's own settings as well.
                reported.update(map(_without_example, general))
            if is_new or (finding.kind.stops and not finding.data.decisions):
                code = _code(finding, decisions, migration.before)
                data = finding.data._replace(decisions=tuple(dict.fromkeys((*decisions, *general))), cause="")
                yield self._finding(replace(finding, data=data), code, choice)

    def _finding(self, finding: Finding, code: str, choice: Values) -> Finding:
        condition = " and ".join(f'{placeholder} is "{value}"' for placeholder, value in choice.items())
        location = finding.file, finding.line, finding.field
        if use := self._use_to_show(choice, finding):
            location = use.rule.location
        advice = ""
        if code == finding.code:
            advice = finding.advice
        return Finding(code, *location, f"If {condition}: {finding.detail}", advice, finding.data)

    def _use_to_show(self, choice: Values, finding: Finding) -> PlaceholderUse | None:
        uses = [use for use in self.uses if use.placeholder in choice]
        for use in uses:
            if use.rule.location[:2] == (finding.file, finding.line):
                return use
        if uses:
            return uses[0]
        return None


def _filled_rules(rules: Iterable[_PlainRule], values: Values) -> set[_PlainRule]:
    return {(filled(action, values), filled(pattern, values), effect) for action, pattern, effect in rules}


def _can_occur(decision: Decision) -> bool:
    return decision.call_after != NO_SERVERS_RESOURCE.spell("", 2)


def _without_example(decision: Decision) -> tuple[str, str, _PlainRule, _PlainRule]:
    return decision.agent, decision.call_after[0], decision.rule_before, decision.rule_after


def _with_templates(decision: Decision, templates: dict[str, str]) -> Decision:
    def general(rule: _PlainRule) -> _PlainRule:
        action, pattern, effect = rule
        return templates.get(action, action), templates.get(pattern, pattern), effect

    return decision._replace(
        rule_before=general(decision.rule_before), rule_after=general(decision.rule_after)
    )


def _code(finding: Finding, decisions: Sequence[Decision], untouched: Setup) -> str:
    if finding.code == "narrower":
        return "placeholder-narrower"
    if finding.code != "widening":
        return finding.code
    if decisions and all(_is_lost_already(decision, untouched) for decision in decisions):
        return "placeholder-unproved"
    return "placeholder-widening"


def _is_lost_already(decision: Decision, untouched: Setup) -> bool:
    """Whether V2 is as wide about the call before any file is written, so that to stop saves nothing."""
    agent = read_v2(untouched.without_personal(), decision.start).agents.get(decision.agent)
    if agent is None:
        return False
    action, resource = decision.call_after
    today = decide(agent.blocks, Calls(action, action), resource, untouched.home)
    return not is_wider(today.effect, decision.rule_after[2])
