"""The proof and the list arithmetic against brute force over every short string."""

import re
from functools import cache
from itertools import product
from operator import ne
from random import Random

import pytest
from ocmigrate.checks import budget, search
from ocmigrate.checks.differences import is_wider
from ocmigrate.checks.search import NotProven, Sampling, disagreements, winning_examples
from ocmigrate.opencode.patterns import matches, plain_patterns, remainders
from ocmigrate.plans import Options
from ocmigrate.setups import Setup
from ocmigrate.translate.permissions.rules.arithmetic import Arithmetic
from ocmigrate.translate.permissions.rules.lists import NativeRule as Rule

EFFECTS = ("allow", "ask", "deny")
LONGEST = 5
# `x` stands for every character that no pattern names.
TEXTS = ["".join(letters) for size in range(LONGEST + 1) for letters in product("a bx", repeat=size)]


@cache
def language(pattern):
    """OpenCode's matcher, written as a regular expression."""
    optional = pattern.endswith(" *")
    stem = re.escape(pattern[:-2] if optional else pattern).replace(r"\*", ".*").replace(r"\?", ".")
    expression = re.compile(stem + "( .*)?" * optional, re.S)
    return {text for text in TEXTS if expression.fullmatch(text)}


def random_pattern(chance):
    return "".join(chance.choices("ab **?", k=chance.randint(1, 4)))


def random_list(chance):
    return [
        ("*", "allow"),
        *((random_pattern(chance), chance.choice(EFFECTS)) for _ in range(chance.randint(0, 5))),
    ]


def plain(rules):
    return tuple((spelt, effect) for pattern, effect in rules for spelt in plain_patterns(pattern))


def effects(rules):
    return {text: effect for pattern, effect in rules for text in language(pattern)}


def decided(rules, text):
    return next(effect for pattern, effect in reversed(rules) if matches(pattern, text))


def test_the_matcher():
    chance = Random(1)
    for pattern in {random_pattern(chance) for _ in range(150)}:
        assert {text for text in TEXTS if matches(pattern, text)} == language(pattern), pattern


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("ls *", "ls", True),
        ("ls *", "lsx", False),
        ("true * *", "true", False),
        ("d/**/*.txt", "d/f.txt", False),
        ("[ab]", "a", False),
        ("a\\b", "a/b", True),
        ("a*b", "a\n/b", True),
        ("*a" * 40 + "b", "a" * 200, False),
    ],
)
def test_quirks_of_the_matcher(pattern, text, expected):
    assert matches(pattern, text) is expected


def test_remainders():
    chance = Random(2)
    for _ in range(200):
        pattern, prefix = plain_patterns(random_pattern(chance))[-1], chance.choice(TEXTS[:21])
        if not pattern.endswith(" *"):
            rests = [rest + "*" * rest.endswith(" *") for rest in remainders(pattern, prefix)]
            expected = {text for text in TEXTS[:85] if prefix + text in language(pattern)}
            assert {text for text in TEXTS[:85] if any(text in language(rest) for rest in rests)} == expected


@pytest.mark.parametrize("seed", range(8))
def test_the_proof_finds_exactly_the_disagreements_with_a_shortest_example(seed, monkeypatch):
    if seed % 2:  # The way that long lists take.
        monkeypatch.setattr(search, "_FEW", 0)
    chance = Random(seed)
    for _ in range(100):
        left = random_list(chance)
        right = (
            random_list(chance)
            if chance.random() < 0.4
            else [left[0], *chance.sample(left[1:], len(left) - 1)]
        )
        ours, theirs, shortest = effects(left), effects(right), {}
        for text in TEXTS:
            if ours[text] != theirs[text]:
                shortest.setdefault((ours[text], theirs[text]), len(text))
        found = {}
        for example, i, j in disagreements(plain(left), plain(right)):
            pair = plain(left)[i][1], plain(right)[j][1]
            assert pair == (decided(left, example), decided(right, example))
            found.setdefault(pair, len(example))
        assert {pair: size for pair, size in found.items() if size <= LONGEST} == shortest, (left, right)


def test_a_rule_has_an_example_exactly_if_it_can_win():
    chance = Random(3)
    for _ in range(200):
        rules = [(pattern, at) for at, (pattern, _) in enumerate(random_list(chance))]
        examples = {plain(rules)[at][1]: text for at, text in winning_examples(plain(rules)).items()}
        assert all(decided(rules, text) == at for at, text in examples.items())
        assert set(effects(rules).values()) <= set(examples)


def test_the_strictest_of_two_lists():
    chance, arithmetic = Random(4), Arithmetic("shell", "/home/user")
    for _ in range(200):
        left, right = random_list(chance), random_list(chance)
        combined = arithmetic.strictest(
            *(tuple(Rule("shell", *rule) for rule in rules) for rules in (left, right))
        )
        ours, theirs, result = effects(left), effects(right), effects([rule[1:] for rule in combined])
        assert all(result[text] == max(ours[text], theirs[text], key=EFFECTS.index) for text in TEXTS[1:])


def test_a_stricter_list_stands_in_for_one_that_would_be_too_long(monkeypatch):
    monkeypatch.setattr(Arithmetic, "_combined", lambda *lists: ())
    chance, arithmetic = Random(5), Arithmetic("shell", "/home/user")
    for _ in range(100):
        lists = random_list(chance), random_list(chance)
        combined = arithmetic.strictest(*(tuple(Rule("shell", *rule) for rule in rules) for rules in lists))
        result = effects([rule[1:] for rule in combined])
        for wanted in map(effects, lists):
            assert all(EFFECTS.index(result[text]) >= EFFECTS.index(wanted[text]) for text in TEXTS[1:])


def test_a_sample_has_every_rule_against_every_kind_and_omits_nothing_that_must_stay(monkeypatch):
    monkeypatch.setattr(search, "MOST_PAIRS", 0)
    chance, omitted = Random(6), 0

    def shown(found, left, right):
        return {(i, right[j][1]) for _, i, j in found}, {(left[i][1], j) for _, i, j in found}

    for _ in range(100):
        left, right = plain(random_list(chance)), plain(random_list(chance))
        kinds = (tuple(effect for _, effect in rules) for rules in (left, right))
        everything = set(disagreements(left, right))
        sample = set(disagreements(left, right, (), Sampling(*kinds, is_wider)))
        assert sample <= everything
        assert shown(sample, left, right) == shown(everything, left, right)
        assert not any(is_wider(left[i][1], right[j][1]) for _, i, j in everything - sample)
        omitted += len(everything - sample)
    assert omitted


def test_the_budget_ends_the_search(monkeypatch):
    monkeypatch.setattr(budget, "_STEPS", 20)
    left = (("*", "allow"), *((f"*{letter}*z", "deny") for letter in "abcdefgh"))
    with pytest.raises(NotProven):
        disagreements(left, (("*", "ask"),))


def test_a_cached_search_is_charged_once_to_each_budget(monkeypatch):
    lists = [((("*", "allow"), (f"*{letter}*", "deny")), (("*", "ask"),)) for letter in "ab"]
    for pair in lists:
        disagreements(*pair)
    _, meter = search._disagreements(*lists[0], (), None, ne)
    monkeypatch.setattr(budget, "_STEPS", meter.steps)
    for _ in range(2):
        with budget.shared_budget(Setup((), (), None, ne), Options()):
            assert disagreements(*lists[0]) == disagreements(*lists[0])
            with pytest.raises(NotProven):
                disagreements(*lists[1])


def test_sifting_many_pairs_loses_none(monkeypatch):
    def with_copies(chance):
        rules = random_list(chance)
        return plain(rules + [(chance.choice(("a", "?b")) + p, chance.choice(EFFECTS)) for p, _ in rules[1:]])

    def answers(left, right):
        found, _ = search._disagreements.__wrapped__(left, right, ("",), None, ne)
        return found, search._overruled.__wrapped__(left, right, ("",), ne)[0]

    chance = Random(7)
    lists = [(with_copies(chance), with_copies(chance)) for _ in range(200)]
    unsifted = [answers(*pair) for pair in lists]
    monkeypatch.setattr(search, "MOST_PAIRS", 0)
    assert [answers(*pair) for pair in lists] == unsifted
