"""The findings for prompts that tell the model to make a call that V2 fails."""

from collections.abc import Iterator

from ...findings import Finding, FindingData
from ...opencode.translator.prompts import PromptTool, prompt_tools
from ...plans import Options
from ..generated.asking import is_kept
from ..job import Job
from .rewriting import own_tools, rewritable_files
from .search import mentions_by_file
from .texts import PromptFile, ToolMention

MAX_LINES = 200
"""That are reported in one file."""


def mention_findings(job: Job) -> Iterator[Finding]:
    rewritable = rewritable_files(job)
    working = own_tools(job)
    if any(draft.root.entry_at("experimental", "todo") for draft in job.of_kind("config")):
        working.add("todowrite")
    for file, mentions in mentions_by_file(job.setup):
        kept = working | {
            name for name, tool in prompt_tools().items() if _is_kept(job, tool.behaviour, file)
        }
        jobs = [mention for mention in mentions if not mention.is_forbidden and mention.tool not in kept]
        may_rewrite = file.path in rewritable
        if may_rewrite and job.options.rewrite_prompts:
            jobs = [mention for mention in jobs if not mention.new_word]
        yield from _findings_in(job, file, jobs, may_rewrite=may_rewrite)


def _is_kept(job: Job, behaviour: str, file: PromptFile) -> bool:
    return bool(behaviour) and is_kept(job, behaviour, file.start)


def _findings_in(
    job: Job, file: PromptFile, mentions: list[ToolMention], *, may_rewrite: bool
) -> Iterator[Finding]:
    """One for each line and tool."""
    is_clear: dict[tuple[int, str], bool] = {}
    line, counted = 1, 0
    if file.source and file.source.kind != "config":  # A repair may have changed the length of its header.
        line += file.source.text_on_disk.count("\n") - file.text.count("\n")
    for mention in mentions:
        line += file.text.count("\n", counted, mention.offset)
        counted = mention.offset
        is_clear[line, mention.tool] = is_clear.get((line, mention.tool), may_rewrite) and bool(
            mention.new_word
        )
    for line, name in list(is_clear)[:MAX_LINES]:
        tool = prompt_tools()[name]
        advice = _advice(tool, job.options, is_clear=is_clear[line, name])
        code = "prompt-tool"
        if tool.runs_on:
            code = "prompt-old-name"
        yield Finding(code, file.path, line, None, tool.fails, advice, FindingData(cause=name))
    if len(is_clear) > MAX_LINES:
        detail = f"Only its first {MAX_LINES} lines that name a tool of V1 are listed."
        yield Finding("prompts-unsearched", file.path, None, None, detail, "Mend those, and run again.")


def _advice(tool: PromptTool, options: Options, *, is_clear: bool) -> str:
    advice = tool.instead
    if options.keep_v1 and (tool.v2 or tool.arguments):
        advice = "V1 fails V2's names, so say what to do without naming the tool or its arguments."
    elif is_clear:
        advice += " --rewrite-prompts does that."
    if tool.behaviour and options.bridge:
        advice += " With --like-v1, code keeps the call working."
    return advice
