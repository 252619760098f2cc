"""All that is proved about the rules of a migration that changes a file."""

from ..models.placeholders import uses_in
from .permissions import prove
from .restrictions import lost_restrictions
from .twins import twin_findings
from .verdicts import Migration, Verdict


def prove_change(migration: Migration) -> Verdict:
    """Raises NotProven."""
    verdict = _prove_decisions(migration)
    verdict.findings += list(twin_findings(migration, verdict, _prove_decisions))
    verdict.findings += lost_restrictions(migration)
    return verdict


def _prove_decisions(migration: Migration) -> Verdict:
    if not uses_in(migration.before) and not uses_in(migration.after):
        return prove(migration)
    from .placeholders import prove_for_all_values  # Few set-ups need it.

    return prove_for_all_values(migration)
