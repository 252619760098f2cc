"""What the stages edit: drafts, and the definitions of agents within them."""

from dataclasses import dataclass
from typing import Literal

from ..setups import Source
from ..syntax.documents import Document
from ..syntax.tree import Entry, Node
from .dialects import Dialect
from .layer_order import v1_position

Origin = Literal["agent", "mode", "agents", "file"]
"""The top-level key under which an agent was written, or `file` for markdown."""


class Draft:
    """A source under edit. `source.document` stays as the user wrote it."""

    def __init__(self, source: Source, *, is_new: bool = False) -> None:
        self.source = source
        self.personal = source.personal
        """Context from the user's own layers. Edits to it are never written, nor its findings shown."""
        self.is_read_by_v1 = v1_position(source) is not None
        self.document = _document_to_edit(source)
        self.root: Node = self.document.root
        self.path = source.path
        """Where the file will be; assign to it to rename the file."""
        self.name = source.name
        """A definition's id in V1."""
        self.is_new = is_new
        self.shadowed = False
        """Another file with the same id takes its place."""
        self.twins: list[Draft] = []
        """The files whose place it takes. V1 read any one of them, by chance."""
        self.parsed: list[Entry] = self.root.walk()
        self.absorbed: list[Source] = []
        """Files whose content has moved into this one."""
        self._definition_names = _definition_names(self.root)

    def definition_at(self, entry: Entry | None) -> str:
        """The V1 id of the agent, command or skill that an entry was written in. Empty if there is none."""
        if self.source.kind != "config":
            return self.name
        if entry is None:
            return ""
        return self._definition_names.get(entry, "")

    def had_key(self, node: Node, key: str) -> bool:
        """Whether the user wrote that key in a map, even if a stage has retired it since."""
        return any(entry.key == key and entry.parent is node for entry in self.parsed)

    def take_apart(self) -> None:
        """Frees the edited tree at once, which takes less than leaving it to the garbage collector."""
        if self.document is not self.source.document:
            self.root.take_apart()


def _document_to_edit(source: Source) -> Document:
    if source.kind == "skill":
        return source.document  # Skills only move.
    if not source.document.root.is_sealed:
        return source.parse()  # The values that V2 drops were taken out of it.
    return source.document.editable_copy()


def _definition_names(root: Node) -> dict[Entry, str]:
    """For each entry within a JSON agent or command, the name of that."""
    names: dict[Entry, str] = {}
    for section in ("agent", "mode", "agents", "command", "commands"):
        for definition in root.members_at(section):
            names[definition] = definition.key
            names.update(dict.fromkeys(definition.node.walk(), definition.key))
    return names


@dataclass(eq=False, repr=False)
class AgentDefinition:
    """One JSON entry or markdown file. Several can add up to one agent."""

    name: str
    draft: Draft
    entry: Entry | None
    """None for a markdown file."""
    origin: Origin
    dialect: Dialect
    """`v1` if anything in it is valid only there."""
    mode_is_default: bool = False
    """Its `mode` only spells out V1's default, and so had no say in V1's merge."""

    @property
    def node(self) -> Node:
        if self.entry:
            return self.entry.node
        return self.draft.root

    @property
    def start(self) -> str | None:
        return self.draft.source.place.start

    @property
    def mode(self) -> str | None:
        if self.draft.source.kind == "mode":
            return "primary"
        written: str | None = self.node.value_at("mode")
        return written

    @property
    def switch(self) -> Entry | None:
        """The entry that says whether the agent is disabled."""
        return self.node.get("disabled") or self.node.get("disable")

    @property
    def switches_off(self) -> bool:
        switch = self.switch
        return switch is not None and switch.value is True
