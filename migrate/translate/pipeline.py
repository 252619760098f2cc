"""The sections of a translation, in the order in which they run."""

from collections.abc import Callable

from . import duplicates, settings
from .job import Job

SECTIONS: tuple[Callable[[Job], None], ...] = (duplicates.translate, settings.translate)
