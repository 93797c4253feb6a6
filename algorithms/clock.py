"""The solvers' clocks, which stand still while Numba compiles a kernel or loads one.

A warm-up cannot do this: some kernels are reached only by large or unusual problems.
"""

import threading
import time
from collections.abc import Callable

from numba.core import event


class _PausingClock(event.Listener, threading.local):
    """Seconds from an arbitrary start. Each thread has its own."""

    def __init__(self, source: Callable[[], float]) -> None:
        self._source, self._depth, self._since, self._paused = source, 0, 0.0, 0.0

    def __call__(self) -> float:
        return self._source() - self._paused

    def on_start(self, _: event.Event) -> None:
        if self._depth == 0:  # the lock is taken again for each callee
            self._since = self._source()
        self._depth += 1

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._paused += self._source() - self._since


now = _PausingClock(time.perf_counter)
cpu = _PausingClock(time.thread_time)
event.register("numba:compiler_lock", now)
event.register("numba:compiler_lock", cpu)
