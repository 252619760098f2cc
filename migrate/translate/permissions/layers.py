"""All permission blocks of a project, and the lists that they add up to for a start folder and an agent.

Wherever `agent` is None, the top level is meant.
"""

from collections.abc import Iterator
from copy import copy
from functools import cache

from ...opencode.patterns import matches
from ...opencode.permissions import permission_facts
from ...opencode.translator.actions import action_names
from ..agents.definitions import AgentIndex
from ..drafts import AgentDefinition
from ..generated.needs import can_write_code
from ..job import Draft, Job
from .rules.blocks import Clause, PermissionBlock
from .rules.lists import NativeRule, RulesByAction, split_by_action
from .rules.merge import merge_agent, merge_top_level
from .rules.placeholders import holds_placeholder, widest
from .spelling import Speller


@cache
def built_in(agent: str | None) -> RulesByAction:
    """V2's own rules for an agent; for None or a custom agent, the defaults."""
    facts = permission_facts().v2
    rows = facts.defaults
    if agent and agent in facts.agents:
        rows += facts.agents[agent].rules
    return split_by_action(NativeRule(row.action, row.resource, row.effect) for row in rows)


class Layers:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.definitions = AgentIndex(job)
        self.has_personal = any(draft.personal for draft in job.drafts)
        self.has_twins = any(draft.twins for draft in job.drafts)
        self.woken_paths: set[Clause] = set()
        """The rules for absolute paths, which V1 ignored and V2 will apply."""
        self.woken_on_top: set[Clause] = set()
        """The woken top-level rules that could lift a built-in agent's deny."""
        self._top_blocks: dict[Draft, PermissionBlock] = {}
        self._agent_blocks: dict[AgentDefinition, PermissionBlock] = {}
        self._merged: dict[tuple[str, str | None, bool], list[Clause]] = {}

        configs = job.of_kind("config")
        blocks = [self.top_block(draft) for draft in configs]
        blocks += [self.agent_block(definition) for definition in self.definitions.all()]
        for block in blocks:
            if block.agent is not None and not block.draft.personal and not job.options.keep_v1:
                block.read_misplaced()
        v1_clauses = [clause for block in blocks for clause in block.v1_clauses()]
        self.servers = _server_names(configs)
        names_resources = any(clause.pattern.startswith("mcp:") for clause in v1_clauses)
        shell_clauses = [clause for clause in v1_clauses if matches(clause.key, "bash")]
        names_home = any(clause.pattern.startswith(("~", "$HOME")) for clause in shell_clauses)
        self.speller = Speller(
            self.servers,
            has_resources=bool(self.servers) or names_resources,
            has_home_guard=names_home and can_write_code(job),
            denies_commands=any(clause.effect == "deny" for clause in shell_clauses),
        )
        for clause in v1_clauses:
            self.speller.spell(clause)
            if holds_placeholder(clause.key):
                clause.meaning += tuple(_possible_meaning(clause))
        for block in blocks:
            for clause in block.native:
                clause.keep_native(clause.key)

    def among_surroundings(self) -> "Layers":
        """The same blocks, with only the folders above the project for the user's own layers."""
        view = copy(self)
        view._merged = {}
        view.definitions = AgentIndex(self.job)
        view.definitions.is_context = lambda draft: draft.source.place.surrounds_project
        return view

    def top_block(self, draft: Draft) -> PermissionBlock:
        if draft not in self._top_blocks:
            self._top_blocks[draft] = PermissionBlock(draft, draft.root, None)
        return self._top_blocks[draft]

    def agent_block(self, definition: AgentDefinition) -> PermissionBlock:
        if definition not in self._agent_blocks:
            self._agent_blocks[definition] = PermissionBlock(
                definition.draft, definition.node, definition.name
            )
        return self._agent_blocks[definition]

    def blocks(self) -> list[PermissionBlock]:
        return [*self._top_blocks.values(), *self._agent_blocks.values()]

    def agents(self, start: str) -> Iterator[str]:
        """The built-in agents, and those that the project defines."""
        built_in_agents = permission_facts().v2.agents
        yield from built_in_agents
        for name in self.definitions.names():
            if name not in built_in_agents and self.definitions.in_v2_order(name, start):
                yield name

    def v2_blocks(self, start: str, agent: str | None, *, personal: bool = False) -> list[PermissionBlock]:
        """The top-level blocks, or an agent's own, as V2 joins them."""
        if agent is None:
            return self._top_blocks_of(self.job.v2_stack(start, "config"), personal=personal)
        definitions = self.definitions.in_v2_order(agent, start, personal=personal)
        return [self.agent_block(definition) for definition in definitions]

    def _top_blocks_of(self, configs: list[Draft], *, personal: bool) -> list[PermissionBlock]:
        return [
            self.top_block(draft) for draft in configs if self.definitions.counts(draft, personal=personal)
        ]

    def merged(self, start: str, agent: str | None, *, personal: bool = False) -> list[Clause]:
        """The V1 rules that survive V1's merge, in its order."""
        key = start, agent, personal
        if key in self._merged:
            return self._merged[key]
        if agent is None:
            configs = self.job.v1_stack(start, "config")
            clauses = merge_top_level(self._top_blocks_of(configs, personal=personal))
        else:
            definitions = self.definitions.in_v1_order(agent, start, personal=personal)
            clauses = merge_agent(self.agent_block(definition) for definition in definitions)
        self._merged[key] = clauses
        return clauses

    def without_leftovers(self, start: str, agent: str) -> list[Clause]:
        """As `merged`, but without V1 rules in native `agents` entries, which neither version read."""
        definitions = self.definitions.in_v1_order(agent, start)
        really_read = [definition for definition in definitions if definition.origin != "agents"]
        if really_read == definitions:
            return self.merged(start, agent)
        return merge_agent(self.agent_block(definition) for definition in really_read)

    def unmerged(self, start: str, agent: str | None, *, personal: bool = False) -> list[Clause]:
        """The native rules, and maps under `permissions`."""
        blocks = self.v2_blocks(start, agent, personal=personal)
        return [clause for block in blocks for clause in block.unmerged_clauses()]

    def settle_order(self, start: str) -> None:
        """Number the start folder's own rules in V1's order, and set aside those that V1 discarded."""
        for agent in (None, *self.agents(start)):
            merged = self.merged(start, agent)
            for position, clause in enumerate(merged):
                if clause.block.start == start:
                    clause.position = position
            really_read: set[Clause] = set()
            if agent:
                really_read.update(self.without_leftovers(start, agent))
            own_blocks = [block for block in self.v2_blocks(start, agent) if block.start == start]
            for block in own_blocks:
                block.sort_by_position()
                for clause in block.v1_clauses():
                    if clause.position is None and clause not in really_read:
                        _discard(clause, merged)


def _possible_meaning(clause: Clause) -> Iterator[tuple[str, NativeRule]]:
    """The actions that a key with a placeholder may name, in both versions."""
    for key, action in action_names().renamed.items():
        if matches(widest(clause.key), key) and matches(widest(clause.key), action):
            yield action, NativeRule(clause.key, clause.pattern, clause.effect)


def _server_names(configs: list[Draft]) -> list[str]:
    entries = []
    for draft in configs:
        entries += draft.root.members_at("mcp")
        entries += draft.root.members_at("mcp", "servers")
    names = [entry.key for entry in entries if isinstance(entry.node.value_at("type"), str)]
    return list(dict.fromkeys(names))


def _discard(clause: Clause, merged: list[Clause]) -> None:
    """Set aside a rule that V1's merge replaced, and say by what."""
    same_key = [other for other in merged if other.key == clause.key]
    same_pattern = [other for other in same_key if other.pattern == clause.pattern]

    code = "restriction-discarded"
    if clause.effect == "allow":
        code = "rule-discarded"
    if same_pattern:
        winner = same_pattern[0]
        if winner.effect in ("deny", clause.effect):
            code = "rule-discarded"
        if winner.block is clause.block and winner.effect == clause.effect:
            clause.twin = winner

    if same_key:
        replacement = (same_pattern or same_key)[0]
        where = f"{replacement.block.draft.source.path}:{replacement.entry.line}"
        clause.set_aside(code, f"In V1, {replacement.entry.field} ({where}) replaced it.")
    else:
        clause.set_aside(code, "An empty map replaced it in V1.")
