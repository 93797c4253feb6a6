"""No setting of the controls raises or warns."""

from dataclasses import replace

import numpy as np
import pytest

from svmproblems import datasets
from tests.lesson_cases import EXHIBITS, defaults, drawn_at_random, extremes, variants
from verify import plots
from verify.lesson.own_data import OwnData
from verify.lesson.scenes import fitting


def assert_sound(view, drawn=False):
    assert view.caption
    assert "nan" not in view.caption.split()
    if drawn and view.figure is not None:
        assert "</svg>" in plots.svg(view.figure)


@pytest.mark.parametrize("name", EXHIBITS)
def test_the_ends_of_every_control_and_some_values_between(name):
    rng = np.random.default_rng(0)
    for choice, controls in variants(name):
        for k, chosen in enumerate(extremes(controls) + drawn_at_random(controls, rng, 3)):
            assert_sound(EXHIBITS[name].view(**choice | chosen), drawn=k < 2)


IRIS = datasets.load("iris")
AWKWARD = {
    "one column": replace(IRIS, X=IRIS.X[:, :1], feature_names=("a",)),
    "identical rows": replace(IRIS, X=np.ones_like(IRIS.X)),
    "two rows": replace(IRIS, X=IRIS.X[[0, -1]], y=IRIS.y[[0, -1]], labeled_count=2),
    "large units": replace(IRIS, X=IRIS.X * 1e9),
    "overflowing units": replace(IRIS, X=IRIS.X * 1e200),
    "huge but standardised": replace(IRIS, X=IRIS.X * 1e200),
    "tiny units": replace(IRIS, X=IRIS.X * 1e-200),
    "partly labeled": replace(IRIS, y=IRIS.y * (np.arange(100) % 20 == 0)),
    "one name for all": replace(IRIS, feature_names=("$a_{",) * 4),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_scene_three_on_awkward_files(name):
    source = OwnData.of(datasets.split(AWKWARD[name]), 0, standardise="units" not in name)
    controls = fitting.sample(source) | fitting.STEPS.controls
    for chosen in (defaults(controls), *extremes(controls)[:2]):
        assert_sound(fitting.step_through(source, **chosen), drawn=True)
