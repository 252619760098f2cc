"""The sources that each version reads from a start folder, lowest first, as the inventory orders them."""

from collections.abc import Collection, Sequence

from ..opencode.sources import Circumstance, Step, inventory, switched_on_by
from ..setups import Place, Setup, Source, once_for_each_setup

_V1_KINDS = ("config", "command", "agent", "mode")
_V2_KINDS = ("config", "agent", "mode", "command", "skill")
_ByPlace = dict[Place, list[Source]]


def v1_stack(setup: Setup, start: str) -> list[Source]:
    """The config files and definitions. Of two definitions with one id in one place, a single one counts."""
    return list(_v1_stack(setup, start))


def v2_stack(setup: Setup, start: str) -> list[Source]:
    return list(_v2_stack(setup, start))


@once_for_each_setup
def _v1_stack(setup: Setup, start: str) -> list[Source]:
    by_place = _by_place(setup, start)
    stack: list[Source] = []
    for step in _taken(inventory().v1, _circumstances(setup)):
        places = [place for place in by_place if place.kind in step.layers]
        for place in sorted(places, key=_depth, reverse=step.outer_wins):
            by_id = {}
            for source in _read_in(by_place[place], step, _V1_KINDS):
                by_id[source.kind, _v1_key(source)] = source
            stack += by_id.values()
    return stack


@once_for_each_setup
def _v2_stack(setup: Setup, start: str) -> list[Source]:
    by_place = _by_place(setup, start)
    stack: list[Source] = []
    for step in _taken(inventory().v2, _circumstances(setup)):
        places = [place for place in by_place if _layer_on_v2(place, setup) in step.layers]
        for place in sorted(places, key=_depth):
            stack += _read_in(by_place[place], step, _V2_KINDS)
    return stack


def in_v2_order(sources: Sequence[Source]) -> list[Source]:
    """As V2 would order them if it read them all. A layer that it does not have comes last."""
    steps = inventory().v2
    ranks = {layer: rank for rank, step in enumerate(steps) for layer in step.layers}

    def position(source: Source) -> tuple[int, tuple[int, bool, int], int, str]:
        rank = ranks.get(source.place.kind, len(steps))
        return rank, _depth(source.place), _V2_KINDS.index(source.kind), source.path

    return sorted(dict.fromkeys(sources), key=position)


def identity(source: Source) -> str:
    """What V1 calls a markdown definition: its `name`, or else the id that its path gives it."""
    name = source.document.root.value_at("name")
    if name is None:
        return source.name
    return str(name)


def same_ids(setup: Setup) -> dict[tuple[Place, str, str], list[Source]]:
    """The agent files that share a place, a kind and an id, in the order of their paths."""
    by_id: dict[tuple[Place, str, str], list[Source]] = {}
    for source in setup.sources:
        if source.kind in ("agent", "mode"):
            by_id.setdefault((source.place, source.kind, identity(source)), []).append(source)
    twins = {key: sources for key, sources in by_id.items() if len(sources) > 1}
    return {key: sorted(sources, key=lambda source: source.path) for key, sources in twins.items()}


def _v1_key(source: Source) -> str:
    if source.kind == "config":
        return source.path
    return identity(source)


def _circumstances(setup: Setup) -> set[Circumstance]:
    found = switched_on_by(setup.environment)
    if setup.profile:
        found.add("profile-is-set")
        if setup.profile.kind == "global":
            found.add("profile-is-global")
    return found


def _taken(steps: Sequence[Step], circumstances: Collection[Circumstance]) -> list[Step]:
    possible = [step for step in steps if step.unless not in circumstances]
    return [step for step in possible if step.when is None or step.when in circumstances]


def _by_place(setup: Setup, start: str) -> _ByPlace:
    by_place: _ByPlace = {}
    for source in setup.sources:
        if source.place.applies_at(start):
            by_place.setdefault(source.place, []).append(source)
    return by_place


def _layer_on_v2(place: Place, setup: Setup) -> str | None:
    """V2 reads the folder of OPENCODE_CONFIG_DIR first, and not again as whatever else it is."""
    if place == setup.profile:
        return "profile"
    if place.kind == "home" and not setup.below_home:
        return None
    return place.kind


def _depth(place: Place) -> tuple[int, bool, int]:
    return -place.height, place.start is not None, len(place.start or "")


def _read_in(sources: Sequence[Source], step: Step, all_kinds: tuple[str, ...]) -> list[Source]:
    """By kind, and then by path."""
    kinds = step.kinds or all_kinds
    read = [source for source in sources if source.kind in kinds]
    read = [source for source in read if (source.kind, source.name) != ("config", step.skips)]
    return sorted(read, key=lambda source: (kinds.index(source.kind), source.path))
