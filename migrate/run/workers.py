"""Runs tasks in other processes, a bounded number at a time, and gives the results in order."""

from __future__ import annotations

import gc
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from concurrent.futures import Future, ProcessPoolExecutor

    from ..plans import Plan
    from .tasks import Task

_BATCHES_AHEAD_PER_WORKER = 4
_LARGEST_BATCH = 16
"""A worker stands still while its results are fetched, so it gives several at once."""
_TASKS_WORTH_A_POOL = 8
_MOST_WORKERS_ON_WINDOWS = 61


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def worker_count(jobs: int | None, tasks: int) -> int:
    """With no number of `jobs`, all cores are used."""
    if tasks < _TASKS_WORTH_A_POOL:
        return 1
    count = min(jobs or cores(), tasks)
    if sys.platform == "win32":
        count = min(count, _MOST_WORKERS_ON_WINDOWS)
    return count


def _start_worker() -> None:
    """Leave Ctrl-C to the main process, and end with it, even if it is killed."""
    import multiprocessing
    import signal
    import threading
    from multiprocessing.reduction import ForkingPickler

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # A broken pool ends its workers with it.
    threading.Thread(target=watch, daemon=True).start()
    # Left to itself a path travels in parts, each of which is parsed again on arrival.
    ForkingPickler.register(type(Path()), lambda path: (Path, (str(path),)))
    gc.freeze()  # A collection would copy the memory that it shares with the main process.


def _run_all(batch: list[Task]) -> list[Plan]:
    return [task.run() for task in batch]


class Workers:
    """With a count of one, or where the system offers no process pool, tasks run in this process."""

    def __init__(self, count: int, tasks: int) -> None:
        """`tasks` is how many will be submitted."""
        self._count = count
        self._tasks_to_come = tasks
        self._pool = self._new_pool()
        self._batch: list[Task] = []
        self._queue: deque[tuple[list[Task], Future[list[Plan]] | None]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def submit(self, task: Task) -> None:
        self._batch.append(task)
        self._tasks_to_come -= 1
        # Batches shrink towards the end, so that all workers finish together.
        size = min(_LARGEST_BATCH, self._tasks_to_come // (self._count * _BATCHES_AHEAD_PER_WORKER))
        if not self._pool or len(self._batch) >= size:
            self._close_batch()

    def finished(self, *, wait: bool) -> Iterator[Plan]:
        """All plans if `wait`, or else as many as keeps the queue short."""
        ahead = 0
        if self._pool and not wait:
            ahead = self._count * _BATCHES_AHEAD_PER_WORKER
        elif self._batch:
            self._close_batch()
        while len(self._queue) > ahead:
            yield from self._next()

    def _close_batch(self) -> None:
        self._send(self._batch)
        self._batch = []

    def _send(self, batch: list[Task]) -> None:
        future = None
        if self._pool:
            with suppress(RuntimeError):  # The pool has broken, which `_next` mends.
                future = self._pool.submit(_run_all, batch)
        self._queue.append((batch, future))

    def _next(self) -> list[Plan]:
        batch, future = self._queue.popleft()
        if not self._pool:
            return _run_all(batch)
        if future and (plans := _result(future)):
            return plans
        # A worker died, perhaps for lack of memory.
        waiting = [other for other, _ in self._queue]
        self._queue.clear()
        self._restart()
        plans = [self._tried_alone(task) for task in batch]
        for other in waiting:
            self._send(other)
        return plans

    def _tried_alone(self, task: Task) -> Plan:
        """This shows whether the task is what made a worker die."""
        if not self._pool:
            return task.run()
        if plans := _result(self._pool.submit(_run_all, [task])):
            return plans[0]
        self._restart()
        return task.crashed("the death of its process")

    def _restart(self) -> None:
        self.__exit__()
        self._pool = self._new_pool()

    def _new_pool(self) -> ProcessPoolExecutor | None:
        if self._count == 1:
            return None
        from concurrent.futures import ProcessPoolExecutor

        try:
            return ProcessPoolExecutor(self._count, initializer=_start_worker)
        except (OSError, NotImplementedError):
            return None


def _result(future: Future[list[Plan]]) -> list[Plan] | None:
    from concurrent.futures import BrokenExecutor

    try:
        return future.result()
    except BrokenExecutor:
        return None
