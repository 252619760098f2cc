"""The typer command that migrates, and that hands over to the other commands."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand

from .flags import ACTIONS, POLICIES, PROJECTS, REPORT
from .migrate import migrate
from .names import COMMANDS, COMPLETION_VARIABLE

_ARGUMENTS = "Arguments"


# typer's own classes stand as `Any`: by version they are click's, or those of a private copy of click.
def _build(function: Callable[..., None], kind: type[TyperCommand], *, completion: bool = False) -> Any:
    app = typer.Typer(add_completion=completion, rich_markup_mode=None)
    app.command(cls=kind, context_settings={"help_option_names": ["-h", "--help"]})(function)
    return typer.main.get_command(app)


class _Grouped(TyperCommand):
    """Its help has a section for each `rich_help_panel`, without importing rich."""

    def first_sections(self) -> dict[str, list[tuple[str, str]]]:
        return {}

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = self.first_sections()
        sections |= {title: [] for title in (_ARGUMENTS, ACTIONS, PROJECTS, REPORT, POLICIES)}
        for parameter in self.get_params(ctx):
            title = getattr(parameter, "rich_help_panel", None) or "Options"
            if parameter.param_type_name == "argument":
                title = _ARGUMENTS
            if getattr(parameter, "help", None) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(title, []).append(record)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


class _Root(_Grouped):
    """A command that has commands of its own. A group would take a PATH for an unknown command."""

    def make_context(self, info_name: str | None, args: list[str], parent: Any = None, **extra: Any) -> Any:
        if not args or args[0] not in COMMANDS:
            return super().make_context(info_name, args, parent, **extra)
        name, *rest = args
        command = _build(getattr(import_module(f".{name}", __package__), name), _Grouped)
        return command.make_context(f"{info_name} {name}", rest, parent, **extra)

    def invoke(self, ctx: Any) -> Any:
        if ctx.command is self:
            return super().invoke(ctx)
        return ctx.command.invoke(ctx)

    def first_sections(self) -> dict[str, list[tuple[str, str]]]:
        return {"Commands": list(COMMANDS.items())}


def _needs_completion(arguments: list[str]) -> bool:
    """Setting completion up takes time, which only the shell, its two options and the help have use for."""
    if COMPLETION_VARIABLE in os.environ:
        return True
    return any(word in ("-h", "--help") or "-completion" in word for word in arguments)


def run(arguments: list[str]) -> None:
    command = _build(migrate, _Root, completion=_needs_completion(arguments))
    # On Windows, click would expand `*` and `~` in every argument, patterns included.
    command(arguments, prog_name="ocmigrate", windows_expand_args=False)
