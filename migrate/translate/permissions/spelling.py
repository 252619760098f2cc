"""One V1 rule in V2's words. A pattern changes only where V2 presents the same call with other text."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...findings import FindingData
from ...opencode.patterns import matches, plain_patterns, remainders
from ...opencode.translator.actions import action_names
from ..job import Job
from .paths.patterns import (
    at_least,
    at_most,
    is_absolute,
    is_for_any_drive,
    means_the_same_outside,
    on_any_drive,
)
from .rules.blocks import Clause, PermissionBlock
from .rules.lists import (
    FILE_ACTIONS,
    LIST_RESOURCES,
    READ_RESOURCE,
    TOOLS,
    Meaning,
    NativeRule,
    Rules,
    as_v2_reads,
    in_words,
    reserved_names,
)

_ANY_RESOURCE = "mcp:…:…"
_ANY_LISTING = "mcp:…:*"


def in_any_home(pattern: str) -> str | None:
    """A pattern for the absolute spelling of a command that starts at home, whoever's that is."""
    head, slash, rest = pattern.partition("/")
    if slash and head in ("~", "$HOME"):
        return f"/*/{rest}"
    return None


def _rules(action: str, pattern: str, effect: str, *, careful: bool) -> Iterator[NativeRule]:
    may_cover_more = effect == "deny" or (effect != "allow" and not careful)
    if action in FILE_ACTIONS:
        yield from _file_rules(action, pattern, effect)
        return
    yield NativeRule(action, pattern, effect)
    if action == "shell" and may_cover_more:
        absolute = in_any_home(pattern)
        if absolute:
            yield from _on_every_system(action, [absolute], effect)
    elif action == "external_directory" and pattern.startswith("$HOME*"):
        rest = pattern.removeprefix("$HOME")  # V2 expands it only before a slash.
        yield NativeRule(action, f"~/{rest}", effect)
        if may_cover_more:
            yield from _on_every_system(action, [f"/{rest}"], effect)
        elif effect != "allow":
            yield from _on_every_system(action, [f"/{rest}"], "deny")


def _file_rules(action: str, pattern: str, effect: str) -> Iterator[NativeRule]:
    """Where an ask covers so much that it lifts a deny, `paths/restrictions.py` repeats the deny."""
    if not pattern.startswith(("../", "..\\")):
        yield NativeRule(action, pattern, effect)
    if means_the_same_outside(pattern) or is_absolute(pattern):
        return
    if effect == "allow":
        # On Windows it would reach other drives, to which no `../` led.
        yield from (NativeRule(action, outside, effect) for outside in _allowed_outside(pattern))
    else:
        yield from _on_every_system(action, at_least(pattern), effect)


def _allowed_outside(pattern: str) -> list[str]:
    return [outside for outside in at_most(pattern) if outside in at_least(pattern)]


def _on_every_system(action: str, absolute_patterns: Sequence[str], effect: str) -> Iterator[NativeRule]:
    for pattern in (*absolute_patterns, *map(on_any_drive, absolute_patterns)):
        yield NativeRule(action, pattern, effect)


class Speller(NamedTuple):
    servers: Sequence[str]
    has_resources: bool
    """Whether MCP resources are in play, so that `read` rules must reach them."""
    has_home_guard: bool = False
    """Whether generated code can expand `~` in shell patterns, so that no looser pattern has to."""
    denies_commands: bool = True

    def spell(self, clause: Clause, key: str | None = None, *, careful: bool = False) -> None:
        """Fill in a clause's rules and meaning, as if its key were `key`.

        Unless `careful`, an ask gets the same loose patterns as a deny, although they could lift one.
        """
        if key is None:
            key = clause.key
        clause.rules, clause.meaning = _spelt(key, clause.pattern, clause.effect, careful)
        if key == "bash" and self.has_home_guard and not clause.block.draft.personal:
            clause.rules, clause.meaning = clause.rules[:1], clause.meaning[:1]
        if matches(key, "read"):
            clause.meaning += _by_own_action(self._resource_rules(clause.pattern, clause.effect))

    def _resource_rules(self, pattern: str, effect: str) -> Iterator[NativeRule]:
        """V1 checked MCP resources under `read`; V2 has two actions for them."""
        if self.has_resources or matches(pattern, _ANY_RESOURCE):
            for resource in _without_mcp_prefix(pattern):
                yield NativeRule(READ_RESOURCE, resource, effect)
        if matches(pattern, _ANY_LISTING):
            yield NativeRule(LIST_RESOURCES, "*", effect)
        elif self.has_resources:
            servers = list(self.servers)
            if pattern.startswith("mcp:"):
                servers.insert(0, pattern.split(":")[1])
            for server in dict.fromkeys(servers):
                if matches(pattern, f"mcp:{server}:*"):
                    yield NativeRule(LIST_RESOURCES, server, effect)


def _by_own_action(rules: Iterable[NativeRule]) -> Meaning:
    return tuple([(rule.action, rule) for rule in rules])


@lru_cache(maxsize=256)
def _spelt(key: str, pattern: str, effect: str, careful: bool) -> tuple[Rules, Meaning]:
    """The agents of a project share most of their rules."""
    action = action_names().renamed.get(key)
    if action is None:
        return _spelt_wildcard_or_tool(key, pattern, effect)
    rules = tuple(_rules(action, pattern, effect, careful=careful))
    return rules, _by_own_action(rules)


def _spelt_wildcard_or_tool(key: str, pattern: str, effect: str) -> tuple[Rules, Meaning]:
    """The rule stays as it is, and is spelt out for each V1 key that it matched and V2 would miss."""
    spelt_out: list[NativeRule] = []
    for v1_key, action in action_names().renamed.items():
        was_dormant = v1_key in FILE_ACTIONS and is_absolute(pattern)
        if matches(key, v1_key) and (effect == "deny" or not was_dormant):
            spelt_out += _rules(action, pattern, effect, careful=True)

    verbatim = NativeRule(key, pattern, effect)
    reached = {rule for _, rule in as_v2_reads(verbatim)}
    missed = [rule for rule in spelt_out if rule not in reached]
    meaning = _by_own_action(spelt_out)
    if key not in reserved_names() and matches(pattern, "*"):
        meaning += ((TOOLS, NativeRule(key, "*", effect)),)
    return (verbatim, *missed), meaning


def _without_mcp_prefix(pattern: str) -> Iterator[str]:
    plains = plain_patterns(pattern)
    for plain in plains:
        for rest in remainders(plain, "mcp:"):
            if plains == (rest,):
                yield pattern  # It means the same, so the user's spelling stays.
            else:
                yield rest


def report_stricter_spellings(job: Job, block: PermissionBlock, speller: Speller) -> None:
    """Report the patterns that match more on V2 than they did on V1, or nothing."""
    for clause in block.kept_v1_clauses():
        if clause.key == "bash" and in_any_home(clause.pattern):
            # A guard can only refuse more, so it cannot keep an exception to a stricter rule.
            only_restricts = clause.effect == "deny" or (
                clause.effect == "ask" and not speller.denies_commands
            )
            if not (speller.has_home_guard and only_restricts):
                _report_home_in_shell(job, clause)
        elif clause.key in FILE_ACTIONS and clause.pattern.startswith(("../", "..\\")):
            _report_parent_path(job, clause)


def report_drive_rules(job: Job, block: PermissionBlock) -> None:
    """Say why there are rules that mean nothing on Linux and macOS."""
    written = {clause.pattern for clause in block.v1_clauses() + block.unmerged_clauses()}
    added = [rule for rule in block.output() if rule.resource not in written]
    rules = tuple(rule for rule in added if is_for_any_drive(rule.resource))
    if rules:
        whose = f" for {block.agent}" if block.agent else ""
        detail = f"On Windows an absolute path starts with a drive, hence {in_words(rules)}{whose}."
        job.report("drive-rules", block.draft, None, detail, data=FindingData(block.agent or "", rules=rules))


def _report_home_in_shell(job: Job, clause: Clause) -> None:
    absolute = "The absolute spelling may be refused."
    if respelt := _respelt(clause):
        absolute = f"{respelt} covers the absolute spelling."
    _announce(job, "home-in-shell", clause, f'"{clause.pattern}" now matches as typed. {absolute}')


def _report_parent_path(job: Job, clause: Clause) -> None:
    resources = [rule.resource for rule in clause.rules if not is_for_any_drive(rule.resource)]
    if not resources:
        clause.set_aside("parent-path", "V2 names files outside the project by their absolute path.")
    elif resources != at_most(clause.pattern):
        detail = f'"{clause.pattern}" becomes {_respelt(clause)}, which covers more folders.'
        _announce(job, "parent-path", clause, detail)


def _respelt(clause: Clause) -> str:
    return in_words(rule for rule in clause.rules if rule.resource != clause.pattern)


def _announce(job: Job, code: str, clause: Clause, detail: str) -> None:
    job.woken.setdefault(clause.block.agent, set()).update(clause.rules)
    job.report(code, clause.block.draft, clause.entry, detail, data=FindingData(rules=clause.rules))
