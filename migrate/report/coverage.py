"""The lines that say what was read, and what stayed outside the proof."""

from collections.abc import Iterator

from ..plans import Plan
from .escaping import printable

_READERS = {
    (True, True): "",
    (True, False): ", V1 only",
    (False, True): ", V2 only",
    (False, False): ", neither version",
}
_MOST_PATHS = 3


def coverage_in_full(plan: Plan) -> Iterator[str]:
    if plan.sources:
        yield "Read:"
    for record in plan.sources:
        readers = _READERS[record.read_by_v1, record.read_by_v2]
        yield f"  {printable(record.path)} ({record.layer}{readers})"
    if plan.unproved:
        yield "Outside the proof:"
    for item in plan.unproved:
        if item.path:
            yield printable(f"  {item.path}: {item.what}")
        else:
            yield f"  {item.what}"


def coverage_in_brief(plan: Plan) -> str:
    """Only what is known to be there, and has no finding of its own. Empty if there is nothing."""
    parts = []
    if folders := _paths_left_out(plan, "folder-inside"):
        parts.append(
            f"OpenCode started in {folders}, where V2 reads this project too (-r covers repositories)"
        )
    if files := _paths_left_out(plan, "broken"):
        parts.append(f"{files}, which cannot be read (see --global)")
    if any(item.reason == "personal" and item.path for item in plan.unproved):
        parts.append("your own settings (--no-global)")
    if not parts:
        return ""
    return f"{'; '.join(parts)}."


def _paths_left_out(plan: Plan, reason: str) -> str:
    paths = [item.path for item in plan.unproved if item.reason == reason and item.path]
    shown = ", ".join(paths[:_MOST_PATHS])
    if len(paths) > _MOST_PATHS:
        shown += f" and {len(paths) - _MOST_PATHS} more"
    return shown
