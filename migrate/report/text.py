"""The report for people: the diff on stdout, and everything else on stderr."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from ..findings import Finding
from ..outcomes import Outcome
from ..plans import Plan
from .base import Report
from .diff import render_diff
from .escaping import counted, printable
from .grouping import grouped
from .tally import project_name, verdict
from .terminal import Terminal

_LONGEST_SHARED_LINE = 110


def finding_lines(findings: Iterable[Finding], terminal: Terminal, *, complete: bool = False) -> list[str]:
    lines = []
    for group in grouped(findings, complete=complete):
        kind = group.kind
        count = f" ({group.count})" if group.count > 1 else ""
        lines.append(
            f"{terminal.styled(f'{kind.severity}:', kind.severity)} {terminal.styled(kind.title, 'bold')}"
            f"{count} {terminal.styled(f'[{kind.code}]', 'dim')}"
        )
        for advice, entries in group.lines_by_advice.items():
            for entry in entries:
                places = "" if entry.places == "." else f"{printable(entry.places)}:"
                if ", " in places and len(places) + len(entry.detail) > _LONGEST_SHARED_LINE:
                    lines += [f"  {places}", _indented("    ", entry.detail)]
                else:
                    lines.append(_indented(f"  {places} " if places else "  ", entry.detail))
            if advice:
                lines.append(_indented("    -> ", advice))
        if group.left_out:
            lines.append(f"  and {group.left_out} more; --verbose lists all")
        lines.append("")
    return lines


def _indented(lead: str, text: str) -> str:
    return lead + printable(text, keep="\n").replace("\n", "\n       ")


class TextReport(Report):
    _shown: frozenset[Finding] = frozenset()

    def planned(self, plan: Plan) -> None:
        tally = self.tally
        if tally.mode != "check":
            self.terminal.emit_diff(render_diff(plan.changes, tally.base))
        self._shown = frozenset(plan.findings)
        if not tally.in_detail:
            return
        if tally.expected > 1:
            self.terminal.say(self.terminal.styled(f"== {printable(project_name(plan.root))}", "bold"))
        elif plan.changes and tally.mode != "check" and self.terminal.shows_both_streams:
            self.terminal.say("")
        self._say_findings(plan.findings)

    def settled(self, outcome: Outcome) -> None:
        plan = outcome.plan
        if not self.tally.in_detail:
            return
        self._say_findings(finding for finding in plan.findings if finding not in self._shown)
        if self.tally.mode == "check":
            paths = sorted(change.moved_from or change.path for change in plan.changes)
            self.terminal.say(*(f"to migrate: {printable(project_name(path))}" for path in paths))
        if plan.proved and (plan.changes or self.tally.mode == "audit"):
            self.terminal.say(
                printable(plan.proved if self.tally.mode == "audit" else f"Proved: {plan.proved}")
            )
        self.terminal.say(verdict(outcome, self.tally.mode), *[""] * (self.tally.expected > 1))

    def finish(self) -> None:
        tally = self.tally
        self._say_findings(tally.notes)
        if tally.expected > 1:
            self.terminal.say(*self._attention(), *self._counts(), f"{tally.totals()}.")
            if tally.findings and not tally.in_detail:
                self.terminal.say("For the details, run on one project, or add --verbose.")
        if tally.files and tally.mode == "preview" and tally.base != Path.cwd():
            self.terminal.say(f"Paths in the diff are relative to {printable(shlex.quote(str(tally.base)))}.")

    def _say_findings(self, findings: Iterable[Finding]) -> None:
        self.terminal.say(*finding_lines(findings, self.terminal, complete=self.tally.verbose))

    def _attention(self) -> list[str]:
        rows = [
            f"  {row.status:<7}  {printable(row.project)}: {printable(row.reason)}"
            for row in self.tally.attention
        ]
        return [self.terminal.styled("Projects that need attention", "bold"), *rows, ""] if rows else []

    def _counts(self) -> list[str]:
        tally = self.tally
        rows = [
            f"  {self.terminal.styled(f'{kind.severity:<7}', kind.severity)} "
            f"{tally.findings[kind.code]:>7,} in "
            f"{counted(tally.projects_with[kind.code], 'project'):<15} {kind.title} [{kind.code}]"
            for kind in tally.kinds()
        ]
        return [self.terminal.styled("Findings by kind", "bold"), *rows, ""] if rows else []
