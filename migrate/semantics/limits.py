"""The limits that no V2 rule can close, where they apply to a project."""

from collections.abc import Iterator

from ..findings import Finding
from ..setups import Setup
from .calls import Calls, decide
from .compare import is_internal
from .rules import Reading

_OUTSIDE = Calls("external_directory", "external_directory", "/", "/")


def limits(setup: Setup, baseline: Reading, start: str) -> Iterator[tuple[str, Finding]]:
    """Each with a few words for the summary."""
    agents = [agent for agent in baseline.agents.values() if not is_internal(agent.name)]
    blocks = dict.fromkeys(block for agent in agents for block in agent.blocks if block.level != "built-in")
    written = [rule for block in blocks for rule in block.rules if not rule.native]
    fence = next(
        (rule for rule in written if rule.action == "external_directory" and rule.effect != "allow"), None
    )
    if fence or any(
        decide(agent.blocks, _OUTSIDE, "elsewhere/*", setup.home).effect != "allow" for agent in agents
    ):
        own = [source.path for source in setup.sources if not source.personal]
        place = (
            (fence.file or "", fence.line, fence.field)
            if fence
            else (own[0] if own else "opencode.json", 1, None)
        )
        detail = "V1 also checked the paths given to cat, rm, cp and the like against external_directory."
        code = "shell-arguments" if fence and fence.effect == "deny" else "shell-arguments-unasked"
        yield "path arguments of shell commands", Finding(code, *place, detail)
    anchored = [
        r
        for r in written
        if r.action in ("read", "edit") and not r.resource.startswith(("*", "/", "~", "$", "{", "mcp:"))
    ]
    if anchored:
        rule = next((rule for rule in anchored if rule.effect != "allow"), anchored[0])
        if not setup.in_git:
            code, detail = (
                "start-folder",
                f'Outside git, "{rule.resource}" never matched in V1. In V2 it does.',
            )
        elif start:
            code, detail = (
                "start-folder",
                f'Started in {start}, V2 matches "{rule.resource}" from there, not from the git root.',
            )
        else:
            code, detail = (
                "start-folder-elsewhere",
                f'V2 matches "{rule.resource}" from the start folder, not from the git root.',
            )
        yield (
            "file patterns when started in a subdirectory",
            Finding(code, rule.file or "", rule.line, rule.field, detail),
        )
