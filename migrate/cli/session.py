"""Takes the plans of one command to the report, and to the disk if asked."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import Found
from ..outcomes import Outcome, ProjectState, exit_code, is_ignored
from ..plans import Options, Plan
from ..report.base import Report
from ..report.escaping import counted, printable
from ..report.tally import Mode, Tally, diff_base, project_name
from ..report.terminal import Terminal
from .selection import ReportFormat
from .signals import INTERRUPTED


def report_class(form: ReportFormat) -> type[Report]:
    if form is ReportFormat.JSON:
        from ..report.json_report import JsonReport

        return JsonReport
    if form is ReportFormat.MARKDOWN:
        from ..report.markdown import MarkdownReport

        return MarkdownReport
    if form is ReportFormat.SARIF:
        from ..report.sarif import SarifReport

        return SarifReport
    if form is ReportFormat.PATHS:
        from ..report.path_list import PathList

        return PathList
    from ..report.text import TextReport

    return TextReport


class Session:
    def __init__(
        self,
        found: Found,
        options: Options,
        mode: Mode,
        form: ReportFormat,
        *,
        verbose: bool,
        may_page: bool = True,
        only: Collection[ProjectState] = (),
    ) -> None:
        self.found = found
        self._only = only
        self.terminal = Terminal()
        self.tally = Tally(
            mode,
            expected=len(found.targets) + len(found.missing),
            base=diff_base([*found.searched, *(target.root for target in found.targets)]),
            verbose=verbose,
            may_page=may_page,
            parts_given={target.root: target.only for target in found.targets if target.only},
            notes=tuple(note for note in found.notes if not is_ignored(note, options.ignore)),
        )
        self.report = report_class(form)(self.tally, self.terminal)

    def run(self, plans: Iterable[Plan], settle: Callable[[Plan], Outcome] = Outcome) -> None:
        with self._interruptible():
            self.report.begin()
            for plan in self._selected(self._with_progress(plans), writes=settle is not Outcome):
                if plan.is_global:  # It comes first, and its links may lead out of every root.
                    self.tally.widen_base(plan.changes)
                self.report.planned(plan)
                outcome = settle(plan)
                self.tally.add(outcome)
                self.report.settled(outcome)
            self.report.finish()
        if not self.tally.expected:
            message = "No OpenCode configuration found (opencode.json, opencode.jsonc, .opencode/)."
            if not self.found.searched:
                message += " Use -r to search the folders below, or --global for your own."
            self.terminal.tell(message)

    def _with_progress(self, plans: Iterable[Plan]) -> Iterator[Plan]:
        for done, plan in enumerate(plans, 1):
            yield plan
            self.terminal.progress(done, self.tally.expected)

    def _selected(self, plans: Iterable[Plan], *, writes: bool) -> Iterable[Plan]:
        if not self._only:
            return plans
        from .sieve import Sieve

        sieve = Sieve(self._only, self.found.targets, writes=writes)
        self.tally.left_out = sieve.left_out
        return filter(None, map(sieve.passed, plans))

    def run_accepted(self, plans: list[Plan], write: Callable[[Plan], Outcome]) -> None:
        """Write plans that were shown already, and report only what is new."""
        from ..report.screen.findings import finding_lines

        files = 0
        with self._interruptible():
            for done, plan in enumerate(plans, 1):
                outcome = write(plan)
                if new := outcome.plan.findings[len(plan.findings) :]:
                    heading = f"Not migrated: {printable(project_name(plan.root))}"
                    self.terminal.say(heading, *finding_lines(new, self.terminal))
                files += len(outcome.plan.changes)
                self.tally.run = outcome.run or self.tally.run
                self.tally.exit_code = max(self.tally.exit_code, exit_code(new))
                self.terminal.progress(done, len(plans))
        self.terminal.say(f"{counted(files, 'file')} changed.")

    def say_waiting(self, root: Path) -> None:
        self.terminal.say(f"Waiting for another ocmigrate run, to write {printable(project_name(root))}")

    def say_how_to_undo(self) -> None:
        if self.tally.run:
            self.terminal.say("To see this report again: ocmigrate report")
            self.terminal.say(f"To undo: ocmigrate undo {self.tally.run}")

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.terminal.say("", "Interrupted. Run the same command again to do what is left.")
            self.say_how_to_undo()
            raise SystemExit(INTERRUPTED) from None
