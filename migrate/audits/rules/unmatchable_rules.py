"""Restrictions whose pattern can never match, and those that depend on a placeholder."""

import re
from collections.abc import Iterator

from ...checks.differences import is_wider
from ...checks.wording import present_verb
from ...findings import Finding
from ...models.calls import Calls, decide, example_of, expanded
from ...models.placeholders import HOME, PLACEHOLDER, uses_in
from ...models.rules import Agent, Block, Reading, Rule, written_rules
from ...opencode.patterns import matches
from ...setups import Setup
from ..spellings import Slip, slip_in


def unmatchable_rules(setup: Setup, reading: Reading) -> Iterator[Finding]:
    """An error, unless another rule holds back what it was meant to."""
    for rule, agent in written_rules(reading).items():
        if rule.effect == "allow":
            continue
        if slip := _slip(rule, setup, reading):
            yield _finding(rule, slip, agent, setup.home)


def _slip(rule: Rule, setup: Setup, reading: Reading) -> Slip | None:
    if (rule.file or "").endswith(".md") and PLACEHOLDER.search(rule.resource):
        spellings = []
        if rule.resource.startswith(f"{HOME}/"):
            spellings.append("~" + rule.resource.removeprefix(HOME))
        return Slip("OpenCode fills in placeholders only in JSON", spellings)
    servers = tuple(re.sub(r"[^A-Za-z0-9_-]", "_", name) + "_" for name in reading.servers)
    if rule.action.startswith(servers) and not matches(PLACEHOLDER.sub("*", rule.resource), "*"):
        return Slip("the arguments of an MCP tool are not matched", ["*"])
    return slip_in(rule.action, rule.resource) or _absolute_within_project(rule, setup)


def _absolute_within_project(rule: Rule, setup: Setup) -> Slip | None:
    if rule.action not in ("read", "edit") or setup.is_config_folder:
        return None
    root = setup.files.resolve("").replace("\\", "/").rstrip("/") + "/"
    pattern = expanded(rule, 2, setup.home)
    if pattern.startswith(root):
        return Slip("a file of the project is matched by its relative path", [pattern.removeprefix(root)])
    return None


def _finding(rule: Rule, slip: Slip, agent: Agent, home: str) -> Finding:
    detail = f"{rule} can never match: {slip.reason}."
    if not slip.spellings:
        return Finding("unmatchable-rule", *rule.location, detail)
    advice = "Write " + " and ".join(f'"{spelling}"' for spelling in slip.spellings) + "."
    calls = Calls(rule.action, rule.action)
    without_it = [Block(2, [other for other in agent.rules if other != rule], "agent")]
    for spelling in slip.spellings:
        text = example_of(expanded(rule._replace(resource=spelling), 2, home))
        decider = decide(without_it, calls, text, home)
        if is_wider(rule.effect, decider.effect):
            outcome = f"V2 {present_verb(decider.effect)} {calls.shown(text, home)} for {agent.name}"
            return Finding(
                "unmatchable-rule", *rule.location, f"{detail} {outcome} ({decider.where}).", advice
            )
    return Finding("idle-pattern", *rule.location, detail, advice)


def rules_with_placeholders(setup: Setup) -> Iterator[Finding]:
    """The audit knows no values, so what it says of these rules holds only for their text."""
    by_location = {use.rule.location: use.placeholder for use in uses_in(setup) if use.placeholder != HOME}
    for location, placeholder in by_location.items():
        yield Finding("depends-on-placeholder", *location, f"What this decides depends on {placeholder}.")
