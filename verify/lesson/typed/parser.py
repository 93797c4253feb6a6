"""Read a formula as mathematics. The text only ever selects among the machine's operations."""

import math
import re
import unicodedata

from svmproblems import InputError
from verify.lesson.typed import machine
from verify.lesson.typed.machine import Formula

LONGEST, DEEPEST = 160, 12

_CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
# A formula names its variables in one of these ways.
_NAMINGS = (
    {"w": machine.FIRST, "w1": machine.FIRST, "w2": machine.SECOND},
    {"x": machine.FIRST, "y": machine.SECOND},
    {"x1": machine.FIRST, "x2": machine.SECOND},
)
_VARIABLES = {name: which for naming in _NAMINGS for name, which in naming.items()}
_OF_ONE = {
    "abs": machine.ABS,
    "sqrt": machine.SQRT,
    "exp": machine.EXP,
    "log": machine.LOG,
    "ln": machine.LOG,
    "sin": machine.SIN,
    "cos": machine.COS,
    "cosh": machine.COSH,
}
_OF_SEVERAL = {"max": machine.MAX, "min": machine.MIN}
_WORDS = sorted([*_CONSTANTS, *_VARIABLES, *_OF_ONE, *_OF_SEVERAL], key=len, reverse=True)
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_TOKEN = re.compile("|".join([_NUMBER.pattern, *_WORDS, r"[-+*/^(),|]"]))
_SIGNS = str.maketrans({"−": "-", "·": "*", "×": "*", "½": "(1/2)", "√": "sqrt"})
_END = "the end"


def parse(text: str) -> Formula:
    if len(text) > LONGEST:
        raise InputError(f"it has {len(text):,} characters, and the limit is {LONGEST}")
    tokens = _tokens(text)
    used = set(tokens) & set(_VARIABLES)
    if not any(used <= set(naming) for naming in _NAMINGS):
        raise InputError("name the variables w1 and w2, or x and y, but do not mix the two")
    parser = _Parser(tokens)
    parser.sum()
    parser.expect(_END)
    return Formula(tuple(parser.steps))


def _tokens(text: str) -> list[str]:
    text = re.sub("([⁰¹²³⁴-⁹]+)", r"^\1 ", text.translate(_SIGNS)).replace("**", "^")
    text = re.sub(r"(?<=[wx])_(?=[12])", "", unicodedata.normalize("NFKC", text).lower())
    for word in re.findall(r"[^\W\d]+", text):
        if _TOKEN.sub("", word):
            functions = ", ".join([*_OF_ONE, *_OF_SEVERAL])
            raise InputError(f"“{word}” is unknown. Use w, or w1 and w2, and {functions}")
    if stray := _TOKEN.sub("", text).strip():
        raise InputError(f"“{stray[0]}” has no meaning in a formula")
    return [*_TOKEN.findall(text), _END]


class _Parser:
    """Recursive descent, with a method for each level of precedence."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]
        self.steps: list[tuple[int, float]] = []
        self.closers: list[str] = []
        self.depth = 0

    def take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens[-1] in wanted else None

    def expect(self, wanted: str) -> None:
        if not self.take(wanted):
            raise self.surprise(_quoted(wanted))

    def surprise(self, wanted: str) -> InputError:
        return InputError(f"expected {wanted}, but found {_quoted(self.tokens[-1])}")

    def emit(self, operation: int, number: float = 0.0) -> None:
        self.steps.append((operation, number))

    def sum(self) -> None:
        self.product()
        while sign := self.take("+", "-"):
            self.product()
            self.emit(machine.ADD if sign == "+" else machine.SUBTRACT)

    def product(self) -> None:
        self.signed()
        while (sign := self.take("*", "/")) or self.factor_follows():
            self.signed()
            self.emit(machine.DIVIDE if sign == "/" else machine.MULTIPLY)

    def factor_follows(self) -> bool:
        """As in 2w, 3(w − 1) and 2|w|. A bar closes an open bar if it can."""
        token = self.tokens[-1]
        return token in _WORDS or token == "(" or (token == "|" and self.closers[-1:] != ["|"])

    def signed(self) -> None:
        self.depth += 1
        if self.depth > DEEPEST:
            raise InputError(f"it is nested more than {DEEPEST} deep")
        if sign := self.take("+", "-"):
            self.signed()
            if sign == "-":
                self.emit(machine.NEGATE)
        else:
            self.atom()
            if self.take("^"):
                self.signed()
                self.emit(machine.POWER)
        self.depth -= 1

    def atom(self) -> None:
        if _NUMBER.fullmatch(self.tokens[-1]):
            self.emit(machine.NUMBER, float(self.tokens.pop()))
        elif name := self.take(*_CONSTANTS):
            self.emit(machine.NUMBER, _CONSTANTS[name])
        elif name := self.take(*_VARIABLES):
            self.emit(_VARIABLES[name])
        elif name := self.take(*_OF_ONE):
            self.expect("(")
            self.until(")")
            self.emit(_OF_ONE[name])
        elif name := self.take(*_OF_SEVERAL):
            self.expect("(")
            self.until(")", _OF_SEVERAL[name])
        elif self.take("("):
            self.until(")")
        elif self.take("|"):
            self.until("|")
            self.emit(machine.ABS)
        else:
            raise self.surprise("a number, a variable or a bracket")

    def until(self, closer: str, joined_by: int | None = None) -> None:
        self.closers.append(closer)
        self.sum()
        if joined_by is not None and self.tokens[-1] != ",":
            raise self.surprise("a comma and a second value")
        while joined_by is not None and self.take(","):
            self.sum()
            self.emit(joined_by)
        self.expect(self.closers.pop())


def _quoted(token: str) -> str:
    return token if token == _END else f"“{token}”"
