"""The judge of behaviour takes no excuse but its own. Needs no program."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from scripts.behaviour import judge
from scripts.behaviour.differences import Difference
from scripts.behaviour.own_ways import OWN_WAYS, Scene, Stock
from scripts.comparison.reports import Report
from scripts.comparison.tally import Tally

LIMIT = {"context": 200_000, "output": 64_000}
OPEN = [("*", "*", "allow")]


def side(*, tools=(), headers=None, path="/v1", rules=OPEN, models=None, **body):
    """Serves for either version."""
    agent = {
        "mode": "primary",
        "permission": [dict(zip(("permission", "pattern", "action"), rule, strict=True)) for rule in rules],
        "permissions": [dict(zip(("action", "resource", "effect"), rule, strict=True)) for rule in rules],
    }
    body["tools"] = [{"name": name, "description": ""} for name in tools]
    return {
        "agents": {"build": agent},
        "commands": {},
        "skills": [],
        "servers": {},
        "models": {
            name: {"variants": names, "limit": LIMIT}
            for name, names in {"shop/m": [], **(models or {})}.items()
        },
        "plays": [["agent", "build", "", ""]],
        "sent": [{"path": path, "headers": headers or {}, "body": body}],
    }


def is_silent(before, after, *reports, stock=(), **config):
    config["model"] = "shop/m"
    tally = Tally()
    scene = Scene(before | {"config": config}, after, Stock(differences=stock), json.dumps(config))
    judge.record(scene, reports, "x", tally)
    assert tally.faults or tally.counts
    return bool(tally.faults)


def model(**fields):
    return {"shop": {"models": {"m": fields}}}


def test_a_value_is_v2s_own_only_where_no_file_gives_it():
    assert not is_silent(side(temperature=0.5), side())
    assert is_silent(side(temperature=0.5), side(), agent={"build": {"temperature": 0.5}})
    assert is_silent(side(), side(temperature=0.5), agent={"build": {"temperature": 0.5}})
    options = {"reasoningEffort": "low"}
    assert is_silent(side(), side(reasoning={"effort": "high"}), provider=model(options=options))
    assert is_silent(side(seed=1), side())


def test_a_header_is_the_clients_only_where_no_file_gives_it():
    sides = side(headers={"user-agent": "mine opencode/1"}), side(headers={"user-agent": "opencode/2"})
    assert not is_silent(*sides)
    assert is_silent(*sides, provider=model(headers={"User-Agent": "mine"}))
    assert is_silent(side(headers={"x-team": "a"}), side())


def test_an_address_may_gain_only_the_one_query():
    assert not is_silent(side(), side(path="/v1?beta=true"))
    assert is_silent(side(path="/v1?a=1"), side())


@pytest.mark.parametrize(
    ("report", "silent"),
    [
        (Report("sampling-set-aside", "warning", name="build"), False),
        (Report("sampling-set-aside", "warning", name="plan", shown="build temperature"), True),
        (Report("sampling-never-sent", "note", name="build"), True),
        (Report("foreign-agent-key", "warning", name="build"), True),
        (Report("dead-rule", "error", name="build"), True),
    ],
)
def test_a_finding_needs_the_right_code_and_name(report, silent):
    assert is_silent(side(temperature=0.5), side(), report, agent={"build": {"temperature": 0.5}}) == silent


def test_the_summary_answers_only_for_what_it_names():
    cap = Report("only-like-v1", "note", behaviours=("output-cap",))
    other = Report("only-like-v1", "note", behaviours=("task-tool",))
    assert not is_silent(side(max_tokens=32_000), side(max_tokens=64_000), cap)
    assert is_silent(side(max_tokens=32_000), side(max_tokens=64_000), other)
    assert is_silent(side(max_tokens=32_000), side(max_tokens=4000), cap)
    assert is_silent(side(max_tokens=4000), side(max_completion_tokens=4000), cap)
    assert is_silent(side(max_tokens=4000), side(max_tokens=64_000), cap)


def test_a_tool_may_come_or_go_only_if_every_call_is_refused():
    denied = [*OPEN, ("shell", "*", "deny")]
    assert not is_silent(side(), side(tools=["shell"], rules=denied))
    assert is_silent(side(), side(tools=["shell"], rules=[*denied, ("shell", "ls", "allow")]))
    assert is_silent(side(tools=["bash"]), side(rules=denied))
    woken = Report("rule-woken", "warning", rules=(("shell", "*", "deny"),))
    assert not is_silent(side(tools=["bash"]), side(rules=denied), woken)
    assert is_silent(side(tools=["read"]), side(rules=denied), woken)


def test_a_new_tool_is_v2s_own_unless_the_files_deny_it():
    assert not is_silent(side(), side(tools=["websearch"]))
    for action in ("websearch", "*"):
        assert is_silent(side(rules=[*OPEN, (action, "*", "deny")]), side(tools=["websearch"]))


def test_the_todo_tool_must_stay_where_a_file_names_it():
    assert not is_silent(side(tools=["todowrite"]), side())
    assert is_silent(side(tools=["todowrite"]), side(), permission={"todowrite": "allow"})


def test_a_model_is_the_catalogs_only_if_it_differs_with_no_files_too():
    sides = side(), side(models={"shop/new": []})
    stock = (Difference("model", "shop/new", None, []),)
    assert is_silent(*sides)
    assert not is_silent(*sides, stock=stock)
    assert is_silent(*sides, stock=stock, provider={"shop": {"whitelist": ["m"]}})


def test_a_variant_may_be_generated_unless_a_file_removes_it():
    sides = side(), side(models={"shop/m": ["low"]})
    assert not is_silent(*sides, provider=model())
    assert is_silent(*sides, provider=model(variants={"low": {"disabled": True}}))
    assert is_silent(*reversed(sides), provider=model())


def test_a_note_on_the_catalogs_answers_only_for_its_own_model_and_kind():
    sampled = {"agent": {"build": {"temperature": 0.5}}}
    note = Report("catalog-temperature", "note", name="shop/m")
    assert not is_silent(side(temperature=0.5), side(), note, **sampled)
    assert is_silent(side(temperature=0.5), side(temperature=0.6), note, **sampled)
    assert is_silent(side(temperature=0.5), side(), replace(note, name="shop/other"), **sampled)
    assert is_silent(side(seed=1), side(), note)
    sides = side(), side(models={"shop/old": []})
    note = Report("model-revived", "note", name="shop/old")
    assert not is_silent(*sides, note)
    assert is_silent(*reversed(sides), note)
    assert is_silent(*sides, replace(note, name="shop/m"))


def test_a_note_on_a_variant_answers_only_for_that_effort():
    def choosing_high(**body):
        return side(**body) | {"plays": [["model", "", "shop/m", "high"]]}

    note = Report("variant-woken", "note", name="shop/m")
    assert is_silent(choosing_high(), choosing_high(reasoning_effort="high"))
    assert not is_silent(choosing_high(), choosing_high(reasoning_effort="high"), note)
    assert is_silent(choosing_high(), choosing_high(reasoning_effort="low"), note)


def test_a_note_on_a_glob_answers_only_for_the_order_of_its_files():
    def sending(*names):
        return side(system=" ".join(f"[[file project/{name}.md]]" for name in names))

    note = Report("instructions-sorted", "note", name="./rules/*.md")
    before = sending("a", "rules/c", "rules/b")
    assert is_silent(before, sending("a", "rules/b", "rules/c"))
    assert not is_silent(before, sending("a", "rules/b", "rules/c"), note)
    assert is_silent(before, sending("rules/b", "rules/c", "a"), note)
    assert is_silent(before, sending("a", "rules/b"), note)


def test_the_docs_list_each_own_way_and_no_other():
    text = (Path(__file__).parents[3] / "docs/evidence.md").read_text("utf-8")
    table = text.partition("### V2's own ways")[2].partition("\n#")[0]
    assert re.findall(r"^\| `(.+?)` \|", table, re.M) == list(OWN_WAYS)
