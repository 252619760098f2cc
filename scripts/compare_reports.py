"""Whether the user was told of a difference that the real programs show."""

from collections.abc import Sequence

from ocmigrate import Finding

from .compare_judge import Changed


def reports_decision(findings: Sequence[Finding], change: Changed) -> str | None:
    return None


def reports_definition(findings: Sequence[Finding], kind: str, name: str) -> bool:
    return False
