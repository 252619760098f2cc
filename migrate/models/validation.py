"""Refuses files whose meaning is unknown, so that nothing after it has to guess."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple, NoReturn

from ..findings import Finding, FindingData
from ..masking import show
from ..setups import Source
from ..syntax.limits import MAX_RULES
from ..syntax.tree import Entry, Node, ParseError, Placeholder, Unsupported

EFFECTS = ("allow", "ask", "deny")
_AGENT_KEYS = ("agent", "mode", "agents")
_COMMAND_KEYS = ("command", "commands")
_LONGEST_VALUE = 40


class _ValueKind(NamedTuple):
    accepts: Callable[[object], bool]
    description: str


def _is_count(value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    return value > 0 and value % 1 == 0


_TEXT = _ValueKind(lambda value: isinstance(value, str), "text")
_SWITCH = _ValueKind(lambda value: isinstance(value, bool), "true or false")
_COUNT = _ValueKind(_is_count, "a positive whole number")
_AGENT_FIELDS = {
    **dict.fromkeys(("description", "model", "variant", "prompt", "system"), _TEXT),
    **dict.fromkeys(("hidden", "disable", "disabled"), _SWITCH),
    **dict.fromkeys(("steps", "maxSteps"), _COUNT),
    "mode": _ValueKind(lambda value: value in ("primary", "subagent", "all"), "primary, subagent or all"),
    "request": _ValueKind(lambda value: isinstance(value, dict), "a map"),
}
_COMMAND_FIELDS = {
    **dict.fromkeys(("description", "agent", "model", "variant", "template"), _TEXT),
    **dict.fromkeys(("subtask", "subagent"), _SWITCH),
}


class _BadValue(ParseError):
    def __init__(self, message: str, entry: Entry) -> None:
        super().__init__(message, entry.line or 1)
        self.entry = entry


def check(source: Source) -> None:
    """Raises ParseError for bad syntax, and for a value that OpenCode rejects."""
    root = source.document.root
    if source.kind == "config":
        _check_config(root)
        return
    if source.kind == "command":
        _check_fields(root, _COMMAND_FIELDS, replaced_by_body=["template"])
    elif source.kind != "skill":
        _check_fields(root, _AGENT_FIELDS, replaced_by_body=["prompt", "system"])
        _check_rules(root)
        _refuse_placeholders_as_effects(root)
    name = root.get("name")
    if name and name.node.kind != "scalar":
        _refuse(name, "text")


def drop_bad_values(source: Source) -> Iterator[Finding]:
    """Takes out of a config file what V2 does: the whole definition, or else the rule or key."""
    root = source.document.root
    while True:
        try:
            _check_config(root)
            return
        except _BadValue as error:
            key, dropped = _dropped_with(error.entry, root)
            root.unseal()
            dropped.comment_out()
            code = "agent-lost" if dropped.field.startswith(_AGENT_KEYS) else "value-dropped"
            detail = f"{error.message}. V2 drops {dropped.field}."
            data = FindingData()
            if key in _AGENT_KEYS + _COMMAND_KEYS:
                data = FindingData(dropped.key)
            yield Finding(
                code, source.path, error.line, error.entry.field, detail, "Correct the value.", data
            )


def _dropped_with(bad: Entry, root: Node) -> tuple[str, Entry]:
    """The definition or rule that holds a bad entry, with its top-level key. Or else the entry itself."""
    for key in (*_AGENT_KEYS, *_COMMAND_KEYS, "permissions"):
        for whole in root.members_at(key):
            if bad is whole or bad in whole.node.walk():
                return key, whole
    return "", bad


def unreadable(source: Source, error: ParseError) -> list[Finding]:
    """What to say of a file that fails the check. Nothing, for one that has no part in the proof."""
    detail = f"Cannot be read: {error.message}."
    if source.kind == "config" and not source.place.is_above_git_root:
        return [Finding("unreadable-config", source.path, error.line, None, detail, _way_around(source))]
    if source.personal:
        return []
    code = "unsupported-file"
    if not isinstance(error, Unsupported):
        code = "unreadable-file"
        detail += f" V2 drops the {source.kind} {source.name}."
    field = f"{source.kind}.{source.name}"
    return [Finding(code, source.path, error.line, field, detail, data=FindingData(source.name))]


def _way_around(config: Source) -> str:
    if config.personal:
        return "Fix the file, or ignore your own settings with --no-global."
    if config.place.start:
        return "Fix the file. If OpenCode never starts in its folder, leave that out with --exclude."
    return ""


def has_placeholder(value: object) -> bool:
    return isinstance(value, str) and ("{env:" in value or "{file:" in value)


def is_rule_map(node: Node) -> bool:
    """Whether a value has the shape of V1's `permission`."""
    try:
        _check_permission(Entry("", node))
    except ParseError:
        return False
    return True


def _refuse(entry: Entry, expected: str) -> NoReturn:
    if entry.node.tab_line:
        raise ParseError("YAML is indented with spaces, not tabs", entry.node.tab_line)
    if isinstance(entry.value, Placeholder):
        message = f"{entry.field} is a placeholder; write it out, so that it can be converted"
        raise Unsupported(message, entry.line or 1)
    found = "empty"
    if entry.value is not None:
        found = show(entry.value, entry.field)
    if len(found) > _LONGEST_VALUE:
        found = f"{found[:_LONGEST_VALUE]}..."
    raise _BadValue(f"{entry.field} is {found}, but must be {expected}", entry)


def _members_of_map(entry: Entry | None, expected: str) -> list[Entry]:
    if entry is None:
        return []
    if entry.node.kind != "map":
        _refuse(entry, expected)
    return entry.node.members()


def _definitions(root: Node, keys: Collection[str]) -> Iterator[Node]:
    for key in keys:
        for definition in _members_of_map(root.get(key), "a map of definitions"):
            if definition.node.kind != "map":
                _refuse(definition, "a map")
            yield definition.node


def _check_config(root: Node) -> None:
    _check_rules(root)
    for agent in _definitions(root, _AGENT_KEYS):
        _check_fields(agent, _AGENT_FIELDS)
        _check_rules(agent)
    for command in _definitions(root, _COMMAND_KEYS):
        _check_fields(command, _COMMAND_FIELDS)
    tools = root.entry_at("experimental", "primary_tools")
    if tools and not _is_list_of_names(tools.value):
        _refuse(tools, "a list of tool names")


def _is_list_of_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _check_fields(
    node: Node, fields: Mapping[str, _ValueKind], replaced_by_body: Collection[str] = ()
) -> None:
    for entry in node.members():
        kind = fields.get(entry.key)
        if kind is None or entry.key in replaced_by_body:
            continue
        if entry.key == "model" and entry.node.get("providerID"):
            continue  # V2 also takes a model as {providerID, model}.
        if not kind.accepts(entry.value) and not has_placeholder(entry.value):
            _refuse(entry, kind.description)


def _check_rules(node: Node) -> None:
    tools, permission, native = node.get("tools"), node.get("permission"), node.get("permissions")
    for tool in _members_of_map(tools, "a map such as `write: false`"):
        if not isinstance(tool.value, bool):
            _refuse(tool, "true or false")
    if permission:
        _check_permission(permission)
    if native and native.node.kind == "list":
        for rule in native.node.members():
            _check_native_rule(rule)
    for block in (tools, permission, native):
        if block and sum(map(_rules_in, block.node.entries)) > MAX_RULES:
            message = f"{block.field} has more than the limit of {MAX_RULES:,} rules"
            raise Unsupported(message, block.line or 1)


def _refuse_placeholders_as_effects(header: Node) -> None:
    """OpenCode fills in nothing in markdown, so there they are just unknown effects."""
    entries = []
    if permission := header.get("permission"):
        entries += [permission, *permission.node.walk()]
    for rule in header.members_at("permissions"):
        entries += [entry for entry in rule.node.entries if entry.key == "effect"]
    for entry in entries:
        if has_placeholder(entry.node.value):
            _refuse(entry, "allow, ask or deny; only JSON can hold a placeholder")


def _rules_in(member: Entry) -> int:
    """A member of a block is one rule, unless it is V1's map of patterns."""
    if member.node.get("effect"):
        return 1
    return max(len(member.node.entries), 1)


def _check_native_rule(rule: Entry) -> None:
    action, resource = rule.node.value_at("action"), rule.node.value_at("resource")
    effect = rule.node.get("effect")
    if effect is None or not isinstance(action, str) or not isinstance(resource, str):
        _refuse(rule, "a rule with action, resource and effect")
    _check_effect(effect)


def _check_permission(permission: Entry) -> None:
    if permission.node.kind == "scalar":
        _check_effect(permission)
        return
    for action in _members_of_map(
        permission, "a map of actions; a list of rules belongs under `permissions`"
    ):
        if action.node.kind == "map":
            for pattern in action.node.members():
                _check_effect(pattern)
        else:
            _check_effect(action)


def _check_effect(entry: Entry) -> None:
    """An effect may hold a placeholder, but only in quotes: a bare one may stand for a map."""
    value = entry.node.value
    if value in EFFECTS:
        return
    is_quoted_text = isinstance(value, str) and not isinstance(value, Placeholder)
    if not (is_quoted_text and has_placeholder(value)):
        _refuse(entry, "allow, ask or deny")
