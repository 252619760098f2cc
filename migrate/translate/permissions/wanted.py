"""The lists that V2 has to match in one start folder: V1's rules and defaults, in V2's words."""

from functools import cached_property
from typing import NamedTuple

from ...opencode.permissions import permission_facts
from ..layer_order import v1_position
from .defaults import (
    ASK_OUTSIDE,
    NO_GENERAL,
    NO_QUESTIONS,
    long_output_rules,
    open_folders,
    outside_prompt,
    restricts_outside,
    spawn_limits,
)
from .layers import Layers, built_in
from .paths.restrictions import V1Part, with_outside_restrictions
from .rules.blocks import Clause, meaning_of
from .rules.lists import NativeRule, RulesByAction, Stack, split_by_action
from .twins import clauses_with_twins


class _ListParts(NamedTuple):
    """One agent's list, lowest part first. For the top level, the agent's parts are empty."""

    defaults: Stack
    v1_top: RulesByAction
    native_top: RulesByAction
    after_top: Stack
    v1_own: RulesByAction
    native_own: RulesByAction
    closing: Stack

    def v1_first(self) -> Stack:
        top = [self.v1_top, self.native_top]
        own = [self.v1_own, self.native_own]
        return self.defaults + top + self.after_top + own + self.closing

    def native_first(self) -> Stack:
        top = [self.native_top, self.v1_top]
        own = [self.native_own, self.v1_own]
        return self.defaults + top + self.after_top + own + self.closing

    def mixes_dialects(self) -> bool:
        return bool((self.v1_top and self.native_top) or (self.v1_own and self.native_own))


def _differ_on_question(variants: list[_ListParts], agent: str) -> bool:
    if agent in permission_facts().v2.agents:
        return False
    return len({"question" in variant.v1_own for variant in variants}) > 1


class WantedLists:
    def __init__(self, layers: Layers, start: str, restore: frozenset[str]) -> None:
        self.layers = layers
        self.restore = restore
        self.start = start
        self.restored_prompt: list[NativeRule] = []
        if "external_directory" in restore:
            self.restored_prompt = outside_prompt(layers.job, start)
        self._prompt_by_action = split_by_action(self.restored_prompt)
        self._v1_rules: dict[tuple[str | None, bool], RulesByAction] = {}
        self._native_rules: dict[str | None, RulesByAction] = {}

    def of_project(self, agent: str | None) -> list[Stack]:
        """Each list that the project's files may have meant. The strictest of them counts."""
        lowest = self._defaults(agent), self._v1(None), self._native(None)
        if agent:
            own = self._v1(agent), self._native(agent)
            parts = _ListParts(*lowest, self._after_top, *own, self._closing(agent))
            variants = self._variants(parts, agent)
        else:
            parts = _ListParts(*lowest, [], {}, {}, self._after_top)
            variants = [parts]
        stacks = []
        for variant in variants:
            stacks.append(variant.v1_first())
            if parts.mixes_dialects():
                stacks.append(variant.native_first())
        return [self._restricted_outside(stack) for stack in stacks]

    def _restricted_outside(self, stack: Stack) -> Stack:
        return with_outside_restrictions(stack, self.layers.woken_paths, self.layers.job.setup.home)

    def _variants(self, parts: _ListParts, agent: str) -> list[_ListParts]:
        layers, start = self.layers, self.start
        variants = [parts]
        really_read = layers.without_leftovers(start, agent)
        if really_read != layers.merged(start, agent):
            variants.append(parts._replace(v1_own=V1Part(really_read)))
        for clauses in clauses_with_twins(layers, start, agent):
            variants.append(parts._replace(v1_own=V1Part(clauses)))
        if len(variants) > 1 and _differ_on_question(variants, agent):
            # V2's default may stay, but a rule that V1 read only at times does not replace V1's.
            defaults = [*parts.defaults, split_by_action([NO_QUESTIONS])]
            variants = [variant._replace(defaults=defaults) for variant in variants]
        if layers.woken_on_top:  # They did not lift this agent's built-in denies in V1.
            v1_top = V1Part(self._without_woken(layers.merged(start, None)))
            native_top = meaning_of(self._without_woken(layers.unmerged(start, None)))
            variants += [variant._replace(v1_top=v1_top, native_top=native_top) for variant in variants]
        return variants

    def _without_woken(self, clauses: list[Clause]) -> list[Clause]:
        return [clause for clause in clauses if clause not in self.layers.woken_on_top]

    def has_v1_rules(self, agent: str | None) -> bool:
        """In the project or in the user's own layers."""
        return bool(self._v1(None, personal=True) or self._v1(agent, personal=True))

    def with_personal(self, agent: str | None) -> Stack:
        """The list for this user, whose own layers V1 merged with the project's."""
        stack = self._defaults(agent)
        stack += [self._v1(None, personal=True), self._personal_native(None), self._native(None)]
        if agent:
            stack += self._after_top
            stack += [self._v1(agent, personal=True), self._personal_native(agent), self._native(agent)]
        return self._restricted_outside(stack + self._closing(agent, personal=True))

    def _defaults(self, agent: str | None) -> Stack:
        """What V1 put before the written rules."""
        if agent != "plan":
            return [built_in(agent), self._prompt_by_action]
        restored = list(self.restored_prompt)
        if "plan" in self.restore:
            restored.append(NO_GENERAL)
        if self.restored_prompt:
            restored += open_folders("plans")
        return [built_in(agent), split_by_action(restored)]

    @cached_property
    def _after_top(self) -> Stack:
        return self._closing(None)

    def _closing(self, agent: str | None, *, personal: bool = False) -> Stack:
        """What V1 put after the written rules."""
        layers, start = self.layers, self.start
        own = layers.merged(start, agent, personal=personal)
        stack: Stack = []
        if restricts_outside(own):
            written = own + layers.merged(start, None, personal=personal)
            written += layers.unmerged(start, agent) + layers.unmerged(start, None)
            stack.append(split_by_action(long_output_rules(written)))
        if agent and layers.definitions.v1_mode(agent, start) != "primary":
            stack.append(meaning_of(spawn_limits(layers, start, agent, personal=personal)))
        return stack

    def _v1(self, agent: str | None, *, personal: bool = False) -> RulesByAction:
        if (agent, personal) not in self._v1_rules:
            clauses = self.layers.merged(self.start, agent, personal=personal)
            self._v1_rules[agent, personal] = V1Part(clauses)
        return self._v1_rules[agent, personal]

    def _native(self, agent: str | None) -> RulesByAction:
        if agent not in self._native_rules:
            self._native_rules[agent] = V1Part(self.layers.unmerged(self.start, agent))
        return self._native_rules[agent]

    def _personal_native(self, agent: str | None) -> RulesByAction:
        """Without V1's defaults as `--global` writes them, because a project could override those."""
        restored_default = {None: (ASK_OUTSIDE,), "plan": (NO_GENERAL,)}.get(agent)
        clauses = self.layers.unmerged(self.start, agent, personal=True)
        personal = [clause for clause in clauses if clause.block.draft.personal]
        personal = [clause for clause in personal if v1_position(clause.block.draft.source)]
        return meaning_of(clause for clause in personal if clause.rules != restored_default)
