"""Right answers that differ from the reference's. A judge that fails one of them is broken."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import cvxmodels
from svmproblems.exchange import Answer, Case
from svmproblems.zero_one_records import ROWS
from verify import suite
from verify.certificates.starts import suggested_start
from verify.checking.findings import Finding
from verify.checking.judge import Judge
from verify.diagnosis.updates import dca
from verify.matrices import paper_matrices
from verify.mutants import trials
from verify.mutants.answers import run_sgs_admm


@dataclass(frozen=True, eq=False)
class Control:
    """A case of the suite, by name, and how to answer it."""

    name: str
    case: str
    answer: Callable[[Any], Answer] = trials.reference_answer

    def run(self) -> Finding:
        case = suite.case(self.case)
        case = replace(case, matrices=paper_matrices(case.problem))
        return Judge().check(case, self.answer(case))


def _reference(solver: str) -> Callable[[Any], Answer]:
    def solve(case: Any) -> Answer:
        solved = cvxmodels.solve_subproblem(case.problem, solver)
        return Answer(solved.w, solved.mu)

    return solve


def _ours(method: str, **options: Any) -> Callable[[Any], Answer]:
    def solve(case: Any) -> Answer:
        import algorithms

        solved = algorithms.solve_subproblem(case.problem, method, **options)
        return Answer(solved.w, solved.mu, solved.trace)

    return solve


def _our_dca(case: Any) -> Answer:
    import algorithms

    solved = algorithms.solve_s3vm(case.problem)
    return Answer(solved.w, trace=solved.trace)


def _our_zero_one(case: Any) -> Answer:
    import algorithms

    solved = algorithms.solve_zero_one(case.problem, trace=True)
    return Answer(solved.coefficients, solved.rho, solved.admm.trace if solved.admm else (), "rho")


def _other_intercept(case: Case) -> Answer:
    w = trials.reference_answer(case).coefficients
    assert w is not None
    return Answer(np.append(w[:-1], w[-1] / 3))


def _other_multipliers(case: Any) -> Answer:
    """Of a row and its copy, the first takes all that it can."""
    right, problem = trials.reference_answer(case), case.problem.problem
    assert right.multipliers is not None
    first, copy, rest = np.split(right.multipliers, [problem.n_labeled // 2, problem.n_labeled])
    taken = np.minimum(first + copy, problem.c1)
    return replace(right, multipliers=np.concatenate([taken, first + copy - taken, rest]))


def _other_column(case: Case) -> Answer:
    """Each weight goes to the second of its two equal columns."""
    right = trials.reference_answer(case)
    assert right.coefficients is not None
    both = right.coefficients[:-1].reshape(2, -1).sum(axis=0)
    return replace(right, coefficients=np.concatenate([0 * both, both, right.coefficients[-1:]]))


def _other_slacks(case: Any) -> Answer:
    """The slacks that cost nothing start at 1000, with r to match, and stay there."""
    sub = case.problem
    eta, gamma = 1000.0 * (sub.eta_bar == 0), 1000.0 * (sub.gamma_bar == 0)
    return run_sgs_admm(case, 2500, {}, 30, eta=eta, r2=eta, gamma=gamma, r3=gamma)


def _other_tie_break(case: Any) -> Answer:
    """From w = 0 every row is tied. Each is split, in its own proportion, between both sides."""
    shares = np.linspace(0, 1, case.problem.n_unlabeled)

    def eta_bar(problem: Any, old: Any, new: Any) -> Any:
        return dca.FORMULAS["eta_bar"](problem, old, new) if new.w.any() else -problem.c2 * shares

    return Answer(None, trace=trials.trace(case, {"eta_bar": eta_bar}, from_zero=True))


def _unchanged(**start: Any) -> Callable[[Case], Answer]:
    return lambda case: Answer(None, trace=trials.trace(case, {}, **start))


def _from_suggested_start(case: Any) -> Answer:
    return _unchanged(**suggested_start(case.problem, case.sigma))(case)


def _twelve_digits(case: Case) -> Answer:
    w = trials.reference_answer(case).coefficients
    assert w is not None
    return Answer(np.array([float(f"{value:.12g}") for value in w]))


CONTROLS = (
    Control("another solver: Clarabel, with a singular G", "subproblem_singular_g"),
    Control("another solver: OSQP", "subproblem_easy", _reference("OSQP")),
    Control("another solver: SCS", "subproblem_wide", _reference("SCS")),
    Control("another solver: our fast one", "subproblem_bad_scaling", _ours("newton")),
    Control("our sGS-ADMM, with σ adapting", "subproblem_ties", _ours("sgs_admm", trace=True)),
    Control("our DCA", "s3vm_moving_rows", _our_dca),
    Control("our L0/1 solver, with σ rising", "l01_ties", _our_zero_one),
    Control("another local minimiser, from the ramp", "l01_ties"),
    Control("another intercept", "subproblem_non_unique_c", _other_intercept),
    Control("other multipliers", "subproblem_duplicate_rows", _other_multipliers),
    Control("other slacks", "subproblem_small_sigma", _other_slacks),
    Control("another tie-break in DCA", "s3vm_moving_rows", _other_tie_break),
    Control("the other of two equal columns", "l01_duplicate_columns", _other_column),
    Control("saved with 12 digits", "subproblem_far_from_origin", _twelve_digits),
    Control("the bugs' sGS-ADMM, with no bug", "subproblem_small_sigma", _unchanged()),
    Control("the same with τ = 0.7", "subproblem_large_sigma", _unchanged(tau=0.7)),
    Control("the same from the suggested start", "subproblem_wide", _from_suggested_start),
    Control("the bugs' DCA, with no bug", "s3vm_moving_rows", _unchanged()),
    *(
        Control(
            f"the bugs' L0/1 ADMM, with no bug: (21) on {w}, (22) on {b}, (23) on {lam}".replace(
                "working_set", "T"
            ),
            "l01_easy",
            _unchanged(w_rows=w, b_rows=b, lam_rows=lam),
        )
        for w, b, lam in itertools.product(ROWS, repeat=3)
    ),
)
