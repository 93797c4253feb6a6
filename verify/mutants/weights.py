"""Wrong weights in (18). The diagnosis knows none of them: it must fit them to the answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from verify import suite
from verify.diagnosis.lifted import Lifted
from verify.mutants.bugs import Bug


def _bug(
    key: str,
    name: str,
    place: str,
    printed: str,
    correct: str,
    factors: Callable[[Any], Any],
    **more: Any,
) -> Bug:
    def solved(m: Lifted) -> Lifted:
        given = factors(m.problem)
        changes = {
            field: given[term] * getattr(m, field) for term in given for field in _FIELDS[term]
        }
        return replace(m, **changes)

    bug = Bug(
        key=key,
        name=name,
        place=place,
        printed=printed,
        correct=correct,
        variants=(solved,),
        **more,
    )
    posed: Any = suite.case(bug.case).problem
    return replace(bug, fits={"": factors(posed.problem)})


_FIELDS = {"G": ["G"], "λ1": ["slope"], "w_bar": ["w_bar"], "C2": ["eta_bar", "gamma_bar"]}

BUGS = (
    _bug(
        "g-by-labeled-count",
        "G scaled by the labeled count",
        "G",
        "G has the factor 1/l",
        "G has the factor 1/n, with n counting all rows",
        lambda p: {"G": p.n_rows / p.n_labeled},
        misprint=True,
    ),
    _bug(
        "g-not-averaged",
        "G summed, not averaged",
        "G",
        "G is a sum over the rows",
        "G has the factor 1/n",
        lambda p: {"G": p.n_rows},
    ),
    _bug("g-without-half", "w'Gw without its ½", "(18)", "w'Gw", "½ w'Gw", lambda p: {"G": 2}),
    _bug(
        "lam-for-lam1",
        "λ for λ1",
        "(18)",
        "λ‖w‖₁",
        "λ1‖w‖₁",
        lambda p: {"λ1": p.lam / p.lam1},
        case="subproblem_lam_above_lam1",
    ),
    _bug("w-bar-sign", "the sign of w_bar", "(18)", "+⟨w̄, w⟩", "−⟨w̄, w⟩", lambda p: {"w_bar": -1}),
    _bug(
        "w-bar-missing", "w_bar left out", "(18)", "no −⟨w̄, w⟩", "−⟨w̄, w⟩", lambda p: {"w_bar": 0}
    ),
    _bug(
        "unlabeled-ignored",
        "the unlabeled rows' hinges left out",
        "(18)",
        "no η̄ and γ̄",
        "(18) has −⟨η̄, η⟩ − ⟨γ̄, γ⟩",
        lambda p: {"C2": 0},
    ),
)
