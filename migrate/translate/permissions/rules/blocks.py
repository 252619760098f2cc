"""The rules of one map as they were written: the top level of a config file, or one agent's definition."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ....models.validation import is_rule_map
from ....opencode.permissions import permission_facts
from ....opencode.translator.actions import action_names
from ....syntax.tree import Entry, Node
from ...job import Draft
from .lists import Meaning, NativeRule, Rules, RulesByAction, as_v2_reads, group_by_action
from .placeholders import RuleTexts

Form = Literal["tools", "permission", "plural", "native"]
"""`plural` is a V1 rule where V1 never read one: under the key `permissions`, or beside `permission`."""


class AsideReason(NamedTuple):
    code: str
    why: str
    advice: str = ""


@dataclass(eq=False, repr=False)
class Clause:
    """One written rule."""

    key: str
    pattern: str
    effect: str
    entry: Entry
    form: Form
    block: PermissionBlock
    rules: Rules = ()
    """What takes its place."""
    meaning: Meaning = ()
    """What it must decide on V2, by action. This can be more or less than `rules` do."""
    aside: AsideReason | None = None
    position: int | None = None
    """In V1's merged order; None if the merge discarded it."""
    twin: Clause | None = None
    """The rule of the same block that replaced it with the same, as `edit: false` does `write: false`."""

    def silence(self) -> None:
        self.rules = ()
        self.meaning = ()

    def set_aside(self, code: str, why: str, advice: str = "") -> None:
        self.silence()
        self.aside = AsideReason(code, why, advice)

    def keep_native(self, action: str) -> None:
        rule = NativeRule(action, self.pattern, self.effect)
        self.rules = (rule,)
        self.meaning = as_v2_reads(rule)


PermissionMap = dict[str, Clause | dict[str, Clause]]
"""V1's `permission`: under each key one effect, or an effect for each pattern."""


@dataclass(eq=False, repr=False)
class PermissionBlock:
    """The rules of one map, in all the forms that it has them."""

    draft: Draft
    node: Node
    agent: str | None
    """None for the top level."""
    tools: dict[str, Clause] = field(default_factory=dict)
    permission: PermissionMap = field(default_factory=dict)
    plural: PermissionMap = field(default_factory=dict)
    misplaced: list[Clause] = field(default_factory=list)
    """Restrictions such as `bash: deny` among an agent's own keys."""
    native: list[Clause] = field(default_factory=list)
    prepended: list[NativeRule] = field(default_factory=list)
    """Restored defaults, which go before its own rules."""
    appended: list[NativeRule] = field(default_factory=list)
    """Rules that go after its own."""

    def __post_init__(self) -> None:
        self.texts = RuleTexts(self.draft.source)
        for tool in self.node.members_at("tools"):
            self.tools[self.texts.read(tool.key)] = self._read_tool(tool)
        self.permission = self._read_map(self.node.get("permission"), "permission")
        permissions = self.node.get("permissions")
        if permissions and permissions.node.kind == "list":
            self.native = [self._read_native(item) for item in permissions.node.members()]
        elif permissions and is_rule_map(permissions.node):
            self.plural = self._read_map(permissions, "plural")
        self._v1_as_written = self._v1_in_order = (*self.tools.values(), *clauses_of(self.permission))

    def read_misplaced(self) -> None:
        for entry in self.node.members():
            if entry.key in action_names().renamed and entry.node.value in ("ask", "deny"):
                self.misplaced.append(self._clause(entry.key, "*", entry.value, entry, "plural"))

    def _clause(self, key: str, pattern: str, effect: str, entry: Entry, form: Form) -> Clause:
        read = self.texts.read
        return Clause(read(key), read(pattern), read(effect), entry, form, self)

    def _read_tool(self, tool: Entry) -> Clause:
        key = tool.key
        if key in permission_facts().v1.edit_tools:
            key = "edit"
        if tool.value:
            return self._clause(key, "*", "allow", tool, "tools")
        return self._clause(key, "*", "deny", tool, "tools")

    def _read_native(self, item: Entry) -> Clause:
        rule = item.value
        return self._clause(rule["action"], rule["resource"], rule["effect"], item, "native")

    def _read_map(self, holder: Entry | None, form: Form) -> PermissionMap:
        if holder is None:
            return {}
        if holder.node.kind == "scalar":
            return {"*": self._clause("*", "*", holder.value, holder, form)}
        found: PermissionMap = {}
        for member in holder.node.members():
            key = self.texts.read(member.key)
            if member.node.kind == "scalar":
                found[key] = self._clause(member.key, "*", member.value, member, form)
            else:
                rules = member.node.members()
                clauses = [self._clause(member.key, rule.key, rule.value, rule, form) for rule in rules]
                found[key] = {clause.pattern: clause for clause in clauses}
        return found

    @property
    def start(self) -> str | None:
        return self.draft.source.place.start

    def v1_clauses(self) -> list[Clause]:
        return [*self._v1_as_written]

    def kept_v1_clauses(self) -> list[Clause]:
        return [clause for clause in self.v1_clauses() if not clause.aside]

    def unmerged_clauses(self) -> list[Clause]:
        """Those that V1's merge never saw."""
        return [*clauses_of(self.plural), *self.misplaced, *self.native]

    def sort_by_position(self) -> None:
        """Into V1's effective order. A discarded rule stays behind the one that was written before it."""
        positions = {}
        latest = -1
        for clause in self.v1_clauses():
            if clause.position is not None:
                latest = clause.position
            positions[clause] = latest
        self._v1_in_order = tuple(sorted(positions, key=positions.__getitem__))

    def in_output_order(self) -> list[Clause]:
        return [*self._v1_in_order, *self.unmerged_clauses()]

    def output(self) -> list[NativeRule]:
        rules = [*self.prepended]
        for clause in self.in_output_order():
            rules += clause.rules
        return rules + self.appended

    def take_apart(self) -> None:
        """Its clauses point back at it, which keeps the whole file in memory otherwise."""
        for clauses in (self.tools, self.permission, self.plural, self.misplaced, self.native):
            clauses.clear()
        self._v1_as_written = self._v1_in_order = ()


def clauses_of(permission: PermissionMap) -> list[Clause]:
    clauses: list[Clause] = []
    for value in permission.values():
        if isinstance(value, dict):
            clauses += value.values()
        else:
            clauses.append(value)
    return clauses


def meaning_of(clauses: Iterable[Clause]) -> RulesByAction:
    pairs: list[tuple[str, NativeRule]] = []
    for clause in clauses:
        pairs += clause.meaning
    return group_by_action(pairs)
