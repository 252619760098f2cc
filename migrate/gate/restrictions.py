"""Checks that no written deny or ask leaves the files unnoticed.

Each is enforced in the output, or was replaced in V1 by a later rule of the user's, or gets an error. The
proof settles this for the rules that a version read. Here it is settled for those that none did.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from ..checks.compare import Comparer, kinds_of_call
from ..checks.differences import Difference
from ..checks.reporting import DifferenceReporter
from ..checks.wording import present_verb
from ..findings import Finding
from ..models.placeholders import with_files_anchored
from ..models.rules import Agent, Block, Reading, Rule
from ..models.v1 import read_v1
from ..models.v2 import read_v2
from ..models.written import RuleHolder, WrittenRule, holders, misplaced_rules, rules_of
from ..opencode.checker.tools import unchecked_on_v2, v2_actions
from ..opencode.permissions import permission_facts
from ..setups import Setup
from ..syntax.tree import Entry
from .verdicts import Migration

_ALLOW_ALL = Block(2, [Rule("*", "*", "allow")], "built-in")
_ABSOLUTE = ("/", "~", "$HOME", "{env:", "{file:")


def lost_restrictions(migration: Migration) -> Iterator[Finding]:
    """Raises NotProven."""
    before, after = with_files_anchored(migration.before), migration.after

    @cache
    def result_at(start: str) -> Reading:
        return read_v2(with_files_anchored(after.without_personal()), start)

    for source in before.without_personal().sources:
        for holder in holders(source):
            rules = list(rules_of(holder))
            deleted = list(_deleted_blocks(holder, rules, migration))
            if not migration.keeps_v1:  # There they stay as they are.
                rules += misplaced_rules(holder)
            restrictions = [rule for rule in rules if rule.effect != "allow"]
            if any(map(_was_unread, restrictions)):
                yield from _unenforced(holder, rules, result_at(source.place.start or ""), before)
            yield from deleted


def _was_unread(rule: WrittenRule) -> bool:
    if rule.action in permission_facts().no_form:
        return False  # V2 has no such tool, so there is nothing to restrict.
    if rule.form == "plural":
        return True
    if rule.form == "native":
        return rule.action in unchecked_on_v2()
    if rule.form == "tools" and rule.action in permission_facts().v1.edit_tools:
        return False
    if rule.action in ("read", "edit"):
        return rule.resource.startswith(_ABSOLUTE) or rule.resource[1:2] == ":"
    return rule.action not in v2_actions() and rule.action in (*unchecked_on_v2(), *v2_actions().values())


def _meant(rule: WrittenRule) -> Rule:
    return rule.as_native(unchecked_on_v2().get(rule.action, rule.action))


def _unenforced(
    holder: RuleHolder, rules: Sequence[WrittenRule], result: Reading, before: Setup
) -> Iterator[Finding]:
    agent = result.blank
    if holder.agent is not None:
        agent = result.agents.get(holder.agent)
    if agent is None:
        return  # It is switched off, or reported as lost.
    kept = {rule.plain for rule in agent.rules}
    for at, rule in enumerate(rules):
        if rule.effect == "allow" or not _was_unread(rule) or _meant(rule).plain in kept:
            continue
        if _was_replaced(rule, before):
            continue
        exceptions = [later for later in rules[at + 1 :] if _is_in_one_map(rule, later)]
        if lost := _calls_let_through(rule, exceptions, agent, result, before.home):
            yield _finding(rule, lost, before)


def _is_in_one_map(rule: WrittenRule, other: WrittenRule) -> bool:
    return rule.form == other.form and other.action in (rule.action, "*")


def _was_replaced(rule: WrittenRule, before: Setup) -> bool:
    """Whether V1's merge put a rule with the same key in its place."""
    if rule.form not in ("tools", "permission"):
        return False
    source = rule.holder.source
    reading = read_v1(before.without_personal(), source.place.start or "", keep_disabled=True, leftovers=True)
    agent = reading.agents.get(rule.holder.agent or "") or reading.blank
    assert agent
    if rule.holder.agent and rule.holder.entry is None and (source, None) not in agent.definitions:
        return False  # It lies in the twin that this reading leaves out.
    return all(merged.location != rule.location for merged in agent.rules)


def _calls_let_through(
    rule: WrittenRule, exceptions: Sequence[WrittenRule], agent: Agent, result: Reading, home: str
) -> list[Difference]:
    """Those that the rule would hold back, bar the exceptions that follow it, and that the agent may make."""
    meant = _meant(rule)
    written = Block(2, [meant, *map(_meant, exceptions)], "agent")
    as_meant = Agent(agent.name or "build", "primary", (_ALLOW_ALL, written))
    found = Comparer(kinds_of_call(result), home).differences(as_meant, agent)
    return [one for one in found if one.wider and one.before == meant and not one.exception]


def _finding(rule: WrittenRule, lost: Sequence[Difference], before: Setup) -> Finding:
    first = lost[0]
    outcome = f"V2 {present_verb(first.after.effect)} {first.example(before.home)} ({first.after.where})"
    detail = f"{rule.entry.field} is not carried over, and {outcome}."
    advice = f"To enforce it, add to `permissions`: {first.before}. If you do not want it, delete it."
    reporter = DifferenceReporter(before, rule.holder.source.place.start or "", versions=(2, 2))
    return Finding("restriction-unenforced", *rule.location, detail, advice, reporter.data(lost))


def _deleted_blocks(
    holder: RuleHolder, rules: Sequence[WrittenRule], migration: Migration
) -> Iterator[Finding]:
    """Restrictions under a misspelt key or in a shape of their own, unless the output still has them."""
    read = {"permission"}
    if any(rule.form in ("native", "plural") for rule in rules):
        read.add("permissions")
    for entry in holder.node.entries:
        if entry.key in read or not entry.key.lower().startswith(("perm", "prem")):
            continue
        if _restricts(entry) and not _is_in_output(entry, holder, migration):
            detail = f"{entry.field} holds a restriction that no version reads, and is not carried over."
            yield Finding("restriction-unenforced", holder.source.path, entry.line, entry.field, detail)


def _restricts(block: Entry) -> bool:
    for entry in (block, *block.node.walk()):
        words = entry.key.lower(), str(entry.node.value).lower()
        if "deny" in words or "ask" in words or entry.node.value is False:
            return True
    return False


def _is_in_output(entry: Entry, holder: RuleHolder, migration: Migration) -> bool:
    for source in migration.after.sources:
        for other in holders(source):
            if other.agent == holder.agent and other.node.value_at(entry.key) == entry.value:
                return True
    return False
