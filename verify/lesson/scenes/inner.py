"""Scene 4: how σ and τ decide the speed of sGS-ADMM, on one subproblem of 2circles."""

from functools import cache

import algorithms
from svmproblems import Status, Subproblem, SubproblemResult, datasets
from verify import plots
from verify.lesson.exhibits import Exhibit, Menu, Slider, View, mark, stage
from verify.plots.canvas import legend
from verify.plots.series import logarithmic
from verify.reports.record import ResidualHistory

SIGMAS = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
TAUS = (0.2, 0.4, 0.6, 0.8, 1, 1.2, 1.4, 1.6)
TOLERANCE, LIMIT = 1e-5, 5000


@cache
def subproblem() -> Subproblem:
    problem = datasets.split(datasets.load("2circles").standardised()).s3vm_problem()
    start = algorithms.solve_subproblem(Subproblem.labeled_only(problem))
    return algorithms.linearise(problem, start.w)


@cache
def solve(sigma: float, tau: float, adapt: bool) -> SubproblemResult:
    options = {"tolerance": TOLERANCE, "max_iterations": LIMIT}
    return algorithms.solve_subproblem(
        subproblem(), "sgs_admm", warm_start=None, sigma=sigma, tau=tau, adapt=adapt, **options
    )


def residuals(sigma: float, tau: float, adapt: bool) -> View:
    result = solve(sigma, tau, adapt)
    history = ResidualHistory.of("", result.residuals)
    figure, (left, right) = stage()
    plots.residuals(history.iterations, history.blocks, ax=left)
    left.set_ylim(1e-9, 10)
    counts = {
        name: [solve(each, tau, adapts).iterations for each in SIGMAS]
        for name, adapts in (("σ fixed", False), ("σ adapts", True))
    }
    title = f"Iterations needed at τ = {tau:g} (at most {LIMIT:,})"
    plots.curves(SIGMAS, counts, title=title, xlabel="σ at the start", ax=right)
    mark(right, sigma, result.iterations, "this run")
    logarithmic(right, "x")
    right.set_ylim(0, 1.05 * LIMIT)
    legend(right, 3)
    if result.status is Status.CONVERGED:
        outcome = f"It reaches the tolerance in {result.iterations:,} iterations"
    else:
        outcome = f"It has not converged after {result.iterations:,} iterations"
    moved = f", and σ ends at {history.sigma[-1]:.2g}" if adapt else ""
    return View(figure, f"{outcome}{moved}. The objective of its answer is {result.objective:.6f}.")


RESIDUALS = Exhibit(
    "sgs-admm",
    {
        "sigma": Slider("penalty σ", SIGMAS, 1),
        "tau": Slider("dual step τ", TAUS, 1.6),
        "adapt": Menu("σ", {"stays fixed": False, "adapts": True}, "stays fixed"),
    },
    residuals,
)
