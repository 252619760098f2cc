"""Proves a migration on its output, and says what is not as it was in V1.

The project must be no wider than V1 by itself, for any teammate; otherwise nothing is written. It is then
compared once more together with this user's own layers, and what those lose is reported.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from ..checks.compare import compare
from ..checks.differences import Difference, is_as_written_for_v2, is_written_narrowing
from ..checks.groups import grouped
from ..checks.personal import has_a_say, remedy
from ..checks.renames import missed_by_move, missed_by_name, missed_by_path
from ..checks.reporting import DifferenceReporter
from ..checks.windows import wider_on_windows
from ..checks.wording import main_file, names, without_repeats
from ..findings import Finding
from ..models.baseline import Baselines, read_baseline
from ..models.paths.outside_files import real_parents
from ..models.rules import Reading, Rule, is_internal, written_rules
from ..models.v2 import distinct_readings, read_v2
from ..opencode.behaviours import SHELL_HOME
from ..opencode.checker.exceptions import is_exception
from ..opencode.sources import switched_on_by
from .blame import blame
from .definitions import changed_definitions, revived_against_personal, revived_in_project
from .guards import check_guards, is_reported_lost
from .surprises import conflicts, wider_than_today
from .verdicts import Migration, Verdict

_BUILT_IN_BAR_ON_DELEGATING = Rule("subagent", "*", "deny")


def prove(migration: Migration) -> Verdict:
    """Raises NotProven."""
    verdict = Verdict(lost_restrictions=bool(migration.lost_guards))
    for start in migration.before.starts:
        _StartProof(migration, verdict, start).run()
    verdict.findings = without_repeats(verdict.findings)
    return verdict


class _StartProof:
    """Adds what holds in one start folder to the verdict. A `result` is a V2 reading of the output."""

    def __init__(self, migration: Migration, verdict: Verdict, start: str) -> None:
        self.migration = migration
        self.verdict = verdict
        self.start = start
        self.home = migration.before.home
        self.parents = real_parents(migration.before)
        self.reporter = DifferenceReporter(migration.before, start)
        sources = migration.before.sources + migration.on_disk.sources
        self.has_personal = any(source.personal for source in sources)
        if migration.before.profile or switched_on_by(migration.before.environment):
            self.has_personal = True  # These change how the project's own files are read.
        self.alone = read_baseline(migration.before.without_personal(), start)
        self.in_context = self.alone
        if self.has_personal:
            self.in_context = read_baseline(migration.before, start)

    def run(self) -> None:
        migration = self.migration
        results = list(distinct_readings(migration.after.without_personal(), self.start).values())
        alone_on_v2 = results[0]
        found = []
        for result in results:
            found += self._check_project_alone(result)
        if self.has_personal or migration.on_disk is not migration.after:
            results = list(distinct_readings(migration.on_disk, self.start).values())
            found = self._check_in_context(results, found)
        self._report_unrestored_defaults(found)
        for result in results:
            self._check_definitions(result)

        newest = results[0]
        self.verdict.baselines.append(Baselines(self.alone, self.in_context))
        self.verdict.agents.update(name for name in newest.agents if not is_internal(name))
        self.verdict.rules.update(written_rules(newest))
        if migration.changes_anything:
            self.verdict.findings += wider_than_today(migration.before, self.start, newest)
            self.verdict.findings += conflicts(migration.before, self.start, self.alone)
            check_guards(migration, self.verdict, self.alone, alone_on_v2, self.start)

    def _check_project_alone(self, result: Reading) -> list[Difference]:
        """As a teammate with no settings of their own has it. Returns the differences."""
        differences = compare(self.alone, result, self.home, self.parents)
        found = list(filter(self._counts_for_project_alone, differences))
        self._check_renames(result)
        wider = [difference for difference in found if difference.wider]
        widenings = [difference for difference in wider if not self._is_excepted(difference)]
        self._report("widening", widenings)
        if not widenings:
            self._check_windows(result)
        narrower = self._note_narrowings(found)
        self._report(
            "narrower", [difference for difference in narrower if not self._is_announced(difference)]
        )
        if _general_may_lead(self.alone):
            self._report("narrower", filter(_bars_general_from_delegating, found))
        self.verdict.findings += revived_in_project(self.alone, result)
        return found

    def _check_windows(self, result: Reading) -> None:
        code = "widening"
        if is_exception("windows"):
            code = "wider-on-windows"
        self._report(
            code, filter(self._counts_for_project_alone, wider_on_windows(self.alone, result, self.home))
        )

    def _counts_for_project_alone(self, difference: Difference) -> bool:
        name = difference.agent
        if name in self.in_context.disabled and not self.alone.agents[name].definitions:
            return False  # This user has switched off a built-in agent, and an entry for it would revive it.
        is_restated = bool(difference.after.file) and difference.after.plain in self.migration.restated
        return difference.wider or not is_restated

    def _check_renames(self, result: Reading) -> None:
        migration = self.migration
        missed = [
            *missed_by_path(migration.before, migration.after, self.alone, result),
            *missed_by_move(migration.moves, self.alone, result, self.home),
        ]
        for group in grouped(missed):
            call = group.example.example(self.home)
            detail = f"After a rename, {group.example.before} would miss {call} ({names(group.agents)})."
            advice = "Nothing is written. Add the same rule for the new name, and run again."
            self.verdict.findings.append(self.reporter.finding("widening", group, detail, advice))
        for group in grouped(missed_by_name(migration.after.without_personal(), self.alone, result)):
            if not group.example.before.native:
                self.verdict.findings.append(self.reporter.missed_skill("widening", group))

    def _is_excepted(self, difference: Difference) -> bool:
        """A default of V1's is excepted only if this migration does not set out to restore it."""
        exception = difference.exception
        if exception == "no-bridge":
            return is_reported_lost(self.migration, SHELL_HOME)
        if exception != "defaults":
            return bool(exception)
        if self._lifts_default_in_writing(difference):
            return False
        if difference.calls.v2_action != "subagent":
            return "external_directory" not in self.migration.restore
        if difference.before.resource == "*":  # The bar on a subagent's own delegating.
            return not self.migration.first
        return "plan" not in self.migration.restore

    def _lifts_default_in_writing(self, difference: Difference) -> bool:
        """A rule in a file is no default of V2's, even if it says the same."""
        if self.migration.chose_v2_defaults or not self.migration.first:
            return False
        is_bar_on_delegating = difference.calls.v2_action == "subagent" and difference.before.resource == "*"
        return bool(difference.after.file) and not is_bar_on_delegating

    def _is_announced(self, narrowing: Difference) -> bool:
        """Whether the translator has reported the stricter rule itself."""
        by_agent, rule = self.migration.reported_as_stricter, narrowing.after
        announced = {*by_agent.get(None, ()), *by_agent.get(narrowing.agent, ())}
        if rule.plain in announced:
            return True
        # A wildcard such as `s*` reaches further on V2, which is announced by action. `*` reached all on V1.
        return rule.action != "*" and (narrowing.calls.v2_action, rule.resource, rule.effect) in announced

    def _check_in_context(
        self, results: Sequence[Reading], found_alone: Sequence[Difference]
    ) -> list[Difference]:
        """As this user will have it on disk. Returns the differences."""
        found = []
        for result in results:
            differences = list(compare(self.in_context, result, self.home, self.parents))
            self._report_with_blame(differences)
            found += differences
        if self.has_personal:
            narrower = [difference for difference in found if not difference.wider]
            new = _without(narrower, found_alone)
            if any(map(is_written_narrowing, new)):
                new = _without(new, self._differences_in_any_project())
                self._report("global-narrower", self._note_narrowings(new))
            if self._outer_layer_lets_general_lead():
                self._report("global-narrower", filter(_bars_general_from_delegating, narrower))
        return found

    def _outer_layer_lets_general_lead(self) -> bool:
        """Where the project or the global folder does, its own run says so."""
        if not _general_may_lead(self.in_context) or _general_may_lead(self.alone):
            return False
        return not _general_may_lead(self._global_folder_alone)

    @cached_property
    def _global_folder_alone(self) -> Reading:
        return read_baseline(self.migration.before.only_global_folder())

    def _report_with_blame(self, differences: Iterable[Difference]) -> None:
        by_code: dict[str, list[Difference]] = {}
        for difference in differences:
            if not (difference.wider and self._counts_in_context(difference)):
                continue
            code = blame(difference, self.in_context.agents[difference.agent], self.migration, self.start)
            if code:
                by_code.setdefault(code, []).append(difference)
        for code, alike in by_code.items():
            self._report(code, alike)

    def _counts_in_context(self, widening: Difference) -> bool:
        return not widening.exception or self._lifts_default_from_above(widening)

    def _lifts_default_from_above(self, difference: Difference) -> bool:
        """A rule that V1 never read is no default of V2's."""
        above = [source.path for source in self.migration.on_disk.sources if source.place.is_above_git_root]
        after = difference.after
        if difference.exception == "question":
            is_v2s_default = after.plain == ("*", "*", "allow") and difference.agent != "general"
            # For an agent of other layers, which has no entry here, a repeated default is written too.
            is_repeated = (
                after.plain == ("question", "*", "allow") and bool(after.file) and not after.personal
            )
            return (after.file in above or is_repeated) and not is_v2s_default
        if difference.exception == "plan-folder":  # The project may have repeated what the rule above says.
            return bool(above and after.file) and after.effect != "allow"
        if difference.exception != "defaults" or self.migration.chose_v2_defaults:
            return False
        return after.file in above or self._lifts_default_in_writing(difference)

    def _differences_in_any_project(self) -> Iterable[Difference]:
        """Those that the global folder has by itself."""
        if self.migration.before.profile:
            return []  # V2 does not read it.
        after = read_v2(self.migration.on_disk.only_global_folder())
        return compare(self._global_folder_alone, after, self.home)

    def _check_definitions(self, result: Reading) -> None:
        findings, all_v1 = self.verdict.findings, self.migration.layered_as_v1
        code = "skill-missed" if is_exception("home-skills") else "widening"
        for group in grouped(missed_by_name(self.migration.on_disk, self.in_context, result)):
            findings.append(self.reporter.missed_skill(code, group))
        if self.has_personal:
            from ..checks.outer.context import ContextCheck  # Many runs have no such layers.

            context = ContextCheck(
                self.migration.before, self.migration.on_disk, self.start, self._counts_in_context
            )
            findings += context.findings(self.in_context, result)
        findings += changed_definitions(self.in_context, result, all_v1=all_v1)
        findings += revived_against_personal(self.in_context, result, all_v1=all_v1)

    def _note_narrowings(self, found: Iterable[Difference]) -> list[Difference]:
        """Those that the user would notice. With any, the summary says that the result is stricter."""
        narrower = [difference for difference in found if not difference.wider]
        written = filter(is_written_narrowing, narrower)
        noticeable = [narrowing for narrowing in written if not is_as_written_for_v2(narrowing, self.alone)]
        if noticeable:
            self.verdict.stricter = True
        return noticeable

    def _report(self, code: str, found: Iterable[Difference]) -> None:
        for group in grouped(found):
            advice = remedy(self.migration.before, code, group.example)
            self.verdict.findings.append(self.reporter.described(code, group, advice))

    def _report_unrestored_defaults(self, found: Iterable[Difference]) -> None:
        wider = [difference for difference in found if difference.wider]
        unrestored = [difference for difference in wider if difference.exception == "defaults"]
        if unrestored:
            self.verdict.unrestored = True
        # One that is restored in a file which may not be written has a finding already.
        unreported = list(filter(self._is_excepted, unrestored))
        if not unreported or self.migration.chose_v2_defaults or self.migration.before.is_home_layer:
            return
        by_code: dict[str, list[Difference]] = {}
        for difference in unreported:
            by_code.setdefault(self._code_for_unrestored(difference), []).append(difference)
        for code, alike in by_code.items():
            first = grouped(alike)[0]
            call = first.example.example(self.home)
            detail = f"V2 allows {call} for {names(first.agents)}; V1's defaults did not."
            file, data = main_file(self.migration.before), self.reporter.data(alike)
            advice = ""
            if code == "default-blocked" and self.migration.before.is_global_folder_replaced:
                advice = (
                    "V2 reads OPENCODE_CONFIG_DIR in place of the global folder. Write the default there."
                )
            self.verdict.findings.append(Finding(code, file, 1, None, detail, advice, data))

    def _code_for_unrestored(self, difference: Difference) -> str:
        if not self.migration.first:
            return "maybe-v1"
        default = "external_directory"
        if difference.calls.v2_action == "subagent":
            default = "plan"
        if default in self._said_outside_global_folder or self.migration.before.is_global_folder_replaced:
            return "default-blocked"
        return "default-left-to-global"

    @cached_property
    def _said_outside_global_folder(self) -> set[str]:
        """The defaults that only another of the user's layers has a rule on."""
        before = self.migration.before
        return has_a_say(before.only_personal()) - has_a_say(before.only_global_folder())


def _general_may_lead(reading: Reading) -> bool:
    return "general" in reading.agents and reading.agents["general"].mode != "subagent"


def _bars_general_from_delegating(difference: Difference) -> bool:
    """V2 does so whatever its mode. As a primary agent it could delegate on V1."""
    return difference.agent == "general" and difference.after == _BUILT_IN_BAR_ON_DELEGATING


def _without(differences: Iterable[Difference], others: Iterable[Difference]) -> list[Difference]:
    known = {other.without_example() for other in others}
    return [difference for difference in differences if difference.without_example() not in known]
