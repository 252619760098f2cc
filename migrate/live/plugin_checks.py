"""`--with-plugins`: makes ordinary calls past the plugins, and finds out which of them run."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..findings import Finding
from ..plans import Options
from ..run.verifications import OrdinaryCall, PluginState
from ..translate.plugins.generated import Wrapper
from ..translate.plugins.listed_plugins import written_specs
from ..translate.plugins.survey import Survey, is_path, path_of
from .model import ToolCall
from .own_guards import HELPER
from .scratch import Scratch
from .tools import HarmlessCalls
from .v2 import V2Server, effect_of, error_of

_SAMPLES = {"shell": "echo ocmigrate", "read": "ocmigrate-read.txt", "edit": "ocmigrate-edit.txt"}
# The bridge keeps a guard that is in trouble loaded, so only its log tells how that fares.
_BRIDGE_LINE = re.compile(r"^\[(v1\.[^\]]+)\] (error|refused|crashed|tools): (.*)$", re.M)
_TROUBLE = re.compile("could not start|Every tool call is refused")
_STACK = re.compile(r"\n\s+at .*", re.S)


class PluginCheck:
    """For one start folder, and before any other call is made there."""

    def __init__(self, server: V2Server, tools: HarmlessCalls, start: str) -> None:
        self._server = server
        self._tools = tools
        self._scratch: Scratch = tools.scratch
        self._start = start
        self._offered: list[str] = []
        self._said: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.calls: list[OrdinaryCall] = []
        self.reaches_model = False

    def make_calls(self) -> None:
        server, directory, model = self._server, self._tools.directory, self._tools.model
        logged = len(server.log())
        server.agents(directory)
        calls = {action: self._tools.call(action, resource) for action, resource in _SAMPLES.items()}
        script = model.script([call for call in calls.values() if call])
        session = server.start(directory, HELPER, script)
        server.finish(directory, [session], model)
        self.reaches_model = bool(script.requests)
        self._offered = [name for request in script.requests for name in request.tools]
        for action, call in calls.items():
            if call and effect_of(call) != "deny":  # That is a policy's doing, or a rule's.
                error = self._error(call, session)
                self.calls.append(OrdinaryCall(self._start, action, _SAMPLES[action], error))
        for plugin, kind, text in _BRIDGE_LINE.findall(server.log()[logged:]):
            self._said[plugin, kind].append(text)

    def _error(self, call: ToolCall, session: str) -> str | None:
        if call.result is None:
            return self._scratch.named(self._server.failure(self._tools.directory, session))
        return self._scratch.named(error_of(call)) or None

    def findings(self) -> Iterator[Finding]:
        stopped = [call for call in self.calls if call.error]
        code = "verify-ordinary-refused"
        if len(stopped) == len(self.calls):
            code = "verify-all-refused"
        for error in dict.fromkeys(call.error for call in stopped):
            actions = ", ".join(call.action for call in stopped if call.error == error)
            yield Finding(code, self._start or ".", None, None, f"{actions}: {error}")

    def states(self) -> list[PluginState]:
        listed = self._server.get("/api/plugin", self._tools.directory)
        states = [self._state(plugin) for plugin in listed if plugin["source"]["type"] != "builtin"]
        known = [name for state in states for name in (state.name, state.source)]
        for path, kind in self._files_to_run():
            name = self._scratch.named(str(path))
            if not any(f"{other}/".startswith(f"{name}/") for other in known):
                states.append(PluginState(name, "V2 passes it over. Run ocmigrate to bridge it.", kind=kind))
        return states

    def _state(self, plugin: dict[str, Any]) -> PluginState:
        source, state = plugin["source"], plugin["state"]
        name = source.get("target") or source.get("path") or plugin["id"]
        bridged = plugin.get("id", "").rpartition(".")[0]
        error = self._trouble(bridged)
        if state["status"] != "active":
            error = state.get("error") or state["status"]
        runs, kind = self._wrapped(Path(name))
        tools = [tool for line in self._said[bridged, "tools"] for tool in line.split()]
        return PluginState(
            self._scratch.named(name),
            error and self._scratch.named(_STACK.sub("", error)),
            self._scratch.named(runs),
            kind,
            tuple((tool, tool in self._offered) for tool in dict.fromkeys(tools)),
        )

    def _trouble(self, plugin: str) -> str | None:
        for text in self._said[plugin, "error"]:
            if _TROUBLE.search(text):
                return text
        if crashes := self._said[plugin, "crashed"]:
            return f"it fails on an ordinary call of {crashes[0]}"
        if self._said[plugin, "refused"] and all(call.error for call in self.calls):
            return "it refuses ordinary calls, and none passes"
        return None

    @staticmethod
    def _wrapped(path: Path) -> tuple[str, str]:
        """The module or package behind a wrapper, and whether it is a `plugin` or a `tool`."""
        folder = path.parent if path.name == "index.js" else path
        wrapper = None
        if folder.parent.name == "v1-bridge" and (folder / "index.js").is_file():
            wrapper = Wrapper.read((folder / "index.js").read_text("utf-8", "replace"))
        if wrapper is None:
            return "", "plugin"
        source = wrapper.install or wrapper.source
        if is_path(source):
            source = os.path.normpath(folder / source)
        return source, "tool" if wrapper.tool else "plugin"

    def _files_to_run(self) -> Iterator[tuple[Path, str]]:
        """V2 does not even list a custom tool, or an entry that is a path to a file."""
        setup = self._scratch.setup
        survey = Survey(setup, Options())
        for place in setup.places:
            if place.applies_at(self._start) and place.kind != "plain" and not place.is_variable:
                for found in survey.in_folders(place):
                    if found.module and found.module.kind == "tool":
                        yield self._scratch.copy_of(place, found.source), "tool"
        for source in setup.sources:
            if source.kind != "config" or not source.place.applies_at(self._start):
                continue
            folder = self._scratch.copy_of(source.place, source.path).parent
            for spec in filter(is_path, written_specs(source)):
                yield Path(path_of(spec, folder.as_posix())), "plugin"
