"""What the gate is given, and what it answers."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from ..checks.wording import totals
from ..findings import Finding
from ..models.baseline import Baselines
from ..models.rules import Rule
from ..setups import Setup

_ABOUT_PERSONAL_LAYERS = {"global-cancelled", "global-lifts", "global-unmigrated", "global-overridden"}


@dataclass(eq=False, repr=False)
class Migration:
    """What the gate is to prove."""

    before: Setup
    after: Setup
    """With every file translated."""
    on_disk: Setup
    """As it will really be, where some files may not be written."""
    first: bool
    layered_as_v1: bool
    restore: Collection[str]
    chose_v2_defaults: bool
    reported_as_stricter: Mapping[str | None, Collection[tuple[str, str, str]]]
    """By the agent that they were written for, and under None those of the top level."""
    restated: Collection[tuple[str, str, str]]
    """They make the project stricter by itself, but should not together with the user's own layers."""
    moves: Mapping[str, str]
    """The new path of each file that moves."""
    changes_anything: bool
    lost_guards: Collection[str] = ()
    """Those that cannot be written, which an error says."""
    keeps_v1: bool = False


@dataclass(eq=False, repr=False)
class Verdict:
    """What the proof found."""

    findings: list[Finding] = field(default_factory=list)
    agents: set[str] = field(default_factory=set)
    rules: set[Rule] = field(default_factory=set)
    baselines: list[Baselines] = field(default_factory=list)
    stricter: bool = False
    unrestored: bool = False
    lost_restrictions: bool = False
    has_unchecked_code: bool = False
    keeps_v1: bool = False
    limits: dict[str, None] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        claim = "same decisions as V1"
        if self.stricter:
            claim = "no wider than V1, and stricter where reported"
        if self.keeps_v1:
            claim = f"V1 as before, and on V2 {claim}"
        text = f"{totals(len(self.agents), len(self.rules))}: {', '.join([claim, *self._reservations()])}"
        if self.limits:
            text += f"; no rule can cover {' or '.join(self.limits)}"
        return text

    def _reservations(self) -> Iterator[str]:
        codes = {finding.code for finding in self.findings}
        if self.unrestored:
            yield "apart from V2's defaults"
        if codes & _ABOUT_PERSONAL_LAYERS:
            yield "not counting your own settings"
        elif "global-restated" in codes:
            yield "together with your own settings"
        if "placeholder-unproved" in codes:
            yield "apart from the placeholders reported"
        if "wider-on-windows" in codes:
            yield "except on Windows"
        if "skill-missed" in codes:
            yield "apart from the skills reported"
        if self.lost_restrictions:
            yield "apart from the restrictions reported"
        if self.has_unchecked_code:
            yield "if the edited code in v1-bridge holds"
        if codes & {"outside-paths", "held-back"}:
            yield "once every file is migrated"
