"""What a worker does between plans."""

import gc
import weakref

from ocmigrate.run import workers


class Setup:
    pass


class CachingTask:
    """Keeps its last result until the next run, as a cache of one entry does."""

    def __init__(self):
        self.made = weakref.WeakSet()

    def run(self):
        self.last = Setup()
        self.last.itself = self.last
        self.made.add(self.last)


def test_what_outlives_one_plan_does_not_pile_up(monkeypatch):
    monkeypatch.setattr(workers, "_PLANS_BETWEEN_FULL_COLLECTIONS", 100)
    task = CachingTask()
    gc.disable()
    try:
        for _ in range(350):
            workers._run_in_worker(task)
        assert len(task.made) <= 101
    finally:
        gc.enable()
