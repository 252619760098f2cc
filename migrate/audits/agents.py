"""What V2 makes of the agents and their rules as they stand, against what the files say."""

from collections.abc import Iterator, Sequence

from ..checks.compare import compare
from ..checks.differences import Difference, is_as_written_for_v2, is_written_narrowing
from ..checks.groups import grouped
from ..checks.limits import needed_guards, start_folder_limit
from ..checks.outer.context import ContextCheck
from ..checks.personal import is_restored_default, overrides_natively, remedy, v1_would_keep
from ..checks.renames import missed_by_name
from ..checks.reporting import DifferenceReporter
from ..checks.wording import standing_for
from ..findings import Finding
from ..models.baseline import read_baseline
from ..models.rules import Reading, written_rules
from ..models.v2 import distinct_readings
from ..opencode.behaviours import FILE_PATTERNS, REPEATS, SHELL_PATHS, behaviours
from ..opencode.permissions import permission_facts
from ..setups import Setup
from .definitions import definition_findings
from .rules.blanket_allows import blanket_allows
from .rules.ineffective_rules import hidden_rules, unreal_actions


class Audit:
    """One start folder. Unless the files `may_be_v1`, V2's own defaults are taken to be what is wanted."""

    def __init__(self, setup: Setup, start: str, *, may_be_v1: bool) -> None:
        self.setup = setup
        self.start = start
        self.may_be_v1 = may_be_v1
        self.baseline = read_baseline(setup, start)
        self.readings = distinct_readings(setup, start)

    def findings(self) -> Iterator[Finding]:
        """Raises NotProven."""
        (_, newest), *older = self.readings.items()
        found = self._on_release(newest, "V2")
        for version, reading in older:
            found = _with_what_is_new(found, self._on_release(reading, f"V2 {version}"))
        yield from found
        yield from unreal_actions(self.setup, newest, as_errors=True)
        yield from self._cancelled_restrictions(newest, found)
        yield from self._unguarded(newest)
        yield from _without_a_form(newest)

    def _unguarded(self, reading: Reading) -> Iterator[Finding]:
        """V1 rules that hold on V2 only with generated code."""
        needed = needed_guards(self.setup, self.baseline, reading)
        for name, code in ((SHELL_PATHS, "shell-arguments"), (FILE_PATTERNS, "start-folder")):
            rule = needed.get(name)
            if rule and rule.effect != "allow" and name not in reading.guards:
                detail = f"V2 holds {rule} only in part. Only code can keep {behaviours()[name].what}."
                yield Finding(code, *rule.location, detail, "Run ocmigrate, which writes it.")
        limit = start_folder_limit(self.setup, self.baseline, reading, self.start)
        if limit and limit.severity != "note":
            yield limit

    def _on_release(self, reading: Reading, release_name: str) -> list[Finding]:
        return [
            *self._decisions(reading, release_name),
            *ContextCheck(self.setup, self.setup, self.start).findings(self.baseline, reading),
            *definition_findings(self.baseline, reading, release_name, may_be_v1=self.may_be_v1),
        ]

    def _decisions(self, reading: Reading, release_name: str) -> Iterator[Finding]:
        reporter = DifferenceReporter(self.setup, self.start)
        for group in grouped(missed_by_name(self.setup, self.baseline, reading)):
            yield reporter.missed_skill("dead-rule", group)
        by_code: dict[str, list[Difference]] = {}
        for difference in compare(self.baseline, reading, self.setup.home):
            if code := self._code(difference):
                by_code.setdefault(code, []).append(difference)
        for code, alike in by_code.items():
            for group in grouped(alike):
                advice = remedy(self.setup, code, group.example)
                yield reporter.described(code, group, advice, now=release_name)

    def _code(self, difference: Difference) -> str | None:
        """None for a difference that is not worth a finding."""
        if not difference.wider:
            if is_written_narrowing(difference) and not is_as_written_for_v2(difference, self.baseline):
                return "narrower"
            return None
        if difference.exception == "defaults" and self.may_be_v1:
            return "wider-default"
        if difference.exception or is_restored_default(difference.before):
            return None
        agent = self.baseline.agents[difference.agent]
        if not overrides_natively(difference, agent):
            return "dead-rule"
        if v1_would_keep(difference, agent):
            return "global-overridden"
        return None

    def _cancelled_restrictions(self, reading: Reading, reported: Sequence[Finding]) -> Iterator[Finding]:
        """Each once: a dead rule is not also called hidden, nor the rule that hides it a blanket allow."""
        dead = {(finding.file, finding.line) for finding in reported if finding.code == "dead-rule"}
        hiders = set()
        for hider, finding in hidden_rules(reading, self.setup.home):
            if (finding.file, finding.line) not in dead:
                hiders.add((hider.file, hider.line))
                yield finding
        for finding in blanket_allows(self.baseline):
            if (finding.file, finding.line) not in hiders:
                yield finding


def _with_what_is_new(known: Sequence[Finding], on_older_release: Sequence[Finding]) -> list[Finding]:
    """An older release gets a finding of its own only where no newer one has that code on that line."""
    positions: dict[tuple[str, str, int | None], int] = {}
    for position, finding in enumerate(known):
        positions.setdefault((finding.code, finding.file, finding.line), position)
    findings = list(known)
    for finding in on_older_release:
        same = positions.get((finding.code, finding.file, finding.line))
        if same is None:
            findings.append(finding)
        else:
            findings[same] = standing_for(findings[same], [finding])
    return findings


def _without_a_form(reading: Reading) -> Iterator[Finding]:
    advice_by_action = permission_facts().no_form
    for rule in written_rules(reading):
        if rule.action == "doom_loop" and REPEATS in reading.guards:
            continue
        if rule.action not in advice_by_action or rule.effect == "allow":
            continue
        code = "no-form-needed"  # Without the tool there is nothing to refuse.
        if rule.action == "doom_loop":
            code = "no-form"
        yield Finding(code, *rule.location, f"V2 ignores {rule}.", advice_by_action[rule.action])
