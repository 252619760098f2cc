"""The entry point. `ocmigrate [PATH...]` migrates, unless its first word names another command."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand

from ..outcomes import FAILED, UsageError
from ..report.escaping import printable

# Each is the function of that name in the module of that name, imported only when it is used.
COMMANDS = {
    "undo": "Restore a run; by default the last one that touched this folder.",
    "backups": "List the runs that can be undone, or prune them.",
    "audit": "Show what V2 makes of the files as they stand.",
    "explain": "Show which rule decides a call, on V1 and on V2.",
    "verify": "Try the forbidden actions on real OpenCode.",
}
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def _build(function: Callable[..., Any], kind: type[TyperCommand], *, completion: bool = False) -> Any:
    app = typer.Typer(add_completion=completion, rich_markup_mode=None)
    app.command(cls=kind, context_settings={"help_option_names": ["-h", "--help"]})(function)
    return typer.main.get_command(app)


class _Root(TyperCommand):
    """A command that has commands of its own. A group would take a PATH for an unknown command."""

    def make_context(self, info_name: str | None, args: list[str], parent: Any = None, **extra: Any) -> Any:
        if not args or args[0] not in COMMANDS:
            return super().make_context(info_name, args, parent, **extra)
        name, *rest = args
        command = _build(getattr(import_module(f".{name}", __package__), name), TyperCommand)
        return command.make_context(f"{info_name} {name}", rest, parent, **extra)

    def invoke(self, ctx: Any) -> Any:
        return super().invoke(ctx) if ctx.command is self else ctx.command.invoke(ctx)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Commands": list(COMMANDS.items())}
        for parameter in self.get_params(ctx):
            if parameter.param_type_name == "option" and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "rich_help_panel", None) or "Options", []).append(
                    record
                )
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)


def main(arguments: list[str] | None = None) -> None:
    # Parsing makes many small objects and little garbage, so the default pace of collection only costs time.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Nor is there any point in a last collection on the way out.
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed, as by `>&-`.
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    from .migrate import migrate

    try:
        _build(migrate, _Root, completion=True)(arguments, prog_name="ocmigrate")
    except (UsageError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(FAILED)
