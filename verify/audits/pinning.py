"""Which updates and factors a trace pinned down. A right value shows nothing of an idle term."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from svmproblems import Problem
from verify.audits.verdicts import Check, Verdict
from verify.certificates.parts import Part
from verify.certificates.starts import suggested_sigma

NAME = "the trace exercises every update and factor"
# A term is pinned down if an error of a tenth of it would have failed its block.
_SLIP = 0.1
_OF_SIGMA = "σ in "
_SPELLED_OUT = 4  # updates whose idle terms are named one by one


@dataclass(eq=False)
class Ledger:
    """For each update, its terms, and whether some iteration has pinned each down."""

    tolerance: float
    pinned: dict[str, dict[str, bool]] = field(default_factory=dict)
    needed: set[tuple[str, str]] = field(default_factory=set)

    def read(self, sigma: float, terms: Iterable[Part]) -> bool:
        """Take the terms of one iteration, and say whether all of them are pinned down by now."""
        with np.errstate(all="ignore"):
            pinned = [self._enter(sigma, term) for term in terms]
        return all(pinned)

    def _enter(self, sigma: float, term: Part) -> bool:
        known = self.pinned.setdefault(term.update, {})
        # A missing or doubled σ changes the term by at least this share.
        slips = {term.name: _SLIP}
        if term.has_sigma:
            slips[_OF_SIGMA + term.name] = min(_SLIP, 1 - min(sigma, 1 / sigma))
        if not term.is_optional:
            self.needed.update((term.update, name) for name in slips)
        if not all(known.get(name) for name in slips):
            effect = term.effect() if callable(term.effect) else term.effect
            for name, slip in slips.items():
                known[name] = known.get(name, False) or bool(slip * effect > self.tolerance)
        return term.is_optional or all(known[name] for name in slips)

    @property
    def idle(self) -> dict[str, list[str]]:
        idle: dict[str, list[str]] = {}
        for update, name in self._unseen:
            if (update, name) in self.needed:
                idle.setdefault(update, []).append(name)
        return idle

    @property
    def _unseen(self) -> list[tuple[str, str]]:
        return [(u, name) for u, known in self.pinned.items() for name in known if not known[name]]

    def notes(self, helped: str = "") -> list[str]:
        """What a trace that passes pinned down. `helped` says what other iterations were read."""
        if self.idle:
            return []
        updates = ", ".join(self.pinned)
        note = f"Pinned down, with their branches, weights and factors σ: {updates}{helped}."
        if unused := [
            f"{name} in {update}" for update, name in self._unseen if _OF_SIGMA not in name
        ]:
            note += f" Never at work, which is usual here: {', '.join(unused)}."
        return [note]

    def check(self, problem: Problem) -> Check:
        if not (idle := self.idle):
            return Check(NAME, "", 0.0, 0.0, Verdict.PASS, f"{len(self.needed)} terms and factors")
        whole = ", ".join(update for update in self.pinned if update not in idle)
        note = (
            f"Idle, so a slip there would not show: {self._idle_in_words()}. "
            f"Pinned down: {whole or 'no update'}. Record 10 iterations with "
            f"σ = {suggested_sigma(problem):g} from the suggested start: the start_* fields of an "
            "exported case, or verify.certificates.starts.suggested_start(problem, σ). On very "
            "many rows or raw columns some terms are too small to show: use the suite's cases."
        )
        return Check(NAME, "", float(sum(map(len, idle.values()))), 0.0, Verdict.INCONCLUSIVE, note)

    def _idle_in_words(self) -> str:
        """A term's σ is named only if the term itself was at work."""
        no_sigma = not any(
            seen and name.startswith(_OF_SIGMA)
            for known in self.pinned.values()
            for name, seen in known.items()
        )
        whole, parts = [], {}
        for update, names in self.idle.items():
            plain = [name for name in names if not name.startswith(_OF_SIGMA)]
            explained = {_OF_SIGMA + name for name in plain}
            own = plain if no_sigma else [name for name in names if name not in explained]
            if not any(self.pinned[update].values()):
                whole.append(update)
            elif own:
                parts[update] = f"in the {update} update, {', '.join(own)}"
        said = ["every factor σ"] * no_sigma + [f"all of {', '.join(whole)}"] * bool(whole)
        said += list(parts.values())[:_SPELLED_OUT]
        if others := list(parts)[_SPELLED_OUT:]:
            said.append(f"parts of {', '.join(others)}")
        return "; ".join(said)


def unit_step(symbol: str, steps: Iterable[float]) -> list[str]:
    """A solver with no such parameter is a right one, so this decides no verdict."""
    note = f"{symbol} is 1 throughout, so the trace cannot show whether the dual step uses it."
    return [note] * (set(steps) == {1.0})
