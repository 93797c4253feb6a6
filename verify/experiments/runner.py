"""Run a plan's trials through joblib: here, in worker processes, or on a Dask cluster."""

import itertools
import signal
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from joblib import Parallel, delayed, parallel_config

from svmproblems import InputError, MissingExtraError
from svmproblems.datasets import Dataset
from verify.experiments import trials
from verify.experiments.journal import Journal
from verify.experiments.records import Measurement, TrialJob

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Results:
    """The measurements in the plan's order, of which `reused` came from the journal."""

    measurements: Mapping[TrialJob, Measurement]
    reused: int


def run(
    sets: Mapping[str, Dataset],
    plan: trials.TrialPlan,
    journal: Journal | None = None,
    *,
    fresh: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Results:
    """Every job of the plan on each set. `fresh` runs those in the journal again."""
    jobs = [job for dataset in sets.values() for job in plan.jobs(dataset)]
    done: dict[TrialJob, Measurement] = {}
    if journal and not fresh:
        for name, dataset in sets.items():
            done |= {
                job: kept for job, kept in journal.read(dataset).items() if job.dataset == name
            }
    waiting = [job for job in jobs if job not in done]
    batches = itertools.groupby(waiting, key=lambda job: (job.dataset, job.seed))
    tasks = [delayed(trials.measure)(sets[name], list(batch)) for (name, _), batch in batches]
    finished = reused = len(jobs) - len(waiting)
    with _backend(workers, scheduler):
        for found in Parallel(return_as="generator_unordered", batch_size=1)(tasks):
            name = next(iter(found)).dataset
            if journal:
                journal.write(sets[name], found)
            done |= found
            finished += len(found)
            progress(f"{finished:,} of {len(jobs):,} fits ({name})")
    return Results({job: done[job] for job in jobs}, reused)


@contextmanager
def _backend(workers: int, scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        with (
            parallel_config("loky", n_jobs=workers, initializer=_leave_ctrl_c_to_the_parent),
            warnings.catch_warnings(),
        ):
            # joblib replaces a worker that has grown, as one does on Skin. No trial is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise MissingExtraError("--scheduler", "dask") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {scheduler} has no workers") from None
        with parallel_config("dask", n_jobs=-1, client=client):
            yield


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
