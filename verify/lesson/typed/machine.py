"""A formula as a list of arithmetic operations on a stack, and the loop that carries them out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from algorithms.compiled import kernel
from svmproblems.validation import Array

# Three that push a value, seven that combine two, and those that change one.
NUMBER, FIRST, SECOND = range(3)
ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, MAX, MIN = range(3, 10)
NEGATE, ABS, SQRT, EXP, LOG, SIN, COS, COSH = range(10, 18)


class Program(NamedTuple):
    operations: Any
    numbers: Array
    stack: Array


@dataclass(frozen=True)
class Formula:
    """(operation, number) pairs in postfix order. Only NUMBER reads its number."""

    steps: tuple[tuple[int, float], ...]

    @property
    def variables(self) -> int:
        return 1 + any(operation == SECOND for operation, _ in self.steps)

    @cached_property
    def _arrays(self) -> tuple[Any, Array]:
        operations, numbers = zip(*self.steps, strict=True)
        return np.array(operations, dtype=np.int64), np.array(numbers, dtype=float)

    def program(self) -> Program:
        return Program(*self._arrays, np.empty(len(self.steps)))

    def __call__(self, points: Array) -> Array:
        """The values at (..., 2) points."""
        values = np.empty(points.shape[:-1])
        _values(
            self.program(), np.array(points.reshape(-1, 2), float, order="C"), values.reshape(-1)
        )
        return values

    def stiffened(self, rho: float, variables: int) -> "Formula":
        """With ρ‖w‖²/2 added."""
        steps = self.steps
        for variable in (FIRST, SECOND)[: variables if rho else 0]:
            square = ((variable, 0.0), (variable, 0.0), (MULTIPLY, 0.0))
            steps += (*square, (NUMBER, rho / 2), (MULTIPLY, 0.0), (ADD, 0.0))
        return Formula(steps)


@kernel
def value(program: Program, x: float, y: float) -> float:
    operations, numbers, stack = program
    top, size = 0.0, 0
    for k in range(len(operations)):
        operation = operations[k]
        if operation <= SECOND:
            stack[size], size = top, size + 1
            top = numbers[k] if operation == NUMBER else x if operation == FIRST else y
        elif operation <= MIN:
            size -= 1
            top = _combined(operation, stack[size], top)
        else:
            top = _changed(operation, top)
    return top


@kernel
def _combined(operation: int, a: float, b: float) -> float:
    if operation == ADD:
        return a + b
    if operation == SUBTRACT:
        return a - b
    if operation == MULTIPLY:
        return a * b
    if operation == DIVIDE:
        return a / b
    if operation == POWER:  # the usual powers are several times quicker as products
        return a * a if b == 2 else (a * a) * (a * a) if b == 4 else np.power(a, b)
    return np.maximum(a, b) if operation == MAX else np.minimum(a, b)


@kernel
def _changed(operation: int, a: float) -> float:
    if operation == NEGATE:
        return -a
    if operation == ABS:
        return abs(a)
    if operation == SQRT:
        return np.sqrt(a)
    if operation == EXP:
        return np.exp(a)
    if operation == LOG:
        return np.log(a)
    if operation == SIN:
        return np.sin(a)
    return np.cos(a) if operation == COS else np.cosh(a)


@kernel
def _values(program: Program, points: Array, values: Array) -> None:
    for k in range(len(values)):
        values[k] = value(program, points[k, 0], points[k, 1])
