"""The blocks of a declared splitting, as formulas."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from cvxmodels import declarations, pieces
from cvxmodels.splitting import Splitting, Visit
from verify.declared import formula
from verify.declared.formula import Block, Layout, Product, Proximable, Summand


@dataclass(frozen=True, eq=False)
class Compiled:
    """A splitting's expressions as arrays. Its variants share them."""

    terms: dict[str, list[pieces.Piece]]
    couplings: dict[str, pieces.Affine]
    constraints: dict[str, pieces.Curved]

    @classmethod
    def of(cls, splitting: Splitting) -> Self:
        constraints = declarations.named_constraints(splitting.constraints, splitting.variables)
        return cls(
            {name: pieces.of_term(term) for name, term in splitting.terms.items()},
            {name: pieces.affine(residual) for name, residual in splitting.coupling.items()},
            {name: pieces.of_constraint(each) for name, each in constraints.items()},
        )

    def independent(self, variables: Sequence[str]) -> list[list[str]]:
        """A joint block's variables, in sets that nothing ties, so that each is blamed alone."""
        ties = [piece.variables for term in self.terms.values() for piece in term]
        ties += [piece.variables for piece in self.constraints.values()]
        ties += [set(residual.matrices) for residual in self.couplings.values()]
        sets = [{name} for name in variables]
        for tie in ties:
            if tied := [each for each in sets if each & tie]:
                sets = [each for each in sets if not each & tie] + [set().union(*tied)]
        ordered = [[name for name in variables if name in each] for each in sets]
        return sorted(ordered, key=lambda each: variables.index(each[0]))


def blocks(splitting: Splitting, compiled: Compiled) -> list[tuple[Visit, list[Block]]]:
    return [
        (visit, list(_Builder(splitting, compiled, place).blocks()))
        for place, visit in enumerate(splitting.visits)
    ]


@dataclass(frozen=True)
class _Builder:
    splitting: Splitting
    compiled: Compiled
    place: int

    def blocks(self) -> Iterator[Block]:
        visit = self.splitting.visits[self.place]
        records = dict(zip(visit.variables, visit.records, strict=True))
        for names in self.compiled.independent(visit.variables):
            layout = Layout({name: self.splitting.shapes[name] for name in names})
            build = self._multiplier if names[0] in self.splitting.coupling else self._argmin
            yield Block(", ".join(records[name] for name in names), layout, tuple(build(layout)))

    def _label(self, variable: str, age: int) -> str:
        """A value is new if this iteration computed it."""
        done = [
            visit.records[visit.variables.index(variable)]
            for visit in self.splitting.visits[: self.place + 1]
            if variable in visit.variables
        ][::-1]
        if age < len(done):
            return f"new {done[age]}"
        return f"{('old', 'older', 'oldest')[age - len(done)]} {variable}"

    def _argmin(self, layout: Layout) -> Iterator[Summand]:
        splitting, own = self.splitting, layout.places.keys()
        linearised = {name for variable in own for name in splitting.linearised.get(variable, ())}
        for name, term in self.compiled.terms.items():
            yield from formula.term_parts(
                name, term, layout, self._label, tangent=name in linearised
            )
        for variable in own & splitting.prox.keys():
            yield Proximable(name="prox", owner="prox", role="term", prox=splitting.prox[variable])
        yield from formula.constraint_parts(self.compiled.constraints, layout)
        held = {u: r for u, r in self.compiled.couplings.items() if own & r.matrices.keys()}
        for u, residual in held.items():
            left, suffix = layout.widen(residual.matrices), f" in {u}" * (len(held) > 1)
            yield from self._dual(u, left, suffix, 0)
            yield from self._penalty(u, left, suffix, set(own) if u in linearised else set())
        for variable in own:
            yield formula.proximal_part(variable, splitting.proximal.get(variable), layout)

    def _multiplier(self, layout: Layout) -> Iterator[Summand]:
        (u,) = layout.places
        minus = -formula.identity(layout.size)
        yield formula.result_part(u, layout)
        yield from self._dual(u, minus, "", 1)
        yield from self._penalty(u, self.splitting.dual_step * minus, "", set())

    def _dual(self, u: str, left: Any, suffix: str, age: int) -> Iterator[Summand]:
        right = formula.identity(left.shape[0])
        part = partial(Product, owner=u, role="dual", source=u, left=left, right=right)
        yield part(name=f"dual{suffix}", age=age)
        yield part(name=f"old dual{suffix}", age=age + 1, declared=0.0)

    def _penalty(self, u: str, left: Any, suffix: str, linearised: set[str]) -> Iterator[Summand]:
        """σr. Once the first block is done, r is α(Ax + c) + (α − 1) B old z + Bz."""
        residual, first = self.compiled.couplings[u], self.splitting.primal_visits[0]
        relaxed = self.place > self.splitting.visits.index(first)
        alpha = self.splitting.relaxation if relaxed else 1.0
        part = partial(Product, owner=u, role="penalty", left=left, scale=lambda sigma: sigma)
        for source, right in residual.matrices.items():
            by_age = [alpha, 0.0] if source in first.variables else [1.0, alpha - 1]
            if source in linearised:
                by_age = [0.0, sum(by_age)]
            for age, declared in enumerate(by_age):
                name = self._label(source, age) + suffix
                yield part(name=name, source=source, age=age, right=right, declared=declared)
        if residual.constant.any():
            yield part(name=f"constant{suffix}", right=residual.constant, declared=alpha)
