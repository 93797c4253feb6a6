"""Which subgradient to try next at a tie.

w is critical if no point beats it under some one subgradient, and it is not if one point beats it
under all of them. That is a zero-sum game, played here on the subgradients and rivals met so far.
"""

import numpy as np

from svmproblems import Subproblem
from svmproblems.validation import Array
from verify.certificates.s3vm import enclose_subproblem
from verify.certificates.subgradients import Subdifferential


class TieGame:
    def __init__(self, at_w: Subdifferential, tolerance: float) -> None:
        self.at_w, self.tolerance = at_w, tolerance
        self.subgradients: list[Subproblem] = []
        self.rivals: list[Array] = []
        self._own: list[float] = []
        self._gains: dict[tuple[int, int], float] = {}

    def always_beats(self, rival: Array) -> bool:
        """Whether the rival wins even under its least favourable subgradient. Both are kept."""
        hardest = self.at_w.least_favourable_to(rival, 1 + self.tolerance)
        ours, theirs = (enclose_subproblem(hardest, x) for x in (self.at_w.w, rival))
        self.rivals.append(rival)
        self.subgradients.append(hardest)
        self._own.append(ours.value)
        return ours.excess_over(theirs) > self.tolerance

    def mixtures(self) -> tuple[Subproblem, Array] | None:
        """The safest mixture of the subgradients so far, and the strongest one of the rivals."""
        from scipy.optimize import linprog  # slow to import, and few audits meet a tie

        count = len(self.rivals)
        gains = np.array([[self._gain(s, r) for s in range(count)] for r in range(count)])
        if not np.isfinite(gains).all():
            return None
        game = linprog(
            np.append(np.zeros(count), 1.0),
            A_ub=np.column_stack([gains / (np.abs(gains).max() or 1.0), -np.ones(count)]),
            b_ub=np.zeros(count),
            A_eq=[np.append(np.ones(count), 0.0)],
            b_eq=[1.0],
            bounds=[(0, 1)] * count + [(None, None)],
        )
        if not game.success:
            return None
        w_bar = game.x[:-1] @ np.array([each.w_bar for each in self.subgradients])
        eta_bar = game.x[:-1] @ np.array([each.eta_bar for each in self.subgradients])
        rival = -game.ineqlin.marginals @ np.array(self.rivals, dtype=float)
        return self.at_w.nearest(w_bar, eta_bar), rival

    def _gain(self, subgradient: int, rival: int) -> float:
        if (subgradient, rival) not in self._gains:
            theirs = enclose_subproblem(self.subgradients[subgradient], self.rivals[rival])
            self._gains[subgradient, rival] = (
                self._own[subgradient] - (1 + self.tolerance) * theirs.value
            )
        return self._gains[subgradient, rival]
