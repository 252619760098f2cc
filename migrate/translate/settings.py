"""Every section of the configuration apart from permissions, agents, commands and plugins."""

from . import (
    environment,
    general,
    instructions,
    mcp,
    model_refs,
    overridden,
    provider_lists,
    providers,
    sampling,
    terminal,
    todo,
)
from .job import Job

# `overridden` reads V1's keys, so it goes first. `general` removes the `experimental` that those before it
# have emptied. Variants are checked against the converted providers, and before `sampling` adds any.
_SECTIONS = (
    overridden,
    provider_lists,
    providers,
    mcp,
    general,
    model_refs,
    sampling,
    instructions,
    todo,
    terminal,
    environment,
)


def translate(job: Job) -> None:
    for section in _SECTIONS:
        section.translate(job)
