"""Rules that a project needs only because of files that this run does not write. None of them widens."""

from ...findings import FindingData
from ...opencode.patterns import matches
from ...opencode.permissions import permission_facts
from ..agents.definitions import ends_disabled
from ..files.ids import v1_id
from .defaults import NO_QUESTIONS
from .layers import Layers
from .present import PresentLists
from .rules.lists import NativeRule, Rules, Stack, actions, in_words, rules_for
from .wanted import WantedLists

_BY_STRICTNESS = ("allow", "ask", "deny")


def hold_against_context(layers: Layers, start: str) -> None:
    job = layers.job
    has_v1_rules = any(block.v1_clauses() for block in layers.blocks() if not block.draft.personal)
    if not (job.follows_v1 or has_v1_rules):
        return  # Among native rules, an override is meant as one.
    if any(draft.source.place.surrounds_project for draft in job.drafts):
        _hold_against_surroundings(layers.among_surroundings(), start)
        _keep_questions_denied(layers, start)
    for old_name, new_name in _renamed_by_v2(layers).items():
        _follow_name(layers, start, old_name, new_name)


def _active_agents(layers: Layers, start: str) -> list[str]:
    """Those that the project defines or OpenCode ships. An entry for a disabled one would revive it."""
    everything = layers.job.agents
    active = []
    for name in layers.agents(start):
        by_v1 = layers.definitions.in_v1_order(name, start, personal=True)
        by_anyone = [definition for definition in everything.get(name, ()) if definition.draft.personal]
        is_off = ends_disabled(by_v1) or (
            ends_disabled(by_anyone) and not layers.definitions.in_v2_order(name, start)
        )
        if name not in permission_facts().v2.internal_agents and not is_off:
            active.append(name)
    return active


def _hold_against_surroundings(layers: Layers, start: str) -> None:
    """V1 merged the folders above a project without git, and never read those above a git root."""
    job = layers.job
    restore = job.restore_around
    definitions = layers.definitions.in_v2_order("plan", start, personal=True)
    if any(definition.switches_off for definition in definitions) and not job.options.v2_defaults:
        restore |= {"plan"}  # At that switch V2 forgets the default that the global folder restored.
    wanted = WantedLists(layers, start, restore)
    present = PresentLists(layers, start)
    for agent in (None, *_active_agents(layers, start)):
        stacks = [wanted.with_personal(agent)]
        added = present.append_missing(agent, stacks, never_widen=actions(), personal=True)
        detail = (
            f"With the files above the project, V2 would allow more than V1 did. Added: {in_words(added)}."
        )
        _announce(present, "outer-restated", agent, added, detail)


def _keep_questions_denied(layers: Layers, start: str) -> None:
    """V1 denied custom agents `question`. V2's default may lift that, but no rule that V1 never read."""
    wanted = WantedLists(layers, start, layers.job.restore_around)
    present = PresentLists(layers, start)
    for agent in _active_agents(layers, start):
        if agent in permission_facts().v2.agents or _written_about_questions(wanted.with_personal(agent)):
            continue
        written = _written_about_questions(present.stack(agent, personal=True))
        if not written or written[-1].effect == "deny":
            continue
        present.append_last(agent, [NO_QUESTIONS])
        detail = f"With the files above the project, {agent} could ask questions, which V1 denied."
        _announce(present, "outer-restated", agent, [NO_QUESTIONS], detail)


def _written_about_questions(stack: Stack) -> Rules:
    """The first part of a stack is built in."""
    return rules_for("question", stack[1:])


def _renamed_by_v2(layers: Layers) -> dict[str, str]:
    """The agents of the user's own files that V1 knew by their `name`, with the id that V2 gives them."""
    job = layers.job
    renamed = {}
    for source in job.upcoming:
        if source.kind in ("agent", "mode") and not source.place.is_above_git_root:
            renamed[v1_id(source)] = source.name
    return {old: new for old, new in renamed.items() if old != new}


def _follow_name(layers: Layers, start: str, old_name: str, new_name: str) -> None:
    """What the project says of spawning an agent has to hold for its new id too."""
    present = PresentLists(layers, start)
    # Taken first, because a rule that is added to the top level can lift an agent's built-in deny.
    stacks = {agent: present.stack(agent) for agent in (None, *_active_agents(layers, start))}
    for agent, stack in stacks.items():
        before = _effect_of_spawning(stack, old_name)
        if _effect_of_spawning(stack, new_name) == "deny":
            before = "deny"
        after = _effect_of_spawning(present.stack(agent), new_name)
        if before in _BY_STRICTNESS and after in _BY_STRICTNESS[: _BY_STRICTNESS.index(before)]:
            added = [NativeRule("subagent", new_name, before)]
            present.append(agent, added)
            detail = f"V2 calls your agent {old_name} by its file, {new_name}. Added: {in_words(added)}."
            _announce(present, "name-followed", agent, added, detail)


def _effect_of_spawning(stack: Stack, name: str) -> str:
    for rule in reversed(rules_for("subagent", stack)):
        if matches(rule.resource, name):
            return rule.effect
    return "allow"


def _announce(
    present: PresentLists, code: str, agent: str | None, added: list[NativeRule], detail: str
) -> None:
    if added:
        job = present.layers.job
        job.restated.update(added)
        data = FindingData(agent or "", rules=tuple(added))
        job.report(code, present.last_block(agent).draft, None, detail, data=data)
