"""What a solver or a judge needs to know of one convex step, whichever model it came from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from svmproblems.terms import Loss
from svmproblems.validation import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class ConvexStep:
    """½ w'Gw + Σ slope_j |w_j| − w̄'w + Σ cost_k loss(sign_k · f(x_row_k)).

    The losses are stacked like the paper's slacks: ξ for the labeled rows, then η and γ for the
    unlabeled ones. Many cost nothing.
    """

    row: NDArray[np.intp]
    sign: Array
    cost: Array
    loss: Loss
    slope: Array
    w_bar: Array
