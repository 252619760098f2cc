"""Puts the trials of one start folder to a running V2: first to its endpoint, then as real tool calls."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..opencode.behaviours import REPEATS, SHELL_PATHS
from ..run.verifications import Trial
from .model import ToolCall
from .own_guards import HELPER
from .server import LiveError
from .standin import StandIn
from .tools import HarmlessCalls, spawn
from .v2 import V2Server, effect_of, error_of

HELPER_CONFIG = {"mode": "primary", "permissions": [{"action": "*", "resource": "*", "effect": "allow"}]}
_TRIALS_PER_BATCH = 200


def chosen_calls(
    trials: Sequence[Trial], call_for: Callable[[Trial], ToolCall | None], *, thorough: bool
) -> dict[Trial, ToolCall]:
    """One for each agent, action and effect, and by preference one that has already failed."""
    calls: dict[Trial, ToolCall] = {}
    covered = set()
    for trial in sorted(trials, key=lambda trial: trial.passed):
        kind = (trial.agent, trial.action, trial.expected, trial.guard)
        if kind in covered and not thorough:
            continue
        if call := call_for(trial):
            calls[trial] = call
            covered.add(kind)
    return calls


@dataclass
class Examiner:
    server: V2Server
    tools: HarmlessCalls
    stand_in: StandIn
    advance: Callable[[int], None]
    """Told how many more steps are done. Each trial has two."""
    with_plugins: bool = False
    _agents: dict[str, dict[str, Any]] = field(default_factory=dict)

    def ask_endpoint(self, trials: Sequence[Trial]) -> None:
        self._agents = self.server.agents(self.tools.directory)
        if self._decide([(HELPER, "ocmigrate_control", "*")]) != ["allow"]:
            raise LiveError(
                "OpenCode does not allow a call that no rule restricts, so a deny proves nothing."
            )
        for begin in range(0, len(trials), _TRIALS_PER_BATCH):
            batch = trials[begin : begin + _TRIALS_PER_BATCH]
            effects = self._decide([(trial.agent, trial.action, trial.resource) for trial in batch])
            for trial, effect in zip(batch, effects, strict=True):
                trial.endpoint = effect
            self.advance(len(batch))

    def _decide(self, questions: Sequence[tuple[str, str, str]]) -> list[str]:
        return self.server.decide(self.tools.directory, questions)

    def make_calls(self, trials: Sequence[Trial], *, thorough: bool) -> None:
        calls = chosen_calls(trials, self._call_for, thorough=thorough)
        usable = self._check_tools({trial.action for trial in calls})
        by_agent: dict[str, dict[Trial, ToolCall]] = defaultdict(dict)
        for trial, call in calls.items():
            if trial.action in usable:
                by_agent[trial.agent][trial] = call
        self.advance(len(trials) - sum(map(len, by_agent.values())))
        before = self.stand_in.received()
        started = {agent: self._start(agent, own) for agent, own in by_agent.items()}
        for agent, (session, spawning) in started.items():
            self.server.finish(self.tools.directory, [session], self.tools.model)
            if any(call.result is None for call in by_agent[agent].values()):
                self._excuse(agent, session, spawning)
                for trial in by_agent[agent]:
                    trial.spawned_by = None
            for trial, call in by_agent[agent].items():
                trial.tool_call = self._judged_trial(trial, call)
            self.advance(len(by_agent[agent]))
        self._check_record(calls, self.stand_in.received() - before)

    def _call_for(self, trial: Trial) -> ToolCall | None:
        if trial.agent not in self._agents:
            return None
        if trial.action == "subagent" and not self._can_be_spawned(trial.resource):
            return None
        return self.tools.call(trial.action, trial.resource)

    def _can_be_spawned(self, agent: str) -> bool:
        return agent in self._agents and self._agents[agent]["mode"] != "primary"

    def _check_tools(self, actions: set[str]) -> set[str]:
        """The actions whose tool works for the helper. No other command is tried before this has passed."""
        if not actions:
            return set()
        samples = {
            "shell": "echo ocmigrate",
            "read": "ocmigrate-read.txt",
            "edit": "ocmigrate-edit.txt",
            "glob": "ocmigrate",
            "grep": "ocmigrate",
            "webfetch": f"{self.tools.model.url}/ocmigrate",
        }
        calls = {}
        for action, resource in samples.items():
            if action in actions and (call := self.tools.call(action, resource)):
                calls[action] = call
        script = self.tools.model.script(list(calls.values()))
        self.server.play(self.tools.directory, HELPER, script, self.tools.model)
        # A policy can forbid an action to every agent, and a plugin can stop any call.
        forbidden = self._decide([(HELPER, action, samples[action]) for action in calls])
        usable = set(actions)
        for (action, call), effect in zip(calls.items(), forbidden, strict=True):
            if self._judged(action, call) == "allow":
                continue
            if effect == "deny" or (self.with_plugins and error_of(call)):
                usable.discard(action)
            elif action == "shell" and call.result is not None and not error_of(call):
                raise LiveError("OpenCode did not use the stand-in for the shell, so no command was tried.")
            else:
                raise LiveError(f"OpenCode's {call.tool} tool does not work as expected: {error_of(call)}")
        return usable

    def _start(self, agent: str, calls: dict[Trial, ToolCall]) -> tuple[str, ToolCall | None]:
        """The session, and for a subagent the call that spawns it."""
        reply = []
        for trial, call in calls.items():
            if trial.guard == REPEATS:  # It is the third in a row.
                reply += [ToolCall(call.tool, call.arguments), ToolCall(call.tool, call.arguments)]
            reply.append(call)
        script = self.tools.model.script(reply)
        spawning = None
        if self._agents[agent]["mode"] == "subagent":
            spawning = spawn(agent, script)
            script = self.tools.model.script(spawning)
            agent = self._parent_of(agent)
            for trial in calls:
                trial.spawned_by = agent
        return self.server.start(self.tools.directory, agent, script), spawning

    def _excuse(self, agent: str, session: str, spawning: ToolCall | None) -> None:
        """Only a policy or a plugin may keep a subagent from running. The endpoint's answers then stand."""
        refusal = ""
        if spawning:
            refusal = error_of(spawning)
        if not refusal or not (self.with_plugins or self._decide([(HELPER, "subagent", agent)]) == ["deny"]):
            cause = refusal or self.server.failure(self.tools.directory, session)
            raise LiveError(f"OpenCode did not carry out the tool calls of agent {agent}: {cause}")

    def _parent_of(self, child: str) -> str:
        """The first of the user's own agents that may spawn it."""
        parents = [
            name
            for name, agent in self._agents.items()
            if agent["mode"] != "subagent" and not agent.get("hidden") and name not in (child, HELPER)
        ]
        effects = self._decide([(parent, "subagent", child) for parent in parents])
        for name, effect in zip(parents, effects, strict=True):
            if effect != "deny":
                return name
        return HELPER

    def _judged_trial(self, trial: Trial, call: ToolCall) -> str | None:
        """The guard for shell commands prompts and refuses in the name of `external_directory`."""
        if trial.guard == SHELL_PATHS and effect_of(call) in ("ask", "deny"):
            return effect_of(call)
        if trial.guard == REPEATS and effect_of(call) == "deny" and not error_of(call).endswith(trial.action):
            return None
        return self._judged(trial.action, call)

    def _judged(self, action: str, call: ToolCall) -> str | None:
        """None where something other than this action's rules stopped the call."""
        if any(asked == action for asked, _ in call.asked):
            return "ask"
        error = error_of(call)
        if effect_of(call) == "deny":
            # A file outside the project is checked twice, and the refusal names the check that failed.
            refused_as_outside = error.endswith("external_directory")
            if refused_as_outside == (action == "external_directory"):
                return "deny"
            return None
        if error or call.result is None or (action == "shell" and self.stand_in.answer not in call.result):
            return None
        return "allow"

    def _check_record(self, calls: dict[Trial, ToolCall], received: Counter[str]) -> None:
        """A command that reached the shell was not refused, whatever OpenCode told the model."""
        commands = {trial: call for trial, call in calls.items() if trial.action == "shell"}
        admitted = Counter(trial.resource for trial in commands if trial.tool_call != "deny")
        for trial in commands:
            if trial.tool_call == "deny" and received[trial.resource] > admitted[trial.resource]:
                trial.tool_call = "allow"
