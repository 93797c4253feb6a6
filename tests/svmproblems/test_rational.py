import math
import sys
from fractions import Fraction

import numpy as np
from flint import fmpq

from svmproblems import rational


def test_doubles_survive_the_round_trip():
    values = np.array([0.1, -1e308, 5e-324, 0.0])
    assert rational.rounded(rational.exact(values)).tolist() == values.tolist()
    assert rational.fractions(rational.exact(values)).tolist() == list(map(Fraction, values))


def test_directed_rounding_encloses_even_beyond_the_range_of_doubles():
    third = fmpq(1, 3)
    assert rational.round_down(third) < Fraction(1, 3) < rational.round_up(third)
    assert rational.round_down(fmpq(1, 2)) == rational.round_up(fmpq(1, 2)) == 0.5
    huge = fmpq(10) ** 400
    assert (rational.round_down(huge), rational.round_up(huge)) == (sys.float_info.max, math.inf)
    assert (rational.round_down(1 / huge), rational.round_up(1 / huge)) == (0, 5e-324)


def test_rank_and_solve_see_the_last_bit():
    singular = rational.exact([[1.0, 2], [2, 4]])
    nearly = rational.exact([[1.0, 2], [2, math.nextafter(4, 5)]])
    assert (rational.rank(singular), rational.rank(nearly)) == (1, 2)
    assert rational.solve(singular, rational.exact([1, 3])) is None
    for matrix, right in [(singular, [1, 2]), (nearly, [1, 3]), (0 * singular, [0, 0])]:
        x = rational.solve(matrix, rational.exact(right))
        assert rational.product(matrix, x[:, None]).ravel().tolist() == right
