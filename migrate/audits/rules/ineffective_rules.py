"""Written rules that can never decide a call: those for no real action, and those that a later rule hides."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from ...checks.differences import is_wider
from ...checks.search import winning_examples
from ...checks.wording import present_verb
from ...findings import Finding
from ...models.calls import Calls, all_calls, decide, example_of, known_actions, project
from ...models.rules import Agent, Block, Reading, Rule, written_rules
from ...opencode.checker.tools import unchecked_on_v2, v2_actions
from ...opencode.permissions import permission_facts
from ...setups import Setup

_LEAST_LIKENESS = 0.8
_SHORTEST_ANAGRAM = 4
_MOST_LETTERS_OFF = 2


def meant_action(name: str, *, other_tools: Sequence[str] = ()) -> str | None:
    """The V2 action that a name which is none most likely stands for. None if it may be a tool's name."""
    if name in known_actions() or name in permission_facts().v1.unchecked or "*" in name or "?" in name:
        return None
    if any(name == tool or name.startswith(f"{tool}_") for tool in other_tools):
        return None
    actions = {**v2_actions(), **unchecked_on_v2()}
    actions.update({action: action for action in v2_actions().values()})
    typed = name.lower().replace("-", "_").strip()
    spelling = _closest(typed, list(actions))
    if spelling is None or abs(len(spelling) - len(typed)) > _MOST_LETTERS_OFF:
        return None
    return actions[spelling]


def _closest(typed: str, spellings: Sequence[str]) -> str | None:
    if len(typed) >= _SHORTEST_ANAGRAM:  # difflib rates swapped letters in a short word too low.
        for spelling in spellings:
            if sorted(spelling) == sorted(typed):
                return spelling
    close = get_close_matches(typed, spellings, n=1, cutoff=_LEAST_LIKENESS)
    if close:
        return close[0]
    return None


def other_tools(setup: Setup, reading: Reading) -> list[str]:
    """The MCP servers and custom tool files, each of which names actions of its own."""
    tools = list(reading.servers)
    for place in setup.places:
        if place.kind == "plain":
            continue
        for folder in ("tool", "tools"):
            tools += [posixpath.splitext(name)[0] for name in setup.files.names(place.join(folder))]
    return [re.sub(r"[^A-Za-z0-9_-]", "_", name) for name in tools]


def unreal_actions(setup: Setup, reading: Reading, *, as_errors: bool) -> Iterator[Finding]:
    """A migration says more about V1's names than this, so they count only `as_errors`."""
    rules = written_rules(reading)
    meant = _meant_actions({rule.action for rule in rules}, setup, reading)
    code_if_misspelt = "misspelt-action" if as_errors else "idle-action"
    for rule, agent in rules.items():
        if rule.native and rule.action in unchecked_on_v2():
            if as_errors:
                yield _unreal_action(rule, agent, unchecked_on_v2()[rule.action], "v1-action", setup.home)
        elif action := meant.get(rule.action):
            yield _unreal_action(rule, agent, action, code_if_misspelt, setup.home)


def _meant_actions(names: set[str], setup: Setup, reading: Reading) -> dict[str, str | None]:
    unknown = names.difference(known_actions())
    if not unknown:
        return {}
    tools = other_tools(setup, reading)
    return {name: meant_action(name, other_tools=tools) for name in unknown}


def _unreal_action(rule: Rule, agent: Agent, action: str, code_if_wider: str, home: str) -> Finding:
    text = example_of(rule.resource)
    decider = decide(agent.blocks, Calls(action, action), text, home)
    code = "idle-action"
    if is_wider(rule.effect, decider.effect):
        code = code_if_wider
    outcome = f'V2 {present_verb(decider.effect)} {action} "{text}" for {agent.name} ({decider.where}).'
    return Finding(code, *rule.location, f'No tool checks "{rule.action}". {outcome}', f'Write "{action}".')


def hidden_rules(reading: Reading, home: str) -> Iterator[tuple[Rule, Finding]]:
    """Each with the rule that hides it. Overriding another file or level is normal, and is not reported."""
    blocks = dict.fromkeys(block for agent in reading.agents.values() for block in agent.blocks)
    kinds = all_calls((), reading.servers)
    for block in blocks:
        if block.level == "built-in":
            continue
        by_file: dict[str | None, list[Rule]] = {}
        for rule in block.rules:
            if not rule.personal:
                by_file.setdefault(rule.file, []).append(rule)
        for rules in by_file.values():
            yield from _hidden_within(Block(block.version, rules, block.level), kinds, home)


def _hidden_within(block: Block, kinds: Sequence[Calls], home: str) -> Iterator[tuple[Rule, Finding]]:
    for rule, (calls, text) in _restrictions_that_never_win(block, kinds, home).items():
        hider = decide([block], calls, text, home)
        if is_wider(rule.effect, hider.effect):
            call = calls.shown(text, home)
            detail = f"{rule} never wins: line {hider.line} {present_verb(hider.effect)} {call}."
            yield hider, Finding("hidden-rule", *rule.location, detail)


def _restrictions_that_never_win(
    block: Block, kinds: Sequence[Calls], home: str
) -> dict[Rule, tuple[Calls, str]]:
    """Each with a call that it matches."""
    winners: set[Rule] = set()
    examples: dict[Rule, tuple[Calls, str]] = {}
    for calls in kinds:
        patterns, rules = project([block], calls, home)
        winners.update(rules[index] for index in winning_examples(patterns, calls.excluded))
        for pattern, rule in zip(patterns, rules, strict=True):
            if rule in winners or rule in examples or rule.effect == "allow":
                continue
            for text in winning_examples((pattern,), calls.excluded).values():
                examples[rule] = calls, text
    return {rule: example for rule, example in examples.items() if rule not in winners}
