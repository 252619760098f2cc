"""`compaction.prune`, with which V1 cleared old tool results. V2 has no such step."""

from ...syntax.tree import Entry
from ..fields import shown
from ..generated.asking import is_kept, try_to_keep
from ..job import Draft, Job

_BEHAVIOUR = "prune-results"


def translate(job: Job) -> None:
    """What is left to the field table is set aside there."""
    by_start = {start: _switches(job, start) for start in sorted(job.setup.starts)}
    for start, switches in by_start.items():
        own = [(draft, entry) for draft, entry in switches if draft.source.place.start == start]
        if not own:
            continue
        draft, entry = [switch for switch in switches if not switch[0].personal][-1]
        if not isinstance(entry.value, bool):
            continue
        is_on_below = any(other.value is True for holder, other in switches if (holder, other) not in own)
        is_needed = entry.value or is_on_below or is_kept(job, _BEHAVIOUR, start)
        if is_needed and not try_to_keep(job, _BEHAVIOUR, own[-1][0], {"prune": entry.value}):
            continue
        for holder, switch in own:
            if switch is not entry:
                job.set_aside("overridden", holder, switch, why=f"{draft.source.path} won in V1.")
            elif is_needed:
                detail = f"{shown(switch)} moves to v1-bridge/behaviours/behaviours.json."
                job.report("pruning-kept", holder, switch, detail)
                switch.retire()


def _switches(job: Job, start: str) -> list[tuple[Draft, Entry]]:
    """Lowest first."""
    stack = job.v1_stack(start, "config")
    return [(draft, entry) for draft in stack if (entry := draft.root.entry_at("compaction", "prune"))]
