"""The best ways to select items by score, when their count is bounded and some scores tie."""

import numpy as np
from numpy.typing import NDArray

from svmproblems.validation import Array


def best_selection(score: Array, least: int, most: int) -> Array:
    """1 for each positive score and 0 for the others, with the threshold moved to fit the count."""
    chosen = np.zeros(len(score))
    chosen[np.argsort(-score, kind="stable")[: np.clip((score > 0).sum(), least, most)]] = 1.0
    return chosen


def _ranked(scores: Array) -> Array:
    """With these two sentinels, entry k is the k-th highest score, counting from 1."""
    return np.concatenate([[np.inf], -np.sort(-scores), [-np.inf]])


class Selections:
    """The shares t with low <= t <= high and least <= Σt <= most: all mixtures of best selections.

    Each score may be anything between its `lowest` and its `highest`.
    """

    def __init__(self, lowest: Array, highest: Array, least: int, most: int) -> None:
        counts = np.clip([(lowest > 0).sum(), (highest >= 0).sum()], least, most)
        self.least, self.most = counts.tolist()
        self.low = (lowest > _ranked(highest)[self.least + 1]).astype(float)
        self.high = (highest >= _ranked(lowest)[self.most]).astype(float)
        self.tied = self.low < self.high

    def nearest(self, t: Array, first: NDArray[np.bool_]) -> Array:
        """Shares close to these, and equal to them if they are permitted.

        Where the count falls short, the items in `first` rise before any other does.
        """
        t = np.clip(t, self.low, self.high)
        for movable in (first & (t.sum() < self.least), True):
            surplus = t.sum() - np.clip(t.sum(), self.least, self.most)
            room = movable * (t - (self.low if surplus > 0 else self.high))
            if surplus and room.any():
                t -= room * min(1.0, surplus / room.sum())
        return t.clip(0, 1)

    def favoured_by(self, gain: Array) -> Array:
        """The one that gains most."""
        forced = np.select([self.low == 1, self.high == 0], [np.inf, -np.inf], gain)
        return best_selection(forced, self.least, self.most)
