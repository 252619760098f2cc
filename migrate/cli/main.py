"""The entry point. `ocmigrate [PATH...]` migrates, unless its first word names another command."""

import atexit
import gc
import os
import sys
from typing import NoReturn

from ..masking import mask_text
from ..outcomes import FAILED, UsageError, text_of_name
from ..report.escaping import printable
from .signals import INTERRUPTED, interrupted_by

OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main(arguments: list[str] | None = None) -> None:
    # Parsing makes many small objects and little garbage, so the default pace of collection only costs time.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed, as by `>&-`.
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    if arguments is None:
        arguments = sys.argv[1:]
    try:
        with interrupted_by("SIGTERM", "SIGHUP"):
            _run(arguments)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except (UsageError, OSError) as error:
        print(f"Error: {printable(mask_text(text_of_name(str(error))))}", file=sys.stderr)
        sys.exit(FAILED)


def _run(arguments: list[str]) -> None:
    # Only here, so that importing sets off no collections.
    from .bare_calls import bare_request
    from .migrating import carry_out

    if request := bare_request(arguments):
        sys.exit(carry_out(request))
    from .commands.root import run

    run(arguments)


def main_and_exit() -> NoReturn:
    """For a process of its own, which ends without taking its modules apart. That saves a twentieth."""
    code = 0
    try:
        main()
    except SystemExit as stop:
        if not isinstance(stop.code, int):
            raise
        code = stop.code
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)
