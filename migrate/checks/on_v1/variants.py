"""How V1 may read two sets of files: with either of two twins, and with any value of a placeholder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...models.placeholders import uses_in, with_files_anchored, with_values
from ...models.stacks import same_ids
from ...setups import Setup, Source
from ...syntax.tree import ParseError
from ..values import ValueChooser

_MOST_CHOICES = 1500
_Sides = tuple[Setup, Setup]


def further_variants(before: Setup, after: Setup) -> Iterator[_Sides]:
    """Apart from the files as they are written. Most set-ups have none."""
    yield from _for_all_values(before, after)
    for old, new in _with_other_twins(before, after):
        yield old, new
        yield from _for_all_values(old, new)


def _with_other_twins(before: Setup, after: Setup) -> Iterator[_Sides]:
    """Of two files with one id in one place, V1 keeps either by chance. The models keep the last."""
    new_twins = same_ids(after)
    for key, twins in same_ids(before).items():
        for at in range(len(twins) - 1):
            edited = new_twins.get(key, [])
            if len(edited) == len(twins):
                yield _with_only(at, twins, before), _with_only(at, edited, after)
            else:
                yield _with_only(at, twins, before), after


def _with_only(at: int, twins: Sequence[Source], setup: Setup) -> Setup:
    sources = [source for source in setup.sources if source is twins[at] or source not in twins]
    return replace(setup, sources=tuple(sources))


def _for_all_values(before: Setup, after: Setup) -> Iterator[_Sides]:
    """With the values that stand for all that the placeholders in rules could have."""
    before, after = with_files_anchored(before), with_files_anchored(after)
    uses = list(uses_in(before))
    if not uses:
        return
    chooser = ValueChooser(before, uses)
    choices = {frozenset(choice.items()): choice for choice in chooser.choices()}
    if len(choices) > _MOST_CHOICES:
        return  # The proof of V2's half stops the write.
    for choice in choices.values():
        values = chooser.ordinary | choice
        try:
            filled = with_values(before, values), with_values(after, values)
            [source.document for setup in filled for source in setup.sources]
        except ParseError:
            return  # So it does here.
        yield filled
