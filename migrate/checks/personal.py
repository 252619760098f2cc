"""How a project and the user's own layers bear on each other."""

from ..models.baseline import read_baseline
from ..models.rules import Agent, Block, Rule
from ..opencode.checker.tools import v2_actions
from ..opencode.patterns import matches
from ..opencode.sources import switched_on_by
from ..setups import Setup
from .differences import Difference

_RESTORED_DEFAULTS = {("external_directory", "*", "ask"), ("subagent", "general", "deny")}
_ABOVE_PROJECT = "Run ocmigrate on the folder that holds that file."
_MANAGED = "Ask whoever manages this machine to run ocmigrate on the managed folder, with --config-folder."
_REMEDY_BY_LAYER: dict[str | None, str] = {
    "named": "Run ocmigrate on the file of OPENCODE_CONFIG, and on the project with --restate-global.",
    "profile": "OPENCODE_CONFIG_DIR outranked a project on V1, and does not on V2."
    " Run ocmigrate on that folder, and on the project with --restate-global.",
    "content": "Write OPENCODE_CONFIG_CONTENT in V2's syntax, with each rule that is to win.",
    "parent": _ABOVE_PROJECT,
    "parent-dot": _ABOVE_PROJECT,
    "managed": _MANAGED,
    "moved-managed": _MANAGED,
}


def has_a_say(personal: Setup) -> set[str]:
    """The changed defaults on which the user's own layers already have a rule."""
    reading = read_baseline(personal)
    assert reading.blank
    defaults = set()
    if any(rule.file and matches(rule.action, "external_directory") for rule in reading.blank.rules):
        defaults.add("external_directory")
    plan = reading.agents.get("plan")
    if plan is None or any(map(_is_about_spawning_general, plan.rules)):
        defaults.add("plan")
    return defaults


def _is_about_spawning_general(rule: Rule) -> bool:
    if not rule.file or not matches(rule.resource, "general"):
        return False
    if rule.native:
        return matches(rule.action, "subagent")
    return matches(rule.action, "task")


def is_restored_default(rule: Rule) -> bool:
    """A project overrode these in V1, where they were built in, and still may."""
    return rule.personal and rule.native and rule.plain in _RESTORED_DEFAULTS


def overrides_natively(difference: Difference, agent: Agent) -> bool:
    """Whether a project rule that was native from the start overrides one of the user's own."""
    if not difference.before.personal:
        return False
    native_in_project = (rule.plain for rule in agent.rules if rule.native and not rule.personal)
    return difference.after.plain in native_in_project


def v1_would_keep(difference: Difference, agent: Agent) -> bool:
    """Whether a personal V1 rule would outlast a native project rule, were that still a V1 map.

    The project's rule would take the place of an equal key, and so come before the restriction.
    """
    restriction, override = difference.before, difference.after
    block = _block_with(restriction, agent)
    if restriction.native or block is None:
        return False
    if (block.level == "top") != _is_top_level(override):
        return False  # V1 merged only the maps of one level.
    for earlier in block.rules[: block.rules.index(restriction)]:
        same_action = v2_actions().get(earlier.action, earlier.action) == override.action
        in_another_map = earlier.action != restriction.action
        if same_action and (in_another_map or earlier.resource == override.resource):
            return True
    return False


def _block_with(rule: Rule, agent: Agent) -> Block | None:
    for block in agent.blocks:
        if rule in block.rules:
            return block
    return None


def _is_top_level(native: Rule) -> bool:
    file, _, field = native.location
    return file.endswith((".json", ".jsonc")) and (field or "").startswith("permissions")


def remedy(setup: Setup, code: str, difference: Difference) -> str:
    """Where the advice of a finding's kind would not help."""
    if advice := _remedy_in_outer_layer(setup, difference):
        return advice
    if code == "global-overridden":
        return f"If you want it here, add {_as_native(difference)} to the project."
    if code == "dead-rule" and (difference.before.personal or difference.after.personal):
        return "Run `ocmigrate --global --restate-global` to bring them back."
    return ""


def _as_native(difference: Difference) -> Rule:
    """The rule that decided before, as one would write it for V2."""
    if difference.calls.of_tools:
        return difference.before
    return difference.before._replace(action=difference.calls.v2_action)


def _remedy_in_outer_layer(setup: Setup, difference: Difference) -> str:
    layers = {source.path: source.place.kind for source in setup.sources if source.personal}
    before = layers.get(difference.before.file or "")
    after = layers.get(difference.after.file or "")
    if after in ("above", "above-dot") or difference.exception == "plan-folder":
        return "V2 reads files above the git root, and V1 did not. Move that file, or change its rule."
    if before == "permission":
        return "Write these rules as `permissions` in OPENCODE_CONFIG_CONTENT, which V2 reads."
    if "project-off-on-v2" in switched_on_by(setup.environment) and before is None:
        return "V2 reads no project's files while they are switched off. Unset the variable that does so."
    if setup.is_global_folder_replaced and before == "global":
        return "V2 reads OPENCODE_CONFIG_DIR in place of the global folder. Move the rule there, or unset it."
    for layer in (before, after):
        if layer in _REMEDY_BY_LAYER:
            return _REMEDY_BY_LAYER[layer]
    return ""
