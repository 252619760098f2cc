"""The flags that several commands share: which projects, and which report."""

from typing import Annotated, get_args

import typer

from ...findings import kinds
from ...outcomes import ProjectState
from ..selection import ReportFormat

ACTIONS = "What to do (by default: show, and on a terminal ask)"
PROJECTS = "Which projects"
REPORT = "The report"
POLICIES = "Policies (most runs need none)"


def acceptable_codes(incomplete: str) -> list[str]:
    return sorted(code for code, kind in kinds().items() if code.startswith(incomplete) and not kind.stops)


Global = Annotated[
    bool | None,
    typer.Option(
        "--global/--no-global",
        help="Also take in, or wholly ignore, the global configuration. By default it is only read.",
        show_default=False,
        rich_help_panel=PROJECTS,
    ),
]
Ignore = Annotated[
    list[str] | None,
    typer.Option(
        "--ignore",
        metavar="CODE[:FILE]",
        help="Pass over a known finding in this run.",
        autocompletion=acceptable_codes,
        rich_help_panel=REPORT,
    ),
]
FormatOption = Annotated[
    ReportFormat,
    typer.Option(
        "--format",
        metavar="FORMAT",
        help="text, json, markdown, sarif or paths.",
        show_default=False,
        rich_help_panel=REPORT,
    ),
]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="List every finding of every project.", rich_help_panel=REPORT)
]
NoPager = Annotated[
    bool, typer.Option("--no-pager", help="Print a long diff without the pager.", rich_help_panel=REPORT)
]
Recursive = Annotated[
    bool,
    typer.Option(
        "--recursive", "-r", help="Every OpenCode project below each PATH.", rich_help_panel=PROJECTS
    ),
]
PathsFrom = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help="Read PATHs, one a line, from FILE or - for stdin.", rich_help_panel=PROJECTS
    ),
]
Exclude = Annotated[
    list[str] | None,
    typer.Option(
        metavar="GLOB", help="Leave out the folders of this name or path.", rich_help_panel=PROJECTS
    ),
]
Only = Annotated[
    list[str] | None,
    typer.Option(
        "--only",
        metavar="STATE",
        help="Only those in this state: clean, attention or failed. Repeatable.",
        autocompletion=lambda: list(get_args(ProjectState)),
        rich_help_panel=PROJECTS,
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", metavar="N", min=1, help="Processes; by default all cores.", rich_help_panel=PROJECTS
    ),
]
ConfigFolder = Annotated[
    bool,
    typer.Option(
        "--config-folder",
        help="Take each PATH for a folder that is laid out like the global one.",
        rich_help_panel=PROJECTS,
    ),
]
