"""The words that the gate and the audits share, and how they avoid saying a thing twice."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from ..findings import Finding
from ..models.rules import Agent
from ..opencode.permissions import permission_facts
from ..setups import Setup

_PRESENT = {"allow": "allows", "ask": "asks about", "deny": "denies"}
_PAST = {"allow": "allowed", "ask": "asked about", "deny": "denied"}
_MOST_NAMES = 4
_FIELDS_OF_BOTH_VERSIONS = ("description", "model", "color")


def present_verb(effect: str) -> str:
    return _PRESENT.get(effect, f"takes {effect} for")


def past_verb(effect: str) -> str:
    return _PAST.get(effect, f"took {effect} for")


def names(agents: Sequence[str]) -> str:
    listed = ", ".join(name or "any other agent" for name in agents[:_MOST_NAMES])
    if len(agents) > _MOST_NAMES:
        return f"{listed} and {len(agents) - _MOST_NAMES} more"
    return listed


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count} {noun}s"


def totals(agents: int, rules: int) -> str:
    return f"{counted(agents, 'agent')}, {counted(rules, 'rule')}"


def main_file(setup: Setup) -> str:
    """Where a finding points when no written rule has a part in it."""
    own = [source for source in setup.sources if not source.personal]
    for source in own:
        if source.kind == "config":
            return source.path
    if own:
        return own[0].path
    return "opencode.json"


def without_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """What holds in the root mostly holds in the start folders below it too, and is said once."""
    return folded(findings, _statement)


def _statement(finding: Finding) -> Hashable:
    """What a finding says, in whichever start folder. The cause of a difference leaves that folder out."""
    if finding.data.decisions and finding.data.cause:
        return finding.code, finding.file, finding.line, finding.data.cause
    return finding.code, finding.file, finding.line, finding.detail


def folded(findings: Iterable[Finding], key: Callable[[Finding], Hashable]) -> list[Finding]:
    """The first finding of each key, which then stands for the others too."""
    alike: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        alike.setdefault(key(finding), []).append(finding)
    return [standing_for(first, others) for first, *others in alike.values()]


def standing_for(finding: Finding, others: Iterable[Finding]) -> Finding:
    """The finding, with the decisions of others that are left out in its favour."""
    added = [decision for other in others for decision in other.data.decisions]
    if not added:
        return finding
    decisions = tuple(dict.fromkeys((*finding.data.decisions, *added)))
    return replace(finding, data=finding.data._replace(decisions=decisions))


def change_of_agent(before: Agent, after: Agent) -> str:
    """A sentence on its mode, prompt or forgotten fields, or nothing if they are as they were."""
    if after.mode != before.mode:
        return f"{before.name} had the mode {before.mode} in V1, and has {after.mode} in V2."
    # The path in a `{file:}` is respelt when the prompt moves to another folder.
    if before.prompt and after.prompt != before.prompt and "{file:" not in before.prompt:
        return f"V2 takes the prompt of {before.name} from another file than V1 did."
    if after.is_revived and (forgotten := _forgotten_fields(before, after)):
        return f"An earlier file switches {before.name} off, so V2 forgets its {', '.join(forgotten)}."
    return ""


def _forgotten_fields(before: Agent, after: Agent) -> list[str]:
    had = _fields_of(before)
    if before.name in permission_facts().v1.agents:
        had.add("description")
    return sorted(had - _fields_of(after))


def _fields_of(agent: Agent) -> set[str]:
    nodes = [entry.node if entry else source.document.root for source, entry in agent.definitions]
    return {key for key in _FIELDS_OF_BOTH_VERSIONS if any(node.get(key) for node in nodes)}
