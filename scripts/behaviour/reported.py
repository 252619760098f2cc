"""Whether a finding tells of a difference. Reads its code, severity and data, and never its text."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from scripts.behaviour.differences import Difference
from scripts.behaviour.own_ways import OUTPUT_LIMIT, Scene, output_limits
from scripts.behaviour.requests import flattened
from scripts.comparison.oracle import V2_NAME, matches
from scripts.comparison.reports import Report

_OF_WHAT_IS_OFFERED = {
    "agent": ("agent-lost", "agent-revived", "agent-differs"),
    "steps": ("agent-lost", "agent-differs"),
    "command": ("command-lost", "command-differs"),
    "skill": ("skill-lost", "skill-appears"),
    "server": ("mcp-dropped", "mcp-starts"),
    "server's tool": ("mcp-dropped", "mcp-starts"),
    "subagent": ("agent-lost", "agent-revived", "agent-differs", "hidden-subagent"),
    "model": (
        "provider-closed", "provider-dropped", "provider-reopened", "models-not-hidden",
        "variant-not-removed",
    ),
}  # fmt: skip
"""The codes that can answer for an aspect, given the difference's own name."""
_OF_AN_AGENT = {
    "body": ("sampling-set-aside", "foreign-agent-key", "misplaced-rule"),
    "instructions": ("agent-differs", "included-file-changes"),
    "turn": ("agent-lost",),
}
_OF_A_COMMAND = {"prompt": ("command-differs", "command-file-mention"), "turn": ("command-lost",)}
_OF_A_MODEL = {
    "address": ("address-bypassed",),
    "body": ("option-woken", "no-equivalent"),
    "header": ("user-agent-replaced",),
    "key": ("key-header-replaced",),
    "turn": ("provider-dropped", "provider-closed"),
}
_ANNOUNCING_RULES = ("rule-woken", "spawn-limit", "primary-tools")
_OF_UNREAD_RULES = ("rule-woken", "rule-redundant", "dormant-rule", "dormant-allow")
_ONLY_BY_CODE = ("only-like-v1", "behaviour-lost")


def reporting(difference: Difference, scene: Scene, reports: Sequence[Report]) -> Report | None:
    return next((report for report in reports if _tells_of(report, difference, scene)), None)


def _tells_of(report: Report, difference: Difference, scene: Scene) -> bool:
    if report.code in _ONLY_BY_CODE:
        behaviour = _behaviour_for(difference, scene)
        return bool(behaviour) and (behaviour in report.behaviours or not report.has_data)
    if report.code in _OF_UNREAD_RULES and difference.turn and difference.aspect == "body":
        # V1 passed an agent's `permissions` and a misplaced rule on to the model, as unknown options.
        is_rule = difference.name.startswith("permissions.") or difference.before in ("ask", "deny")
        return is_rule and report.name == difference.turn.agent
    if report.code == "default-agent-unset":
        return difference.turn is not None and difference.turn.play.kind == "start"
    if report.code == "command-model-woken" and difference.turn:
        is_that_command = difference.turn.play[:2] == ("command", report.name)
        return is_that_command and difference.aspect in ("address", "body", "header", "key")
    if report.code == "copilot-options":
        if difference.aspect == "model":  # Only its variants, and not whether it is offered.
            return difference.name == report.name and None not in (difference.before, difference.after)
        return _is_sent_to(report.name, difference) and difference.aspect in ("address", "body")
    if report.code == "thinking-in-limit" and difference.turn and OUTPUT_LIMIT.fullmatch(difference.name):
        before, after = output_limits(difference.turn)
        return _is_sent_to(report.name, difference) and after < before
    if report.code in _OF_THE_CATALOGS:
        return _OF_THE_CATALOGS[report.code](report.name, difference)
    if report.code == "instructions-sorted":
        return _is_reordered_within(report.name, difference)
    if report.code == "skill-hidden":
        return difference.name == f"[[text skill {report.name}]]"
    for codes, names in _subjects(difference):
        if report.code in codes.get(difference.aspect, ()) and (report.name in names or not report.has_data):
            return _is_about_the_field(report, difference, scene)
    return _decides_the_tool(report, difference)


def _is_sent_to(model: str, difference: Difference) -> bool:
    return difference.turn is not None and difference.turn.model == model


def _is_revived(model: str, difference: Difference) -> bool:
    return (difference.aspect, difference.name, difference.before) == ("model", model, None)


def _is_sampled_by_one(model: str, difference: Difference) -> bool:
    is_temperature = difference.aspect == "body" and difference.name.endswith("temperature")
    return is_temperature and _is_sent_to(model, difference) and None in (difference.before, difference.after)


def _gets_its_variant(model: str, difference: Difference) -> bool:
    if difference.turn is None or difference.aspect != "body" or "effort" not in difference.name:
        return False
    is_its_name = (difference.before, difference.after) == (None, difference.turn.variant)
    return is_its_name and _is_sent_to(model, difference)


_OF_THE_CATALOGS = {
    "model-revived": _is_revived,
    "catalog-temperature": _is_sampled_by_one,
    "variant-woken": _gets_its_variant,
}


def _is_reordered_within(glob: str, difference: Difference) -> bool:
    """Only files of that glob have changed places."""
    if difference.aspect != "order of instructions" or sorted(difference.before) != sorted(difference.after):
        return False
    moved = [old for old, new in zip(difference.before, difference.after, strict=True) if old != new]
    pattern = re.sub(r"^(~|\.)/|\*\*/", "", glob)
    return all(fnmatchcase(mark.removesuffix("]]"), f"*/{pattern}") for mark in moved)


def _subjects(difference: Difference) -> list[tuple[dict[str, tuple[str, ...]], set[str]]]:
    """Each table of codes, with the names that a finding must have. For a model, its provider's will do."""
    names = {difference.name}
    if difference.aspect == "model":
        names.add(difference.name.partition("/")[0])
    subjects = [(_OF_WHAT_IS_OFFERED, names)]
    if turn := difference.turn:
        subjects += [(_OF_AN_AGENT, {turn.agent}), (_OF_A_MODEL, {turn.model, turn.model.partition("/")[0]})]
        if turn.play.kind == "command":
            subjects.append((_OF_A_COMMAND, {turn.play.name}))
    return subjects


def _is_about_the_field(report: Report, difference: Difference, scene: Scene) -> bool:
    """A key of an agent that was set aside answers only for a value that came from that agent."""
    if difference.aspect == "header":
        return difference.name == "user-agent"
    if difference.aspect != "body" or not difference.turn:
        return True
    if report.code in _OF_A_MODEL["body"]:
        provider = scene.v1["config"]["provider"][difference.turn.model.partition("/")[0]]
        values = [value for path, value in flattened(provider) if "options." in path or "variants." in path]
        if difference.after is None:
            return difference.before in values
        return report.code == "option-woken" and difference.after in values
    agent = scene.v1["config"].get("agent", {}).get(difference.turn.agent, {})
    if difference.name.partition(".")[0] in agent.get("options", ()):
        return True
    sampling = [agent[key] for key in ("temperature", "top_p") if key in agent]
    return report.code == "sampling-set-aside" and difference.before in [
        *sampling,
        *agent.get("options", {}).values(),
    ]


def _behaviour_for(difference: Difference, scene: Scene) -> str:
    """What `--like-v1` would write against this difference."""
    is_lost_command = difference.aspect == "command" and difference.after is None
    if is_lost_command and scene.v1["commands"][difference.name].get("source") == "skill":
        return "skill-commands"
    if difference.aspect == "body" and difference.turn and OUTPUT_LIMIT.fullmatch(difference.name):
        before, after = output_limits(difference.turn)
        if 32_000 <= before < after:
            return "output-cap"
    return ""


def _decides_the_tool(report: Report, difference: Difference) -> bool:
    """Whether it announces a rule that takes the tool away, or has the call among its decisions."""
    if not difference.turn:
        return False
    actions = {
        "tool": "edit" if difference.name in ("write", "patch") else difference.name,
        "subagent": "subagent",
        "server's tool": f"{difference.name}_probe",
    }
    action = actions.get(difference.aspect)
    if action is None:
        return False
    is_gone = difference.after is None
    if report.code in _ANNOUNCING_RULES and is_gone and report.name in ("", difference.turn.agent):
        denied = [rule[0] for rule in report.rules if rule[2] == "deny"]
        return any(matches(pattern, action) for pattern in denied) or not report.has_data
    if report.severity == "error" or (is_gone and report.severity == "warning"):
        claims = [claim for claim in report.claims if claim.agent == difference.turn.agent]
        return any(V2_NAME.get(claim.call_after[0], claim.call_after[0]) == action for claim in claims)
    return False
