"""How good an answer to a nonconvex model is, in words. Both models are graded here."""

import math
from dataclasses import replace
from enum import StrEnum

from svmproblems import GlobalInterval, Status
from svmproblems.validation import Array
from verify.audits.verdicts import Check, Verdict, claim

TRIVIAL = "trivial (a constant classifier)"
GLOBAL = "global"
# The global searches work to this relative accuracy, whatever the audit's tolerance.
CLOSED = 1e-6


class Stationarity(StrEnum):
    """What the local certificates established."""

    NOT_STATIONARY = "not stationary"
    UNSETTLED = "stationarity not settled"
    CRITICAL = "critical"
    STATIONARY = "stationary"
    LOCAL_MINIMISER = "local minimiser"


def excess(objective: float, lower: float) -> float:
    """How far an objective can be above the optimum, as a share of the optimum's lower bound."""
    if not (math.isfinite(objective) and lower > 0):
        return math.inf
    return (objective - lower) / lower


def refutes(objective: float, lower: float, tolerance: float = CLOSED) -> bool:
    """Whether a point with this objective shows a solver's lower bound to be wrong."""
    return excess(objective, lower) < -max(tolerance, CLOSED)


def vetted(
    interval: GlobalInterval | None, best_point: Array, best_known: float, tolerance: float
) -> GlobalInterval | None:
    """A solver's interval, held against the best point in hand, which becomes its upper end.

    `best_known` is that point's objective by the caller's own count. A refuted claim falls back on
    the verified bound, and that, if it is refuted too, on 0.
    """
    if interval is None:
        return None
    if refutes(best_known, interval.verified, tolerance):
        interval = replace(interval, verified=0.0, proof="", witness=None)
    lower, status = min(interval.lower, best_known), interval.status
    verified = min(interval.verified, best_known)
    if math.isnan(lower) or refutes(best_known, interval.lower, tolerance):
        lower, status = verified, Status.FAILED
    elif status is Status.CONVERGED and excess(best_known, lower) > 2 * CLOSED:
        status = Status.INACCURATE
    ends = replace(interval, lower=lower, verified=verified, upper=best_known)
    return replace(ends, coefficients=best_point, status=status)


def grade(
    stationarity: Stationarity,
    *,
    trivial: bool,
    objective: float,
    interval: GlobalInterval | None = None,
    tolerance: float = 1e-6,
    detail: str = "",
) -> str:
    """The grade, such as "local minimiser (P-stationary, γ* = 0.3); global".

    Its parts, joined by "; ", are TRIVIAL if it applies, the stationarity with `detail` in
    brackets, what the verified bound shows, and what a solver claims beyond that. Pass an interval
    that has been `vetted`.
    """
    words = [TRIVIAL] if trivial else []
    words.append(f"{stationarity} ({detail})" if detail else str(stationarity))
    if interval is None or stationarity is Stationarity.UNSETTLED:
        return "; ".join(words)

    def distance(lower: float) -> str:
        above = excess(objective, lower)
        if above == math.inf or refutes(min(objective, interval.upper), lower, tolerance):
            return ""
        if above > tolerance or stationarity is Stationarity.NOT_STATIONARY:
            return f"within {_percent_rounded_up(max(above, tolerance))}% of global"
        return GLOBAL

    proved, claimed = distance(interval.verified), distance(interval.lower)
    words += [proved] if proved else []
    if claimed and claimed != proved:
        words.append(f"{claimed} ({claim(interval.solver)})")
    return "; ".join(words)


def quality_checks(
    equation: str,
    *,
    trivial: bool,
    objective: float,
    best_known: float = math.inf,
    interval: GlobalInterval | None = None,
    tolerance: float = 1e-6,
    slack: float = 0.0,
) -> tuple[Check, ...]:
    """The checks that keep a stationary answer from passing when something speaks against it.

    A trivial answer is inconclusive where a better point is known. `best_known` is the least
    objective that the caller has recounted from any other point, the interval's included.
    `interval` is as its solver gave it. A recount may be below the truth by the share `slack`.
    """
    checks = []
    if trivial:
        gain = max(0.0, (objective - best_known) / objective) if objective > 0 else 0.0
        beaten = not gain <= tolerance
        note = f"a point with objective {best_known:.6g} is known" if beaten else "none is known"
        verdict = Verdict.INCONCLUSIVE if beaten else Verdict.PASS
        name = "no better point than this constant classifier"
        checks.append(Check(name, equation, gain, tolerance, verdict, note))
    least = min(objective, best_known)
    if interval is not None and refutes(least, interval.lower, max(tolerance, slack)):
        above = excess(least, interval.lower)
        bound = "the verified bound" if interval.is_verified else claim(interval.solver)
        note = (
            f"{bound} that no point is below {interval.lower:.9g} is wrong: "
            f"one in hand has {least:.9g}"
        )
        name = "the exact bound is consistent"
        checks.append(Check(name, equation, -above, tolerance, Verdict.INCONCLUSIVE, note))
    return tuple(checks)


def _percent_rounded_up(share: float) -> str:
    """Two significant digits, never below the truth."""
    percent = 100 * share
    decimals = 1 - math.floor(math.log10(percent))
    rounded = math.ceil(round(percent * 10.0**decimals, 9)) / 10.0**decimals
    return f"{rounded:,.{max(decimals, 0)}f}"
