"""Turns groups of differences into findings: one example in words, and all of them as data."""

from collections.abc import Iterable

from ..findings import Decision, Finding, FindingData
from ..masking import mask_text
from ..models.calls import expanded
from ..models.rules import Location, Rule, Version
from ..setups import Setup
from .differences import Difference
from .groups import DifferenceGroup, rule_to_show
from .wording import main_file, names, past_verb, present_verb


class DifferenceReporter:
    """For one start folder. `versions` are those in which the earlier and the later reading spell calls."""

    def __init__(self, setup: Setup, start: str, versions: tuple[Version, Version] = (1, 2)) -> None:
        self._setup = setup
        self._start = start
        self._versions = versions

    def finding(
        self, code: str, group: DifferenceGroup, detail: str, advice: str = "", cause: str = ""
    ) -> Finding:
        data = self.data(group.differences)._replace(cause=cause)
        return Finding(code, *self._location(group.example), detail, advice, data)

    def described(
        self, code: str, group: DifferenceGroup, advice: str = "", *, then: str = "V1", now: str = "V2"
    ) -> Finding:
        """A finding that says what each side decides, and by which rule. `then` and `now` name the sides."""
        before, after = group.example.before, group.example.after
        call = group.example.example(self._setup.home)
        if before.native and then == "V1":
            earlier = f"This rule {present_verb(before.effect)} {call}"
        else:
            earlier = f"{then} {past_verb(before.effect)} {call} ({before.where})"
        later = f"{now} {present_verb(after.effect)} it ({after.where})"
        statement = f"{earlier}, and {later}, for {names(group.agents)}"
        detail = f"{statement}."
        if self._start:
            detail = f"{statement}, started in {self._start}."
        # Masked, since two findings that differ only in a secret read alike.
        return self.finding(code, group, detail, advice, cause=mask_text(statement))

    def missed_skill(self, code: str, group: DifferenceGroup) -> Finding:
        rule, folder = group.example.before, group.example.text
        detail = f'{rule} misses the skill that V2 knows by its folder, "{folder}" ({names(group.agents)}).'
        advice = "Rename that folder to the skill's `name`, or write the folder's name in the rule."
        data = self.data(group.differences)._replace(name=group.example.old_text, new_name=folder)
        return Finding(code, *rule.location, detail, advice, data)

    def data(self, differences: Iterable[Difference]) -> FindingData:
        return FindingData(decisions=tuple(map(self._decision, differences)))

    def _location(self, difference: Difference) -> Location:
        rule = rule_to_show(difference)
        if rule.file:
            return rule.location
        return main_file(self._setup), 1, None

    def _decision(self, difference: Difference) -> Decision:
        earlier, later = self._versions
        return Decision(
            agent=difference.agent,
            start=self._start,
            call_before=difference.calls.spell(difference.old_text or difference.text, earlier),
            call_after=difference.calls.spell(difference.text, later),
            rule_before=self._as_matched(difference.before, earlier),
            rule_after=self._as_matched(difference.after, later),
        )

    def _as_matched(self, rule: Rule, version: Version) -> tuple[str, str, str]:
        if rule.native:
            version = 2
        return rule.action, expanded(rule, version, self._setup.home), rule.effect
