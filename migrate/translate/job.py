"""The state of one translation, and the verbs that every section uses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from ..findings import NO_DATA, Finding, FindingData
from ..masking import show
from ..plans import Options
from ..setups import Place, Setup, Source
from ..syntax.tree import Entry, Node
from .drafts import AgentDefinition, Draft
from .layer_order import Position, v1_position, v2_position

__all__ = ["Draft", "Job", "Need"]

_CONFIG_NAMES = ("opencode.json", "opencode.jsonc")
NEW_CONFIG = '{\n  "$schema": "https://opencode.ai/config.json"\n}\n'
_Order = Callable[[Source], Position | None]


class Need(NamedTuple):
    """A behaviour that the layer of a start folder needs generated code for."""

    name: str
    start: str
    data: Mapping[str, object]


@dataclass(eq=False, repr=False)
class Job:
    """One translation: the drafts, and what the stages tell each other."""

    setup: Setup
    options: Options
    first_migration: bool
    """The files are V1's throughout, so behaviour that no key spells out is restored too."""
    drafts: list[Draft]
    """Change it only through `config_at` and `remove`."""
    restore: frozenset[str] = frozenset()
    """The changed defaults to restore: `external_directory` and `plan`."""
    v1_starts: frozenset[str] = frozenset()
    """On a first migration, the start folders that are not native already."""
    layered_as_v1: bool = False
    """V1's order of layers counts. `--assume-v1` does not undo V2's in files that are native already."""
    woken: dict[str | None, set[tuple[str, str, str]]] = field(default_factory=dict)
    """The reported rules that make V2 stricter than V1 on purpose, by agent. None is the top level."""
    restated: set[tuple[str, str, str]] = field(default_factory=set)
    """Rules copied from the user's own layers."""
    findings: list[Finding] = field(default_factory=list)
    reported: set[Entry] = field(default_factory=set)
    written: dict[str, bytes] = field(default_factory=dict)
    """Files other than drafts to create or replace, by path."""
    linked: dict[str, str] = field(default_factory=dict)
    """Links to create, each with the name of the file beside it that it leads to."""
    moved: dict[str, str] = field(default_factory=dict)
    """Files or whole folders to rename, old path to new. Drafts inside a folder move with it."""
    deleted: set[str] = field(default_factory=set)
    agents: dict[str, list[AgentDefinition]] = field(default_factory=dict)
    """The definitions of each agent, once a stage has gathered them."""
    needs: list[Need] = field(default_factory=list)
    only_like_v1: list[str] = field(default_factory=list)
    """The behaviours that apply here and are not restored. `generated/needs.py` fills this and `needs`."""
    upcoming: tuple[Source, ...] = ()
    """The user's own layers as they will be after this run."""
    follows_v1: bool = False
    """A first migration, or a repository without a config among V1's files."""
    is_native: bool = False
    """The project's files are native throughout, whatever `--assume-v1` says."""
    restore_around: frozenset[str] = frozenset()
    """The changed defaults to restore against the folders above the project."""
    SET_ASIDE: ClassVar[str] = "is set aside"

    def __post_init__(self) -> None:
        # Config files are looked up for every agent, which must not mean a search through all agents.
        self._configs = [draft for draft in self.drafts if draft.source.kind == "config"]
        self._stacks: dict[tuple[str, tuple[str, ...], _Order], list[Draft]] = {}
        self._upcoming_by_path = {source.path: source for source in self.upcoming}

    def of_kind(self, *kinds: str) -> list[Draft]:
        """The drafts of these kinds, the user's own layers included."""
        if kinds == ("config",):
            return list(self._configs)
        return [draft for draft in self.drafts if draft.source.kind in kinds]

    def own(self, *kinds: str) -> list[Draft]:
        """The project's own drafts of these kinds."""
        return [draft for draft in self.of_kind(*kinds) if not draft.personal]

    def v1_stack(self, start: str, *kinds: str) -> list[Draft]:
        """What V1 merges when started in a folder, lowest first, the user's own layers included."""
        return self._stack(start, kinds, v1_position)

    def v2_stack(self, start: str, *kinds: str) -> list[Draft]:
        """The same in V2's order."""
        return self._stack(start, kinds, v2_position)

    def _stack(self, start: str, kinds: tuple[str, ...], position: _Order) -> list[Draft]:
        key = start, kinds, position
        if key not in self._stacks:
            applying = [draft for draft in self.of_kind(*kinds) if draft.source.place.applies_at(start)]
            read = [draft for draft in applying if position(draft.source) is not None]
            self._stacks[key] = sorted(read, key=lambda draft: position(draft.source) or ())
        return list(self._stacks[key])

    def once_migrated(self, draft: Draft, agent: str | None) -> Node | None:
        """An agent's map, or else the top level, in a file of the user's own that this run makes native."""
        source = self._upcoming_by_path.get(draft.source.path)
        if source is None or source.text == draft.source.text or self.options.keep_v1:
            return None
        root = source.document.root
        if agent is None or source.kind != "config":
            return root
        entry = root.entry_at("agents", agent)
        return entry.node if entry else None

    def config_at(self, start: str, *, after: Draft | None = None) -> Draft:
        """The first config file of a start folder that V2 reads (later than `after`), created if need be."""
        for draft in self.v2_stack(start, "config"):
            is_late_enough = after is None or v2_position(draft.source) >= v2_position(after.source)
            if draft.source.place.start == start and is_late_enough:
                return draft
        places = [place for place in self.setup.places if place.start == start]
        usual = places[0]
        if after or self.setup.files.is_folder(places[-1].path):
            usual = places[-1]
        if not after and self.setup.files.ignored([usual.join(_CONFIG_NAMES[0])]) and self._is_shared(start):
            return self.new_config(start, is_shared=True) or self.create_config(usual)
        return self.create_config(usual)

    def _is_shared(self, start: str) -> bool:
        """Whether git takes any file of a start folder's layer."""
        paths = {draft.source.path for draft in self.drafts if draft.source.place.start == start}
        return bool(paths - self.setup.files.ignored(paths).keys())

    def new_config(self, start: str, *, is_shared: bool) -> Draft | None:
        """A further config file, under a name that git takes, or else ignores. None if there is none."""
        files = self.setup.files
        places = [place for place in reversed(self.setup.places) if place.start == start]
        candidates = {place.join(name): (place, name) for name in _CONFIG_NAMES for place in places}
        in_use = {draft.path for draft in self._configs}
        ignored = files.ignored(candidates)
        for path, (place, name) in candidates.items():
            is_free = path not in in_use and not files.exists(path) and files.writable(path)
            if is_free and is_shared == (path not in ignored):
                return self.create_config(place, name)
        return None

    def create_config(self, place: Place, name: str = _CONFIG_NAMES[0]) -> Draft:
        source = Source(place.join(name), place, "config", name, NEW_CONFIG)
        draft = Draft(source, is_new=True)
        self.drafts.append(draft)
        self._configs.append(draft)
        self._stacks.clear()
        return draft

    def remove(self, draft: Draft) -> None:
        """Take a draft out of the translation. Its file stays unless it is in `deleted`."""
        self.drafts.remove(draft)
        if draft.source.kind == "config":
            self._configs.remove(draft)
        self._stacks.clear()

    def report(
        self,
        code: str,
        draft: Draft,
        entry: Entry | None,
        detail: str,
        advice: str = "",
        data: FindingData = NO_DATA,
    ) -> None:
        """Add a finding at an entry, or about the whole file. It names the definition that it lies in."""
        line, dotted_path = 1, None
        if entry is not None:
            self.reported.add(entry)
            line = entry.line or 1
            dotted_path = entry.field or None
        if draft.personal:
            return
        if not data.name:
            data = data._replace(name=draft.definition_at(entry))
        self.findings.append(Finding(code, draft.source.path, line, dotted_path, detail, advice, data))

    def set_aside(self, code: str, draft: Draft, entry: Entry, advice: str = "", why: str = "") -> None:
        """Turn an entry into a comment at its place, and report it with its value."""
        name = entry.field or entry.key
        detail = f"{name}: {show(entry.value, name)} {self.SET_ASIDE}. {why}".strip()
        self.report(code, draft, entry, detail, advice)
        entry.comment_out()
