"""Work grows in step with a file. It is counted in executed lines, which do not depend on the machine."""

import gc
import json
import sys

import pytest
from ocmigrate.checks import budget
from ocmigrate.opencode.patterns import matches
from ocmigrate.plans import Options
from ocmigrate.run.planning import plan_target

from scripts.benchmark import setups
from tests.support import target_at, write_tree

AGENT = ".opencode/agent/careful.md"
MODEL = {"tool_call": True, "variants": {"high": {"reasoningEffort": "high"}}}
FILES = {
    "models": lambda names: {"provider": {"own": {"models": dict.fromkeys(names, MODEL)}}},
    "agents": lambda names: {"agent": {name: {"permission": {"bash": "deny"}} for name in names}},
    "commands": lambda names: {"command": {name: {"template": "Go.", "subtask": True} for name in names}},
    "rules": lambda names: {"permission": {"bash": {f"{name} *": "deny" for name in names}}},
}


def chain_of_names(size):
    """Each agent wants the next one's file, and the last one keeps its own."""
    names = {number: f"a{min(number + 1, size)}" for number in range(size + 1)}
    return {f".opencode/agent/a{number}.md": f"---\nname: {name}\n---\n" for number, name in names.items()}


def renamed_skills(size):
    skill = "---\nname: other{}\ndescription: A skill\n---\n"
    tree = {f".opencode/skill/s{number}/SKILL.md": skill.format(number) for number in range(size)}
    return {**tree, "opencode.json": {"permission": {"skill": {"other1*": "deny"}}}}


INTERACTING = {
    "renames": setups.renamed_agents,
    "chain": chain_of_names,
    "skills": renamed_skills,
    "dialects": lambda size: setups.in_both_dialects(setups.words("old", size), setups.words("new", size)),
    "reordered": lambda size: setups.reordered_in_two_layers(setups.words("any", size)),
}


def planned(folder, tree, **options):
    write_tree(folder, {**tree, ".git/HEAD": ""})
    return plan_target(target_at(folder), Options(read_global=False, **options))


def lines_run(folder, tree):
    write_tree(folder, {**tree, ".git/HEAD": ""})
    total, earlier = 0, sys.gettrace()

    def count(*_):
        nonlocal total
        total += 1
        return count

    sys.settrace(count)
    try:
        plan = plan_target(target_at(folder), Options(read_global=False))
    finally:
        sys.settrace(earlier)
    assert plan.changes
    return total


@pytest.mark.parametrize("kind", FILES)
def test_further_entries_cost_no_more_than_the_first_ones(tmp_path, kind):
    def work(size):
        config = FILES[kind]([f"{kind}{size}-{n}" for n in range(size)])
        return lines_run(tmp_path / str(size), {"opencode.json": config})

    _, small, medium, large = map(work, (1, 10, 110, 510))  # The first run fills the caches.
    assert (large - medium) / 400 < 1.1 * (medium - small) / 100


@pytest.mark.parametrize("kind", INTERACTING)
def test_ten_times_as_many_parts_that_bear_on_each_other(tmp_path, kind):
    _, small, large = (lines_run(tmp_path / str(size), INTERACTING[kind](size)) for size in (1, 8, 80))
    assert large < 15 * small


@pytest.mark.parametrize("otherwise", [{}, {"*": "ask"}])
def test_every_word_of_long_lists_in_both_dialects_keeps_its_effect(tmp_path, otherwise):
    old, new = setups.words("old", 30), setups.words("new", 30)
    (change,) = planned(tmp_path, setups.in_both_dialects({**otherwise, **old}, new)).changes
    rules = [rule for rule in json.loads(change.after)["permissions"] if rule["action"] == "shell"]
    for pattern, effect in (old | new).items():
        if otherwise and pattern in new and effect == "allow":
            effect = "ask"  # The stricter dialect counts.
        matching = [rule for rule in rules if matches(rule["resource"], pattern.strip("*"))]
        assert matching[-1]["effect"] == effect, pattern


def test_a_sample_of_the_differences_gives_the_findings_that_all_of_them_give(tmp_path):
    tree = setups.in_both_dialects(setups.words("old", 24), setups.words("new", 24))
    sample, everything = planned(tmp_path, tree), planned(tmp_path, tree, every_difference=True)

    def places(plan):
        return {(finding.code, finding.line) for finding in plan.findings}

    def decisions(plan):
        return {decision for finding in plan.findings for decision in finding.data.decisions}

    assert sample.changes == everything.changes
    assert places(sample) == places(everything)
    assert decisions(sample) < decisions(everything)


def test_all_agents_share_one_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "_STEPS", 5_000)
    monkeypatch.setattr(budget, "_STEPS_A_CHARACTER", 0)

    def codes(agents):
        tree = {}
        for number in range(agents):
            lower = setups.words(f"agent{number}-", 3)
            layers = {"opencode.json": lower, ".opencode/opencode.json": dict(reversed(lower.items()))}
            for name, rules in layers.items():
                tree.setdefault(name, {"agent": {}})["agent"][f"a{number}"] = {"permission": {"bash": rules}}
        return {finding.code for finding in planned(tmp_path / str(agents), tree).findings}

    assert "not-proven" not in codes(1)
    assert "not-proven" in codes(30)


@pytest.mark.parametrize("kind", FILES)
def test_a_plan_frees_its_files_without_the_garbage_collector(tmp_path, kind):
    def garbage(size):
        names = [f"{kind}{number}" for number in range(size)]
        rules = "".join(f"    {name} *: deny\n" for name in names)
        agent = f"---\npermission:\n  bash:\n{rules}---\n"
        gc.collect()
        assert planned(tmp_path / str(size), {"opencode.json": FILES[kind](names), AGENT: agent}).changes
        return gc.collect()

    gc.disable()
    try:
        _, small, large = map(garbage, (1, 10, 110))  # The first run imports.
    finally:
        gc.enable()
    assert large - small < 50
