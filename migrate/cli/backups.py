"""`ocmigrate backups`."""

import os
from contextlib import suppress
from datetime import timedelta
from typing import Annotated

import typer

from ..disk import backups as store
from ..disk.state import state_folder
from ..outcomes import RefusalError, UsageError
from ..report.escaping import counted, printable
from ..report.terminal import Terminal

_DAYS_KEPT = 30
_MOST_DAYS = 36_500


def backups(
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove old runs. They can no longer be undone.")
    ] = False,
    older_than: Annotated[
        int | None,
        typer.Option(
            metavar="DAYS",
            min=0,
            max=_MOST_DAYS,
            help=f"What --prune takes for old; by default {_DAYS_KEPT}.",
        ),
    ] = None,
) -> None:
    """List the runs that have a backup, newest first."""
    terminal = Terminal()
    if older_than is not None and not prune:
        raise UsageError("--older-than needs --prune.")
    if prune:
        days = _DAYS_KEPT if older_than is None else older_than
        removed = store.prune(timedelta(days=days))
        terminal.say(f"Removed {counted(len(removed), 'run')} older than {counted(days, 'day')}.")
    unfinished = store.unfinished_runs()
    rows = [row for run in store.runs() if (row := _row(run, unfinished))]
    if rows:
        header = f"{'RUN':<22}  {'STARTED':<16}  {'STATE':<13}  PROJECTS"
        terminal.emit("".join(f"{row}\n" for row in (header, *rows)).encode())
    terminal.say(f"{'Backups are' if rows else 'There are no backups'} in {printable(str(state_folder()))}.")


def _row(run: store.Run, unfinished: set[str]) -> str | None:
    saved = list(run.backups())
    if not saved:
        return None
    roots = []
    for backup in saved:
        with suppress(RefusalError):
            roots.append(backup.places()[0])
    undone = sum(backup.is_undone for backup in saved)
    if len(roots) < len(saved):
        state = "unreadable"
    elif run.name in unfinished:
        state = "interrupted"
    else:
        state = "undone" if undone == len(saved) else "partly undone" if undone else "written"
    where = printable(os.path.commonpath(roots)) if roots else "?"
    projects = where if len(saved) == 1 else f"{len(saved):,} in {where}"
    return f"{run.name}  {run.started.astimezone():%Y-%m-%d %H:%M}  {state:<13}  {projects}"
