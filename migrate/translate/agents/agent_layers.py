"""Keeps what V1's merge made of an agent that several layers define, and V1's default mode."""

from typing import NamedTuple

from ...syntax.tree import Entry
from ..drafts import AgentDefinition
from ..fields import shown
from ..files.included_files import included_paths
from ..generated.asking import try_to_keep
from ..job import Job
from .agent_fields import add_mode
from .definitions import AgentIndex, deciding_switch

_MERGED_FIELDS = (
    "description", "system", "model", "variant", "mode", "hidden", "color", "steps", "disabled",
    "temperature", "top_p",
)  # fmt: skip


class _AgentField(NamedTuple):
    definition: AgentDefinition
    entry: Entry


def translate(job: Job) -> None:
    index = AgentIndex(job)
    # Taken first, because a variant that is joined for one start folder still counts for those below it.
    variants = dict(_fields(index.all(), "variant"))
    for start in job.setup.starts:
        for name in index.names():
            if not index.in_v2_order(name, start):
                continue
            agent = _LayeredAgent(job, name, start)
            uses_v1_dialect = index.uses_v1_dialect(name, start)
            if uses_v1_dialect or job.layered_as_v1:
                agent.keep_v1_winners()
            if uses_v1_dialect or start in job.v1_starts:
                agent.join_variant(variants)
                agent.keep_mode()


def _fields(definitions: list[AgentDefinition], key: str) -> list[_AgentField]:
    found = []
    for definition in definitions:
        if entry := definition.node.get(key):
            found.append(_AgentField(definition, entry))
    return found


class _LayeredAgent:
    """One agent as seen from one start folder. Only that folder's own definitions are edited."""

    def __init__(self, job: Job, name: str, start: str) -> None:
        self.job = job
        self.index = AgentIndex(job)
        self.name = name
        self.start = start

    def keep_v1_winners(self) -> None:
        """Where V2 reads layers in another order, the value that won in V1 must still win."""
        by_v2 = self.index.in_v2_order(self.name, self.start)
        if len(by_v2) < 2:
            return
        by_v1 = self.index.in_v1_order(self.name, self.start)
        for key in _MERGED_FIELDS:
            written = _fields(by_v1, key)
            if key == "mode":
                written = [field for field in written if not field.definition.mode_is_default]
                if written and written[-1].entry.value != self.index.v1_mode(self.name, self.start):
                    continue  # A file in `mode/` won, which says nothing and is primary.
            if written:
                self._keep_winner(written[-1], by_v2)

    def _keep_winner(self, winner: _AgentField, by_v2: list[AgentDefinition]) -> None:
        key, value = winner.entry.key, winner.entry.value
        later = by_v2[by_v2.index(winner.definition) + 1 :]
        rivals = later
        if key == "disabled" and value is False:
            # V2 forgets all earlier fields at a `disabled: true`, even if a later layer switches it back on.
            rivals = by_v2
        is_overridden = False
        for rival, entry in _fields(rivals, key):
            if entry.value != value and rival.start == self.start:
                why = f"{winner.definition.draft.source.path}:{winner.entry.line} won in V1."
                self.job.set_aside("overridden", rival.draft, entry, why=why)
            elif rival in later:
                is_overridden = entry.value != value
        if is_overridden and "{file:" not in str(value):
            self._write_last(key, value)

    def _write_last(self, key: str, value: object) -> Entry | None:
        """Set a field where V2 reads it last. A markdown file's prompt is its body, which is never edited."""
        last = self.index.last_word(self.name, self.start)
        if entry := last.node.get(key):
            entry.assign(value)
        elif key != "system" or last.entry:
            last.node.add(key, value)
        return last.node.get(key)

    def join_variant(self, all_variants: dict[AgentDefinition, Entry]) -> None:
        """V1 merged `model` and `variant` apart; V2 has one value for both."""
        by_v1 = self.index.in_v1_order(self.name, self.start)
        models = [field for field in _fields(by_v1, "model") if isinstance(field.entry.value, str)]
        variants = []
        for definition in by_v1:
            entry = all_variants.get(definition)
            if entry and entry.state != "aside":
                variants.append(_AgentField(definition, entry))
        if not variants:
            if models:
                self._report_personal_variant(models[-1], all_variants)
            return

        variant = variants[-1].entry.value
        own = [field for field in variants if field.definition.start == self.start]
        joined = None
        if models and variant and "#" not in variant:
            joined = self._model_with_variant(models[-1], variant, may_restate=bool(own))
        for definition, entry in own:
            if joined and entry.value == variant:
                _retire_into(entry, joined)
            elif models:
                self.job.set_aside(
                    "overridden", definition.draft, entry, why="The model has another variant."
                )
            elif self._has_model_elsewhere():
                why = "The project gives this agent no model here."
                self.job.set_aside("variant-lost", definition.draft, entry, why=why)
            else:
                advice = "To use it, write `model: provider/model#variant`."
                why = "V1 ignored it too, because the agent has no model."
                self.job.set_aside("needless-field", definition.draft, entry, advice, why)

    def _has_model_elsewhere(self) -> bool:
        """In the user's own layers, or in a subfolder's."""
        starts = self.job.setup.starts
        layers = [self.index.in_v1_order(self.name, start, personal=True) for start in starts]
        return any(_fields(definitions, "model") for definitions in layers)

    def _model_with_variant(self, model: _AgentField, variant: str, *, may_restate: bool) -> Entry | None:
        """The entry that names both, if there can be one."""
        bare, _, inline_variant = model.entry.value.partition("#")
        is_own = model.definition.start == self.start
        if is_own and not inline_variant:
            model.entry.assign(f"{bare}#{variant}")
            return model.entry
        if inline_variant == variant:
            return model.entry
        if not is_own and may_restate:
            return self._write_last("model", f"{bare}#{variant}")
        return None

    def _report_personal_variant(
        self, model: _AgentField, all_variants: dict[AgentDefinition, Entry]
    ) -> None:
        if model.definition.start != self.start or "#" in model.entry.value:
            return
        for definition in reversed(self.index.in_v2_order(self.name, self.start, personal=True)):
            if definition.draft.personal and definition in all_variants:
                detail = f"V1 ran this model with the variant from {definition.draft.path}, and V2 does not."
                self.job.report("variant-lost", model.definition.draft, model.entry, detail)
                return

    def keep_mode(self) -> None:
        by_v2 = self.index.in_v2_order(self.name, self.start)
        deciding = deciding_switch(self.index.in_v1_order(self.name, self.start, personal=True))
        if deciding and deciding.switches_off and deciding in by_v2:
            return
        v1_mode = self.index.v1_mode(self.name, self.start, personal=True)
        self._spell_out_mode(by_v2, v1_mode)
        if v1_mode != "primary":
            self._keep_hidden_on_offer(by_v2)

    def _spell_out_mode(self, by_v2: list[AgentDefinition], v1_mode: str | None) -> None:
        """Without a mode, V1 made a custom agent `all` and V2 makes it `primary`."""
        remembered: list[AgentDefinition] = []
        is_revived = False
        for definition in by_v2:
            remembered.append(definition)
            if definition.switches_off:
                remembered.clear()
                is_revived = True
        own = [definition for definition in remembered if definition.start == self.start]
        if not own or any(definition.mode for definition in remembered):
            return
        if v1_mode == "primary" or (v1_mode is not None and not is_revived):
            return
        holder = own[0]
        if not is_revived and self._must_gain_no_header(holder):
            holder = self.index.add_entry(self.name, self.job.config_at(self.start))
        add_mode(holder, v1_mode or "all")
        holder.mode_is_default = True

    def _must_gain_no_header(self, definition: AgentDefinition) -> bool:
        """It would join the prompt that includes this file, or bury a header that is a line too low."""
        if definition.entry or definition.dialect == "v1":
            return False
        draft = definition.draft
        return draft.path in included_paths(self.job) or draft.document.body.lstrip().startswith("---")

    def _keep_hidden_on_offer(self, by_v2: list[AgentDefinition]) -> None:
        written = _fields(by_v2, "hidden")
        if not written:
            return
        definition, hidden = written[-1]
        if hidden.value is not True or definition.start != self.start:
            return
        if not try_to_keep(self.job, "hidden-subagents", definition.draft, {self.name: True}):
            detail = f"{shown(hidden)} now hides {self.name} from the model too."
            self.job.report("hidden-subagent", definition.draft, hidden, detail)


def _retire_into(variant: Entry, model: Entry) -> None:
    """Its comments go along only within one definition."""
    if model.parent is variant.parent:
        variant.retire(model)
    else:
        variant.retire()
        variant.heirs = (model,)
