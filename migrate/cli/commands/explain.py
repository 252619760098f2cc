"""`ocmigrate explain`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ... import explain as explain_call
from ...outcomes import ATTENTION, text_of_name
from ...plans import Options
from ...report.explanation import answer_line, answer_record
from ...report.terminal import Terminal
from ..selection import AnswerFormat


class Effect(StrEnum):
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"


def explain(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="Such as build.")],
    action: Annotated[str, typer.Argument(metavar="ACTION", help="A V1 or V2 name, such as bash or shell.")],
    resource: Annotated[
        str, typer.Argument(metavar="RESOURCE", help="The command, path, URL or name.")
    ] = "*",
    expect: Annotated[Effect | None, typer.Option(help="Exit 1 unless every V2 release decides so.")] = None,
    folder: Annotated[
        Path,
        typer.Option(
            "--path", "-C", metavar="DIR", exists=True, file_okay=False, help="Where OpenCode starts."
        ),
    ] = Path(),
    no_global: Annotated[bool, typer.Option("--no-global", help="Ignore your own configuration.")] = False,
    form: Annotated[AnswerFormat, typer.Option("--format")] = AnswerFormat.TEXT,
) -> None:
    """Show which rule decides a call, on V1 and on V2, as the files stand."""
    terminal = Terminal()
    agent, action, resource = map(text_of_name, (agent, action, resource))
    answers = explain_call(agent, action, resource, start=folder, options=Options(read_global=not no_global))
    unexpected = []
    as_expected = None
    if expect:
        unexpected = [answer for answer in answers[1:] if answer.effect != expect or answer.depends_on]
        as_expected = not unexpected
    if form is AnswerFormat.JSON:
        records = [answer_record(answer) for answer in answers]
        terminal.emit_json(
            {"version": 1, "agent": agent, "expect": expect, "as_expected": as_expected, "answers": records}
        )
    else:
        terminal.emit_lines(*map(answer_line, answers))
    if unexpected:
        first = unexpected[0]
        if first.depends_on:
            terminal.say(f"Expected {expect}, but what {first.version} decides depends on a placeholder.")
        else:
            terminal.say(f"Expected {expect}, which is not what {first.version} decides.")
        raise typer.Exit(ATTENTION)
