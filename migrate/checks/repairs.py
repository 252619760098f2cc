"""Checks a repaired header against the file as it was. Shares nothing with the code that repairs."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..models import v1
from ..models.baseline import read_baseline
from ..setups import Setup, Source
from .compare import Comparer, kinds_of_call

_HEADER = re.compile(r"(?s)(.*?\n)---(.*)")
_WORD = re.compile(r"\w+")


def is_faithful(setup: Setup, repaired: Source, *, is_bounded: bool) -> bool:
    """A bounded agent may do no more than it could without its header. `setup` lacks the file."""
    return _keeps_text(repaired) and not (is_bounded and _widens(setup, repaired))


def _keeps_text(repaired: Source) -> bool:
    """The body stays, and each word of the header is in the new one or in the account of the repair."""
    assert repaired.repair
    old, new = _HEADER.fullmatch(repaired.repair.original), _HEADER.fullmatch(repaired.text)
    if old is None or new is None or old[2] != new[2]:
        return False
    kept = " ".join([new[1], *repaired.repair.readings]).lower()
    return set(_WORD.findall(old[1].lower())) <= set(_WORD.findall(kept))


def without_header(setup: Setup, source: Source) -> Iterator[tuple[Setup, str, str]]:
    """Each way in which an agent's file applies, read as empty: a set-up, a start folder and the agent."""
    name = v1.identity(source)
    empty = replace(source, name=name, text="", repair=None)
    for view in dict.fromkeys((setup.without_personal(), setup)):
        for start in setup.starts:
            if source.place.applies_at(start):
                yield replace(view, sources=(*view.sources, empty)), start, name


def _widens(setup: Setup, repaired: Source) -> bool:
    for headerless, start, name in without_header(setup, repaired):
        before = read_baseline(headerless, start)
        after = read_baseline(replace(headerless, sources=(*headerless.sources[:-1], repaired)), start)
        if name not in after.agents:
            continue
        if name not in before.agents:
            return True
        old = replace(before.agents[name], spawned=())
        kinds = list(dict.fromkeys(kinds_of_call(before, after) + kinds_of_call(after)))
        if any(found.wider for found in Comparer(kinds, setup.home).differences(old, after.agents[name])):
            return True
    return False
