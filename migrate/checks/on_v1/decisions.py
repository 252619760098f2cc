"""Compares what V1 makes of two sets of files, over every call that V1 checks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from ...models.calls import Calls, tool_calls
from ...models.rules import Agent, Reading, is_internal
from ...opencode.checker.tools import v2_actions
from ...opencode.permissions import permission_facts
from ...opencode.platforms import scratch_folders, team_homes
from ..compare import FOR_A_PROOF, Comparer
from ..differences import Difference

_EVERY_CHANGE = FOR_A_PROOF._replace(other_drives=True)
_NO_PATH_ON_V1 = ("", "/*")
"""V1 spelt every file relative to the project, or without its first slash. Only another drive was named."""


def changed_on_v1(
    before: Reading, after: Reading, home: str, only: str | None = None
) -> Iterator[Difference]:
    """For the agents that both have, or `only` for one. Raises NotProven."""
    home, _ = team_homes(home)
    comparer = Comparer(_kinds(), home, _EVERY_CHANGE)
    assert before.blank
    assert after.blank
    pairs = [(agent, after.agents[name]) for name, agent in before.agents.items() if name in after.agents]
    for old, new in (*pairs, (before.blank, after.blank)):
        if is_internal(old.name) or only not in (None, old.name):
            continue  # An internal agent is given no tools.
        for old_run, new_run in zip(_ways_to_run(old), _ways_to_run(new), strict=True):
            if [rule.plain for rule in old_run.rules] != [rule.plain for rule in new_run.rules]:
                found = comparer.differences(old_run, new_run)
                yield from (difference for difference in found if not _opens_own_folder(difference))


def _ways_to_run(agent: Agent) -> tuple[Agent, Agent]:
    """Chosen by the user, and spawned."""
    chosen = replace(agent, mode="primary")
    return chosen, replace(chosen, blocks=agent.blocks + agent.spawned)


@cache
def _kinds() -> list[Calls]:
    kinds = [tool_calls()]
    for action in (*v2_actions(), *permission_facts().no_form):
        if action == "external_directory":
            kinds.append(Calls(action, action, "/", "/"))
        elif action in ("read", "edit"):
            kinds.append(Calls(action, action, excluded=_NO_PATH_ON_V1))
        else:
            kinds.append(Calls(action, action))
    return kinds


def _opens_own_folder(difference: Difference) -> bool:
    """No spelling opens one of OpenCode's own folders to V2 alone. A rule that names it has to hold."""
    before, after = difference.before, difference.after
    folders = permission_facts().folders
    if difference.calls.v1_action != "external_directory" or after.effect != "allow":
        return False
    if after.resource in folders["long_output"]:
        return before.resource not in folders["long_output"]
    is_own = after.resource in scratch_folders() or any(after.resource in kind for kind in folders.values())
    return is_own and not before.file
