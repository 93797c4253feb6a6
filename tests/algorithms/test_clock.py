import time

import numba
import numpy as np
from numba.core import event

import algorithms
from algorithms import clock
from algorithms.newton import screening
from svmproblems import S3VMProblem, Status

DAY = 86_400


class SlowCompiler(event.Listener):
    """On its clock, each compilation takes a day."""

    days = 0

    def on_start(self, _):
        self.days += 1

    def on_end(self, _):
        pass

    def time(self):
        return time.perf_counter() + DAY * self.days


def test_a_kernel_that_only_large_problems_reach_compiles_off_the_clock(monkeypatch):
    X = np.random.default_rng(0).normal(size=(screening._FEWEST_ROWS, 2))
    problem = S3VMProblem(X[:200], np.sign(X[:200, 0]), X[200:])
    evaluate, uncached = screening._evaluate, numba.njit(lambda value: value)
    monkeypatch.setattr(screening, "_evaluate", lambda *given: uncached(evaluate(*given)))
    compiler = SlowCompiler()
    monkeypatch.setattr(clock.now, "_source", compiler.time)
    monkeypatch.setattr(clock.now, "_paused", 0.0)

    with event.install_listener("numba:compile", compiler):
        fit = algorithms.solve_s3vm(problem, time_limit=DAY / 2)
    assert uncached.signatures
    assert fit.status is Status.CONVERGED
    assert 0 < fit.start.seconds < fit.seconds < DAY / 2
