"""Makes V2 decide as V1 did, one agent and action at a time, by the first remedy that leaves V1 as it is.

The remedies: set aside a rule that only V2 follows; repeat the deciding rules under V1's key, or, where V2
has another, under that; hand them to a guard.
"""

from collections.abc import Iterator, Sequence

from ..findings import FindingData
from ..models.calls import known_actions
from ..models.rules import Agent, Reading, Rule
from ..opencode.patterns import matches
from ..opencode.permissions import permission_facts
from ..syntax.tree import Entry, Node
from ..translate.config_layers import has_placeholder
from ..translate.fields import shown
from ..translate.job import Draft
from ..translate.permissions.defaults import NO_GENERAL
from ..translate.permissions.rules.lists import NativeRule, in_words
from . import maps
from .gaps import Gap, agent_in, gaps_of
from .held_rules import hold_by_code
from .workbench import Workbench

_MOST_ROUNDS = 4
_IGNORED_BY_V1 = ("shell", "subagent", "write", "patch", "apply_patch")


def edit_v1s_rules(bench: Workbench) -> None:
    """These edits last, so they go on until a second run would find none to make."""
    for _ in range(_MOST_ROUNDS):
        for level in _levels(bench):
            level.set_aside_unread_rules()
            level.repeat_rules(for_v2_alone=False)
        if not bench.aim_anew():
            return


def add_rules_for_v2(bench: Workbench) -> None:
    for level in _levels(bench):
        level.repeat_rules(for_v2_alone=True)
    for start in bench.job.setup.starts:
        hold_by_code(bench, start)


def _levels(bench: Workbench) -> Iterator["_Level"]:
    """Each builds on what those before it have left."""
    for start in bench.job.setup.starts:
        readings = bench.v2_at(start)
        for name in (None, *bench.agents_at(start)):
            level = _Level(bench, start, name, readings)
            yield level
            readings = level.readings


class _Level:
    """The top level of a start folder, or one agent there."""

    def __init__(self, bench: Workbench, start: str, name: str | None, readings: list[Reading]) -> None:
        self.bench = bench
        self.job = bench.job
        self.start = start
        self.name = name
        self.readings = readings
        self.gaps = gaps_of(bench, start, name, readings)

    def set_aside_unread_rules(self) -> None:
        tried = set()
        while untried := [rule for rule in self._followed_wrongly() if rule not in tried]:
            if not self._set_aside(untried[0]):
                tried.add(untried[0])

    def repeat_rules(self, *, for_v2_alone: bool) -> None:
        for action in list(self.gaps):
            if gap := self.gaps.get(action):
                spellings = _spellings(gap, is_global=self.job.setup.is_config_folder)
                for keyed in spellings:
                    if _is_v2s_alone(keyed[0].action) == for_v2_alone and self._repeat(gap, keyed):
                        break

    def _is_better(self, *, closed: str | None = None) -> bool:
        """Of the drafts as they are now. If so, they become the ones to improve on."""
        if not self.bench.v1_decides_as_before(self.name if closed is not None else None):
            return False
        readings = self.bench.v2_at(self.start)
        gaps = gaps_of(self.bench, self.start, self.name, readings)
        if closed is not None and (closed in gaps or not gaps.keys() <= self.gaps.keys()):
            return False
        self.readings, self.gaps = readings, gaps
        return True

    def _followed_wrongly(self) -> Iterator[Rule]:
        """The written rules that V1 never followed, and that a plain migration would not keep."""
        goal = agent_in(self.bench.goal_at(self.start), self.name)
        for gap in self.gaps.values():
            for difference in gap.differences:
                assert goal
                rule = difference.after
                if rule.file and not rule.native and all(rule.plain != kept.plain for kept in goal.rules):
                    yield rule

    def _set_aside(self, rule: Rule) -> bool:
        draft = self.bench.draft_at(rule.file or "")
        entry = _entry_at(draft, self.bench, rule)
        if entry is None or not self._was_never_read(entry, rule):
            return False
        if _key_of(entry) in _IGNORED_BY_V1 and len(entry.parent.members()) == 1:
            entry = _holder_of(entry, draft) or entry

        def edit() -> Draft:
            entry.comment_out()
            return draft

        if not self.bench.attempt(edit, self._is_better):
            return False
        code = "restriction-removed"
        if rule.effect == "allow":
            code = "allow-removed"
        detail = f"{shown(entry)} is set aside. It did nothing on V1, and V2 would follow it."
        self.job.report(code, draft, entry, detail, data=FindingData(rules=(rule.plain,)))
        return True

    def _was_never_read(self, entry: Entry, rule: Rule) -> bool:
        """Any other rule holds a place in V1's merge, even where a later file replaces it."""
        is_absolute = rule.resource.startswith(("/", "~", "$HOME", "{env:HOME}"))
        if rule.action in ("read", "edit") and is_absolute:
            return True
        if ".tools." in f".{entry.field}":
            return entry.key in _IGNORED_BY_V1 and entry.key not in permission_facts().v1.edit_tools
        return _key_of(entry) in _IGNORED_BY_V1

    def _repeat(self, gap: Gap, keyed: list[NativeRule]) -> bool:
        changed: list[Entry] = []

        def edit() -> Draft | None:
            place = self._place()
            if place is None or not self._may_write(*place, keyed):
                return None
            draft, holder = place
            permission = maps.permission_map(holder)
            for key in dict.fromkeys(rule.action for rule in keyed):
                changed.extend(maps.append(permission, key, [rule for rule in keyed if rule.action == key]))
            return draft

        draft = self.bench.attempt(edit, lambda: self._is_better(closed=gap.action))
        if draft:
            self._report(draft, keyed, changed)
        return draft is not None

    def _place(self) -> tuple[Draft, Node] | None:
        if self.name is None:
            config = self.bench.last_config(self.start)
            return config, config.root
        return self.bench.last_definition(self._agent(), self.start)

    def _agent(self) -> Agent:
        return next(agent for reading in self.readings if (agent := agent_in(reading, self.name)))

    def _may_write(self, draft: Draft, holder: Node, keyed: Sequence[NativeRule]) -> bool:
        texts = [text for rule in keyed for text in rule]
        if any("{file:" in text for text in texts) or (
            draft.source.kind != "config" and _any_placeholder(texts)
        ):
            return False  # It would mean something else in this file.
        if draft.source.kind != "config" and not draft.root.members():
            return False
        key = keyed[0].action
        if _is_v2s_alone(key):
            # It is made anew by each run, so it is not shared.
            return holder.entry_at("permission", key) is None
        on_v1 = agent_in(self.bench.v1_at(self.start), self.name)
        assert on_v1
        if _any_placeholder(
            [text for rule in on_v1.rules for text in rule.plain if matches(rule.action, key)]
        ):
            return False  # Which of two patterns wins may depend on their values.
        return _suits_other_layers(
            holder, keyed, is_global=self.job.setup.is_config_folder, is_top=not self.name
        )

    def _report(self, draft: Draft, keyed: Sequence[NativeRule], changed: Sequence[Entry]) -> None:
        self.job.reported.update(changed)
        who = self.name or "every agent"
        detail = f"For {who}, the rules now end with {in_words(keyed)}."
        if _is_v2s_alone(keyed[0].action):
            detail += " V1 ignores that key."
        if changed:
            detail += f" That changes {', '.join(entry.field or entry.key for entry in changed)}."
        self.job.report("rules-repeated", draft, None, detail, data=FindingData(self.name or ""))


def _spellings(gap: Gap, *, is_global: bool) -> Iterator[list[NativeRule]]:
    """The missing rules, with keys in the place of actions."""
    if not gap.action:
        if not any(matches(rule.action, known) for rule in gap.missing for known in known_actions()):
            yield gap.missing
        return
    if gap.missing == [NO_GENERAL] and not is_global:
        yield [NO_GENERAL._replace(action="task")]  # V1's own default, in its own words.
    for key in maps.V2_ONLY_KEYS.get(gap.action, [gap.action]):
        takes_patterns = key not in permission_facts().v1.single_effect_keys
        if takes_patterns or [rule.resource for rule in gap.missing] == ["*"]:
            yield [rule._replace(action=key) for rule in gap.missing]


def _is_v2s_alone(key: str) -> bool:
    return any(key in keys for keys in maps.V2_ONLY_KEYS.values())


def _suits_other_layers(holder: Node, keyed: Sequence[NativeRule], *, is_global: bool, is_top: bool) -> bool:
    """Whether V1 merges the map as before with layers that this run cannot see.

    There a key keeps the place that it had in the lowest file, and a single effect replaces a whole map.
    """
    present = holder.entry_at("permission", keyed[0].action)
    becomes_map = present and present.node.kind == "scalar" and any(rule.resource != "*" for rule in keyed)
    if becomes_map and (is_top or is_global):
        return False
    if not is_global:
        return True
    if present is None:
        has_wildcard = holder.entry_at("permission", "*") is not None
        return has_wildcard or isinstance(holder.value_at("permission"), str)
    return present.parent.members()[-1] is present or not is_top


def _any_placeholder(texts: Sequence[str]) -> bool:
    return any(map(has_placeholder, texts))


def _entry_at(draft: Draft, bench: Workbench, rule: Rule) -> Entry | None:
    """The draft's entry for a rule that was read from its text."""
    source = next(source for source in bench.current().sources if source.path == rule.file)
    for read, entry in zip(source.document.root.walk(), draft.root.walk(), strict=True):
        if (read.line, read.field) == (rule.line, rule.field):
            return entry
    return None


def _holder_of(entry: Entry, draft: Draft) -> Entry | None:
    """The entry whose map of patterns holds this one."""
    for other in draft.root.walk():
        if other.node is entry.parent and other.key in _IGNORED_BY_V1:
            return other
    return None


def _key_of(entry: Entry) -> str:
    """The action under which a rule was written."""
    path = entry.field.removesuffix(f".{entry.key}").rpartition(".")[2]
    if path in ("permission", "tools"):
        return entry.key
    return path
