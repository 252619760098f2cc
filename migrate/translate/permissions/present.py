"""The lists that V2 would build in one start folder from the blocks as they stand, and adding to them."""

from collections.abc import Collection, Sequence
from operator import itemgetter

from ...opencode.permissions import permission_facts
from ..layer_order import is_read_by_v2
from .defaults import open_folders, unrestored_defaults
from .layers import Layers, built_in
from .rules.arithmetic import Arithmetic
from .rules.blocks import PermissionBlock
from .rules.lists import NativeRule, Rules, RulesByAction, Stack, actions, joined, rules_for, split_by_action


class PresentLists:
    def __init__(self, layers: Layers, start: str) -> None:
        self.layers = layers
        self.start = start
        self._outputs: dict[PermissionBlock, RulesByAction] = {}

    def blocks(self, agent: str | None, *, personal: bool = False) -> list[PermissionBlock]:
        _, blocks = self._joined_by_v2(agent, personal=personal)
        return blocks

    def _joined_by_v2(
        self, agent: str | None, *, personal: bool
    ) -> tuple[RulesByAction, list[PermissionBlock]]:
        """The built-in rules, and the blocks. V2 forgets an agent's earlier ones at a `disabled: true`."""
        layers = self.layers
        shipped = built_in(agent)
        own: list[PermissionBlock] = []
        if agent:
            for definition in layers.definitions.in_v2_order(agent, self.start, personal=personal):
                if layers.definitions.will_switch_off(definition):
                    shipped = built_in(None)
                    own.clear()
                else:
                    own.append(layers.agent_block(definition))
        blocks = layers.v2_blocks(self.start, None, personal=personal) + own
        if personal:
            blocks = [block for block in blocks if is_read_by_v2(block.draft.source, layers.job.setup)]
        return shipped, blocks

    def stack(self, agent: str | None, *, personal: bool = False) -> Stack:
        shipped, blocks = self._joined_by_v2(agent, personal=personal)
        stack = [shipped]
        for block in blocks:
            if block not in self._outputs:
                self._outputs[block] = split_by_action(block.output())
            stack.append(self._outputs[block])
        return stack

    def last_block(self, agent: str | None) -> PermissionBlock:
        """A block that belongs to the start folder and that V2 reads last, added if need be."""
        layers, job = self.layers, self.layers.job
        if agent:
            return layers.agent_block(layers.definitions.last_word(agent, self.start))
        configs = [draft for draft in job.v2_stack(self.start, "config") if not draft.personal]
        if not configs:
            return layers.top_block(job.config_at(self.start))
        return layers.top_block(job.config_at(self.start, after=configs[-1]))

    def _outrank_outer_folders(self, agent: str | None) -> None:
        """On V2 an outer `.opencode` beats the project's opencode.json, but not the project's `.opencode`."""
        blocks = [block for block in self.blocks(agent, personal=True) if block.agent == agent]
        if not blocks or blocks[-1].draft.source.place.kind not in ("above-dot", "parent-dot", "home"):
            return
        config = self.layers.job.config_at(self.start, after=blocks[-1].draft)
        if agent and not any(config.root.entry_at(key, agent) for key in ("agents", "agent", "mode")):
            self.layers.definitions.add_entry(agent, config)

    def put_first(self, rules: list[NativeRule]) -> PermissionBlock:
        """Put rules before the start folder's top-level ones, and say in which block."""
        block = self.layers.top_block(self.layers.job.config_at(self.start))
        block.prepended = rules
        self._outputs.pop(block, None)
        return block

    def append(self, agent: str | None, rules: Sequence[NativeRule]) -> None:
        block = self.last_block(agent)
        # The later of two equal rules leaves the earlier one nothing to decide.
        last_first = dict.fromkeys(reversed([*block.appended, *rules]))
        block.appended = list(reversed(last_first))
        self._outputs.pop(block, None)

    def append_last(self, agent: str | None, rules: Sequence[NativeRule]) -> None:
        """After the rules of the folders around the project too."""
        self._outrank_outer_folders(agent)
        self.append(agent, rules)

    def append_missing(
        self, agent: str | None, wanted: list[Stack], *, never_widen: Collection[str], personal: bool = False
    ) -> list[NativeRule]:
        """Append what it takes to decide as the strictest of the wanted lists, and return that.

        The actions in `never_widen` only ever become stricter than they are.
        """
        added: list[NativeRule] = []
        at_first = joined(self.stack(agent, personal=personal))
        lists = at_first
        wanted_lists = [joined(stack) for stack in wanted]
        if wanted_lists.count(lists) == len(wanted_lists):
            return []
        for action in actions():
            present = lists[action]
            targets = list(map(itemgetter(action), wanted_lists))
            if targets.count(present) == len(targets):
                continue
            ceiling = []
            if action in never_widen:
                ceiling.append(at_first[action])
            arithmetic = Arithmetic(action, self.layers.job.setup.home)
            missing = arithmetic.missing(arithmetic.strictest(*ceiling, *targets), present)
            written = rules_for(action, self.stack(agent, personal=personal)[1:]) + missing
            if as_in_v1 := self._lifted_defaults(agent, wanted, written, arithmetic):
                targets = as_in_v1
                missing = arithmetic.missing(arithmetic.strictest(*ceiling, *targets), present)
            if ceiling and any(map(_asks_about_long_output, missing)):
                # The promise excepts an open folder there, and not a prompt in place of a deny.
                left_open = (*at_first[action], *open_folders("long_output"))
                missing = arithmetic.missing(arithmetic.strictest(left_open, *targets), present)
            if missing:
                if personal:
                    self._outrank_outer_folders(agent)
                self.append(agent, missing)
                added += missing
                # A rule for a wildcard action can disturb the actions after it.
                lists = joined(self.stack(agent, personal=personal))
        return added

    def _lifted_defaults(
        self, agent: str | None, wanted: list[Stack], written: Rules, arithmetic: Arithmetic
    ) -> list[Rules]:
        """The wanted lists with V1's defaults, if a written rule would lift one of those. Else none."""
        action = arithmetic.action
        if action == "external_directory" and NativeRule(action, "*", "allow") not in written:
            return []  # A prompt for every folder would replace the user's own denies, to close only a few.
        defaults = unrestored_defaults(self.layers.job, self.start, agent, action)
        if not defaults or not written:
            return []
        lists = [rules_for(action, [stack[0], split_by_action(defaults), *stack[1:]]) for stack in wanted]
        as_in_v1 = arithmetic.strictest(*lists)
        if arithmetic.widens(as_in_v1, as_in_v1 + tuple(map(_without_plan_folder, written))):
            return lists
        return []


def _asks_about_long_output(rule: NativeRule) -> bool:
    return rule.effect == "ask" and rule._replace(effect="allow") in open_folders("long_output")


def _without_plan_folder(rule: NativeRule) -> NativeRule:
    """V2's own allow for plans is an exception wherever it stands, so it counts as lifting nothing."""
    if (
        rule.action == "edit"
        and rule.effect == "allow"
        and rule.resource in permission_facts().folders["plans"]
    ):
        return rule._replace(effect="deny")
    return rule
