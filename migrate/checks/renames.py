"""Rules that miss a skill or agent, because its `name` and its path differ, or because it moves."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..models.calls import Calls, decide, example_of, project
from ..models.rules import Agent, Block, Reading, Rule, written_rules
from ..models.v1 import identity
from ..opencode.patterns import literal_prefix, matches, matches_plain
from ..setups import Setup, Source
from .compare import agents_in_both, lists_of, strictest
from .differences import Difference, is_wider

_RuleTest = Callable[[Rule], bool]
_CALLS_BY_KIND = {"skill": Calls("skill", "skill"), "agent": Calls("task", "subagent")}


class _RespeltCall(NamedTuple):
    """One call, whose resource has another name afterwards."""

    calls: Calls
    old_text: str
    new_text: str


def missed_by_name(setup: Setup, before: Reading, after: Reading) -> Iterator[Difference]:
    """Rules for the `name` of a skill whose folder is called otherwise."""
    skills = [source for source in _named_unlike_their_path(setup) if source.kind == "skill"]
    respelt = [_RespeltCall(_CALLS_BY_KIND["skill"], identity(skill), skill.name) for skill in skills]
    for difference in _widenings(respelt, before, after, setup.home, lambda rule: True):
        # A native `*` deny with an allow for the folder is simply written for V2.
        written_for_v2 = difference.before.native and matches(difference.before.resource, difference.text)
        if not written_for_v2:
            yield difference


def missed_by_path(old: Setup, new: Setup, before: Reading, after: Reading) -> Iterator[Difference]:
    """Native rules for the path of a definition that is renamed."""
    not_renamed = {(source.path, identity(source)) for source in _named_unlike_their_path(new)}
    respelt = []
    for source in _named_unlike_their_path(old):
        if not source.personal and (source.path, identity(source)) not in not_renamed:
            respelt.append(_RespeltCall(_CALLS_BY_KIND[source.kind], source.name, identity(source)))
    return _widenings(respelt, before, after, old.home, lambda rule: rule.native)


def missed_by_move(
    moves: Mapping[str, str], before: Reading, after: Reading, home: str
) -> Iterator[Difference]:
    """Rules for the old path of a file that moves, or for a command that spells it."""
    if not moves:
        return
    commands = _restricted_commands(before)
    respelt: list[_RespeltCall] = []
    for old_path, new_path in moves.items():
        respelt += _calls_on_file(old_path, new_path, commands)
    yield from _widenings(respelt, before, after, home, lambda rule: bool(rule.file))


def _restricted_commands(reading: Reading) -> list[str]:
    shell_rules = [rule for rule in written_rules(reading) if rule.action in ("bash", "shell")]
    return [example_of(rule.resource) for rule in shell_rules if rule.effect != "allow"]


def _calls_on_file(old_path: str, new_path: str, commands: Sequence[str]) -> Iterator[_RespeltCall]:
    for action in ("read", "edit"):
        yield _RespeltCall(Calls(action, action), old_path, new_path)
    for command in commands:
        if old_path in command:
            yield _RespeltCall(Calls("bash", "shell"), command, command.replace(old_path, new_path))


def _named_unlike_their_path(setup: Setup) -> list[Source]:
    definitions = [source for source in setup.sources if source.kind in _CALLS_BY_KIND]
    return [source for source in definitions if identity(source) != source.name]


def _widenings(
    respelt: Sequence[_RespeltCall], before: Reading, after: Reading, home: str, counts: _RuleTest
) -> Iterator[Difference]:
    """By call and then by agent. Only those where a rule that counts decided before."""
    agents = list(agents_in_both(before, after))
    suspects = []
    for calls in dict.fromkeys(call.calls for call in respelt):
        numbers = [number for number, call in enumerate(respelt) if call.calls == calls]
        old_texts = _Texts(calls, [respelt[number].old_text for number in numbers], home)
        new_texts = _Texts(calls, [respelt[number].new_text for number in numbers], home)
        for agent_number, (old_agent, new_agent) in enumerate(agents):
            for position in _wider_in_any_list(old_agent, new_agent, old_texts, new_texts, counts):
                suspects.append((numbers[position], agent_number))

    for call_number, agent_number in sorted(suspects):
        call = respelt[call_number]
        old_agent, new_agent = agents[agent_number]
        old = strictest(old_agent, call.calls, call.old_text, home)
        new = decide(new_agent.blocks, call.calls, call.new_text, home)
        if counts(old) and is_wider(old.effect, new.effect):
            yield Difference(old_agent.name, call.calls, call.new_text, old, new, call.old_text)


class _Texts:
    """Decides many calls of one kind at once. A set of them is an integer with one bit for each."""

    def __init__(self, calls: Calls, texts: Iterable[str], home: str) -> None:
        self._calls = calls
        self._home = home
        self._texts = [text.replace("\\", "/") for text in texts]
        self._matched: dict[str, int] = {}

    def by_effect(self, blocks: Sequence[Block], counts: _RuleTest) -> dict[str, int]:
        """The calls that the rules which count decide."""
        decisions, rules = project(blocks, self._calls, self._home)
        undecided = (1 << len(self._texts)) - 1
        decided: dict[str, int] = {}
        for (pattern, effect), rule in zip(reversed(decisions), reversed(rules), strict=True):
            won = self._matched_by(pattern) & undecided
            undecided ^= won
            if won and counts(rule):
                decided[effect] = decided.get(effect, 0) | won
        return decided

    def _matched_by(self, pattern: str) -> int:
        if pattern not in self._matched:
            prefix = literal_prefix(pattern)
            matched = 0
            for position, text in enumerate(self._texts):
                if text.startswith(prefix) and matches_plain(pattern, text):
                    matched |= 1 << position
            self._matched[pattern] = matched
        return self._matched[pattern]


def _wider_in_any_list(
    old_agent: Agent, new_agent: Agent, old_texts: _Texts, new_texts: _Texts, counts: _RuleTest
) -> list[int]:
    """The positions of those calls."""
    new_effects = new_texts.by_effect(new_agent.blocks, lambda rule: True)
    wider = 0
    for blocks in lists_of(old_agent):
        for old_effect, old_calls in old_texts.by_effect(blocks, counts).items():
            for new_effect, new_calls in new_effects.items():
                if is_wider(old_effect, new_effect):
                    wider |= old_calls & new_calls
    return [position for position in range(wider.bit_length()) if wider >> position & 1]
