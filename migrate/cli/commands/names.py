"""The commands beside migrating. Each is the function of that name in the module of that name."""

COMMANDS = {
    "report": "Show the report of a past write again.",
    "accept": "Accept a finding, with a reason, so that a check passes.",
    "undo": "Restore a run; by default the last one that touched this folder.",
    "backups": "List the runs that can be undone, or prune them.",
    "audit": "Show what V2 makes of the files as they stand.",
    "explain": "Show which rule decides a call, on V1 and on V2.",
    "verify": "Try the forbidden actions on real OpenCode.",
}
COMPLETION_VARIABLE = "_OCMIGRATE_COMPLETE"
"""The shell sets it to ask for completions."""


def complete_command(incomplete: str) -> list[str]:
    """The shell completes file names itself when this offers nothing."""
    if not incomplete:
        return []
    return [name for name in COMMANDS if name.startswith(incomplete)]
