"""`ocmigrate undo`."""

from pathlib import Path
from typing import Annotated

import typer

from ..disk.backups import runs
from ..disk.undoing import undo_run
from ..outcomes import DONE, FAILED
from ..report.escaping import counted, printable
from ..report.tally import project_name
from ..report.terminal import Terminal
from ..report.text import finding_lines


def _run_names(incomplete: str) -> list[str]:
    return [run.name for run in runs() if run.name.startswith(incomplete)]


def undo(
    run: Annotated[
        str | None,
        typer.Argument(metavar="[RUN]", help="A name from `ocmigrate backups`.", autocompletion=_run_names),
    ] = None,
    project: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Restore only this project of the run.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also overwrite later edits. They are kept in the backup.")
    ] = False,
) -> None:
    """Restore a run, with all of its projects. By default, the last run that touched this folder."""
    terminal = Terminal()
    restored, refused = [], 0
    for result in undo_run(run, [path.resolve() for path in project or ()], force=force):
        name = printable(project_name(result.root))
        if result.findings:
            refused += 1
            terminal.say(f"Not restored: {name}", *finding_lines(result.findings, terminal))
            continue
        restored.append(result)
        if result.overwritten:
            terminal.say(f"The later edits of {name} are kept in {printable(str(result.overwritten))}")
    if restored:
        what = printable(str(restored[0].root)) if len(restored) == 1 else counted(len(restored), "project")
        terminal.say(f"Restored {what} to the state before run {restored[0].run}.")
    if refused:
        terminal.say(f"{counted(refused, 'project')} could not be restored.")
    elif not restored:
        terminal.say(f"Run {run} is undone already.")
    raise typer.Exit(FAILED if refused else DONE)
