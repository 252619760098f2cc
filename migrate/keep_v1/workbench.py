"""What the stages share: the drafts, the result to reach, and a way to try an edit and take it back."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from ..checks.on_v1.decisions import changed_on_v1
from ..checks.on_v1.variants import further_variants
from ..models.baseline import read_baseline
from ..models.held_rules import with_defaults
from ..models.rules import Agent, Reading, Rule, is_internal
from ..models.v1 import read_v1
from ..models.v2 import distinct_readings, read_v2
from ..plans import Options
from ..setups import Setup, Source
from ..syntax.tree import Entry, Node
from ..translate import stages as plain_stages
from ..translate.job import Draft, Job
from ..translate.permissions.rules.lists import NativeRule
from ..translate.translation import new_job, output_of


class _Goal(Job):
    """A plain migration that is never written. Its findings are about files that stay as they are."""

    SET_ASIDE = "stays, for V1"


class _JobInV1Syntax(Job):
    def config_at(self, start: str, *, after: Draft | None = None) -> Draft:
        """Never the global `config.json`, which only V1 reads."""
        config = super().config_at(start, after=after)
        if config.path == "config.json":
            return next(draft for draft in self.own("config") if draft.path == "opencode.json")
        return config


def _migrated_plainly(setup: Setup, options: Options) -> tuple[Job, Setup]:
    personal = setup.only_personal().sources
    plain = new_job(setup, options, personal, _Goal)
    for stage in plain_stages.STAGES:
        stage(plain)
    outputs = [output_of(draft, plain) for draft in plain.drafts if not draft.personal]
    return plain, replace(setup, sources=(*personal, *outputs))


class Workbench:
    def __init__(self, loaded: Setup, options: Options, personal: tuple[Source, ...]) -> None:
        self.job = new_job(loaded, options, personal, _JobInV1Syntax)
        own = loaded.without_personal().sources
        self._aimed_at = replace(loaded, sources=(*personal, *own))
        self.plain, self.goal = _migrated_plainly(self._aimed_at, options)
        self.first_plain = self.plain
        """Of the files as they are on disk, to which its findings point."""
        self.guard_data: dict[str, dict[str, object]] = {}
        """By start folder, the rules that no edit could give to V2."""
        self.held_defaults: dict[str, list[NativeRule]] = {}
        """By start folder, V1's defaults where the guard restores them."""
        self._outputs: dict[Draft, Source] = {}
        self._goals: dict[str, Reading] = {}
        self._baselines: dict[str, Reading] = {}
        self._originals: dict[tuple[str, bool], Reading] = {}

    def aim_anew(self) -> bool:
        """Takes the goal from the drafts, as the next run will. False if they are what it was taken from."""
        for draft in self.job.drafts:
            self.refresh(draft)
        setup = self.current(personal=True)
        if [source.text for source in setup.sources] == [source.text for source in self._aimed_at.sources]:
            return False
        self._aimed_at = setup
        self.plain, self.goal = _migrated_plainly(setup, self.job.options)
        self._goals.clear()
        self._baselines.clear()
        return True

    def plain_needs(self, behaviour: str) -> bool:
        return any(need.name == behaviour for need in self.plain.needs)

    def goal_at(self, start: str) -> Reading:
        if start not in self._goals:
            self._goals[start] = read_v2(self.goal.without_personal(), start)
        return self._goals[start]

    def agents_at(self, start: str) -> list[str]:
        return [name for name in self.goal_at(start).agents if not is_internal(name)]

    def baseline_at(self, start: str) -> Reading:
        """The rules as the user wrote them, native ones in markdown included."""
        if start not in self._baselines:
            self._baselines[start] = read_baseline(self._aimed_at.without_personal(), start)
        return self._baselines[start]

    def has_twins(self, name: str | None) -> bool:
        return any(draft.twins and draft.name == name for draft in self.plain.drafts)

    def v1_at(self, start: str, *, personal: bool = False) -> Reading:
        """What V1 makes of the project's files as they were."""
        if (start, personal) not in self._originals:
            own = self.job.setup.without_personal().sources
            self._originals[start, personal] = read_v1(self._with(own, personal=personal), start)
        return self._originals[start, personal]

    def v2_at(self, start: str) -> list[Reading]:
        """What the releases of V2 make of the drafts, the newest first."""
        readings = list(distinct_readings(self.current(), start).values())
        if defaults := [Rule(*rule) for rule in self.held_defaults.get(start, ())]:
            return [_with_held_defaults(reading, defaults) for reading in readings]
        return readings

    def current(self, *, personal: bool = False) -> Setup:
        """The drafts as files. After an edit that is not a trial, call `refresh` first."""
        for draft in self.job.drafts:
            if not draft.personal and draft not in self._outputs:
                self._outputs[draft] = output_of(draft, self.job)
        own = tuple(self._outputs[draft] for draft in self.job.drafts if not draft.personal)
        return self._with(own, personal=personal)

    def refresh(self, draft: Draft) -> None:
        self._outputs.pop(draft, None)

    def _with(self, own: tuple[Source, ...], *, personal: bool) -> Setup:
        if personal:
            return replace(self.job.setup, sources=(*self.job.upcoming, *own))
        return replace(self.job.setup, sources=own, environment={}, profile=None)

    def draft_at(self, path: str) -> Draft:
        """By the path that the file will have."""
        return next(draft for draft in self.job.drafts if draft.path == path and not draft.personal)

    def last_config(self, start: str) -> Draft:
        """A config file of the start folder that V2 reads after all other folders' files, made if need be."""
        stack = [draft for draft in self.job.v2_stack(start, "config", "agent", "mode") if not draft.personal]
        outer = [draft for draft in stack if draft.source.place.start != start]
        after = None
        if outer and outer[-1].source.place.kind != "plain":
            after = outer[-1]
            stack = stack[stack.index(after) :]
        for draft in reversed(stack):
            is_read = draft.source.kind == "config" and draft.path != "config.json"
            if is_read and draft.source.place.start == start:
                return draft
        return self.job.config_at(start, after=after)

    def last_definition(self, agent: Agent, start: str) -> tuple[Draft, Node] | None:
        """Where V2 reads the agent last, added if need be. None if that is an entry of `agents`."""
        # The next run could not tell an empty entry of the user's from one that held only additions.
        definitions = [(source, entry) for source, entry in agent.definitions if not _is_empty(entry)]
        if definitions:
            source, entry = definitions[-1]
            draft = self.draft_at(source.path)
            if source.place.start == start and entry is None:
                return draft, draft.root
            if source.place.start == start and entry:
                section = entry.field.partition(".")[0]
                if section == "agents":
                    return None
                return draft, draft.root.ensure(section).ensure(entry.key)
        config = self.last_config(start)
        if config.root.entry_at("agents", agent.name):
            return None
        return config, config.root.ensure("agent").ensure(agent.name)

    def attempt(self, edit: Callable[[], Draft | None], is_good: Callable[[], bool]) -> Draft | None:
        """Makes an edit, which names the draft that it changed, and takes it back unless it is good."""
        trees = {draft: _SavedTree(draft.root) for draft in self.job.own("config", "agent", "mode")}
        draft = edit()
        if draft:
            self.refresh(draft)
            if is_good():
                return draft
        for other in self.job.own("config", "agent", "mode"):
            if other not in trees:
                self.job.remove(other)
            elif trees[other].restore():
                self.refresh(other)
        return None

    def v1_decides_as_before(self, agent: str | None = None) -> bool:
        """In every start folder, with and without the user's own layers. By default for every agent."""
        home = self.job.setup.home
        for before, after in self._readings_on_v1():
            if before.agents.keys() != after.agents.keys() or any(changed_on_v1(before, after, home, agent)):
                return False
        return True

    def _readings_on_v1(self) -> Iterator[tuple[Reading, Reading]]:
        """Of the files as they were, and of the drafts. The cheap ones come first."""
        views = {False, bool(self.job.upcoming)}
        starts = self.job.setup.starts
        for personal, start in product(views, starts):
            yield self.v1_at(start, personal=personal), read_v1(self.current(personal=personal), start)
        own = self.job.setup.without_personal().sources
        for personal in views:
            sides = self._with(own, personal=personal), self.current(personal=personal)
            for old, new in further_variants(*sides):
                yield from ((read_v1(old, start), read_v1(new, start)) for start in starts)


def _is_empty(definition: Entry | None) -> bool:
    return definition is not None and definition.field.startswith("agent.") and not definition.node.members()


class _SavedTree:
    """Enough of a tree to undo the adding, moving, assigning and setting aside of entries."""

    def __init__(self, root: Node) -> None:
        self._entries = [(entry, entry.node, entry.state, entry.parent) for entry in _all_entries(root)]
        containers = [root, *(node for _, node, _, _ in self._entries if node.kind != "scalar")]
        self._containers = [(node, list(node.entries)) for node in containers]

    def restore(self) -> bool:
        """False if nothing had changed."""
        is_same = all((entry.node, entry.state) == (node, state) for entry, node, state, _ in self._entries)
        if is_same and all(node.entries == entries for node, entries in self._containers):
            return False
        for entry, node, state, parent in self._entries:
            entry.node, entry.state, entry.parent = node, state, parent
        for node, entries in self._containers:
            node.entries = entries
        return True


def _all_entries(node: Node) -> Iterator[Entry]:
    for entry in node.entries:
        yield entry
        yield from _all_entries(entry.node)


def _with_held_defaults(reading: Reading, defaults: list[Rule]) -> Reading:
    """A copy, since a set-up shares its reading."""

    def held(agent: Agent) -> Agent:
        return replace(agent, blocks=with_defaults(agent, defaults))

    assert reading.blank
    agents = {name: held(agent) for name, agent in reading.agents.items()}
    return replace(reading, agents=agents, blank=held(reading.blank))
