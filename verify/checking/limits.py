"""What the iterates of w alone show: the gap by iterate, and whether the run has come to rest."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from svmproblems.exchange import Case
from svmproblems.validation import Array
from verify.audits.slips import Slip
from verify.audits.verdicts import Audit, Verdict
from verify.certificates import s3vm, zero_one

_OBJECTIVES: dict[str, Callable[[Any, Array], float]] = {
    "subproblem": s3vm.subproblem_objective,
    "s3vm": s3vm.objective,
    "l01": zero_one.objective,
}
_SHOWN, _MOST_READ, _FEWEST = 8, 400, 8
# Shares of the gap that the run's remaining moves would close.
_AT_REST, _ON_ITS_WAY = 0.05, 0.5
_FALL = 0.8


class RunOfIterates:
    """A run's iterates, beside the audit of its answer."""

    def __init__(self, case: Case, path: Mapping[int, Array], judged: Audit) -> None:
        model, problem, numbers, iterates = case.model, case.problem, [*path], [*path.values()]
        count = len(iterates)
        shown = np.unique(np.geomspace(1, count, _SHOWN).round().astype(int) - 1)
        even = np.unique(np.linspace(0, count - 1, _MOST_READ).round().astype(int))
        with np.errstate(all="ignore"):
            value = {k: _OBJECTIVES[model](problem, iterates[k]) for k in {*shown, *even}}
        self._shown = {numbers[k]: value[k] for k in shown}
        self._values = np.array([value[k] for k in even])
        self._last, self._judged = iterates[-1], judged
        self._bound = judged.lower_bound if model == "subproblem" else None
        rival = judged.better_point
        self._best = None if rival is None else _OBJECTIVES[model](problem, np.array(rival, float))

    @property
    def note(self) -> str:
        if not (bound := self._bound):
            listed = ", ".join(f"{k:,}: {value:.6g}" for k, value in self._shown.items())
            return f"Objective by iterate: {listed}."
        listed = ", ".join(f"{k:,}: {value / bound - 1:.1e}" for k, value in self._shown.items())
        return f"Certified relative gap by iterate: {listed}."

    def slip(self, w: Array) -> Slip | None:
        """If the answer failed and is the last iterate, and the run's end speaks clearly."""
        values = self._values
        usable = len(values) >= _FEWEST and np.isfinite(values).all() and self._best is not None
        if not usable or self._judged.verdict is not Verdict.FAIL or not np.allclose(w, self._last):
            return None
        gap, half = values[-1] - (self._best or 0.0), len(values) // 2
        left = [_still_to_move(values[start:]) for start in (half, half + half // 2 - 1)]
        if max(left) < _AT_REST * gap:
            evidence = (
                f"The objective has come to rest {gap:.2g} above a better point, and at the run's "
                f"own rate it would move by only {max(left):.1g} more. Running longer will not "
                "help, unless the steps have shrunk too fast."
            )
            return Slip("wrong-limit", "convergence to the wrong point", evidence)
        # An ADMM's gap swings, so its peaks are compared.
        peaks = [part.max() - (self._best or 0.0) for part in np.array_split(values, 4)[1:]]
        earlier, later = peaks[1:]
        on_its_way = later < _FALL * earlier or min(left) > _ON_ITS_WAY * gap
        if self._bound and later < earlier < peaks[0] and on_its_way:
            evidence = (
                f"The objective is {gap:.2g} above the optimum and still falls: its peak in the "
                f"last quarter of the run is {later / earlier:.2g} times that in the third. Run it "
                "longer: only then can its limit be judged."
            )
            return Slip("stopped-early", "slow convergence", evidence)
        return None


def _still_to_move(values: Array) -> float:
    """If the range of each half keeps shrinking by the same factor."""
    middle = (len(values) - 1) // 2
    earlier, later = np.ptp(values[-2 * middle - 1 : -middle]), np.ptp(values[-middle - 1 :])
    if later <= 1e-12 * abs(values[-1]):
        return float(later)
    return float(later**2 / (earlier - later)) if later < earlier else np.inf
