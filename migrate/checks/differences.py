"""A difference between two readings of one agent, and whether the promise excepts it."""

from functools import cache, lru_cache
from typing import NamedTuple

from ..models.calls import NO_SERVERS_RESOURCE, Calls
from ..models.rules import STRICTNESS, Reading, Rule
from ..opencode.checker.exceptions import is_exception
from ..opencode.permissions import permission_facts
from ..opencode.platforms import has_drive, platform_facts, scratch_folders
from ..opencode.releases import v2_releases


class Difference(NamedTuple):
    """The calls that one rule decided before, and that another decides otherwise after."""

    agent: str
    calls: Calls
    text: str
    """A shortest example; `calls.spell` turns it into a call."""
    before: Rule
    after: Rule
    old_text: str = ""
    """What the example was called before, if it is renamed or moves."""

    @property
    def wider(self) -> bool:
        return is_wider(self.before.effect, self.after.effect)

    @property
    def exception(self) -> str:
        """The row of the exceptions table that covers it, if any."""
        name = _claimed_exception(self)
        if name and is_exception(name):
            return name
        return ""

    def example(self, home: str) -> str:
        return self.calls.shown(self.text, home)

    def without_example(self) -> "Difference":
        """Two comparisons may find one difference by two examples."""
        return self._replace(text="")


@lru_cache(maxsize=64)
def is_wider(before: str, after: str) -> bool:
    """An effect that comes from the environment is taken to be whichever is worse."""
    strictness_before = STRICTNESS.get(before, STRICTNESS["deny"])
    strictness_after = STRICTNESS.get(after, STRICTNESS["allow"])
    return before != after and strictness_after < strictness_before


def _claimed_exception(difference: Difference) -> str:
    before, after = difference.before, difference.after
    if _is_in_plan_folder(difference):
        return "plan-folder"
    if _is_in_data_folder(before, after):
        return "data-folders"
    if difference.calls.v2_action == "shell" and (name := _exception_for_home(difference)):
        return name
    if difference.calls.of_resources and not before.file and ".env" in before.resource:
        return "resource-env"
    if before.file and difference.wider:
        return ""  # What a built-in rule is excused for never lifts a written one.
    if after.exception == "home-in-shell" and not difference.wider:
        return before.exception  # The guard's absolute spelling is V1's own, so it is no cause.
    if before.file and after.exception == "explore-env" and not _only_repeats_open_resources(difference):
        return ""  # The written rule would win, if V2 read it.
    return after.exception or before.exception


def _only_repeats_open_resources(difference: Difference) -> bool:
    """V1 let every agent read MCP resources, so an allow for all files says nothing new about those."""
    before = difference.before
    return difference.calls.of_resources and (before.resource, before.effect) == ("*", "allow")


def _is_in_plan_folder(difference: Difference) -> bool:
    if difference.agent != "plan":
        return False
    folders = tuple(folder.removesuffix("*") for folder in permission_facts().folders["plans"])
    after = difference.after
    if not after.resource.startswith(folders):
        return False
    if after.personal and after.effect == "allow" and after.resource in permission_facts().folders["plans"]:
        return True
    return not difference.before.file


def _is_in_data_folder(before: Rule, after: Rule) -> bool:
    if after.action == "external_directory" and after.resource in _data_folders():
        if after.effect != "allow":
            return False
        # V1 kept the folder for long output open even against written rules.
        return not before.file or after.resource in permission_facts().folders["long_output"]
    if before.plain == permission_facts().v1.last[:3]:
        return False  # V2 has a folder for long output too, so closing it is a narrowing.
    if after.file and before.resource in scratch_folders():
        return False  # Both versions keep these open, so a written rule that closes one is a narrowing.
    return not before.file and before.resource in _data_folders()


@cache
def _data_folders() -> frozenset[str]:
    return frozenset(scratch_folders()).union(*permission_facts().folders.values())


def _exception_for_home(difference: Difference) -> str:
    """A deny is not excused: even without its guard it can be written so that it covers both spellings."""
    before, after, home = difference.before, difference.after, ("~", "$HOME")
    # The baseline does not expand native rules, which the guard does.
    is_expanded_by_guard = after.exception == "home-in-shell" and before.native
    if after.resource.startswith(home) or is_expanded_by_guard:
        return "home-in-shell"
    if not before.resource.startswith(home) or before.effect == "deny":
        return ""
    if difference.wider:
        return "no-bridge"
    return "home-in-shell"


def is_written_narrowing(difference: Difference) -> bool:
    """Whether the user's rules have a part in it, and it concerns a call that could be made."""
    if difference.exception not in ("", "defaults") or difference.calls == NO_SERVERS_RESOURCE:
        return False
    if difference.after.file:
        return True
    if _only_repeats_open_resources(difference) or difference.after.plain in _closing_rules():
        return False
    return bool(difference.before.file)


def is_as_written_for_v2(narrowing: Difference, baseline: Reading) -> bool:
    """A native rule of the user's decides, and only V1's closing allow for long output would lift it."""
    if narrowing.before.file or narrowing.agent not in baseline.agents:
        return False
    rules = baseline.agents[narrowing.agent].rules
    return any(rule.native and rule.plain == narrowing.after.plain for rule in rules)


def is_on_other_drive(difference: Difference) -> bool:
    """A rule for Windows cannot tell the project's drive from the others, and `drive-rules` says so."""
    if difference.calls.v2_action == "shell" or has_drive(difference.calls.v2_prefix):
        return False
    return difference.after.resource.startswith(platform_facts().any_drive + "/")


@cache
def _closing_rules() -> frozenset[tuple[str, str, str]]:
    """No written rule can override these."""
    return frozenset(rule[:3] for release in v2_releases() for rule in release.closing_rules)
