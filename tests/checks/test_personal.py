"""How a project's native rules and the user's own bear on each other."""

import pytest
from ocmigrate.checks.differences import Difference
from ocmigrate.checks.personal import is_restored_default, overrides_natively, remedy, v1_would_keep
from ocmigrate.models.calls import Calls, tool_calls
from ocmigrate.models.rules import Agent, Block, Rule

from tests.in_memory import CONFIG, OWN_CONFIG, setup_of

SHELL = Calls("bash", "shell")
OWN_DENY = Rule("bash", "rm *", "deny", OWN_CONFIG, personal=True)
OVERRIDE = Rule("shell", "*", "ask", CONFIG, 1, "permissions[0]", native=True)


@pytest.mark.parametrize(
    ("earlier", "restriction", "level", "override", "kept"),
    [
        (("bash", "*"), OWN_DENY, "top", OVERRIDE, True),
        (("bash", "ls"), OWN_DENY, "top", OVERRIDE, False),
        (("edit", "*"), OWN_DENY, "top", OVERRIDE, False),
        (("bash", "ls"), OWN_DENY._replace(action="*"), "top", OVERRIDE, True),
        (("bash", "*"), OWN_DENY._replace(native=True), "top", OVERRIDE, False),
        (("bash", "*"), OWN_DENY, "agent", OVERRIDE, False),
        (("bash", "*"), OWN_DENY, "agent", OVERRIDE._replace(file="a.md"), True),
        (("bash", "*"), OWN_DENY, "agent", OVERRIDE._replace(field="agents.a.permissions[0]"), True),
    ],
)
def test_whether_v1_would_have_kept_a_restriction(earlier, restriction, level, override, kept):
    agent = Agent("a", "all", (Block(1, [Rule(*earlier, "allow"), restriction], level),))
    assert v1_would_keep(Difference("a", SHELL, "rm", restriction, override), agent) == kept


def test_an_override_is_native_only_if_the_project_had_it_so():
    def overrides(before, written):
        agent = Agent("a", "all", (Block(2, [written], "top"),))
        return overrides_natively(Difference("a", SHELL, "rm", before, OVERRIDE), agent)

    assert overrides(OWN_DENY, OVERRIDE)
    assert not overrides(OWN_DENY._replace(personal=False), OVERRIDE)
    assert not overrides(OWN_DENY, OVERRIDE._replace(native=False))
    assert not overrides(OWN_DENY, OVERRIDE._replace(personal=True))


def test_a_restored_default_is_personal_and_native():
    rule = Rule("external_directory", "*", "ask", OWN_CONFIG, native=True, personal=True)
    assert is_restored_default(rule)
    for change in ({"native": False}, {"personal": False}, {"effect": "deny"}):
        assert not is_restored_default(rule._replace(**change))


@pytest.mark.parametrize(
    ("code", "calls", "before", "after", "words"),
    [
        ("widening", SHELL, OWN_DENY, OVERRIDE._replace(file="/above/opencode.json"), "above the git root"),
        ("global-overridden", SHELL, OWN_DENY, OVERRIDE, 'add shell "rm *" deny'),
        ("global-overridden", tool_calls(), Rule("docs_*", "*", "ask"), OVERRIDE, 'add docs_* "*" ask'),
        ("dead-rule", SHELL, OWN_DENY, OVERRIDE, "--restate-global"),
        ("dead-rule", SHELL, OVERRIDE, OWN_DENY, "--restate-global"),
        ("dead-rule", SHELL, OVERRIDE, OVERRIDE, ""),
        ("widening", SHELL, OWN_DENY, OVERRIDE, ""),
    ],
)
def test_the_remedy(code, calls, before, after, words):
    advice = remedy(setup_of({"/above/opencode.json": {}}), code, Difference("a", calls, "x", before, after))
    assert words in advice
    assert bool(advice) == bool(words)
