"""Says why a call is wider together with the user's own layers, or with files that may not be written."""

from ..checks.compare import strictest
from ..checks.differences import Difference
from ..checks.personal import is_restored_default, overrides_natively, v1_would_keep
from ..models.rules import Agent
from ..models.v2 import read_v2
from ..opencode.checker.exceptions import is_exception
from ..setups import Setup
from .verdicts import Migration


def blame(difference: Difference, agent: Agent, migration: Migration, start: str) -> str | None:
    """The code of the finding, or None if the user meant it so. `agent` is the baseline's."""
    some_held_back = migration.on_disk is not migration.after
    if some_held_back and not (difference.before.personal or difference.after.personal):
        if _is_so_today(difference, migration.before, start):
            return "held-back"
        return "widening"
    is_unread = migration.before.is_global_folder_replaced and not difference.after.file
    if is_restored_default(difference.before) and not is_unread:
        return None
    code = _blame_personal(difference, agent)
    if code and not is_exception("global"):
        return "widening"
    return code


def _is_so_today(difference: Difference, untouched: Setup, start: str) -> bool:
    """Whether V2 decides the call in that way before any file is written."""
    agent = read_v2(untouched, start).agents.get(difference.agent)
    if agent is None:
        return False
    today = strictest(agent, difference.calls, difference.text, untouched.home)
    return today.effect == difference.after.effect


def _blame_personal(difference: Difference, agent: Agent) -> str | None:
    after = difference.after
    if after.personal and after.native:
        return "global-lifts"
    project_has_a_part = bool(after.file) or agent.is_own
    if after.personal or _has_misnamed_personal_file(agent) or not project_has_a_part:
        return "global-unmigrated"
    if not overrides_natively(difference, agent):
        return "global-cancelled"
    if v1_would_keep(difference, agent):
        return "global-overridden"
    return None


def _has_misnamed_personal_file(agent: Agent) -> bool:
    """V1 went by the file's `name`. V2 goes by its path, and so gives its rules to another agent."""
    markdown = [source for source, entry in agent.definitions if entry is None]
    return any(source.personal and source.name != agent.name for source in markdown)
