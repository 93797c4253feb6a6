"""Every layout of a trace gives the same iterates, or a line that names the cause."""

import numpy as np
import pytest
from scipy import io

from examples.gallery import lasso, robust_pca
from svmproblems import InputError
from svmproblems.exchange import containers
from verify import replay
from verify.declared.iterates import read_iterates


def traced(example, count=6):
    data = example.data(np.random.default_rng(0))
    declared = example.declare(**data)
    start = {name: np.zeros(shape) for name, shape in declared.shapes.items()}
    return declared, example.solve(**data, start=start, sigma=2.5, count=count)


def stacked(trace, axis, prefix=""):
    return {prefix + name: np.stack([each[name] for each in trace], axis) for name in trace[0]}


LAYOUTS = {
    "cells": lambda trace: {"trace": np.array(trace, dtype=object)},
    "struct of columns": lambda trace: {"trace": stacked(trace, -1) | {"sigma": 2.5}},
    "prefixed rows": lambda trace: stacked(trace, 0, "trace_") | {"sigma": 2.5},
    "bare, with rho": lambda trace: stacked(trace, -1) | {"Rho": np.full(len(trace) - 1, 2.5)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("example", [lasso, robust_pca])
def test_layouts_of_a_mat_file(tmp_path, example, layout):
    declared, trace = traced(example)
    io.savemat(tmp_path / "trace.mat", LAYOUTS[layout](trace), oned_as="column")
    with containers.opened(tmp_path / "trace.mat") as fields:
        iterates = read_iterates(declared, fields.values)
    for read, written in zip(iterates, trace, strict=True):
        assert all(np.array_equal(read[name], written[name]) for name in written)


def test_an_npz_file_and_a_sampled_trace(tmp_path):
    declared, trace = traced(lasso, 30)
    kept = [0, 1, 2, 3, 4, 10, 11, 29, 30]
    np.savez(tmp_path / "t.npz", **stacked([trace[k] for k in kept], 0), iteration=kept, sigma=2.5)
    with np.load(tmp_path / "t.npz") as file:
        audit = replay(declared, file)
    assert (audit.verdict, audit.facts["iterations checked"]) == ("pass", 6)


def without(name, record):
    return {key: value for key, value in record.items() if key != name}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t[:1], "two iterates or more"),
        (lambda t: [without("sigma", each) for each in t], "lacks sigma"),
        (lambda t: [*t[:3], without("z", t[3])], "record 3 of the trace lacks z"),
        (lambda t: [without("u", t[0]), *t[1:]], "the start lacks u"),
        (lambda t: [*t, t[1] | {"x": np.ones(3)}], r"has shape \(3,\), but is declared with"),
        (lambda t: [each | {"sigma": -1} for each in t], "sigma in the trace"),
        (lambda t: [each | {"u": t[-1]["u"]} for each in t], r"record u.copy\(\)"),
        (lambda t: stacked(t[:1] * 20, 0) | {"sigma": 2}, "is square"),
        (lambda t: "trace.mat", "a list of records"),
    ],
)
def test_a_spoiled_trace_gets_one_line(spoil, message):
    declared, trace = traced(lasso)
    with pytest.raises(InputError, match=message):
        replay(declared, spoil(trace))


def test_the_start_needs_only_what_is_read():
    declared, trace = traced(lasso)
    assert replay(declared, [without("x", trace[0]), *trace[1:]])
