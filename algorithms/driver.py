"""The one loop that owns limits, stopping and traces, for every iterative method."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol

from algorithms import clock
from svmproblems import InputError, Status
from svmproblems.traces import State, Transition

Progress = Callable[[int], None]
"""Called now and then with the number of iterations done."""


class Iteration(Protocol[State]):
    """An iteration, and the test that is applied to it after every `stride` iterations."""

    @property
    def stride(self) -> int: ...

    def advance(self, state: State, iterations: int, /) -> State:
        """The state after so many more iterations. If it is traced, `state` must stay as it was."""

    def review(self, state: State, iteration: int, /) -> tuple[State, Status | None]:
        """The state to go on from (σ may have changed), and the reason to stop, if any."""


@dataclass(frozen=True, eq=False)
class Run(Generic[State]):
    state: State
    status: Status
    iterations: int
    trace: tuple[Transition[State], ...]


def sampled_after(iteration: int) -> int:
    """The next iteration in a sampled trace: 1, 2, 3, then the powers of 3."""
    sample = 1
    while sample <= iteration:
        sample = sample + 1 if sample < 3 else 3 * sample
    return sample


def drive(
    method: Iteration[State],
    state: State,
    *,
    max_iterations: int,
    time_limit: float | None = None,
    trace: bool = False,
    progress: Progress | None = None,
) -> Run[State]:
    """Iterate until the method stops or a limit is reached. Tracing changes no number."""
    if max_iterations < 1:
        raise InputError(f"the iteration limit must be at least 1, not {max_iterations}")
    started = clock.now()
    transitions: list[Transition[State]] = []
    done, status = 0, None
    while status is None:
        review_at = min(done + method.stride, max_iterations)
        while trace and (sample := sampled_after(done)) <= review_at:
            before = method.advance(state, sample - 1 - done) if sample - 1 > done else state
            state, done = method.advance(before, 1), sample
            transitions.append(Transition(sample, before, state))
        if done < review_at:
            state, done = method.advance(state, review_at - done), review_at
        state, status = method.review(state, done)
        if progress is not None:
            progress(done)
        if status is None and done == max_iterations:
            status = Status.ITERATION_LIMIT
        if status is None and time_limit is not None and clock.now() - started > time_limit:
            status = Status.TIME_LIMIT
    return Run(state, status, done, tuple(transitions))


def transitions(method: Iteration[State], state: State) -> Iterator[Transition[State]]:
    """The same iterations as `drive`, one at a time, until the method stops."""
    done, status = 0, None
    while status is None:
        before, state, done = state, method.advance(state, 1), done + 1
        yield Transition(done, before, state)
        if done % method.stride == 0:
            state, status = method.review(state, done)
