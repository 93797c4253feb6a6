"""Edit the updates in a solver's loop: a sign, a factor, a stale variable or a dropped term."""

import ast
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import ModuleType

import numpy as np

KINDS = ("sign", "factor", "stale", "drop")
_FACTORS = ("{} * 2", "{} / 2", "{} * 3", "{} * 0.7", "{} / 10", "{} * sigma", "{} / sigma")


@dataclass(frozen=True)
class Edit:
    block: str
    kind: str
    source: str

    def __str__(self) -> str:
        return f"{self.block} = {self.source}"


def _parsed(example: ModuleType) -> tuple[ast.Module, ast.For, dict[str, ast.Assign]]:
    """The solver, its loop, and the assignment of each name that it records."""
    tree = ast.parse(inspect.getsource(example.solve))
    loop = next(node for node in ast.walk(tree) if isinstance(node, ast.For))
    record = next(node for node in ast.walk(loop) if isinstance(node, ast.Dict))
    recorded = {ast.unparse(value) for value in record.values}
    assigned = {ast.unparse(s.targets[0]): s for s in loop.body if isinstance(s, ast.Assign)}
    return tree, loop, {name: each for name, each in assigned.items() if name in recorded}


def _operands(node: ast.expr) -> Iterator[ast.expr]:
    yield node
    if isinstance(node, ast.BinOp):
        yield from _operands(node.left)
        yield from _operands(node.right)
    elif isinstance(node, ast.Call):
        for argument in node.args:
            yield from _operands(argument)


def _rewrites(node: ast.expr, kind: str, states: Sequence[str], has_sigma: bool) -> list[str]:
    text = f"({ast.unparse(node)})"
    if kind == "sign":
        return [f"-{text}"]
    if kind == "stale":
        return [f"stale_{node.id}"] if isinstance(node, ast.Name) and node.id in states else []
    if kind == "factor":
        scaled = [each.format(text) for each in _FACTORS if has_sigma or "sigma" not in each]
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
            left, right = ast.unparse(node.left), ast.unparse(node.right)
            scaled += (
                [left, right] if isinstance(node.op, ast.Mult) else [left, f"({left})*({right})"]
            )
        return scaled
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        sign = "-" * isinstance(node.op, ast.Sub)
        return [ast.unparse(node.left), f"{sign}({ast.unparse(node.right)})"]
    return []


def random_edit(example: ModuleType, rng: np.random.Generator) -> Edit:
    updates = _parsed(example)[2]
    has_sigma = "sigma" in inspect.signature(example.solve).parameters
    block, kind = str(rng.choice(list(updates))), str(rng.choice(KINDS))
    formula = updates[block].value
    options = [
        (node, text)
        for node in _operands(formula)
        for text in _rewrites(node, kind, list(updates), has_sigma)
    ]
    if not options:
        return random_edit(example, rng)
    chosen, text = options[rng.integers(len(options))]

    class Swap(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return ast.parse(text, mode="eval").body if node is chosen else self.generic_visit(node)

    return Edit(block, kind, ast.unparse(Swap().visit(formula)))


def mutated(example: ModuleType, edits: Sequence[Edit]) -> Callable:
    """The solver with these updates. `stale_x` is x as it was before its latest update."""
    tree, loop, updates = _parsed(example)
    sources = {name: ast.unparse(each.value) for name, each in updates.items()}
    sources |= {edit.block: edit.source for edit in edits}
    for name, statement in updates.items():
        both = ast.parse(f"stale_{name}, {name} = {name}, np.array({sources[name]})").body[0]
        loop.body[loop.body.index(statement)] = both
    function = tree.body[0]
    assert isinstance(function, ast.FunctionDef)
    starts = "\n".join(f"stale_{name} = {name} = start.get('{name}', 0.0)" for name in updates)
    function.body[:0] = ast.parse(starts).body
    namespace = dict(vars(example))
    exec(compile(ast.fix_missing_locations(tree), "mutant", "exec"), namespace)
    return namespace["solve"]
