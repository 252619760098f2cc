"""The everyday calls: paths, and at most what to do with them. Loading typer is an eighth of such a run."""

import os

from .commands.names import COMMANDS, COMPLETION_VARIABLE
from .migrating import Request, mode_of
from .selection import given_paths

ACTIONS = ("--dry-run", "--write", "--check")


def bare_request(arguments: list[str]) -> Request | None:
    """None for any other call, which is typer's to read."""
    paths = [word for word in arguments if word not in ACTIONS]
    if COMPLETION_VARIABLE in os.environ or any(word.startswith("-") or word in COMMANDS for word in paths):
        return None
    dry_run, write, check = (action in arguments for action in ACTIONS)
    mode = mode_of(dry_run=dry_run, write=write, output=False, check=check)
    return Request(given_paths(paths, None), mode, may_ask=not dry_run)
