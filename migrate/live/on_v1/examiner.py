"""Puts the trials of one start folder to a running V1: to its lists of rules, then as real tool calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...opencode.checker.tools import v2_actions
from ...opencode.patterns import matches
from ...run.verifications import Trial
from ..examiner import chosen_calls
from ..model import ToolCall
from ..own_guards import HELPER
from ..server import ApiError, LiveError
from ..standin import StandIn
from ..tools import HarmlessCalls
from .server import V1Server, effect_of

CONFIG = {
    "agent": {HELPER: {"mode": "primary", "permission": {"*": "allow"}}},
    **dict.fromkeys(("formatter", "lsp", "snapshot"), False),
}
_PLAYED = ("bash", "read", "edit", "external_directory", "glob", "grep", "webfetch")


@dataclass
class V1Examiner:
    server: V1Server
    tools: HarmlessCalls
    """Those of the project's root, from which V1 spells every file."""
    stand_in: StandIn
    directory: Path
    """Where OpenCode is started."""

    def read_rules(self, trials: Sequence[Trial]) -> None:
        """V1 has no endpoint that decides a call, but it lists each agent's rules."""
        try:
            agents = self.server.agents(self.directory)
        except ApiError as error:
            advice = "It runs only files in its own syntax, as --keep-v1 leaves them."
            raise LiveError(f"OpenCode {self.server.version} refuses these files. {advice}") from error
        for trial in trials:
            trial.endpoint = "unavailable"
            for rule in agents.get(trial.agent, {}).get("permission", ()):
                if matches(rule["permission"], trial.action) and matches(rule["pattern"], trial.resource):
                    trial.endpoint = rule["action"]

    def make_calls(self, trials: Sequence[Trial], *, thorough: bool) -> None:
        chosen = chosen_calls(trials, self._call_for, thorough=thorough)
        if any(trial.action == "bash" for trial in chosen):
            self._check_stand_in()
        for agent in dict.fromkeys(trial.agent for trial in chosen):
            calls = {trial: call for trial, call in chosen.items() if trial.agent == agent}
            self._play(agent, list(calls.values()))
            for trial, call in calls.items():
                trial.tool_call = self._judged(trial, call)

    def _call_for(self, trial: Trial) -> ToolCall | None:
        if trial.action not in _PLAYED or trial.endpoint == "unavailable":
            return None
        if call := self.tools.call(v2_actions()[trial.action], trial.resource):
            return _in_v1s_words(call)
        return None

    def _check_stand_in(self) -> None:
        call = _in_v1s_words(ToolCall("shell", {"command": "echo ocmigrate"}))
        self._play(HELPER, [call])
        if self.stand_in.answer not in (call.result or ""):
            raise LiveError("OpenCode did not use the stand-in for the shell, so no command was tried.")

    def _play(self, agent: str, calls: list[ToolCall]) -> None:
        model = self.tools.model
        self.server.play(self.directory, agent, model.script(calls), model)

    def _judged(self, trial: Trial, call: ToolCall) -> str | None:
        """None where another check than this action's may have stopped the call."""
        if any(action == trial.action for action, _ in call.asked):
            return "ask"
        effect = effect_of(call)
        if effect == "deny" and trial.endpoint == "deny":
            return "deny"
        if effect in ("deny", "unavailable") or call.result is None:
            return None
        return "allow"


def _in_v1s_words(call: ToolCall) -> ToolCall:
    arguments = dict(call.arguments)
    if call.tool == "shell":
        return ToolCall("bash", {**arguments, "description": "Try the rules"})
    if "path" in arguments:
        arguments["filePath"] = arguments.pop("path")
    return ToolCall(call.tool, arguments)
