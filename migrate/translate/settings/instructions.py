"""V1 read CLAUDE.md, or else CONTEXT.md, where it found no AGENTS.md. V2 reads them only when told to."""

import posixpath
from fnmatch import fnmatchcase

from ...findings import Finding, FindingData
from ...masking import show
from ..config_layers import strings
from ..dialects import dialects_of
from ..job import Job

_GLOBAL_FALLBACK = "~/.claude/CLAUDE.md"
_SWITCHES = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")


def translate(job: Job) -> None:
    _report_globs(job)
    setup = job.setup
    reads_claude = not any(setup.environment.get(name, "").lower() in ("1", "true") for name in _SWITCHES)
    if setup.is_config_folder:
        if setup.is_global and reads_claude:
            _keep_global_fallback(job)
        return
    if not job.first_migration and "v1" not in dialects_of(setup):
        return
    for start in setup.starts:
        path = _read_by_v1(job, start, reads_claude)
        name = posixpath.basename(path)
        if path and name != "AGENTS.md":
            _add_to_instructions(job, start, name, path, may_write=job.first_migration)
    for folder in setup.inner_instructions:
        _link_inner_file(job, folder, reads_claude)


def _report_globs(job: Job) -> None:
    if not job.first_migration:
        return
    for draft in job.own("config"):
        for item in draft.root.members_at("instructions"):
            if isinstance(item.value, str) and "*" in item.value and "://" not in item.value:
                detail = f"V2 sends the files of {show(item.value)} by name, and V1 as its search found them."
                job.report("instructions-sorted", draft, item, detail, data=FindingData(item.value))


def _keep_global_fallback(job: Job) -> None:
    """Many global folders are empty or valid in both versions, and V1 read the file for those too."""
    files = job.setup.files
    if files.exists("AGENTS.md") or files.read(_GLOBAL_FALLBACK) is None:
        return
    dialects = dialects_of(job.setup)
    may_write = job.first_migration or not dialects
    if may_write or "v1" in dialects:
        _add_to_instructions(job, "", _GLOBAL_FALLBACK, _GLOBAL_FALLBACK, may_write=may_write)


def _link_inner_file(job: Job, folder: str, reads_claude: bool) -> None:
    """V1 sent it once a file in its folder was read. V2 does that only for the name AGENTS.md."""
    files = job.setup.files
    names = [name for name in _fallbacks(reads_claude) if files.read(f"{folder}/{name}")]
    starts = [start for start in job.setup.starts if not start or f"{folder}/".startswith(f"{start}/")]
    is_native = job.first_migration and max(starts, key=len) not in job.v1_starts
    if not names or is_native or posixpath.basename(folder) == ".claude":
        return
    path, link = f"{folder}/{names[0]}", f"{folder}/AGENTS.md"
    if job.first_migration and files.writable(link):
        job.linked[link] = names[0]
        detail = f"{link} is made to lead to it, so that V2 reads it when it works in that folder."
        job.findings.append(Finding("instructions-linked", path, 1, None, detail))
    else:
        detail = "V1 read it when it worked in that folder."
        advice = "If OpenCode should read it, rename it to AGENTS.md, or make that a link to it."
        job.findings.append(Finding("instructions-unread", path, 1, None, detail, advice))


def _fallbacks(reads_claude: bool) -> list[str]:
    if reads_claude:
        return ["CLAUDE.md", "CONTEXT.md"]
    return ["CONTEXT.md"]


def _read_by_v1(job: Job, start: str, reads_claude: bool) -> str:
    """The nearest file with the first name that V1 found. Empty if it found none."""
    folders = [part for part in start.split("/") if part]
    for name in ("AGENTS.md", *_fallbacks(reads_claude)):
        for depth in range(len(folders), -1, -1):
            path = posixpath.join(*folders[:depth], name)
            if job.setup.files.read(path) is not None:
                return path
    return ""


def _add_to_instructions(job: Job, start: str, name: str, path: str, *, may_write: bool) -> None:
    draft, holder = None, None
    for other in job.v1_stack(start, "config"):
        entry = other.root.get("instructions")
        if other.personal or entry is None:
            continue
        patterns = [item.removeprefix("./").removeprefix("**/") for item in strings(entry.value)]
        finds_it = [fnmatchcase(name, pattern) for pattern in patterns]
        is_here = other.source.place.start == start
        # V1 sent it before all items, so a list that finds it later gains it at the front.
        if any(finds_it) and (finds_it[0] or not (may_write and is_here and start in job.v1_starts)):
            return
        if is_here:
            draft, holder = other, entry
    if not may_write or (holder and holder.node.kind != "list"):
        detail = f"V1 read {name} for want of AGENTS.md."
        job.findings.append(Finding("instructions-unread", path, 1, None, detail))
        return
    draft = draft or job.config_at(start)
    holder = draft.root.get("instructions") or draft.root.add("instructions", [])
    items = holder.node.members()
    first = next(iter(items), None)
    if written := [item for item in items if item.value == name]:
        holder.node.adopt(written[0], before=first)
    else:
        holder.node.add(None, name, before=first)
    detail = f"{name} now heads `instructions`, so that V2 reads it first, as V1 did."
    job.report("instructions-kept", draft, holder, detail)
