"""The written restrictions that no V2 rule can hold: those that take a guard, and what even that leaves."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ..findings import Finding
from ..models.calls import Calls, project_deciding
from ..models.rules import STRICTNESS, Agent, Reading, Rule, written_rules
from ..opencode.behaviours import FILE_PATTERNS, REPEATS, SHELL_PATHS
from ..opencode.patterns import matches, remainders
from ..opencode.permissions import file_commands_for, permission_facts
from ..setups import Setup
from .compare import agents_in_both

_OUTSIDE = Calls("external_directory", "external_directory")
_SHELL = Calls("bash", "shell")
_SAME_FROM_ANYWHERE = re.compile(
    r"([/\\]|~/|~$|\$HOME|\{env:HOME\}|mcp:|\.\.[/\\]|.:[/\\]).*|\*+([^/\\*?]*|\.[^/\\*?]+\*+)", re.S
)
"""Paths outside the project, and endings of names."""


def needed_guards(setup: Setup, baseline: Reading, result: Reading) -> dict[str, Rule]:
    """Each with the first V1 rule that does not hold without it. `compare` covers `~` in shell patterns."""
    needed: dict[str, Rule] = {}
    for before, after in agents_in_both(baseline, result):
        for fence in _fences_that_shell_passes(before, after, setup.home):
            needed.setdefault(SHELL_PATHS, fence)
    for rule in _written_v1_rules(baseline, result):
        if rule.action != "*" and rule.effect != "allow" and matches(rule.action, "doom_loop"):
            needed.setdefault(REPEATS, rule)
    relative = _relative_patterns(baseline, result)
    if relative and setup.in_git:
        needed[FILE_PATTERNS] = relative[0]
    return needed


def start_folder_limit(setup: Setup, baseline: Reading, result: Reading, start: str) -> Finding | None:
    """How relative file patterns differ from V1 even with their guard, which can only refuse more."""
    relative = _relative_patterns(baseline, result)
    if not relative:
        return None
    rule = relative[0]
    if not setup.in_git:
        detail = f'Outside git, "{rule.resource}" never matched in V1. In V2 it does.'
        return Finding("start-folder", *rule.location, detail)
    if start and relative[-1].effect == "allow":
        rule = relative[-1]
        detail = f'Started in {start}, V2 matches "{rule.resource}" from there, so this allow may miss.'
        return Finding("start-folder", *rule.location, detail)
    detail = f'Started in a subfolder, V2 also matches "{rule.resource}" from there, and may refuse more.'
    return Finding("start-folder-elsewhere", *rule.location, detail)


def _written_v1_rules(baseline: Reading, result: Reading) -> list[Rule]:
    blocks = dict.fromkeys(block for agent, _ in agents_in_both(baseline, result) for block in agent.blocks)
    written = [block for block in blocks if block.level != "built-in"]
    return [rule for block in written for rule in block.rules if not rule.native]


def _relative_patterns(baseline: Reading, result: Reading) -> list[Rule]:
    """Restrictions first."""
    rules = _written_v1_rules(baseline, result)
    file_rules = [rule for rule in rules if matches(rule.action, "read") or matches(rule.action, "edit")]
    relative = [rule for rule in file_rules if not _SAME_FROM_ANYWHERE.fullmatch(rule.resource)]
    if not relative:
        return []
    # An allow that the output leaves out reaches no other file from a subfolder.
    kept = {rule.resource for rule in written_rules(result)}
    relative = [rule for rule in relative if rule.effect != "allow" or rule.resource in kept]
    return sorted(relative, key=lambda rule: rule.effect == "allow")


def _fences_that_shell_passes(before: Agent, after: Agent, home: str) -> Iterator[Rule]:
    _, outside_rules = project_deciding(before.blocks, _OUTSIDE, home)
    fences = [rule for rule in outside_rules if rule.file and not rule.native]
    fences = [rule for at, rule in enumerate(fences) if not _is_restored_prompt(fences[at:])]
    if not fences:
        return
    decisions, _ = project_deciding(after.blocks, _SHELL, home)
    effects = {effect for pattern, effect in decisions if _fits_a_file_command(pattern)}
    loosest = min(STRICTNESS.get(effect, STRICTNESS["allow"]) for effect in effects)
    for fence in fences:
        strictness = STRICTNESS.get(fence.effect, STRICTNESS["deny"])
        # V1 asked about the folder by itself, so "always" for the command did not open that.
        asked_twice = fence.action == "external_directory" and strictness == loosest == STRICTNESS["ask"]
        if strictness > loosest or asked_twice:
            yield fence


def _is_restored_prompt(rules: Sequence[Rule]) -> bool:
    """Whether they begin with V1's default as `--keep-v1` writes it, which is no rule of the user's."""
    folders = [*permission_facts().folders["long_output"], "/tmp/opencode/*"]
    prompt = [("*", "ask"), *((folder, "allow") for folder in folders)]
    opening = [rule for rule in rules[: len(prompt)] if (rule.field or "").startswith("permission.")]
    is_in_one_config = len({rule.file for rule in opening}) == 1 and not opening[0].location[0].endswith(
        ".md"
    )
    return is_in_one_config and [(rule.resource, rule.effect) for rule in opening] == prompt


@lru_cache(maxsize=1 << 12)
def _fits_a_file_command(pattern: str) -> bool:
    if re.match(r"\w+=", pattern):
        return True
    return any(remainders(pattern, f"{name} ") for name in file_commands_for(pattern[:1]))
