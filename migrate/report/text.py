"""The report for people: the diff on stdout, and everything else on stderr."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..findings import Finding
from ..outcomes import DONE, Outcome, exit_code
from ..plans import Plan
from .base import Report
from .diff import render_diff
from .escaping import counted, printable
from .grouping import Group, grouped, place_of
from .tally import project_name, verdict
from .terminal import Terminal

_LONGEST_SHARED_LINE = 110
_SCREENFUL = 40


def finding_lines(findings: Iterable[Finding], terminal: Terminal, *, complete: bool = False) -> list[str]:
    """Where all would fill more than a screen, notes give way, and keep a line each."""
    groups = grouped(findings, complete=complete)
    lines = [line for group in groups for line in _in_full(group, terminal)]
    notes = [group for group in groups if group.kind.severity == "note"]
    if complete or len(lines) <= _SCREENFUL or len(notes) < 2:
        return lines
    return [
        *(line for group in groups if group not in notes for line in _in_full(group, terminal)),
        *(line for group in notes for line in _in_brief(group, terminal)),
        "  --verbose explains each note",
        "",
    ]


def _heading(group: Group, terminal: Terminal) -> str:
    kind = group.kind
    count = f" ({group.size})" if group.size > 1 else ""
    return (
        f"{terminal.styled(f'{kind.severity}:', kind.severity)} {terminal.styled(kind.title, 'bold')}"
        f"{count} {terminal.styled(f'[{kind.code}]', 'dim')}"
    )


def _in_full(group: Group, terminal: Terminal) -> Iterator[str]:
    yield _heading(group, terminal)
    for advice, entries in group.lines_by_advice.items():
        for entry in entries:
            places = "" if entry.places == "." else f"{printable(entry.places)}: "
            if ", " in places and len(places) + len(entry.detail) > _LONGEST_SHARED_LINE:
                yield from terminal.paragraph("  ", places.rstrip())
                yield from terminal.paragraph("    ", entry.detail)
            else:
                yield from terminal.paragraph("  ", places + entry.detail)
            if entry.likewise:
                yield from terminal.paragraph("    likewise ", printable(entry.likewise))
        if advice:
            yield from terminal.paragraph("    -> ", advice)
    if group.left_out:
        yield f"  and {group.left_out} more; --verbose lists all"
    yield ""


def _in_brief(group: Group, terminal: Terminal) -> Iterator[str]:
    others = ", ..." if group.size > 1 else ""
    place = "" if group.first.file == "." else f" {printable(place_of(group.first))}{others}"
    yield _heading(group, terminal) + place
    # Advice that names an option may change what the user runs next.
    if " --" in group.kind.advice:
        yield from terminal.paragraph("    -> ", group.kind.advice)


class TextReport(Report):
    _shown: frozenset[Finding] = frozenset()

    def planned(self, plan: Plan) -> None:
        tally = self.tally
        if tally.mode != "check":
            self.terminal.emit_diff(render_diff(plan.changes, tally.base))
        if not tally.in_detail:
            return
        self._shown = frozenset(plan.findings)
        if tally.expected > 1:
            self.terminal.say(self.terminal.styled(f"== {printable(project_name(plan.root))}", "bold"))
        elif plan.changes and tally.mode != "check" and self.terminal.shows_both_streams:
            self.terminal.say("")
        # A check runs on every commit, so it says only what makes it fail.
        quiet = tally.mode == "check" and not tally.verbose
        self._say_findings(f for f in plan.findings if not quiet or exit_code([f]) != DONE)

    def settled(self, outcome: Outcome) -> None:
        plan = outcome.plan
        if not self.tally.in_detail:
            return
        self._say_findings(finding for finding in plan.findings if finding not in self._shown)
        if self.tally.mode == "check":
            paths = sorted(change.moved_from or change.path for change in plan.changes)
            self.terminal.say(*(f"to migrate: {printable(project_name(path))}" for path in paths))
        elif plan.proved and (plan.changes or self.tally.mode == "audit"):
            lead = "" if self.tally.mode == "audit" else "Proved: "
            self.terminal.say(*self.terminal.paragraph(lead, f"{plan.proved}."))
        self.terminal.say(verdict(outcome, self.tally.mode), *[""] * (self.tally.expected > 1))

    def finish(self) -> None:
        tally = self.tally
        self._say_findings(tally.notes)
        if tally.expected > 1:
            self.terminal.say(*self._counts(), *self._attention(), *tally.summary())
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
            if tally.verbose or not tally.in_detail
        ]
        return [self.terminal.styled("Findings by kind", "bold"), *rows, ""] if rows else []
