"""Typed formulas: what they mean, what is refused, and DCA on them."""

import numpy as np
import pytest

from svmproblems import InputError
from tests.lesson_cases import view
from verify.lesson.scenes.decomposition import EXAMPLES, dents, read
from verify.lesson.typed import descent
from verify.lesson.typed.parser import parse

POINTS = np.array([[0.7, -1.3], [-2.0, 0.4], [1.5, 2.5]])
x, y = POINTS.T


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 - 2 - 3 + 8/2/2", -2),
        ("-x^2", -(x**2)),
        ("2^-x^2", 2 ** -(x**2)),
        ("2^3^2", 512),
        ("x**4/4 + y^3", x**4 / 4 + y**3),
        ("3x y(x + 1)", 3 * x * y * (x + 1)),
        ("XY", x * y),
        ("½w₁² − 2·w_2", x**2 / 2 - 2 * y),
        ("x²y", x**2 * y),
        ("x1 x2^2", x * y**2),
        ("2|x||y| + ||x| - 1|", 2 * abs(x * y) + abs(abs(x) - 1)),
        ("|(2|x| - 3)|", abs(2 * abs(x) - 3)),
        ("max(x, y, 1) - min(x, abs(y))", np.maximum(np.maximum(x, y), 1) - np.minimum(x, abs(y))),
        ("ln(e^x + exp(y)) + 1e-1", np.logaddexp(x, y) + 0.1),
        ("sqrt(x^2 + 1) + cosh(y)", np.hypot(x, 1) + np.cosh(y)),
        ("sin(pi x)cos(y)", np.sin(np.pi * x) * np.cos(y)),
    ],
)
def test_a_formula_means_what_it_does_on_paper(text, expected):
    assert parse(text)(POINTS) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found the end"),
        ("(x + 1", "expected “\\)”"),
        ("x 2", "found “2”"),
        ("x3", "found “3”"),
        ("max(x)", "a second value"),
        ("sqrt x", "expected “\\(”"),
        ("tan(x)", "“tan” is unknown"),
        ("print(1)", "“print” is unknown"),
        ("x.real", "“real” is unknown"),
        ("[x]", "“\\[” has no meaning"),
        ("w + x", "do not mix"),
        ("x+" * 100 + "x", "the limit is 160"),
        ("(" * 20 + "x" + ")" * 20, "nested more than"),
        ("-" * 50 + "x", "nested more than"),
        ("9^9^9^9", "undefined or beyond"),
        ("log(x)", "undefined or beyond 10¹² at w = 0"),
        ("1/y", "undefined or beyond"),
    ],
)
def test_anything_else_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=f"^h cannot be used: .*{message}"):
        read("x^2", text)


@pytest.mark.parametrize(
    ("g", "h", "start", "following"),
    [
        ("x^4/4", "x^2/2", (2.0, 0.0), (2 ** (1 / 3), 0)),
        ("x^2/2 + |x|", "x^2", (0.4, 0.0), (0, 0)),
        ("x^2 + y^2 + 10|x - y|", "3x + y", (-2.0, 1.0), (1, 1)),
        ("x^2 + x y + y^2", "x^2/2", (1.5, 1.0), (1, -0.5)),
        ("x", "0", (1.0, 0.0), (-3, 0)),
    ],
)
def test_a_step_minimises_the_majorant(g, h, start, following):
    assert read(g, h).following(np.array(start)) == pytest.approx(following, abs=1e-4)


@pytest.mark.parametrize("name", [name for name in EXAMPLES if "not convex" not in name])
@pytest.mark.parametrize("rho", [0, 5])
def test_f_falls_under_its_majorant_and_a_start_ends_in_the_basin_that_is_drawn(name, rho):
    parts = read(*EXAMPLES[name]).stiffened(rho)
    assert not dents(parts)
    ends, cells = descent.basins(parts)
    starts = descent.lattice(*cells.shape[::-1], inset=True).reshape(-1, 2)
    agreed = []
    for k in np.random.default_rng(0).choice(len(starts), 30):
        points = descent.path(parts, tuple(starts[k]))
        assert (np.diff(parts.objective(points)) <= 1e-9).all()
        assert (parts.majorant(starts[k], starts) >= parts.objective(starts) - 1e-6).all()
        agreed.append(np.abs(points[-1] - ends[cells.flat[k]]).max() < 0.01)
    assert np.mean(agreed) > 0.9  # interpolation blurs the borders


def test_added_curvature_keeps_f_and_slows_dca():
    typed = read(*EXAMPLES["two wells"])
    runs = [descent.path(typed.stiffened(rho), (0.3, 0.0)) for rho in (0, 1, 5, 10)]
    assert (np.diff([len(run) for run in runs]) > 0).all()
    assert typed.stiffened(10).objective(POINTS) == pytest.approx(typed.objective(POINTS))
    root = np.roots([1, 0, -3, 0.5]).max()
    assert [run[-1, 0] for run in runs] == pytest.approx([root] * 4, abs=1e-3)


@pytest.mark.parametrize(
    "text", ["-|x|", "min(x^2, 1)", "x y", "x^2 + 4.02x y + 4y^2", "sqrt(|x|)", "x^4 - x^2/20"]
)
def test_a_function_that_is_not_convex_is_shown_a_chord_below_it(text):
    parts = read(text, "0")
    ends = dents(parts)["g"].ends
    assert parts.g(ends.mean(axis=0)) > parts.g(ends).mean()


@pytest.mark.parametrize(
    "text", ["3", "x - y", "(x + 2y)^2", "sqrt(x^2 + y^2)", "log(e^x + e^y)", "-sqrt(x + 3)"]
)
def test_a_convex_function_is_accepted_and_drawn(text):
    assert not dents(read(text, "0"))
    assert "DCA stops" in view("own", g=text, h="0").caption


def test_the_captions_say_what_happened():
    assert "g is not convex" in view("own", 2, rho=0.5).caption
    assert "DCA stops" in view("own", 2, rho=1).caption
    assert "h is not convex" in view("own", 5).caption
    assert "4 ends" in view("own", 3).caption
    assert "edge of the picture" in view("own", g="w^2", h="2w^2").caption
    assert "whole curve" in view("own", g="x^2 + y^2", h="3sqrt(x^2 + y^2)").caption
