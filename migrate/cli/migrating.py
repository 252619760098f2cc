"""Carries out `ocmigrate [PATH...]`, once its flags are read."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .. import find_targets, stream_plans
from ..outcomes import Outcome, ProjectState, UsageError
from ..plans import Options, Plan, Purpose
from ..report.escaping import counted, printable
from ..report.tally import Mode, project_name
from ..report.terminal import is_terminal
from .selection import ReportFormat
from .session import Session

_PURPOSES: dict[Mode, Purpose] = {"preview": "preview", "copy": "preview", "write": "write", "check": "check"}


class Request(NamedTuple):
    paths: list[str] | None
    """None for the project that holds the working folder."""
    mode: Mode
    may_ask: bool
    """On a terminal, a preview ends with the offer to apply it."""
    options: Options = Options()
    output: Path | None = None
    recursive: bool = False
    exclude: tuple[str, ...] = ()
    include_global: bool = False
    config_folder: bool = False
    only: tuple[ProjectState, ...] = ()
    jobs: int | None = None
    form: ReportFormat = ReportFormat.TEXT
    verbose: bool = False
    may_page: bool = True


def carry_out(request: Request) -> int:
    """Gives the exit code."""
    mode, options, form = request.mode, request.options, request.form
    found = find_targets(
        request.paths,
        recursive=request.recursive,
        exclude=request.exclude,
        include_global=request.include_global,
        know_global=mode != "check",
        config_folder=request.config_folder,
    )
    plans = stream_plans(found, options, purpose=_PURPOSES[mode], jobs=request.jobs)
    session = Session(
        found, options, mode, form, verbose=request.verbose, only=request.only, may_page=request.may_page
    )
    if mode == "write":
        _write(session, plans)
    elif request.output is not None:
        _copy(session, plans, request.output)
    elif mode == "preview" and request.may_ask and form is ReportFormat.TEXT and _on_terminal():
        _offer(session, plans)
    else:
        _show(session, plans, form)
    return session.tally.exit_code


def mode_of(**flags: bool) -> Mode:
    given = [name for name, is_set in flags.items() if is_set]
    if len(given) > 1 and given != ["dry_run", "check"]:
        first, second, *_ = (f"--{name.replace('_', '-')}" for name in given)
        raise UsageError(f"{first} and {second} cannot be used together.")
    if flags["write"]:
        return "write"
    if flags["output"]:
        return "copy"
    if flags["check"]:
        return "check"
    return "preview"


def _show(session: Session, plans: Iterable[Plan], form: ReportFormat) -> None:
    session.run(plans)
    if not session.tally.files or form is not ReportFormat.TEXT:
        return
    if session.tally.mode == "check":
        session.terminal.say("To see the changes, run without --check; to apply them, with --write.")
    else:
        session.terminal.say("Nothing was written. To apply, run with --write.")


def _on_terminal() -> bool:
    return all(is_terminal(stream) for stream in (sys.stdin, sys.stdout, sys.stderr))


def _write(session: Session, plans: Iterable[Plan]) -> None:
    from .. import Writer

    session.run(plans, Writer(session.say_waiting).apply)
    session.say_how_to_undo()


def _copy(session: Session, plans: Iterable[Plan], output: Path) -> None:
    from .. import Copier

    copier = Copier(Path(os.path.expanduser(output)), session.found)
    session.run(plans, copier.copy)
    if copier.has_copied:
        session.terminal.say(f"The migrated copy is in {printable(project_name(copier.output))}.")


def _offer(session: Session, plans: Iterable[Plan]) -> None:
    pending: list[Plan] = []

    def keep(plan: Plan) -> Outcome:
        if plan.changes:
            pending.append(plan)
        return Outcome(plan)

    session.run(plans, keep)
    if not pending:
        return
    if not _agrees(f"Back up and change {counted(session.tally.files, 'file')}? [y/N] "):
        session.terminal.say("Nothing was written.")
        return
    from .. import Writer

    session.run_accepted(pending, Writer(session.say_waiting).apply)
    session.say_how_to_undo()


def _agrees(question: str) -> bool:
    try:
        return input(question).strip().lower() in ("y", "yes")
    except (EOFError, KeyboardInterrupt):
        print(file=sys.stderr)
        return False
