"""`ocmigrate backups`."""

import os
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from ... import SavedRun, backup_folder, list_backups, prune_backups
from ...outcomes import UsageError
from ...report.escaping import counted, shown_path
from ...report.terminal import Terminal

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
    if older_than is None:
        older_than = _DAYS_KEPT
    if prune:
        removed = prune_backups(timedelta(days=older_than))
        terminal.say(f"Removed {counted(len(removed), 'run')} older than {counted(older_than, 'day')}.")
    runs = list_backups()
    folder = shown_path(backup_folder())
    if not runs:
        terminal.say(f"There are no backups in {folder}.")
        return
    terminal.emit_lines(f"{'RUN':<22}  {'STARTED':<16}  {'STATE':<13}  PROJECTS", *map(_row, runs))
    terminal.say(f"Backups are in {folder}.")


def _row(run: SavedRun) -> str:
    projects = "?"
    with suppress(ValueError):  # No backup can be read, or the projects lie on several drives.
        projects = shown_path(Path(os.path.commonpath(run.roots)))
    if run.projects > 1:
        projects = f"{run.projects:,} in {projects}"
    return f"{run.name}  {run.started.astimezone():%Y-%m-%d %H:%M}  {run.state:<13}  {projects}"
