"""Edits a block's maps into one `permissions` list. Each comment goes with its rule."""

from ...syntax.tree import Entry, Node
from ..fields import shown
from ..job import Job
from .rules.blocks import AsideReason, Clause, PermissionBlock
from .rules.lists import NativeRule


def write_block(job: Job, block: PermissionBlock) -> bool:
    """Whether it had anything to write."""
    node = block.node
    v1_maps = [entry for entry in (node.get("permission"), node.get("tools")) if entry]
    native_list = node.get("permissions")
    if native_list and native_list.node.kind != "list":
        if block.plural or not native_list.value:
            v1_maps.append(native_list)
        else:
            why = "It is neither a list of rules nor a V1 map."
            job.set_aside("dormant-rule", block.draft, native_list, why=why)
        native_list = None
    renamed_an_action = _edit_native_rules(job, block)
    if not (v1_maps or block.misplaced or block.prepended or block.appended):
        return renamed_an_action

    if native_list is None and v1_maps:
        native_list = node.add("permissions", [], before=v1_maps[0])
    elif native_list is None:
        native_list = node.add("permissions", [], before=node.get("agents"))
    writer = _ListWriter(job, block, native_list, compact=_one_rule_a_line(block, v1_maps))
    writer.write_rules()
    for v1_map in v1_maps:
        writer.retire_map(v1_map)
    return True


def _edit_native_rules(job: Job, block: PermissionBlock) -> bool:
    """Whether any of them gets another action."""
    renamed = False
    for clause in block.native:
        action = clause.entry.node.get("action")
        if reason := clause.aside:
            job.set_aside(reason.code, block.draft, clause.entry, reason.advice, reason.why)
        elif action and clause.rules[0].action != clause.key:
            action.assign(clause.rules[0].action)
            renamed = True
    return renamed


def _one_rule_a_line(block: PermissionBlock, v1_maps: list[Entry]) -> bool:
    """New rules look like the native ones that are there, or else like the V1 map."""
    samples = [clause.entry for clause in block.native] or v1_maps
    is_json = block.draft.source.kind == "config"
    if not samples or not samples[0].node.layout:
        return is_json
    sample = samples[0].node
    if is_json:
        return not (block.native and sample.layout.multiline)
    return bool(sample.entries and getattr(sample.layout, "flow", True))


class _ListWriter:
    def __init__(self, job: Job, block: PermissionBlock, native_list: Entry, *, compact: bool) -> None:
        self.job = job
        self.block = block
        self.native_list = native_list
        self.compact = compact
        self._insert_before = next(iter(native_list.node.entries), None)
        self._positions: dict[Entry, int] = {}
        self._heirs: dict[Clause, list[Entry]] = {}
        self._latest: tuple[NativeRule, Entry] | None = None

    def write_rules(self) -> None:
        """V1's rules go before the native ones that were there already, and the repairs after them."""
        for rule in self.block.prepended:
            self._add(rule)
        replaced_by_twin = {}
        for clause in self.block.in_output_order():
            if clause.twin and clause.twin.rules:
                replaced_by_twin[clause] = clause.twin
            elif clause.aside and clause.form != "native":
                self._retire(clause, [self._add_as_comment(clause, clause.aside)])
            elif clause.form != "native":
                self._retire(clause, [self._add(rule) for rule in clause.rules])
        for clause, twin in replaced_by_twin.items():
            self._retire(clause, self._heirs[twin])

        self._insert_before = None
        self._latest = None
        for rule in self.block.appended:
            self._add(rule)

    def retire_map(self, v1_map: Entry) -> None:
        for member in v1_map.node.members():
            heirs = [heir for rule in member.node.entries for heir in rule.heirs]
            heirs.sort(key=lambda heir: self._positions[heir])
            member.retire(*heirs)
        if v1_map.state == "live":
            v1_map.retire(self.native_list)

    def _insert(self, key: str | None, node: Node) -> Entry:
        entry = self.native_list.node.add(key, node, before=self._insert_before)
        self._positions[entry] = len(self._positions)
        return entry

    def _add(self, rule: NativeRule) -> Entry:
        if self._latest and self._latest[0] == rule:  # `write` and `patch` can wake as the same rule.
            return self._latest[1]
        written = self.block.texts.written
        parts = {
            "action": written(rule.action),
            "resource": written(rule.resource),
            "effect": written(rule.effect),
        }
        entry = self._insert(None, Node.of(parts, compact=self.compact))
        self._latest = rule, entry
        return entry

    def _add_as_comment(self, clause: Clause, reason: AsideReason) -> Entry:
        entry = clause.entry
        detail = f"{shown(entry)} is set aside. {reason.why}".strip()
        self.job.report(reason.code, self.block.draft, entry, detail, reason.advice)
        is_keyed_by_pattern = self.block.texts.read(entry.key) == clause.pattern != clause.key
        if is_keyed_by_pattern and entry.parent is not self.block.node:
            comment = self._insert(clause.key, Node.of({entry.key: entry.value}, compact=True))
        else:
            comment = self._insert(entry.key, Node.of(entry.value))
        comment.comment_out()
        return comment

    def _retire(self, clause: Clause, heirs: list[Entry]) -> None:
        self._heirs[clause] = heirs
        if clause.entry.parent is self.block.node:  # One effect for everything, as in `permission: ask`.
            clause.entry.retire(self.native_list)
            clause.entry.heirs = tuple(heirs)  # The list itself may be merged into another.
        else:
            clause.entry.retire(*heirs)
        first = heirs[0]
        if first.beside and not self.compact and (resource := first.node.get("resource")):
            resource.beside = (*resource.beside, *first.beside)
            first.beside = ()
