"""Every rule that stands in a file, whether or not any version reads it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..opencode.checker.tools import v2_actions
from ..setups import Source
from ..syntax.tree import Entry, Node
from .rules import Location, Rule
from .v1 import identity
from .v2_rules import rule_parts
from .validation import EFFECTS, is_rule_map

RuleForm = Literal["tools", "permission", "plural", "native", "name"]
"""`plural` is a V1 map under `permissions`. `name` is no rule, but the key of an agent."""


class RuleHolder(NamedTuple):
    """The top level of a config file, or one definition of an agent."""

    source: Source
    agent: str | None
    entry: Entry | None
    """That of an agent in JSON."""
    node: Node


class WrittenRule(NamedTuple):
    action: str
    resource: str
    effect: str
    form: RuleForm
    holder: RuleHolder
    entry: Entry

    @property
    def location(self) -> Location:
        return self.holder.source.path, self.entry.line, self.entry.field

    def as_native(self, action: str) -> Rule:
        return Rule.written(action, self.resource, self.effect, self.holder.source, self.entry, native=True)


def holders(source: Source) -> Iterator[RuleHolder]:
    if source.kind in ("agent", "mode"):
        yield RuleHolder(source, identity(source), None, source.document.root)
    elif source.kind == "config":
        root = source.document.root
        yield RuleHolder(source, None, None, root)
        for key in ("agent", "mode", "agents"):
            for entry in root.members_at(key):
                yield RuleHolder(source, entry.key, entry, entry.node)


def rules_of(holder: RuleHolder) -> Iterator[WrittenRule]:
    for tool in holder.node.members_at("tools"):
        effect = "deny"
        if tool.value:
            effect = "allow"
        yield WrittenRule(tool.key, "*", effect, "tools", holder, tool)
    if permission := holder.node.get("permission"):
        yield from _in_map(permission, "permission", holder)
    permissions = holder.node.get("permissions")
    if permissions and permissions.node.kind == "list":
        for item in permissions.node.members():
            rule = rule_parts(item)
            yield WrittenRule(rule["action"], rule["resource"], rule["effect"], "native", holder, item)
    elif permissions and is_rule_map(permissions.node):
        yield from _in_map(permissions, "plural", holder)


def misplaced_rules(holder: RuleHolder) -> Iterator[WrittenRule]:
    """Those that stand among an agent's own keys, as if indented too little. Neither version reads them."""
    if holder.agent is None:
        return
    for entry in holder.node.members():
        if entry.key not in v2_actions():
            continue
        written = [(pattern.key, pattern) for pattern in entry.node.members()] or [("*", entry)]
        for resource, rule in written:
            if rule.node.value in EFFECTS:
                yield WrittenRule(entry.key, resource, rule.value, "plural", holder, rule)


def _in_map(block: Entry, form: RuleForm, holder: RuleHolder) -> Iterator[WrittenRule]:
    if block.node.kind == "scalar":
        yield WrittenRule("*", "*", block.value, form, holder, block)
    for action in block.node.members():
        if action.node.kind == "scalar":
            yield WrittenRule(action.key, "*", action.value, form, holder, action)
        for pattern in action.node.members():
            yield WrittenRule(action.key, pattern.key, pattern.value, form, holder, pattern)
