"""V2 has no `todowrite` tool unless it is switched on, which matters where the files count on it."""

import re
from collections.abc import Iterator

from ...findings import Finding
from ..config_layers import as_written, configs, strings
from ..dialects import dialects_of
from ..job import Job

# Neither a V1 rule that denies the tool, nor the action of a native rule.
_COUNTS_ON_IT = re.compile(
    r"""(?<!action: )(?<!action: ["'])(?<!"action": ")(?<!"action":")"""
    r"""\btodo_?write\b(?!["']?\s*:\s*["']?(deny|false))""",
    re.I,
)


def translate(job: Job) -> None:
    if not job.first_migration and "v1" not in dialects_of(job.setup):
        return
    if any(as_written(draft).entry_at("experimental", "todo") for draft in configs(job)):
        return
    for path, text in _texts(job):
        if "todo" not in text.lower():  # Far quicker than the pattern.
            continue
        if mention := _COUNTS_ON_IT.search(text):
            line = text.count("\n", 0, mention.start()) + 1
            job.findings.append(_settle(job, path, line, mention[0]))
            return


def _settle(job: Job, path: str, line: int, name: str) -> Finding:
    if "" in job.v1_starts and not job.options.v2_defaults:
        draft = job.config_at("")
        experimental = draft.root.ensure("experimental")
        if experimental.kind == "map":
            experimental.add("todo", True)
            detail = f"This file names {name}, so {draft.path} gains `experimental.todo`."
            return Finding("todo-tool-kept", path, line, None, detail)
    detail = f"This file names {name}, a tool that V2 does not offer by default."
    return Finding("todo-tool-off", path, line, None, detail)


def _texts(job: Job) -> Iterator[tuple[str, str]]:
    """The project's sources, and the instruction files that it names outright."""
    for source in job.setup.sources:
        if not source.personal:
            yield source.path, source.text
    names = ["AGENTS.md", "CLAUDE.md"]
    for draft in job.own("config"):
        names += strings(draft.root.value_at("instructions"))
    for name in dict.fromkeys(names):
        if not name.startswith(("~", "/", "..")):
            content = job.setup.files.read(name) or b""
            yield name, content.decode(errors="replace")
