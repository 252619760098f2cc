"""`ocmigrate [PATH...]`."""

from pathlib import Path
from typing import Annotated

import typer

from ...plans import Options
from .. import selection
from ..migrating import Request, carry_out, mode_of
from ..selection import ReportFormat
from . import flags
from .flags import ACTIONS, POLICIES
from .names import complete_command


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ocmigrate {version('ocmigrate')}")
        raise typer.Exit


def _action(name: str, text: str) -> object:
    return typer.Option(name, help=text, rich_help_panel=ACTIONS)


def _policy(name: str, text: str) -> object:
    return typer.Option(name, help=text, rich_help_panel=POLICIES)


def migrate(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", autocompletion=complete_command)
    ] = None,
    dry_run: Annotated[bool, _action("--dry-run", "Show, and never ask or write.")] = False,
    write: Annotated[bool, _action("--write", "Back up, then apply in place.")] = False,
    output: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a migrated copy instead.", rich_help_panel=ACTIONS),
    ] = None,
    check: Annotated[
        bool, _action("--check", "No diff, no write; exit 1 if V1 syntax or an error remains.")
    ] = False,
    use_global: flags.Global = None,
    ignore: flags.Ignore = None,
    form: flags.FormatOption = ReportFormat.TEXT,
    verbose: flags.Verbose = False,
    no_pager: flags.NoPager = False,
    recursive: flags.Recursive = False,
    paths_from: flags.PathsFrom = None,
    exclude: flags.Exclude = None,
    only: flags.Only = None,
    jobs: flags.Jobs = None,
    keep_v1: Annotated[
        bool, _policy("--keep-v1", "Keep V1's syntax, and make the files serve both V1 and V2.")
    ] = False,
    assume_v1: Annotated[
        bool, _policy("--assume-v1", "Restore V1's defaults even if no key is V1's alone.")
    ] = False,
    v2_defaults: Annotated[
        bool,
        _policy("--v2-defaults", "Accept V2's defaults for outside folders, plan, tools and models."),
    ] = False,
    restate_global: Annotated[
        bool,
        _policy("--restate-global", "Copy into the project the global restrictions that it would cancel."),
    ] = False,
    tidy_folders: Annotated[
        bool, _policy("--tidy-folders", "Move definitions to V2's plural folders.")
    ] = False,
    carry_sampling: Annotated[
        bool, _policy("--carry-sampling", "Write model variants that send agents' temperature and top_p.")
    ] = False,
    like_v1: Annotated[
        bool,
        _policy("--like-v1", "Also generate code for what V1 did by itself, such as its default prompts."),
    ] = False,
    rewrite_prompts: Annotated[
        bool, _policy("--rewrite-prompts", "Rename V1's tools in prompts, where that is unambiguous.")
    ] = False,
    no_bridge: Annotated[
        bool, _policy("--no-bridge", "Generate no code; report what is lost without it.")
    ] = False,
    require_tracked: Annotated[
        bool, _policy("--require-tracked", "Exit 1 while a needed file is untracked, as in a commit hook.")
    ] = False,
    config_folder: flags.ConfigFolder = False,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Move OpenCode configuration from V1 to native V2, without widening a permission.

    Shows the diff and the findings and, on a terminal, offers to apply them. PATH is a project, a config
    folder or one file; by default, the project that holds the working folder.

    Exit 0: done. Exit 1: needs attention. Exit 2: something could not be done.
    """
    mode = mode_of(dry_run=dry_run, write=write, output=output is not None, check=check)
    options = Options(
        read_global=use_global is not False,
        keep_v1=keep_v1,
        assume_v1=assume_v1,
        v2_defaults=v2_defaults,
        restate_global=restate_global,
        tidy_folders=tidy_folders,
        carry_sampling=carry_sampling,
        bridge=not no_bridge,
        like_v1=like_v1,
        rewrite_prompts=rewrite_prompts,
        require_tracked=require_tracked,
        ignore=selection.checked_ignores(ignore),
    )
    states = selection.checked_states(only)
    request = Request(
        paths=selection.given_paths(paths, paths_from),
        mode=mode,
        options=options,
        may_ask=not dry_run,
        output=output,
        recursive=recursive,
        exclude=tuple(exclude or ()),
        include_global=bool(use_global),
        config_folder=config_folder,
        only=tuple(states),
        jobs=jobs,
        form=form,
        verbose=verbose,
        may_page=not no_pager,
    )
    raise typer.Exit(carry_out(request))
