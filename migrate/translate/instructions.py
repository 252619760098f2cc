"""V1 read CLAUDE.md, or else CONTEXT.md, where it found no AGENTS.md. V2 reads them only when told to."""

import posixpath
from fnmatch import fnmatchcase

from .job import Job
from .layers import strings

_GLOBAL_FALLBACK = "~/.claude/CLAUDE.md"
_SWITCHES = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")


def translate(job: Job) -> None:
    if not job.first_migration:
        return
    setup = job.setup
    reads_claude = not any(setup.environment.get(name, "").lower() in ("1", "true") for name in _SWITCHES)
    if not setup.is_config_folder:
        for start in setup.starts:
            names = ("AGENTS.md", *(["CLAUDE.md"] if reads_claude else []), "CONTEXT.md")
            found = next((name for name in names if _lies_above(job, start, name)), "AGENTS.md")
            if found != "AGENTS.md":
                _add(job, start, found)
        return
    stands_in = setup.is_global and reads_claude and not setup.files.exists("AGENTS.md")
    if stands_in and setup.files.read(_GLOBAL_FALLBACK) is not None:
        _add(job, "", _GLOBAL_FALLBACK)


def _lies_above(job: Job, start: str, name: str) -> bool:
    parts = start.split("/") if start else []
    paths = (posixpath.join(*parts[:depth], name) for depth in range(len(parts) + 1))
    return any(job.setup.files.read(path) is not None for path in paths)


def _add(job: Job, start: str, name: str) -> None:
    stack = [draft for draft in job.v1_stack(start, "config") if not draft.personal]
    listed = [item for draft in stack for item in strings(draft.root.value_at("instructions"))]
    if any(fnmatchcase(name, item.removeprefix("./").removeprefix("**/")) for item in listed):
        return
    with_list = [d for d in stack if d.source.place.start == start and d.root.get("instructions")]
    draft = with_list[-1] if with_list else job.config_at(start)
    holder = draft.root.get("instructions") or draft.root.add("instructions", [])
    if holder.node.kind == "list":
        holder.node.add(None, name)
        job.report(
            "instructions-kept", draft, holder, f"{name} is added to `instructions`, so that V2 reads it."
        )
    else:
        advice = "Add it to `instructions`, or rename it to AGENTS.md."
        job.report("no-equivalent", draft, holder, f"V1 read {name}, and V2 does not.", advice)
