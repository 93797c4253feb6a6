import subprocess
import sys
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest

import algorithms
from svmproblems import InputError, S3VMProblem, datasets
from svmproblems.scaling import Scaler
from verify import plots
from verify.plots import Quadric
from verify.plots.names import distinct

NAMES = ["price in $ and $", r"<b>&\frac{", "_年龄\x00\n"]
CIRCLE = Quadric(2 * np.eye(2), np.zeros(2), -1.0)
X = np.array([[0.0, 0.0], [2.0, 2.0], [0.1, 0.2], [-2.0, -2.0]])
Y = np.array([-1, 1, 0, 0])


def texts(figure):
    tree = ElementTree.fromstring(plots.svg(figure))
    return {node.text for node in tree.iter("{http://www.w3.org/2000/svg}text")}


def line(figure, label):
    (found,) = [each for each in figure.axes[0].lines if each.get_label() == label]
    return found.get_xydata()[np.isfinite(found.get_xydata()).all(axis=1)]


def test_the_curve_and_its_margins_lie_where_f_says():
    figure = plots.surface(CIRCLE, X, Y)
    assert np.allclose(np.hypot(*line(figure, "f = 0").T), 1, atol=1e-2)
    assert np.allclose(np.abs(CIRCLE(line(figure, "f = ±1"))), 1, atol=1e-2)
    assert len(line(figure, "f = 0")) > 50


def test_unlabeled_rows_are_hollow_in_the_shape_of_their_side():
    hollow = {
        each.get_marker(): each.get_xydata().tolist()
        for each in plots.surface(CIRCLE, X, Y).axes[0].lines
        if each.get_fillstyle() == "none" and len(each.get_xdata())
    }
    assert hollow == {"o": [[0.1, 0.2]], "^": [[-2.0, -2.0]]}


def legend(figure):
    return [text.get_text() for text in figure.axes[0].get_legend().get_texts()]


def test_the_legend_names_what_is_drawn_and_nothing_else():
    figure = plots.surface(CIRCLE, X[:3], Y[:3], marked=[False] * 3, margins=False)
    assert legend(figure) == ["labeled −1", "labeled +1", "unlabeled, predicted −1", "f = 0"]
    assert "f = 0" not in legend(plots.surface(Quadric(None, np.zeros(2), 1.0), X, Y))


def test_wrong_rows_are_crossed_out_and_counted_where_the_class_is_known():
    figure = plots.surface(CIRCLE, X, [1, 1, 0, 0], truth=[0, 0, 1, 1])
    assert line(figure, "wrong: 1 of 2 unlabeled").tolist() == [[0.1, 0.2]]
    assert line(figure, "wrong: 1 of 2 labeled").tolist() == [[0, 0]]
    assert "wrong: 0 of 1 unlabeled" in legend(plots.surface(CIRCLE, X, Y, truth=[0, 0, 0, 1]))


def test_standardised_rows_and_their_curve_are_drawn_in_the_users_units():
    own = X * [10, 0.5] + [170, 1.7e9]
    scaler = Scaler.fit(own)
    figure = plots.surface(CIRCLE, scaler.transform(own), Y, units=(scaler.mean, scaler.scale))
    assert line(figure, "labeled +1") == pytest.approx(own[[1]], abs=1e-5)
    assert np.allclose(CIRCLE(scaler.transform(line(figure, "f = 0"))), 0, atol=1e-2)
    own[:, 1] = 7
    scaler = Scaler.fit(own)
    figure = plots.surface(CIRCLE, scaler.transform(own), Y, units=(scaler.mean, scaler.scale))
    assert line(figure, "labeled +1").tolist() == [[190, 7]]


@pytest.mark.parametrize(
    "pattern",
    ["treatment group {}", "{} " + "x" * 60, "x" * 60 + " {}", "x" * 40 + "{}" + "y" * 40],
)
def test_shortened_names_keep_what_tells_them_apart(pattern):
    short = distinct([pattern.format(letter) for letter in "ABC"], 16)
    assert all(
        letter in name and len(name) <= 16 for letter, name in zip("ABC", short, strict=True)
    )


def test_names_that_differ_in_two_far_places_are_numbered():
    names = ["x" * 30 + a + "y" * 30 + b for a in "AB" for b in "CD"]
    assert len(set(distinct(names, 16))) == 4


def test_a_change_of_f_by_rounding_is_drawn_flat():
    figure = plots.descent({"a": [6.2 + 5e-12, 6.2]})
    assert np.ptp(figure.axes[0].get_ylim()) > 0.06
    assert "F changes by only 5e-12" in texts(figure)
    assert max(len(text) for text in texts(figure) if text.startswith("6.")) <= 5
    assert not plots.descent({"a": [7, 6.2]}).axes[0].texts


def test_a_stopped_run_is_marked_on_the_time_chart():
    figure = plots.timings([plots.Timing("a", 0.01, True, "stopped after 5"), ("b", 1.0, True)])
    assert {"0.01 s, stopped after 5", "did not finish", "1 s"} <= texts(figure)


def test_without_a_surface_only_the_rows_are_drawn():
    figure = plots.surface(None, X, Y)
    assert line(figure, "unlabeled").tolist() == X[2:].tolist()
    assert "f = 0" not in texts(figure)


@pytest.mark.parametrize("surface", ["full", "diagonal", "linear"])
def test_a_fit_is_drawn_on_the_solvers_own_zero_set(surface):
    data = datasets.load("2circles").standardised()
    problem = datasets.split(data).s3vm_problem(surface=surface)
    w = np.linspace(1, -0.5, problem.n_coefficients)
    curve = line(plots.fit(problem, w), "f = 0")
    assert len(curve) > 10
    assert np.allclose(algorithms.lift.decision_values(problem, w, curve), 0, atol=1e-2)


def test_sparsity_marks_each_nonzero_by_its_sign():
    Q = np.array([[1.0, 0, -2], [0, 1e-12, 0], [-2, 0, 0]])
    figure = plots.sparsity(Quadric(Q, np.array([0, 3.0, 0]), 1.0))
    positive, negative = (each.get_offsets().tolist() for each in figure.axes[0].collections[:2])
    assert (positive, negative) == ([[0, 0], [3, 1]], [[2, 0], [0, 2]])
    assert "Q, b and c: 4 of 10 nonzero" in texts(figure)


def test_wide_and_tall_data_are_cut_down_and_say_so():
    wide = texts(plots.sparsity(Quadric(None, np.arange(500.0), 0.0)))
    assert {"x500", "Weights and intercept: 499 of 501 nonzero"} <= wide
    assert "weight (intercept: 0; the 40 largest of 500 features are shown)" in wide
    rows = np.random.default_rng(0).normal(size=(250_000, 2))
    tall = plots.surface(CIRCLE, rows, np.sign(rows[:, 0]))
    assert "The surface f = 0 (1,500 of 250,000 rows)" in texts(tall)
    assert len(plots.svg(tall)) < 400_000


def test_names_stay_text():
    shown = {"price in $ and $", r"<b>&\frac{", "_年龄  "}
    assert shown <= texts(plots.sparsity(Quadric(np.eye(3), np.ones(3), 0.0), NAMES))
    assert shown <= texts(plots.timings([(name, 1.0, True) for name in NAMES]))
    drawn = texts(plots.surface(CIRCLE, X, Y, names=NAMES[:2], class_names=NAMES[::2]))
    assert {*NAMES[:2], "labeled price in $ and $", "labeled _年龄  "} <= drawn
    assert NAMES[0] in texts(plots.descent({NAMES[0]: [2, 1]}))


def test_series_differ_in_more_than_colour():
    lines = plots.residuals([1, 2], {name: [1, 0.1] for name in "abcdef"}).axes[0].lines
    assert len({each.get_marker() for each in lines}) == 6


@pytest.mark.parametrize(
    ("draw", "title"),
    [
        (lambda: plots.surface(Quadric(None, np.zeros(2), 1.0), 0 * X, Y), "The surface f = 0"),
        (lambda: plots.surface(Quadric(None, np.full(2, np.nan), 1.0), X, Y), "The surface f = 0"),
        (
            lambda: plots.sparsity(Quadric(np.zeros((1, 1)), np.zeros(1), 0)),
            "Q, b and c: 0 of 3 nonzero",
        ),
        (lambda: plots.residuals([1, 2, 3], {"a": [0, np.inf, 1e300]}), "Residuals by block"),
        (lambda: plots.residuals([1], {"a": [np.nan]}), "Residuals by block"),
        (lambda: plots.residuals([], {}), "Residuals by block"),
        (lambda: plots.descent({"a": [np.nan], "b": []}), "F by DCA step"),
        (lambda: plots.timings([("a", 0.0, False)]), "Time"),
    ],
)
def test_degenerate_input_draws_without_a_warning(draw, title):
    assert title in texts(draw())


def test_wrong_shapes_are_refused():
    with pytest.raises(InputError, match="3 names for 2 features"):
        plots.surface(CIRCLE, X, Y, names=NAMES)
    with pytest.raises(InputError, match="rows, 2"):
        plots.surface(CIRCLE, X[:, :1], Y)
    with pytest.raises(InputError, match="the answer"):
        plots.fit(S3VMProblem(X[:2], Y[:2], X[2:]), np.zeros(3))


def test_saving_writes_each_format_and_leaves_the_settings_alone(tmp_path):
    figure, settings = plots.descent({"a": [2, 1]}), mpl.rcParams["svg.fonttype"]
    for name, start in [("a.svg", b"<?xml"), ("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")]:
        plots.save(figure, tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(InputError, match="must end in"):
        plots.save(figure, tmp_path / "a.docx")
    assert mpl.rcParams["svg.fonttype"] == settings
    assert "data:image/svg+xml" in figure._repr_html_()


def test_pyplot_is_never_loaded():
    code = "import sys; from verify import plots; plots.svg(plots.descent({})); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "matplotlib.figure" in loaded
    assert "matplotlib.pyplot" not in loaded
