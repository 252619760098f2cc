"""What a report is told as a run goes on."""

from abc import ABC, abstractmethod

from ..outcomes import Outcome
from ..plans import Plan
from .tally import Tally
from .terminal import Terminal


class Report(ABC):
    def __init__(self, tally: Tally, terminal: Terminal) -> None:
        self.tally = tally
        self.terminal = terminal

    def begin(self) -> None:  # noqa: B027
        """Before the first project."""

    def planned(self, plan: Plan) -> None:  # noqa: B027
        """Before the plan is written, for a reader who is watching."""

    @abstractmethod
    def settled(self, outcome: Outcome) -> None:
        """After the plan was written, or not. The tally includes it."""

    @abstractmethod
    def finish(self) -> None: ...
