"""`ocmigrate verify`."""

from typing import Annotated

import typer

from ... import LiveError, Verification, find_targets
from ... import verify as verify_target
from ...masking import mask_text
from ...outcomes import FAILED, UsageError
from ...plans import Options, Target
from ...report import verification
from ...report.escaping import printable
from ...report.screen.findings import finding_lines
from ...report.terminal import Terminal
from ..selection import AnswerFormat, expanded
from ..signals import interrupted_by

_PLUGIN_WARNING = "--with-plugins runs the code of this set-up's plugins, with your rights and your network."


def _switch(name: str, text: str) -> object:
    return typer.Option(name, help=text)


def verify(
    path: Annotated[
        str | None, typer.Argument(metavar="[PATH]", help="A project or a config folder.")
    ] = None,
    planned: Annotated[bool, _switch("--planned", "Try the migration before it is written.")] = False,
    thorough: Annotated[bool, _switch("--thorough", "Make a real tool call for every rule.")] = False,
    opencode: Annotated[
        str | None, typer.Option(metavar="BIN", help="The OpenCode to run; by default the one on PATH.")
    ] = None,
    with_plugins: Annotated[
        bool, _switch("--with-plugins", "Load plugins too. This runs their code.")
    ] = False,
    use_global: Annotated[
        bool | None,
        typer.Option(
            "--global/--no-global",
            help="Try only the global configuration, or leave it out. By default both are tried.",
            show_default=False,
        ),
    ] = None,
    form: Annotated[
        AnswerFormat, typer.Option("--format", metavar="FORMAT", help="text or json.")
    ] = AnswerFormat.TEXT,
    assume_v1: Annotated[bool, _switch("--assume-v1", "With --planned, as for `ocmigrate`.")] = False,
    v2_defaults: Annotated[bool, _switch("--v2-defaults", "With --planned, as for `ocmigrate`.")] = False,
    restate_global: Annotated[
        bool, _switch("--restate-global", "With --planned, as for `ocmigrate`.")
    ] = False,
    keep_v1: Annotated[bool, _switch("--keep-v1", "With --planned, as for `ocmigrate`.")] = False,
) -> None:
    """Try each forbidden action on real OpenCode, V2 or V1, in a scratch copy. No API key is needed.

    No command is really run. Exit 1 if a call is not decided as written, and 2 if OpenCode cannot be asked.
    """
    terminal = Terminal()
    options = Options(
        read_global=use_global is not False,
        assume_v1=assume_v1,
        v2_defaults=v2_defaults,
        restate_global=restate_global,
        keep_v1=keep_v1,
    )
    target = _target(path, use_global=bool(use_global))

    def progress(done: int, total: int) -> None:
        terminal.progress(done, total, "checks")

    if with_plugins:
        terminal.say(_PLUGIN_WARNING)
    try:
        # A second Ctrl-C must not cut short the ending of the server and the removal of the copy.
        with interrupted_by("SIGINT", "SIGTERM", "SIGHUP"):
            result = verify_target(
                target,
                options=options,
                opencode=opencode,
                planned=planned,
                thorough=thorough,
                with_plugins=with_plugins,
                progress=progress,
            )
    except SystemExit:
        terminal.say("Interrupted. Nothing was verified.")
        raise
    except LiveError as error:
        terminal.say(f"Error: {printable(mask_text(str(error)))}", "Nothing was verified.")
        raise typer.Exit(FAILED) from None
    _show(result, form, terminal)
    raise typer.Exit(result.exit_code)


def _target(path: str | None, *, use_global: bool) -> Target:
    if path and use_global:
        raise UsageError(
            "Give either a PATH or --global. A project is tried on top of the global rules anyway."
        )
    if use_global:
        found = find_targets([], include_global=True)
    elif path:
        found = find_targets(expanded([path]))
    else:
        found = find_targets()
    if found.missing:
        raise UsageError(f"{path} does not exist.")
    if not found.targets:
        message = "No OpenCode configuration found, so there is nothing to verify."
        if not use_global:
            message += " Use --global to try your own."
        raise UsageError(message)
    if len(found.targets) > 1 and not any(target.kind == "project" for target in found.targets):
        folders = ", ".join(target.root.as_posix() for target in found.targets)
        raise UsageError(f"Name one config folder: {folders}")
    return min(found.targets, key=lambda target: target.kind != "project")


def _show(result: Verification, form: AnswerFormat, terminal: Terminal) -> None:
    if form is AnswerFormat.JSON:
        terminal.emit_json({"version": 1, **verification.record(result)})
        return
    lines = verification.table_lines(result.trials) + verification.plugin_lines(result)
    if lines:
        terminal.emit_lines(*lines)
        terminal.say("")
    terminal.say(*finding_lines(result.findings, terminal), verification.verdict(result))
