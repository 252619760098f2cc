"""`ocmigrate report`."""

import sys
from contextlib import ExitStack, redirect_stderr
from typing import Annotated

import typer

from ... import PastRun, past_run
from ...report.escaping import printable
from ...report.tally import Tally, diff_base, project_name
from ...report.terminal import Terminal
from .. import selection
from ..selection import ReportFormat
from ..session import report_class
from . import flags
from .undo import RunName


def report(
    run: RunName = None,
    project: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Show only this project of the run.")
    ] = None,
    form: flags.FormatOption = ReportFormat.TEXT,
    verbose: flags.Verbose = False,
) -> None:
    """Show the report of a write again, on stdout and without its diff.

    By default that of the last run that touched this folder. It says what was so then: `ocmigrate audit` says
    what is wrong now.
    """
    past = past_run(run, projects=selection.expanded(project or []))
    with ExitStack() as streams:
        if form is ReportFormat.TEXT:
            streams.enter_context(redirect_stderr(sys.stdout))
        _show(past, form, verbose)
    terminal = Terminal()
    for root in past.undone:
        terminal.tell(f"Undone since: {printable(project_name(root))}")
    if form is ReportFormat.TEXT:
        terminal.tell(f"This was run {past.name}. For the state now: ocmigrate audit")


def _show(past: PastRun, form: ReportFormat, verbose: bool) -> None:
    base = diff_base([outcome.plan.root for outcome in past.outcomes])
    tally = Tally("recall", len(past.outcomes), base, verbose, run=past.name)
    shown = report_class(form)(tally, Terminal())
    shown.begin()
    for outcome in past.outcomes:
        shown.planned(outcome.plan)
        tally.add(outcome)
        shown.settled(outcome)
    shown.finish()
