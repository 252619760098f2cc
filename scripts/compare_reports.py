"""Whether the user was told of a difference that the real programs show. Reads findings as a user would."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ocmigrate import Finding

from .compare_judge import Changed
from .compare_oracle import HOME, Check, matches

_EFFECTS = {"allow": "allow", "asked": "ask", "asks ": "ask", "denie": "deny"}
_COMPARISON = re.compile(
    r'V1 (allowed|asked about|denied) (\S+)(?: "(.*)")? \(.*\), and V2[ \d.]* (allows|asks about|denies) it'
    r" \(.*\), for (.*?)(?: and \d+ more)?(?:, started in .*)?\.$",
    re.S,
)


class Example(NamedTuple):
    """The call that a finding gives, in V2's spelling, and how each version decides it."""

    check: Check
    before: str
    after: str
    agents: list[str]


def example_in(finding: Finding) -> Example | None:
    if not (found := _COMPARISON.search(finding.detail)):
        return None
    before, action, resource, after, agents = found.groups("*")
    if action != "shell":
        resource = re.sub("^~/", f"{HOME}/", resource)
    return Example((action, resource), _EFFECTS[before[:5]], _EFFECTS[after[:5]], agents.split(", "))


def reports_decision(findings: Sequence[Finding], change: Changed) -> str | None:
    """The code of a finding that quotes the rule that now decides, or gives a call that it decides so."""
    comparing = ("global-lifts",) if change.wider else ("narrower", "global-narrower")
    quoting = () if change.wider else ("rule-woken", "home-in-shell", "parent-path")
    action, pattern, effect = change.after
    spellings = {pattern.replace(HOME, home) for home in ("~", "$HOME")}
    for finding in findings:
        if finding.code in quoting and any(f'"{one}"' in finding.detail for one in spellings):
            return finding.code
        example = example_in(finding) if finding.code in comparing else None
        same_way = example and (example.before, example.after) == (change.before[2], effect)
        if example and same_way and matches(action, example.check[0]) and matches(pattern, example.check[1]):
            return finding.code
    return None


def reports_definition(findings: Sequence[Finding], kind: str, name: str) -> bool:
    codes = {
        "changed mode": "agent-differs",
        "changed prompt": "agent-differs",
        "lost skill": "skill-lost",
        "lost agent": "agent-lost",
    }
    return any(f.code == codes.get(kind) and name in f"{f.file} {f.detail}" for f in findings)
