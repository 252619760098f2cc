"""What V1 did without any rule saying so."""

import posixpath
from collections.abc import Iterator

from ...findings import FindingData
from ...masking import show
from ...opencode.permissions import permission_facts
from ...opencode.platforms import scratch_folders
from ...opencode.translator.actions import action_names
from ...syntax.tree import Entry, Node
from ..fields import drop_if_emptied
from ..job import Draft, Job
from .layers import Layers
from .paths.open_folders import named_folders
from .rules.blocks import Clause, PermissionBlock
from .rules.lists import NativeRule

ASK_OUTSIDE = NativeRule("external_directory", "*", "ask")
NO_GENERAL = NativeRule("subagent", "general", "deny")
V1_PLANS = NativeRule("external_directory", "~/.local/share/opencode/plans/*", "allow")
NO_QUESTIONS = NativeRule("question", "*", "deny")


def open_folders(kind: str) -> list[NativeRule]:
    return [NativeRule("external_directory", folder, "allow") for folder in permission_facts().folders[kind]]


def outside_prompt(job: Job, start: str) -> list[NativeRule]:
    """V1's prompt before leaving the project, and the folders that it left open."""
    rules = [
        ASK_OUTSIDE,
        *open_folders("long_output"),
    ]
    rules += [NativeRule("external_directory", folder, "allow") for folder in scratch_folders()]
    if job.options.read_global:
        for rule in open_folders("skills"):
            if job.setup.files.names(posixpath.dirname(rule.resource)):
                rules.append(rule)
    rules += [NativeRule("external_directory", folder, "allow") for folder in named_folders(job, start)]
    return list(dict.fromkeys(rules))


def unrestored_defaults(job: Job, start: str, agent: str | None, action: str) -> list[NativeRule]:
    """V1's defaults where V2's are wider. V2's may stay, but no written rule may take their place."""
    if action == "question" and agent and agent not in permission_facts().v2.agents:
        return [NO_QUESTIONS]
    if action == "edit" and agent == "plan":
        return [NativeRule("edit", folder, "deny") for folder in permission_facts().folders["plans"]]
    if job.options.v2_defaults:
        return []
    if action == "subagent" and agent == "plan":
        return [NO_GENERAL]
    if action != "external_directory":
        return []
    rules = outside_prompt(job, start)
    if agent == "plan":
        rules += open_folders("plans")
    return rules


def restricts_outside(clauses: list[Clause]) -> bool:
    for clause in clauses:
        for action, rule in clause.meaning:
            if action == "external_directory" and rule.effect != "allow":
                return True
    return False


def long_output_rules(written: list[Clause]) -> list[NativeRule]:
    """V1 let every agent read cut-off tool output, unless that very folder was denied."""
    rules = open_folders("long_output")
    closing = rules[0]._replace(effect="deny")
    if any((clause.key, clause.pattern, clause.effect) == closing for clause in written):
        return []
    return rules


def spawn_limits(layers: Layers, start: str, agent: str, *, personal: bool = False) -> list[Clause]:
    """What V1 denied an agent while it ran as a subagent."""
    configs = layers.job.v1_stack(start, "config")
    denied: list[tuple[str, Entry]] = []
    if depth := _depth_that_lets_v2_delegate(layers, configs, start, agent):
        denied.append(("task", depth))

    primary_tools: list[Entry] = []
    for draft in configs:
        listed = draft.root.entry_at("experimental", "primary_tools")
        if listed and layers.definitions.counts(draft, personal=personal):
            primary_tools = listed.node.members()
    denied += [(tool.value, tool) for tool in primary_tools if tool.value not in action_names().dormant_keys]

    limits = []
    for key, cause in denied:
        stand_in = PermissionBlock(configs[0], Node.of({}), agent)
        limit = Clause(key, "*", "deny", cause, "permission", stand_in)
        layers.speller.spell(limit)
        limits.append(limit)
    return limits


def _depth_that_lets_v2_delegate(
    layers: Layers, configs: list[Draft], start: str, agent: str
) -> Entry | None:
    """The `subagent_depth` at which V2 lets a subagent delegate, where V1 wanted a rule for that."""
    depth = None
    written_for_v1 = layers.definitions.written_for_v1(agent, start)
    for draft in configs:
        entry = draft.root.get("subagent_depth") or draft.root.entry_at("experimental", "subagent_depth")
        if entry:
            depth = entry
            if entry.field == "subagent_depth" and not draft.personal:
                written_for_v1 = True
    # At depth 1 no subagent can delegate, whatever its rules say.
    if depth is None or depth.value in (0, 1) or not written_for_v1:
        return None
    if _has_delegation_rule(layers, start, None) or _has_delegation_rule(layers, start, agent):
        return None
    return depth


def _has_delegation_rule(layers: Layers, start: str, agent: str | None) -> bool:
    if any(clause.key == "task" for clause in layers.merged(start, agent)):
        return True
    return any(
        clause.key == "subagent" and clause.form == "native" for clause in layers.unmerged(start, agent)
    )


def retire_primary_tools(job: Job) -> None:
    """Set `experimental.primary_tools` aside, once each subagent has a rule in its place."""
    for draft in job.own("config"):
        experimental = draft.root.get("experimental")
        tools = draft.root.entry_at("experimental", "primary_tools")
        if experimental and tools:
            detail = f"{show(tools.value)} is now denied on each subagent that these files know."
            job.report("primary-tools", draft, tools, detail, data=FindingData(rules=tuple(_denies(tools))))
            tools.comment_out()
            drop_if_emptied(experimental)


def _denies(tools: Entry) -> Iterator[NativeRule]:
    names = action_names()
    for item in tools.node.members():
        key = str(item.value)
        if key not in names.dormant_keys and key not in permission_facts().no_form:
            yield NativeRule(names.renamed.get(key, key), "*", "deny")
