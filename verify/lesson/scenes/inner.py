"""Scene 4: how σ and τ decide the speed of sGS-ADMM, on one subproblem of 2circles."""

from functools import cache

import algorithms
from svmproblems import Status, Subproblem, SubproblemResult, datasets
from verify.lesson.drawing import curve, finish, mark, stage
from verify.lesson.exhibits import Exhibit, Menu, Slider, View, counted
from verify.plots.series import logarithmic

SIGMAS = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
TAUS = (0.2, 0.4, 0.6, 0.8, 1, 1.2, 1.4, 1.6)
TOLERANCE, LIMIT = 1e-5, 5000
# The colour and the dashes of each residual.
_RESIDUALS = {
    "labeled": ("labeled", "-"),
    "positive": ("positive", "--"),
    "negative": ("negative", "-."),
    "copy": ("penalty", ":"),
    "dual": ("margin", "--"),
    "gap": ("F", "-"),
}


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
    figure, (left, right) = stage()
    done = [each.iteration for each in result.residuals]
    for name, (term, dashes) in _RESIDUALS.items():
        sizes = [max(getattr(each, name), 1e-16) for each in result.residuals]
        curve(left, done, sizes, term, name, dashes, lw=1.6)
    left.set_ylim(1e-9, 10)
    logarithmic(left, "y")
    finish(left, "What is still wrong", "iteration", "residual", 3)
    for name, adapts, dashes in (("σ fixed", False, "-"), ("σ adapts", True, "--")):
        counts = [solve(each, tau, adapts).iterations for each in SIGMAS]
        curve(right, SIGMAS, counts, "F", name, dashes)
    mark(right, sigma, result.iterations, "this run")
    logarithmic(right, "x")
    right.set_ylim(0, 1.05 * LIMIT)
    finish(right, f"Iterations at τ = {tau:g} (cut off at {LIMIT:,})", "σ at the start", columns=3)
    iterations = counted(result.iterations, "iteration")
    if result.status is Status.CONVERGED:
        outcome = f"The gap falls below 10⁻⁵ in {iterations}"
    else:
        outcome = f"It has not converged after {iterations}"
    moved = f", and σ ends at {result.residuals[-1].sigma:.2g}" if adapt else ""
    return View(figure, f"{outcome}{moved}. The objective of its answer is {result.objective:.6f}.")


RESIDUALS = Exhibit(
    "sgs-admm",
    {
        "sigma": Slider("stiffness σ", SIGMAS, 1),
        "tau": Slider("step length τ", TAUS, 1.6),
        "adapt": Menu("σ", {"stays fixed": False, "adapts": True}, "stays fixed"),
    },
    residuals,
)
