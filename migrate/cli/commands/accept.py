"""`ocmigrate accept`."""

from typing import Annotated

import typer

from ... import accept as accept_findings
from ...plans import JOBS_FILE, Options
from ...report.escaping import counted, printable
from ...report.terminal import Terminal
from .. import selection
from . import flags


def accept(
    findings: Annotated[
        list[str],
        typer.Argument(
            metavar="CODE[:FILE]...",
            help="The code in a report's brackets, and perhaps a file or glob.",
            autocompletion=flags.acceptable_codes,
        ),
    ],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why the team lives with it.")],
    path: Annotated[
        str | None,
        typer.Option("--path", metavar="PATH", help="The project; by default the one around here."),
    ] = None,
    no_bridge: Annotated[
        bool, typer.Option("--no-bridge", help="For a project that is checked with this option.")
    ] = False,
    keep_v1: Annotated[bool, typer.Option("--keep-v1", help="Likewise.")] = False,
    config_folder: flags.ConfigFolder = False,
) -> None:
    """Accept findings that are there now, in the project's .ocmigrate.toml.

    They no longer show or fail a check. Any other finding still does, also one of the same code in the same
    file.
    """
    accepted = accept_findings(
        selection.checked_codes(findings, "accept"),
        reason,
        path=path and selection.expanded([path])[0],
        options=Options(bridge=not no_bridge, keep_v1=keep_v1),
        config_folder=config_folder,
    )
    terminal = Terminal()
    for finding in accepted:
        terminal.say(*terminal.paragraph("  ", f"{printable(finding.file)}: {finding.detail}", hanging=4))
    if accepted:
        terminal.tell(f"Accepted {counted(len(accepted), 'finding')} in {JOBS_FILE}. Commit that file.")
    else:
        terminal.tell(f"{JOBS_FILE} accepts that already.")
