"""Faults planted in the translator must stop the write."""

import os
import subprocess
import sys

import pytest
from ocmigrate.checks import budget
from ocmigrate.translate import stages

from tests.support import read_tree

CONFIG = """{
  // Keep this.
  "permission": {"bash": {"*": "deny", "git *": "allow", "git push *": "deny"},
    "edit": "deny", "write": "allow"},
  "agent": {
    "lint": {"steps": 3, "permission": {"bash": {"npm run lint": "allow"}}},
    "explore": {"permission": {"read": {"*.env": "deny"}}},
    "general": {"disable": true}
  }
}
"""


def rule(root, resource, *path):
    listed = root.members_at(*path, "permissions")
    return next(item for item in listed if item.value["resource"] == resource)


def swap(root):
    root.get("permissions").node.adopt(rule(root, "git *"), after=rule(root, "git push *"))


def drop_deny(root):
    rule(root, "git push *").comment_out()


def drop_deny_over_an_excepted_default(root):
    rule(root, "*.env", "agents", "explore").comment_out()


def rename_write(root):
    root.get("permissions").node.add(None, {"action": "edit", "resource": "*", "effect": "allow"})


def append_star(root):
    rule(root, "npm run lint", "agents", "lint").node.get("resource").assign("npm run lint*")


def forget_default(root):
    root.members_at("permissions")[0].comment_out()


def revive(root):
    root.entry_at("agents", "general", "disabled").assign(False)


def drop_field(root):
    root.entry_at("agents", "lint", "steps").retire()


def drop_comment(root):
    root.get("permissions").above = ()


@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [
        (swap, "widening", 'denied shell "git push" (opencode.jsonc:3)'),
        (drop_deny, "widening", 'shell "git push"'),
        (drop_deny_over_an_excepted_default, "widening", 'read ".env"'),
        (rename_write, "widening", 'edit "x"'),
        (append_star, "widening", 'shell "npm run lintx"'),
        (forget_default, "widening", "external_directory"),
        (revive, "widening", "general"),
        (drop_field, "self-check-failed", "agent.lint.steps"),
        (drop_comment, "self-check-failed", "Keep this."),
    ],
)
def test_a_planted_fault(fault, code, words, space, monkeypatch):
    before = read_tree(space.write({"opencode.jsonc": CONFIG}).project)
    assert space.run("--dry-run").code == 0
    monkeypatch.setattr(stages, "STAGES", (*stages.STAGES, lambda job: fault(job.drafts[0].root)))
    result = space.run("--write", "--format", "json")
    assert result.code == 2
    assert any(finding["code"] == code and words in finding["message"] for finding in result.findings)
    assert read_tree(space.project) == before


def test_a_plan_that_is_not_proven_is_not_written(space, monkeypatch):
    before = read_tree(space.write({"opencode.jsonc": CONFIG}).project)
    monkeypatch.setattr(budget, "_STEPS", 1)
    monkeypatch.setattr(budget, "_STEPS_A_CHARACTER", 0)
    result = space.run("--write", "--format", "json")
    assert (result.code, result.findings[0]["code"]) == (2, "not-proven")
    assert read_tree(space.project) == before


def test_the_summary_says_what_was_proved(space):
    result = space.write({"opencode.json": {"permission": {"edit": {"src/*": "deny"}}}}).run("--dry-run")
    assert "4 agents, 9 rules: same decisions as V1." in result.err
    assert "same decisions as V1, apart from the restrictions reported." in space.run("--no-bridge").err


WITH_A_WRONG_ROW = """
import sys
from ocmigrate.cli.main import main
from ocmigrate.opencode.translator.actions import action_names

action_names().renamed[sys.argv[1]] = sys.argv[2]
main(["--write", "--no-global", "--format", "json"])
"""


@pytest.mark.parametrize(("action", "wrong"), [("bash", "bash"), ("task", "agent"), ("webfetch", "fetch")])
def test_a_wrong_row_in_the_translators_table_of_actions(action, wrong, space):
    before = read_tree(space.write({"opencode.json": {"permission": {action: "deny"}}}).project)
    # In a process of its own, since the translator caches what it derives from the table.
    result = subprocess.run(
        [sys.executable, "-c", WITH_A_WRONG_ROW, action, wrong],
        cwd=space.project,
        env=os.environ | {"HOME": str(space.home), "XDG_STATE_HOME": str(space.home / "state")},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, '"widening"' in result.stdout) == (2, True)
    assert read_tree(space.project) == before
