"""What V2 must make of the files for an open job to be done."""

from collections.abc import Callable, Iterator
from functools import cache

from ...audits.servers import running_servers
from ...findings import Finding
from ...masking import mask_text
from ...models.calls import Calls, decide
from ...models.rules import STRICTNESS
from ...models.v2 import read_v2
from ...opencode.behaviours import behaviours
from ...setups import Setup

Condition = tuple[str, ...]
"""A word of `_WORDS_AFTER`, a start folder, and what that word needs."""

_WORDS_AFTER = {
    "at-least": ("agent", "action", "resource", "effect"),
    "exactly": ("agent", "action", "resource", "effect"),
    "server-off": ("name",),
    "guard-runs": ("name",),
    "text-gone": ("file", "text"),
}
_MOST_CONDITIONS = 40


def is_condition(value: object) -> bool:
    if not isinstance(value, list) or len(value) < 2 or not all(isinstance(word, str) for word in value):
        return False
    kind, _start, *words = value
    if kind not in _WORDS_AFTER or len(words) != len(_WORDS_AFTER[kind]):
        return False
    return _WORDS_AFTER[kind][-1] != "effect" or words[-1] in STRICTNESS


class Inspector:
    """Judges conditions by the newest release's reading of one set-up."""

    def __init__(self, load: Callable[[], Setup]) -> None:
        """Many findings have no condition, and then nothing is loaded."""
        self._setup = cache(load)

    def unmet_conditions(self, finding: Finding, file: str) -> tuple[Condition, ...]:
        """Those by which a later run can tell that the finding is mended. Empty if it cannot tell."""
        conditions = dict.fromkeys(self._of(finding, file))
        if not all(is_condition(list(condition)) for condition in conditions):
            return ()  # V1's effect was a placeholder.
        unmet = [condition for condition in conditions if not self.holds(condition)]
        has_a_secret = any(mask_text(word) != word for condition in unmet for word in condition)
        if has_a_secret or len(unmet) > _MOST_CONDITIONS:
            return ()
        return tuple(unmet)

    def _of(self, finding: Finding, file: str) -> Iterator[Condition]:
        data = finding.data
        kind = "at-least" if finding.severity == "error" else "exactly"
        for decision in data.decisions:
            home = f"{self._setup().home}/"
            action, resource = decision.call_after
            yield (
                kind,
                decision.start,
                decision.agent,
                action,
                resource.replace(home, "$HOME/"),
                decision.rule_before[2],
            )
        if finding.code == "mcp-starts":
            yield "server-off", data.start, data.name
        if finding.code == "restriction-lost" and data.cause in behaviours():
            yield "guard-runs", data.start, data.cause
        if data.outdated_text:
            yield "text-gone", "", file, data.outdated_text

    def holds(self, condition: Condition) -> bool:
        kind, start, *words = condition
        if kind == "server-off":
            return words[0] not in running_servers(self._setup(), start)
        if kind == "guard-runs":
            return words[0] in read_v2(self._setup(), start).guards
        if kind == "text-gone":
            file, text = words
            return text.encode() not in (self._setup().files.read(file) or b"")
        name, action, resource, wanted = words
        agent = read_v2(self._setup(), start).agents.get(name)
        if agent is None:
            return True
        home = self._setup().home
        effect = decide(
            agent.blocks, Calls(action, action), resource.replace("$HOME/", f"{home}/"), home
        ).effect
        if kind == "exactly":
            return effect == wanted
        return STRICTNESS.get(effect, STRICTNESS["allow"]) >= STRICTNESS[wanted]  # A placeholder may allow.
