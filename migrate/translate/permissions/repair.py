"""Adds the rules without which V2 would decide otherwise than V1, and no others.

V1 merged its layers and V2 joins them, so rules that stay where they were written can end up in another
order. For the top level and then for each agent, this compares the list that V1 had with the one that V2
would build, and repeats the rules that lost their say.
"""

import re
from collections.abc import Sequence

from ...findings import FindingData
from ...opencode.patterns import matches
from ...opencode.permissions import permission_facts
from ..agents.definitions import ends_disabled
from ..job import Draft, Job
from .defaults import NO_GENERAL, spawn_limits
from .layers import Layers
from .present import PresentLists
from .rules.arithmetic import Arithmetic
from .rules.blocks import meaning_of
from .rules.lists import LIST_RESOURCES, READ_RESOURCE, TOOLS, NativeRule, actions, in_words, rules_for
from .wanted import WantedLists

_RUN_SCRIPTS = NativeRule("execute", "*", "allow")


def repair(layers: Layers, start: str) -> None:
    repairer = _Repairer(layers, start)
    repairer.restore_outside_prompt()
    agents = [name for name in layers.agents(start) if repairer.is_active(name)]
    for agent in (None, *agents):
        repairer.match_v1(agent)
    if layers.has_personal:
        from .context import hold_against_context

        hold_against_context(layers, start)
        repairer.present = PresentLists(layers, start)  # The old one does not know the rules just added.
        if layers.job.options.restate_global and _can_restate(layers.job):
            undefined = [name for name in agents if not layers.definitions.in_v2_order(name, start)]
            for agent in (None, *agents):
                repairer.restate_personal(agent)
            for agent in (None, *agents):  # A personal allow that came along must not reach teammates.
                repairer.match_v1(agent, only_narrow=True)
            if any(layers.definitions.in_v2_order(name, start) for name in undefined):
                hold_against_context(layers, start)  # A new entry revives an agent that is off further up.
    for name in layers.definitions.names():
        repairer.keep_disabled(name)


def _can_restate(job: Job) -> bool:
    """Native files do not show what they replaced in V1's merge, which matters where V2 has another order."""
    is_global_only = all(draft.source.place.kind == "global" for draft in job.drafts if draft.personal)
    return not job.is_native or (is_global_only and job.setup.profile is None)


class _Repairer:
    def __init__(self, layers: Layers, start: str) -> None:
        self.layers = layers
        self.job = layers.job
        self.definitions = layers.definitions
        self.start = start
        self.wanted = WantedLists(layers, start, layers.job.restore)
        self.present = PresentLists(layers, start)

    def is_active(self, agent: str) -> bool:
        """Whether the agent exists and acts. An entry for a disabled agent would revive it."""
        if agent in permission_facts().v2.internal_agents:
            return False
        is_defined = bool(self.definitions.in_v2_order(agent, self.start))
        return not ends_disabled(self.definitions.in_v1_order(agent, self.start, personal=not is_defined))

    def keep_disabled(self, agent: str) -> None:
        """V1 removed a disabled agent after merging; V2 revives it at the next entry."""
        by_v1 = self.definitions.in_v1_order(agent, self.start, personal=self.job.options.restate_global)
        if not ends_disabled(by_v1) or not self.definitions.written_for_v1(agent, self.start):
            return
        by_v2 = self.definitions.in_v2_order(agent, self.start)
        if not by_v2 or by_v2[-1].switches_off:
            return
        is_personal = not ends_disabled(self.definitions.in_v1_order(agent, self.start))
        last = self.definitions.last_word(agent, self.start)
        if last.switch:
            last.switch.assign(True)
        else:
            last.node.add("disabled", True)
        if is_personal:
            detail = f"Copied from your own settings: the agent {agent} is disabled."
            self.job.report("global-restated", last.draft, None, detail, data=FindingData(agent))

    def restore_outside_prompt(self) -> None:
        """As the first top-level rules, so that every written rule still overrides them."""
        prompt = self.wanted.restored_prompt
        if not prompt:
            return
        present = rules_for("external_directory", self.present.stack(None))
        with_prompt = (*present[:1], *prompt, *present[1:])  # The first is V2's built-in allow.
        if Arithmetic("external_directory", self.job.setup.home).widens(with_prompt, present):
            block = self.present.put_first(prompt)
            detail = "V1 asked before an agent left the project."
            self._report_restored(block.draft, detail, FindingData(rules=tuple(prompt)))

    def match_v1(self, agent: str | None, *, only_narrow: bool = False) -> None:
        if agent:
            self._report_spawn_limits(agent)
        never_widen: Sequence[str] = ()
        is_undefined = agent is not None and not self.definitions.in_v2_order(agent, self.start)
        if only_narrow:
            never_widen = actions()
        elif is_undefined or not self.layers.speller.has_resources:
            # No entry is made for a built-in agent merely to let it read MCP resources.
            never_widen = (READ_RESOURCE, LIST_RESOURCES)

        added = self.present.append_missing(agent, self.wanted.of_project(agent), never_widen=never_widen)
        if agent == "plan" and NO_GENERAL in added and "plan" in self.job.restore:
            draft = self.present.last_block(agent).draft
            data = FindingData(agent, rules=(NO_GENERAL,))
            self._report_restored(draft, "V1 kept plan from spawning general.", data)
        self._keep_mcp_tools(agent)

    def restate_personal(self, agent: str | None) -> None:
        """Copy the user's own restrictions that V1 kept and that the project would cancel."""
        if not self.wanted.has_v1_rules(agent):
            return  # Among native rules, an override is meant as one.
        wanted = [self.wanted.with_personal(agent)]
        added = self.present.append_missing(agent, wanted, never_widen=actions(), personal=True)
        if added:
            self.job.restated.update(added)
            self._report_added(
                "global-restated", agent, added, f"Copied from your own settings: {in_words(added)}."
            )

    def _keep_mcp_tools(self, agent: str | None) -> None:
        """V2 2.1.2 offers MCP tools only through `execute`, which an allowlist would deny."""
        if not self._allows_mcp_tools(agent) or not self._wildcard_denies_execute(agent):
            return
        self.present.append(agent, [_RUN_SCRIPTS])
        who = "agents"
        if agent:
            who = f"the agent {agent}"
        detail = f"Without it {who} would lose the allowed MCP tools on V2 2.1."
        self._report_added("execute-allowed", agent, [_RUN_SCRIPTS], detail)

    def _allows_mcp_tools(self, agent: str | None) -> bool:
        if not self.layers.servers:
            return False
        tool_rules = meaning_of(self.layers.merged(self.start, agent)).get(TOOLS, ())
        allowed = [rule.action for rule in tool_rules if rule.effect != "deny" and rule.action != "*"]
        if not allowed:
            return False
        for server in self.layers.servers:
            prefix = re.sub(r"[^A-Za-z0-9_-]", "_", server) + "_"
            if any(name.startswith(prefix) or matches(name, prefix) for name in allowed):
                return True
        return False

    def _wildcard_denies_execute(self, agent: str | None) -> bool:
        rules = [rule for block in self.present.blocks(agent) for rule in block.output()]
        for rule in reversed(rules):
            if rule.resource == "*" and matches(rule.action, "execute"):
                return rule.effect == "deny" and rule.action != "execute"
        return False

    def _report_spawn_limits(self, agent: str) -> None:
        """An agent that is both primary and subagent has one list on V2, which takes the limits."""
        if self.definitions.v1_mode(agent, self.start) not in (None, "all"):
            return
        definitions = self.definitions.in_v2_order(agent, self.start)
        if not definitions or definitions[-1].start != self.start:
            return
        limits = spawn_limits(self.layers, self.start, agent)
        if not limits:
            return
        rules = tuple(rule for clause in limits for rule in clause.rules)
        names = ", ".join(rule.action for rule in rules)
        detail = f"V1 denied {agent} {names} only while it ran as a subagent. V2 denies it always."
        last = definitions[-1]
        self.job.report("spawn-limit", last.draft, last.entry, detail, data=FindingData(agent, rules=rules))

    def _report_added(self, code: str, agent: str | None, rules: list[NativeRule], detail: str) -> None:
        data = FindingData(agent or "", rules=tuple(rules))
        self.job.report(code, self.present.last_block(agent).draft, None, detail, data=data)

    def _report_restored(self, draft: Draft, detail: str, data: FindingData) -> None:
        advice = ""
        if self.job.setup.is_config_folder:
            advice = "To take V2's defaults, run with --v2-defaults."
        self.job.report("default-restored", draft, None, detail, advice, data)
