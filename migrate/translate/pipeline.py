"""The sections of a translation, in the order in which they run."""

from collections.abc import Callable

from ..plugins import section as plugins
from . import agents, commands, duplicates, folders, identity, inclusions, legacy_config, settings
from .job import Job

# Files get their final paths first, because a mode that moves to `agents/` has to say that it is primary.
# `config.json` is merged away once each section has seen it as a layer of its own.
SECTIONS: tuple[Callable[[Job], None], ...] = (
    duplicates.translate,
    identity.translate,
    folders.translate,
    agents.translate,
    commands.translate,
    settings.translate,
    inclusions.translate,
    legacy_config.translate,
    plugins.translate,
)
