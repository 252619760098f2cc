"""What V1 did by itself and `--like-v1` restores, each only for a set-up that it applies to."""

import re

from ...opencode.behaviours import CAP_VARIABLE
from ...opencode.providers import in_catalog
from ..config_layers import is_number, start_of
from ..generated.needs import keep_like_v1
from ..job import Job
from ..prompts.search import mentions_by_file
from ..prompts.texts import prompt_files
from ..providers.catalog import V1_OUTPUT_CAP, ModelRef
from ..providers.model_users import model_users, users_in

_SHARED_SKILL_FOLDERS = (".claude/skills", ".agents/skills")
_TASK_CALL = r"\b[Tt]ask(?:[`*\"']* [Tt]ool\b|\()|subagent_type"


def translate(job: Job) -> None:
    if not (job.first_migration or job.options.like_v1):
        return
    if _may_exceed_the_cap(job):
        keep_like_v1(job, "output-cap")
    _keep_skills_as_commands(job)
    for start in _starts_with_a_switching_command(job):
        keep_like_v1(job, "command-agent", start)
    if _speaks_of_the_task_tool(job):
        keep_like_v1(job, "task-tool")


def _may_exceed_the_cap(job: Job) -> bool:
    """Most models of the catalog do."""
    if job.setup.environment.get(CAP_VARIABLE):
        return True
    configs = job.of_kind("config")
    providers = [provider for draft in configs for provider in draft.root.members_at("providers")]
    for provider in providers:
        for model in provider.node.members_at("models"):
            limit = model.node.value_at("limit", "output")
            if is_number(limit) and limit > V1_OUTPUT_CAP:
                return True
    holders = [*(draft.root for draft in configs), *(user.node for user in model_users(job))]
    refs = [ModelRef.parse(holder.value_at("model")) for holder in holders]
    names = [provider.key for provider in providers] + [ref.provider for ref in refs if ref]
    # Files that name no provider leave the choice to the user.
    return any(map(in_catalog, names)) or (job.options.like_v1 and not providers)


def _keep_skills_as_commands(job: Job) -> None:
    for skill in job.own("skill"):
        keep_like_v1(job, "skill-commands", start_of(skill), {skill.name: True})
    files = job.setup.files
    for folder in _SHARED_SKILL_FOLDERS:
        for name in files.names(folder):
            if files.exists(f"{folder}/{name}/SKILL.md"):
                keep_like_v1(job, "skill-commands", data={name: True})
    for draft in job.own("config"):
        if draft.root.value_at("skills"):
            keep_like_v1(job, "skill-commands", start_of(draft))


def _starts_with_a_switching_command(job: Job) -> list[str]:
    """A command that runs in a subagent leaves the session's agent alone."""
    agents = users_in(job.of_kind("config", "agent", "mode"), "agents")
    subagents = {agent.name for agent in agents if agent.node.value_at("mode") == "subagent"}
    subagents.update(("general", "explore"))
    starts = set()
    for command in users_in(job.own("config", "command"), "commands"):
        agent = command.node.value_at("agent")
        if not isinstance(agent, str):
            continue
        in_subagent = command.node.value_at("subagent")
        if in_subagent is False or (not in_subagent and agent not in subagents):
            starts.add(start_of(command.draft))
    return sorted(starts)


def _speaks_of_the_task_tool(job: Job) -> bool:
    for _, mentions in mentions_by_file(job.setup):
        if any(mention.tool == "task" for mention in mentions):
            return True
    if not job.options.like_v1:
        return False
    # Asked for code, a guess is enough: a prompt may word it otherwise, or lie outside the project.
    includes = any(
        "{file:" in draft.source.text or draft.root.get("instructions") for draft in job.own("config")
    )
    return includes or any(re.search(_TASK_CALL, file.text) for file in prompt_files(job.setup).files)
