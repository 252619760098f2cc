"""Looking up the definitions of an agent, in each version's order."""

from collections.abc import Callable

from ...opencode.permissions import permission_facts
from ..drafts import AgentDefinition
from ..job import Draft, Job
from ..layer_order import Position, v1_position, v2_position


class AgentIndex:
    """A view of `Job.agents`. The user's own layers count only where `personal` is given."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.is_context: Callable[[Draft], bool] = lambda draft: True
        """Which of the user's own layers count."""

    def counts(self, draft: Draft, *, personal: bool) -> bool:
        return not draft.personal or (personal and self.is_context(draft))

    def names(self) -> list[str]:
        return list(self.job.agents)

    def all(self) -> list[AgentDefinition]:
        return [definition for same_name in self.job.agents.values() for definition in same_name]

    def add(self, definition: AgentDefinition) -> None:
        self.job.agents.setdefault(definition.name, []).append(definition)

    def in_v2_order(self, name: str, start: str, *, personal: bool = False) -> list[AgentDefinition]:
        found = []
        for definition in self.job.agents.get(name, ()):
            draft = definition.draft
            if draft.source.place.applies_at(start) and self.counts(draft, personal=personal):
                found.append(definition)
        if len(found) > 1:
            found.sort(key=lambda definition: v2_position(definition.draft.source))
        return found

    def in_v1_order(self, name: str, start: str, *, personal: bool = False) -> list[AgentDefinition]:
        if name not in self.job.agents:
            return []
        applying = self.in_v2_order(name, start, personal=personal)
        read = [definition for definition in applying if definition.draft.is_read_by_v1]
        if len(read) < 2:
            return read
        drafts_with_mode = {definition.draft for definition in read if definition.origin == "mode"}

        def position(definition: AgentDefinition) -> Position:
            # V1 applies `mode` last of all, but in one file the native entry wins.
            beats_mode = definition.origin == "agents" and definition.draft in drafts_with_mode
            of_file = v1_position(definition.draft.source) or ()
            return beats_mode, definition.origin == "mode", *of_file

        return sorted(read, key=position)

    def will_switch_off(self, definition: AgentDefinition) -> bool:
        """On V2. Migrating the user's own layers repeats a `disable` in the definition that V2 reads last."""
        if migrated := self.job.once_migrated(definition.draft, definition.name):
            return migrated.value_at("disabled") is True
        return definition.switches_off

    def uses_v1_dialect(self, name: str, start: str) -> bool:
        return any(definition.dialect == "v1" for definition in self.in_v2_order(name, start))

    def written_for_v1(self, name: str, start: str) -> bool:
        return self.job.first_migration or self.uses_v1_dialect(name, start)

    def v1_mode(self, name: str, start: str, *, personal: bool = False) -> str | None:
        """None where V1 fell back on its default for custom agents."""
        for definition in reversed(self.in_v1_order(name, start, personal=personal)):
            if definition.mode and not definition.mode_is_default:
                return definition.mode
        if built_in := permission_facts().v1.agents.get(name):
            return built_in.mode
        return None

    def last_word(self, name: str, start: str) -> AgentDefinition:
        """A definition that belongs to the start folder and that V2 reads last, added if need be."""
        definitions = self.in_v2_order(name, start)
        if not definitions:
            return self.add_entry(name, self.job.config_at(start))
        last = definitions[-1]
        if last.start == start:
            return last
        return self.add_entry(name, self.job.config_at(start, after=last.draft))

    def add_entry(self, name: str, config: Draft) -> AgentDefinition:
        entry = config.root.ensure("agents").add(name, {})
        definition = AgentDefinition(name, config, entry, "agents", "native")
        self.add(definition)
        return definition


def deciding_switch(by_v1: list[AgentDefinition]) -> AgentDefinition | None:
    """The last definition that says whether the agent is disabled."""
    for definition in reversed(by_v1):
        if definition.switch:
            return definition
    return None


def ends_disabled(by_v1: list[AgentDefinition]) -> bool:
    deciding = deciding_switch(by_v1)
    return deciding is not None and deciding.switches_off
