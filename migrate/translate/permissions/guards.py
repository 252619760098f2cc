"""Asks for the generated code without which V2 would not hold a restriction.

The code reads the native rules, so the need is read from the rules as they will be written.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ...opencode.behaviours import FILE_PATTERNS, REPEATS, SHELL_HOME, SHELL_PATHS
from ...opencode.patterns import matches, plain_patterns, remainders
from ...opencode.permissions import file_commands_for, permission_facts
from ...syntax.tree import Entry
from ..generated.folders import runs_above
from ..generated.needs import keep_like_v1, keep_written
from .defaults import ASK_OUTSIDE, open_folders
from .layers import Layers, built_in
from .paths.patterns import is_absolute, is_for_any_drive
from .present import PresentLists
from .rules.blocks import Clause, PermissionBlock, meaning_of
from .rules.lists import FILE_ACTIONS, NativeRule
from .spelling import in_any_home
from .twins import clauses_with_twins

_DOOM_LOOP = "doom_loop"
_OUTSIDE = "external_directory"


class _Placed(NamedTuple):
    rule: NativeRule
    block: PermissionBlock
    entry: Entry | None
    from_v1: bool
    """It stands for a rule that was written for V1: no restored default, and no rule written for V2."""


class _Summary(NamedTuple):
    """What one block says about shell commands that name outside paths. Agents share blocks."""

    shell_effects: set[str]
    replaces_shell_rules: bool
    fences: list[_Placed]
    """Of its rules for outside folders that decide something, the first of each kind."""
    replaces_fences: bool


def ask_for_guards(layers: Layers) -> None:
    guards = _Guards(layers)
    job = layers.job
    for name, placed in sorted(guards.needs(), key=lambda need: len(need[1].block.start or "")):
        guards.keep(name, placed)
    for start in job.setup.starts:
        if guards.is_kept(REPEATS, start) or job.options.like_v1:
            guards.order_doom_loop_rules(start)
    guards.offer_defaults()


class _Guards:
    def __init__(self, layers: Layers) -> None:
        self.layers = layers
        self.job = layers.job
        self._kept: set[tuple[str, str]] = set()
        self._tried: set[tuple[str, str]] = set()
        self._own = [block for block in layers.blocks() if not block.draft.personal]
        # Only ocmigrate writes this pair. It tells a project that came from V1 from one written for V2.
        self._came_from_v1 = any(_holds(block.output(), open_folders("long_output")) for block in self._own)
        self._came_from_v1 |= any(block.draft.source.is_revived for block in self._own)
        v1_clauses = [clause for block in self._own for clause in block.v1_clauses()]
        v1_clauses += _clauses_of_all_twins(layers)
        self._v1_rules = {rule for clause in v1_clauses for _, rule in clause.meaning}
        self._placed = {block: list(self._read(block)) for block in self._own}
        self._summaries: dict[PermissionBlock, _Summary] = {}
        self._has_unguarded_default = False

    def _read(self, block: PermissionBlock) -> Iterator[_Placed]:
        output = block.output()
        origins: list[tuple[Entry | None, bool]] = [(None, False)] * len(block.prepended)
        for clause in block.in_output_order():
            origins += [(clause.entry, clause.form != "native")] * len(clause.rules)
        origins += [(None, False)] * len(block.appended)
        prompt = _restored_prompt()
        for at, (entry, is_v1_rule) in enumerate(origins):
            is_restored = output[at] == ASK_OUTSIDE and output[at : at + len(prompt)] == prompt
            if is_restored and is_v1_rule:  # --keep-v1 writes all of it in V1's words, at the top level.
                is_restored = block.agent is None and all(v1 for _, v1 in origins[at : at + len(prompt)])
            may_repeat_v1 = self._came_from_v1 or (entry is None and output[at] in self._v1_rules)
            from_v1 = (is_v1_rule or may_repeat_v1) and not is_restored
            yield _Placed(output[at], block, entry, from_v1 and not block.draft.personal)

    def needs(self) -> Iterator[tuple[str, _Placed]]:
        for block in self._own:
            for placed in self._placed[block]:
                if placed.from_v1:
                    yield from self._needs_of(placed)
        for start in self.job.setup.starts:
            for agent in self.layers.agents(start):
                if agent not in permission_facts().v2.internal_agents:
                    yield from self._fences(start, agent)
                    yield from self._needs_of_twins(start, agent)

    def _needs_of_twins(self, start: str, agent: str) -> Iterator[tuple[str, _Placed]]:
        """The rules of a file that gives way to its twin live on in that one."""
        for clauses in clauses_with_twins(self.layers, start, agent):
            block = self.layers.v2_blocks(start, agent)[-1]
            for rule in _rules_of(clauses):
                if rule.effect == "allow":
                    continue
                placed = _Placed(rule, block, None, from_v1=True)
                yield from self._needs_of(placed)
                if rule.action == _OUTSIDE:  # The output may say it with a wildcard, which takes no guard.
                    yield SHELL_PATHS, placed

    def _needs_of(self, placed: _Placed) -> Iterator[tuple[str, _Placed]]:
        action, pattern, effect = placed.rule
        if _is_for_files(action) and self.job.setup.in_git and _depends_on_start(pattern):
            yield FILE_PATTERNS, placed
        if effect == "allow":
            return
        if action != "*" and matches(action, _DOOM_LOOP):
            yield REPEATS, placed
        if matches(action, "shell") and (pattern == "~" or pattern.startswith(("~/", "$HOME"))):
            cover = NativeRule("shell", in_any_home(pattern) or "", effect)
            if cover not in placed.block.output():
                yield SHELL_HOME, placed

    def _fences(self, start: str, agent: str) -> Iterator[tuple[str, _Placed]]:
        """The restrictions on outside folders that the agent's shell rules do not make up for."""
        present = PresentLists(self.layers, start)
        for personal in {False, self.layers.has_personal}:
            effects = _effects_on_file_commands(built_in(agent).get("shell", ()))
            fences: list[_Placed] = []
            for block in present.blocks(agent, personal=personal):
                summary = self._summary_of(block)
                if summary.replaces_shell_rules:
                    effects = set()
                effects = effects | summary.shell_effects
                if summary.replaces_fences:
                    fences = _outlasting(fences, summary.fences[0])
                fences = fences + summary.fences
            if self.job.setup.is_config_folder:
                effects.add("allow")  # Any project may open the shell.
            for fence in fences:
                if not _adds_to(fence.rule, effects):
                    continue
                if fence.from_v1:
                    yield SHELL_PATHS, fence
                elif fence.rule == ASK_OUTSIDE:
                    self._has_unguarded_default = True

    def _summary_of(self, block: PermissionBlock) -> _Summary:
        if block not in self._summaries:
            placed = self._placed.get(block) or list(self._read(block))
            if block.draft.personal:
                shell = self._personal_shell_rules(block)
            else:
                shell = [one.rule for one in placed if matches(one.rule.action, "shell")]
            outside = [one for one in placed if matches(one.rule.action, _OUTSIDE)]
            deciding = outside[_last_for_everything([one.rule for one in outside]) :]
            kinds = {(one.rule.action, one.rule.effect, one.from_v1): one for one in reversed(deciding)}
            self._summaries[block] = _Summary(
                shell_effects=_effects_on_file_commands(shell),
                replaces_shell_rules=any(rule.resource == "*" for rule in shell),
                fences=[one for one in deciding if one in kinds.values()],
                replaces_fences=any(one.rule.resource == "*" for one in outside),
            )
        return self._summaries[block]

    def _personal_shell_rules(self, block: PermissionBlock) -> list[NativeRule]:
        """Its own migration keeps a wildcard such as `s*` off the shell, by rules that may open that."""
        migrated = self.job.once_migrated(block.draft, block.agent)
        if migrated is None:
            return list(meaning_of(block.in_output_order()).get("shell", ()))
        clauses = PermissionBlock(block.draft, migrated, block.agent).native
        return [NativeRule("shell", one.pattern, one.effect) for one in clauses if matches(one.key, "shell")]

    def is_kept(self, name: str, start: str) -> bool:
        """By the layer of that start folder, or by one above it."""
        starts = [kept_start for kept_name, kept_start in self._kept if kept_name == name]
        return any(not above or f"{start}/".startswith(f"{above}/") for above in starts)

    def keep(self, name: str, placed: _Placed) -> None:
        start = placed.block.start or ""
        if self.is_kept(name, start) or (name, start) in self._tried:
            return
        self._tried.add((name, start))
        if runs_above(self.job, name, start):
            self._kept.add((name, start))
            return
        if keep_written(self.job, name, placed.block.draft, placed.entry):
            self._kept.add((name, start))

    def offer_defaults(self) -> None:
        if self._has_unguarded_default and (SHELL_PATHS, "") not in self._tried:
            keep_like_v1(self.job, SHELL_PATHS)
        decided = [one for one in self.layers.merged("", None) if matches(one.key, _DOOM_LOOP)]
        is_allowed = bool(decided) and decided[-1].effect == "allow" and not self.job.options.like_v1
        if (REPEATS, "") not in self._tried and not is_allowed:
            keep_like_v1(self.job, REPEATS)

    def order_doom_loop_rules(self, start: str) -> None:
        """Repeats the rule that won in V1's merge, where another would win in V2's joined lists."""
        layers, present = self.layers, PresentLists(self.layers, start)
        for agent in (None, *layers.agents(start)):
            if agent and present.blocks(agent) == present.blocks(None):
                continue  # It has no definition, or is switched off.
            clauses = []
            for level in dict.fromkeys((None, agent)):
                clauses += layers.merged(start, level) + layers.unmerged(start, level)
            readings = [clauses]
            if agent:
                top = layers.merged(start, None) + layers.unmerged(start, None)
                readings += [top + own for own in clauses_with_twins(layers, start, agent)]
            candidates = [_doom_loop_rule(agent, _rules_of(reading)) for reading in readings]
            wanted = max(candidates, key=lambda rule: (rule.effect == "deny", rule.effect == "ask"))
            joined = _doom_loop_rule(
                agent, [rule for block in present.blocks(agent) for rule in block.output()]
            )
            is_personal_deny = joined.effect == "deny" and joined in self.job.restated
            if wanted.effect != joined.effect and not is_personal_deny:
                present.append(agent, [NativeRule(_DOOM_LOOP, "*", wanted.effect)])


@cache
def _restored_prompt() -> list[NativeRule]:
    """Every version of ocmigrate begins it so."""
    return [ASK_OUTSIDE, *open_folders("long_output"), NativeRule(_OUTSIDE, "/tmp/opencode/*", "allow")]


@lru_cache(maxsize=256)
def _is_for_files(action: str) -> bool:
    return any(matches(action, key) for key in FILE_ACTIONS)


def _holds(rules: list[NativeRule], run: list[NativeRule]) -> bool:
    return any(rules[at : at + len(run)] == run for at, rule in enumerate(rules) if rule == run[0])


def _clauses_of_all_twins(layers: Layers) -> Iterator[Clause]:
    for start in layers.job.setup.starts:
        for agent in layers.agents(start):
            for clauses in clauses_with_twins(layers, start, agent):
                yield from clauses


def _outlasting(fences: list[_Placed], replacement: _Placed) -> list[_Placed]:
    """The restored prompt came first in V1, so it ends no written rule, even where V2 reads it later."""
    if replacement.rule == ASK_OUTSIDE and not replacement.from_v1:
        return [fence for fence in fences if fence.from_v1]
    return []


def _rules_of(clauses: list[Clause]) -> list[NativeRule]:
    return [rule for clause in clauses for rule in clause.rules]


def _doom_loop_rule(agent: str | None, written: list[NativeRule]) -> NativeRule:
    rules = written
    if shipped := permission_facts().v1.agents.get(agent or ""):
        rules = [NativeRule(row.action, row.resource, row.effect) for row in shipped.rules] + written
    for rule in reversed(rules):
        if rule.resource == "*" and matches(rule.action, _DOOM_LOOP):
            return rule
    return NativeRule(_DOOM_LOOP, "*", "ask")


def _depends_on_start(pattern: str) -> bool:
    """A pattern for the end of a name, such as `*.pem` or `*.env.*`, means the same from any folder."""
    if pattern.startswith(("{env:", "{file:")) and not pattern.startswith("{env:HOME}"):
        return True  # Its value may be a relative path.
    if is_absolute(pattern) or is_for_any_drive(pattern) or pattern.startswith("mcp:"):
        return False
    ending = pattern.lstrip("*")
    if ending == pattern:
        return True
    if ending.startswith(".") and len(ending.rstrip("*")) > 1:
        ending = ending.rstrip("*")
    return any(character in ending for character in "/\\*?")


def _last_for_everything(rules: Sequence[NativeRule]) -> int:
    """The rules before this position decide nothing."""
    return max((at for at, rule in enumerate(rules) if rule.resource == "*"), default=0)


def _effects_on_file_commands(rules: Sequence[NativeRule]) -> set[str]:
    effects = set()
    for rule in rules[_last_for_everything(rules) :]:
        if rule.effect not in effects and _may_name_files(rule.resource):
            effects.add(rule.effect)
    return effects


@lru_cache(maxsize=1 << 12)
def _may_name_files(pattern: str) -> bool:
    if "{" in pattern or "=" in pattern.partition(" ")[0]:  # A placeholder, or a variable before the command.
        return True
    commands = file_commands_for(pattern[:1])
    return any(remainders(plain, f"{name} ") for plain in plain_patterns(pattern) for name in commands)


def _adds_to(fence: NativeRule, shell_effects: set[str]) -> bool:
    """An ask for every action adds nothing to the same ask for the command."""
    if fence.effect == "allow":
        return False
    if fence.effect == "ask" and fence.action != _OUTSIDE:
        return bool(shell_effects - {"ask", "deny"})
    return bool(shell_effects - {"deny"})
