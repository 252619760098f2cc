"""The folder that holds one layer's behaviours, as it lies on disk."""

import json
from collections.abc import Iterable
from functools import cached_property

from ...opencode.behaviours import ENTRY_FILE, LIST_FILE, SUBFOLDER, behaviours
from ...setups import Place, Setup
from ..config_layers import JsonValue
from ..job import Job
from .plugin_lists import PluginLists
from .signed_files import shipped_file, text_at


def code_places(setup: Setup) -> list[Place]:
    """One for each layer: its `.opencode`, or the config folder itself."""
    return [place for place in setup.places if place.start is not None and place.kind != "plain"]


def place_at(setup: Setup, start: str) -> Place:
    by_start = {place.start: place for place in code_places(setup)}
    return by_start[start]


def runs_above(job: Job, name: str, start: str) -> bool:
    """Whether an outer layer of the project has the behaviour already, and so has it in this folder too."""
    outer = [place for place in code_places(job.setup) if place.start != start and place.applies_at(start)]
    return any(CodeFolder(job, place).runs(name) for place in outer)


class CodeFolder:
    def __init__(self, job: Job, place: Place) -> None:
        self._job = job
        self._files = job.setup.files
        self.path = place.join(SUBFOLDER)
        self.list_path = f"{self.path}/{LIST_FILE}"
        self.plugin_lists = PluginLists(job, place)

    @property
    def is_in_use(self) -> bool:
        return bool(self._files.names(self.path) or self.plugin_lists.item_for(self.path))

    def text(self, path: str) -> str | None:
        return text_at(self._files, path)

    @cached_property
    def listed(self) -> dict[str, JsonValue] | None:
        """The data of each behaviour. None if the list is there and cannot be read."""
        if not self._files.exists(self.list_path):
            return {}
        try:
            content = json.loads(self.text(self.list_path) or "")
        except (ValueError, RecursionError):
            return None
        if isinstance(content, dict) and all(isinstance(data, dict) for data in content.values()):
            return content
        return None

    @property
    def present(self) -> list[str]:
        """The behaviours that have a file here."""
        names = self._files.names(self.path)
        return [name for name in behaviours() if f"{name}.js" in names]

    def code_for(self, names: Iterable[str]) -> dict[str, str]:
        """The text of each file that these behaviours need, by path."""
        file_names = [ENTRY_FILE]
        for name in names:
            if name in behaviours():
                file_names += behaviours()[name].files
        return {f"{self.path}/{name}": shipped_file("behaviours", name) for name in file_names}

    def runs(self, name: str) -> bool:
        """Whether a behaviour is listed, complete and registered as the files stand."""
        is_complete = all(map(self._files.exists, self.code_for([name])))
        return name in (self.listed or {}) and is_complete and bool(self.plugin_lists.item_for(self.path))

    @property
    def obstacle(self) -> str:
        """Why this run cannot write here. Empty if it can."""
        lists = self.plugin_lists
        if not self._job.options.bridge:
            return "--no-bridge writes none."
        if not self._files.writable(self.list_path):
            return f"{self.path} lies outside what this run may write."
        if self.listed is None:
            return f"{self.list_path} cannot be read."
        if lists.drafts and not lists.item_for(self.path) and not lists.can_add(lists.host(), "plugins"):
            return f"It cannot be added to `plugins` in {lists.host().source.path}."
        return ""
