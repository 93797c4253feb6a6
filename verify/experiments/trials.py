"""Which jobs an experiment has, and how one is run and scored."""

import functools
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from algorithms import clock
from svmproblems import datasets
from svmproblems.datasets import Dataset, Split
from verify.experiments import baselines, label_noise, ours
from verify.experiments.records import Measurement, TrialJob

LARGE = 10_000
"""On a set of more rows, only the defaults get all their trials."""
TRIALS_ON_LARGE = 5

_METHODS = ours.METHODS | baselines.METHODS | label_noise.METHODS


@dataclass(frozen=True, kw_only=True)
class TrialPlan:
    """Trial t uses the seed `seed + t`. The defaults always run; `parts` names what else does."""

    trials: int
    zero_one_trials: int
    seed: int = 0
    parts: Collection[str] = ()

    def jobs(self, dataset: Dataset) -> Iterator[TrialJob]:
        def seeds(count: int, cut: bool = dataset.n_rows > LARGE) -> range:
            return range(self.seed, self.seed + (min(count, TRIALS_ON_LARGE) if cut else count))

        for seed in seeds(self.trials, cut=False):
            yield TrialJob(dataset.name, ours.DEFAULTS, seed)
        by_part = {"baselines": baselines.METHODS | ours.VARIANTS, "grid": ours.GRID}
        for part in filter(self.parts.__contains__, by_part):
            for seed in seeds(self.trials):
                yield from (TrialJob(dataset.name, method, seed) for method in by_part[part])
        if "zero-one" in self.parts:
            for seed in seeds(self.zero_one_trials):
                for flipped in label_noise.FLIPPED:
                    yield from (
                        TrialJob(dataset.name, m, seed, flipped) for m in label_noise.METHODS
                    )


def split_for(dataset: Dataset, seed: int, flipped: float | None = None) -> Split:
    if flipped is None:
        return datasets.split(dataset.standardised(), seed=seed)
    return label_noise.noisy_split(dataset, seed, flipped)


def measure(dataset: Dataset, jobs: Sequence[TrialJob]) -> dict[TrialJob, Measurement]:
    """Run jobs on one thread, so that their numbers do not depend on where they run."""
    split = functools.cache(functools.partial(split_for, dataset))
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # counted in the measurement instead
        return {job: _measure(job.method, split(job.seed, job.flipped)) for job in jobs}


def _measure(method: str, split: Split) -> Measurement:
    _warm_up(method)
    y = split.dataset.y.copy()
    y[split.unlabeled] = 0
    blind = replace(split, dataset=replace(split.dataset, y=y))
    started = clock.cpu()
    fit = _METHODS[method](blind)
    seconds = clock.cpu() - started
    error = split.error(np.where(fit.values > 0, 1.0, -1.0))
    assert error is not None
    return Measurement(100 * error, seconds, fit.nonzeros, fit.support_vectors, fit.converged)


@functools.cache
def _warm_up(method: str) -> None:
    """Keep the loading of libraries out of the times."""
    _METHODS[method](split_for(datasets.load("iris"), seed=0))
