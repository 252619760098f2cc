"""`ocmigrate undo`."""

from typing import Annotated

import typer

from ... import list_backups
from ... import undo as undo_run
from ...outcomes import FAILED
from ...report.escaping import counted, printable, shown_path
from ...report.screen.findings import finding_lines
from ...report.tally import project_name
from ...report.terminal import Terminal
from ..selection import expanded


def _run_names(incomplete: str) -> list[str]:
    return [run.name for run in list_backups() if run.name.startswith(incomplete)]


RunName = Annotated[
    str | None,
    typer.Argument(metavar="[RUN]", help="A name from `ocmigrate backups`.", autocompletion=_run_names),
]


def undo(
    run: RunName = None,
    project: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Restore only this project of the run.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also overwrite later edits. They are kept in the backup.")
    ] = False,
) -> None:
    """Restore a run, with all of its projects. By default, the last run that touched this folder."""
    terminal = Terminal()
    restored = []
    refused = 0
    for result in undo_run(run, projects=expanded(project or []), force=force):
        name = printable(project_name(result.root))
        if result.findings:
            refused += 1
            terminal.say(f"Not restored: {name}", *finding_lines(result.findings, terminal))
            continue
        restored.append(result)
        if result.overwritten:
            terminal.say(f"The later edits of {name} are kept in {shown_path(result.overwritten)}")
    if restored:
        what = counted(len(restored), "project")
        if len(restored) == 1:
            what = shown_path(restored[0].root)
        terminal.say(f"Restored {what} to the state before run {restored[0].run}.")
    if refused:
        terminal.say(f"{counted(refused, 'project')} could not be restored.")
        raise typer.Exit(FAILED)
    if not restored:
        terminal.say(f"Run {run} is undone already.")
