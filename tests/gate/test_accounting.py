"""Nothing of a file may vanish or change unannounced."""

from dataclasses import replace

import pytest
from ocmigrate.gate.accounting import Edit, account

from tests.in_memory import source_of

AGENT = "---\n# Why.\nsteps: 3\ntools:\n  bash: false\n---\nThe prompt.\n"


def complaints(output, change=lambda root: None, *, path=".opencode/agents/a.md", text=AGENT, **fields):
    """`change` edits the tree, and returns the entries that the translator reports."""
    source = source_of(path, text)
    root = source.parse().root
    parsed = root.walk()
    reported = change(root) or ()
    edit = Edit(source, (), parsed, root, reported, ())._replace(**fields)
    return [finding.detail for finding in account(edit, replace(source, text=output))]


def test_an_untouched_file():
    assert complaints(AGENT) == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("The prompt.", "The prompt", "The body would change."),
        ("The prompt.\n", "", "The body would change."),
        ("The prompt.", " The prompt.", "The body would change."),
        ("# Why.\n", "", "The comment # Why. would be lost."),
        ("steps: 3", "steps: 4", "would not read back"),
        ("steps: 3", "step: 3", "would not read back"),
        ("steps: 3\ntools:\n  bash: false", "tools:\n  bash: false\nsteps: 3", "would not read back"),
        ("  bash: false", "  - false", "would not read back"),
        ("steps: 3", "*: 3", "would not parse at its line 3"),
    ],
)
def test_an_output_that_is_not_what_was_meant(old, new, words):
    (complaint,) = complaints(AGENT.replace(old, new))
    assert words in complaint


def test_a_comment_that_stood_twice_or_in_an_absorbed_file():
    twice = AGENT.replace("tools", "# Why.\ntools")
    assert complaints(AGENT, text=twice) == ["The comment # Why. would be lost."]
    absorbed = [source_of("config.json", "{} // Mine.")]
    assert complaints(AGENT, absorbed=absorbed) == ["The comment // Mine. would be lost."]


def lose(root):
    root.get("tools").retire()


def report(root):
    tools = root.get("tools")
    tools.retire()
    return [tools]


def report_the_holder_that_stays(root):
    root.entry_at("tools", "bash").retire()
    return [root.get("tools")]


def translate(root):
    root.get("tools").retire(root.add("rules", 1))


def lose_an_heir(root):
    heirs = root.add("rules", 1), root.add("more", 1)
    root.get("tools").retire(*heirs)
    heirs[1].retire()


@pytest.mark.parametrize(
    ("change", "output", "vanishes"),
    [
        (lose, {}, True),
        (report, {}, False),
        (report_the_holder_that_stays, {"tools": {}}, False),
        (translate, {"rules": 1}, False),
        (lose_an_heir, {"rules": 1}, True),
    ],
)
def test_an_entry_is_kept_translated_or_reported(change, output, vanishes):
    text = source_of("opencode.json", output).text
    found = complaints(text, change, path="opencode.json", text={"tools": {"bash": False}})
    assert found == ["tools.bash would vanish without a finding."] * vanishes


def test_an_entry_may_move_into_another_file():
    other = source_of("other.json", {}).parse().root

    def move(root):
        other.adopt(root.get("steps"))

    assert complaints("{}", move, path="opencode.json", text={"steps": 3}, all_roots=[other]) == []
