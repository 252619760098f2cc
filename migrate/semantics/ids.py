"""Rules that miss a skill or agent, because V1 knew it by its `name` and V2 knows it by its path."""

from collections.abc import Iterator

from ..setups import Setup, Source
from .calls import Calls, decide
from .compare import Difference, is_internal, is_wider, strictest
from .rules import Reading
from .v1 import identity

_CALLS = {"skill": Calls("skill", "skill"), "agent": Calls("task", "subagent")}


def missed_by_name(setup: Setup, before: Reading, after: Reading) -> Iterator[Difference]:
    """Rules for the `name` of a skill whose folder is called otherwise."""
    for source in _differing(setup):
        if source.kind == "skill":
            yield from _lifted(source, identity(source), source.name, before, after, setup.home)


def missed_by_path(old: Setup, new: Setup, before: Reading, after: Reading) -> Iterator[Difference]:
    """Native rules for the path of a definition that is renamed."""
    kept = {(source.path, identity(source)) for source in _differing(new)}
    for source in _differing(old):
        if (source.path, identity(source)) not in kept and not source.personal:
            lifted = _lifted(source, source.name, identity(source), before, after, old.home)
            yield from (difference for difference in lifted if difference.before.native)


def _differing(setup: Setup) -> list[Source]:
    return [source for source in setup.sources if source.kind in _CALLS and identity(source) != source.name]


def _lifted(
    source: Source, was: str, now: str, before: Reading, after: Reading, home: str
) -> Iterator[Difference]:
    calls = _CALLS[source.kind]
    for name, agent in before.agents.items():
        if name in after.agents and not is_internal(name):
            old, new = strictest(agent, calls, was, home), decide(after.agents[name].blocks, calls, now, home)
            if is_wider(old.effect, new.effect):
                yield Difference(name, calls, now, old, new)
