"""What both models produce: agents, each with an ordered list of rules."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..opencode.patterns import Decisions
from ..opencode.permissions import BuiltInRule, permission_facts
from ..setups import Source
from ..syntax.tree import Entry

Version = Literal[1, 2]
"""V1 or V2. What sets the releases of V2 apart is in `opencode/releases.py`."""
Origin = tuple[Source, Entry | None]
"""A file that defines an agent, with the entry if it is JSON."""
Location = tuple[str, int | None, str | None]
"""The file, line and field that a finding points at."""
STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}


class Rule(NamedTuple):
    action: str
    resource: str
    effect: str
    file: str | None = None
    """None for a rule that is built in."""
    line: int | None = None
    field: str | None = None
    exception: str = ""
    """The row of the exceptions table that covers what this built-in rule decides."""
    native: bool = False
    personal: bool = False

    @staticmethod
    def written(
        action: str, resource: str, effect: str, source: Source, at: Entry, *, native: bool = False
    ) -> "Rule":
        values = action, resource, effect, source.path, at.line, at.field, "", native, source.personal
        return tuple.__new__(Rule, values)  # Half the time of `Rule(...)`, for every rule of every reading.

    @property
    def plain(self) -> tuple[str, str, str]:
        """What it says, wherever it is written."""
        return self.action, self.resource, self.effect

    @property
    def where(self) -> str:
        if self.file:
            return f"{self.file}:{self.line}"
        return "built in"

    @property
    def location(self) -> Location:
        return self.file or "", self.line, self.field

    def __str__(self) -> str:
        return f'{self.action} "{self.resource}" {self.effect}'


Projection = tuple[Decisions, tuple[Rule, ...], int | None]
"""A block's plain patterns for one kind of call, the rule behind each, and the index of the last `*`."""


class Block:
    """A run of rules in one version's vocabulary. Agents share blocks, and so the work done on them."""

    __slots__ = ("by_action", "level", "projections", "rules", "version")

    def __init__(
        self, version: Version, rules: Iterable[Rule], level: Literal["built-in", "top", "agent", "spawn"]
    ) -> None:
        self.version = version
        self.rules = tuple(rules)
        self.level = level
        # Filled by `calls.py` on first use.
        self.by_action: dict[str, list[Rule]] = {}
        self.projections: dict[Hashable, Projection] = {}


def built_in(version: Version, rows: Sequence[BuiltInRule]) -> Block:
    rules = [Rule(row.action, row.resource, row.effect, exception=row.exception) for row in rows]
    return Block(version, rules, "built-in")


@dataclass(eq=False, repr=False)
class Agent:
    """One agent, as one version has it."""

    name: str
    mode: str
    blocks: tuple[Block, ...]
    definitions: list[Origin] = field(default_factory=list)
    """Lowest first."""
    prompt: str | None = None
    hidden: bool = False
    is_revived: bool = False
    """V2 has forgotten all that came before a definition which switches it off, even what is built in."""
    spawned: tuple[Block, ...] = ()
    """What V1 adds while the agent runs as a subagent."""
    also: tuple[tuple[Block, ...], ...] = ()
    """Where files hold rules in both dialects, further lists. The strictest decides."""
    held: tuple[tuple[Block, ...], ...] = ()
    """On V2, the lists that a guard goes by. It can only make a decision stricter."""

    @property
    def rules(self) -> list[Rule]:
        return [rule for block in self.blocks for rule in block.rules]

    @property
    def is_own(self) -> bool:
        """The project has a definition of it."""
        return any(not source.personal for source, _ in self.definitions)

    @property
    def where(self) -> tuple[str, int | None, str]:
        """The file, line and field of its highest definition that belongs to the project."""
        own = [(source, entry) for source, entry in self.definitions if not source.personal]
        source, entry = (own or self.definitions)[-1]
        if entry is None:
            return source.path, 1, f"agent.{self.name}"
        return source.path, entry.line, entry.field


class Unread(NamedTuple):
    """Something that V2 passes over without a word."""

    source: Source
    entry: Entry | None
    """The entry at fault, unless it is the whole file."""
    reason: str
    name: str = ""
    """The agent or command that it belongs to."""

    def is_of(self, source: Source, name: str = "") -> bool:
        """Whether it is in that markdown file, or in the definition of that name in that config file."""
        return self.source.path == source.path and (source.kind != "config" or self.name == name)


@dataclass(eq=False, repr=False)
class Reading:
    """What one version makes of the files, started in one folder."""

    agents: dict[str, Agent]
    commands: dict[str, Source]
    disabled: dict[str, tuple[Source, Entry]] = field(default_factory=dict)
    """The agents that are switched off, and where."""
    servers: tuple[str, ...] = ()
    """The names of the MCP servers."""
    blank: Agent | None = None
    """What a custom agent with no fields of its own would be."""
    dropped: list[Unread] = field(default_factory=list)
    """Definitions that V2 drops whole."""
    ignored: list[Unread] = field(default_factory=list)
    """Agent fields that V2 ignores."""
    guards: dict[str, list[str]] = field(default_factory=dict)
    """The generated guards that V2 loads, each with the folders that it comes from."""


def is_internal(name: str) -> bool:
    return name in permission_facts().v2.internal_agents


def written_rules(reading: Reading) -> dict[Rule, Agent]:
    """The project's own rules, each with the first agent that has it."""
    holders: dict[Block, Agent] = {}
    for agent in reading.agents.values():
        if not is_internal(agent.name):
            for block in agent.blocks:
                holders.setdefault(block, agent)
    written = {}
    for block, agent in holders.items():
        for rule in block.rules:
            if rule.file and not rule.personal:
                written[rule] = agent
    return written
