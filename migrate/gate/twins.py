"""Of two files with one id in one place, V1 keeps either by chance. The result must be wider than neither."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ..findings import Finding
from ..models.stacks import same_ids
from ..setups import Source
from .verdicts import Migration, Verdict

_ADVICE = "Nothing is written. Delete the file that you do not want, and run again."


def twin_findings(
    migration: Migration, verdict: Verdict, prove: Callable[[Migration], Verdict]
) -> Iterator[Finding]:
    """What differs from V1 whenever it read another file than the one that `verdict` is about."""
    known = {decision for finding in verdict.findings for decision in finding.data.decisions}
    for twins in _twins(migration):
        for kept in twins[:-1]:
            sources = [source for source in migration.before.sources if source is kept or source not in twins]
            before = replace(migration.before, sources=tuple(sources))
            for finding in prove(replace(migration, before=before)).findings:
                is_new_stop = finding.kind.stops and finding not in verdict.findings
                is_new = is_new_stop or not known.issuperset(finding.data.decisions)
                if is_new and finding.code != "wider-than-today":
                    yield _when_read(kept, finding)


def _twins(migration: Migration) -> Iterator[list[Source]]:
    """In the order of their paths. Those that stay as they are were written for V2, which merges them."""
    for twins in same_ids(migration.before).values():
        if len({source.text for source in twins}) < 2:
            continue
        is_migrated = migration.keeps_v1 or any(source not in migration.after.sources for source in twins)
        is_v1_context = twins[0].personal and migration.first
        if is_migrated or is_v1_context:
            yield twins


def _when_read(kept: Source, finding: Finding) -> Finding:
    advice = finding.advice
    if finding.kind.stops:
        advice = _ADVICE
    return replace(finding, detail=f"Whenever V1 read {kept.path}: {finding.detail}", advice=advice)
