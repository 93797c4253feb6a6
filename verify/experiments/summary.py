"""Means and standard errors over the trials."""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from verify.experiments import ours
from verify.experiments.records import Measurement, TrialJob

BEST_OF_GRID = "best of a grid, chosen on the scored rows"


@dataclass(frozen=True, kw_only=True)
class Summary:
    """One method on one set. The standard error is over the splits, and None for one trial."""

    trials: int
    error: float
    standard_error: float | None
    seconds: float
    nonzeros: float | None
    support_vectors: float | None
    not_converged: int
    setting: str = ""

    @classmethod
    def of(cls, found: Sequence[Measurement], setting: str = "") -> Self:
        errors, seconds, nonzeros, support_vectors, converged = zip(*found, strict=True)
        count = len(found)
        return cls(
            trials=count,
            error=statistics.fmean(errors),
            standard_error=statistics.stdev(errors) / math.sqrt(count) if count > 1 else None,
            seconds=statistics.fmean(seconds),
            nonzeros=None if None in nonzeros else statistics.fmean(nonzeros),
            support_vectors=None if None in support_vectors else statistics.fmean(support_vectors),
            not_converged=converged.count(False),
            setting=setting,
        )


Summaries = Mapping[tuple[str, str, float | None], Summary]
"""By set, method and flipped share."""


def summarise(measurements: Mapping[TrialJob, Measurement]) -> Summaries:
    """Each method's summary, with the grid's settings replaced by each set's best one."""
    groups: dict[tuple[str, str, float | None], list[Measurement]] = defaultdict(list)
    for job, found in measurements.items():
        groups[job.dataset, job.method, job.flipped].append(found)
    summaries = {key: Summary.of(found) for key, found in groups.items() if key[1] not in ours.GRID}
    for name in dict.fromkeys(name for name, method, _ in groups if method in ours.GRID):
        count = len(groups[name, next(iter(ours.GRID)), None])
        rivals = (
            Summary.of(groups[name, method, None][:count], method)
            for method in (ours.DEFAULTS, *ours.GRID)
        )
        summaries[name, BEST_OF_GRID, None] = min(rivals, key=lambda summary: summary.error)
    return summaries
