"""`ocmigrate audit`."""

from typing import Annotated

import typer

from ... import find_targets, stream_plans
from ...plans import Options
from .. import selection
from ..session import Session
from . import flags


def audit(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="As for `ocmigrate`.")
    ] = None,
    use_global: flags.Global = None,
    ignore: flags.Ignore = None,
    form: flags.FormatOption = selection.ReportFormat.TEXT,
    verbose: flags.Verbose = False,
    recursive: flags.Recursive = False,
    paths_from: flags.PathsFrom = None,
    exclude: flags.Exclude = None,
    only: flags.Only = None,
    jobs: flags.Jobs = None,
    config_folder: flags.ConfigFolder = False,
) -> None:
    """Show what V2 makes of the files as they stand: dead denies, lost agents, ignored fields.

    Nothing is written, and OpenCode need not be installed. Exit 1 if a restriction or an agent is dead.
    """
    options = Options(read_global=use_global is not False, ignore=selection.checked_ignores(ignore))
    states = selection.checked_states(only)
    found = find_targets(
        selection.given_paths(paths, paths_from),
        recursive=recursive,
        exclude=exclude or (),
        include_global=bool(use_global),
        config_folder=config_folder,
    )
    session = Session(found, options, "audit", form, verbose=verbose, only=states)
    session.run(stream_plans(found, options, purpose="audit", jobs=jobs))
    raise typer.Exit(session.tally.exit_code)
