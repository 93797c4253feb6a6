import json
from dataclasses import asdict

import numpy as np
import pytest

from svmproblems import InputError
from svmproblems.exchange import SUFFIXES, Answer, answer_from, read_answer, write_answer
from verify import suite
from verify.mutants import trials

CASE = suite.case("subproblem_easy")
TRACE = trials.trace(CASE, {})[:4]
STATES = [asdict(TRACE[0].before), *(asdict(each.after) for each in TRACE)]


def assert_same(found, expected):
    assert len(found) == len(expected) > 0
    np.testing.assert_equal(list(map(asdict, found)), list(map(asdict, expected)))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("name", ["subproblem_easy", "s3vm_easy", "l01_easy"])
def test_each_methods_trace_comes_back(name, suffix, tmp_path):
    case, path = suite.case(name), tmp_path / f"answer{suffix}"
    trace = trials.trace(case, {})
    write_answer(path, case.problem, Answer(None, trace=trace))
    assert_same(read_answer(path, case.problem).trace, trace)


def test_records_rows_and_columns_are_the_same_trace(tmp_path):
    rows = {name: np.array([state[name] for state in STATES]) for name in STATES[0]}
    columns = {name: values.T for name, values in rows.items()} | {"sigma": CASE.sigma, "tau": 1.6}
    for layout in ({"trace": STATES}, {"trace": rows}, columns):
        assert_same(answer_from(layout, CASE.problem).trace, TRACE)
    (tmp_path / "trace.json").write_text(json.dumps(STATES, default=np.ndarray.tolist))
    assert_same(read_answer(tmp_path / "trace.json", CASE.problem).trace, TRACE)


def test_a_sampled_trace_is_replayed_only_between_neighbours():
    sampled = [STATES[k] | {"iteration": k} for k in (0, 1, 3, 4)]
    assert_same(answer_from({"trace": sampled}, CASE.problem).trace, [TRACE[0], TRACE[3]])


@pytest.mark.parametrize(
    ("states", "message"),
    [
        (STATES[:1], "two iterates or more"),
        ([STATES[0], STATES[1] | {"s4": None}], "iterate 1 of the trace lacks s4"),
        ([STATES[0], STATES[1] | {"z": [1.0]}], "z in record 2"),
        ([STATES[0], STATES[1] | {"sigma": 0}], "sigma"),
        ([STATES[k] | {"iteration": k} for k in (0, 2, 4)], "no two consecutive"),
        ([STATES[k] | {"iteration": k} for k in (1, 0)], "rise"),
    ],
)
def test_a_faulty_trace_is_refused(states, message):
    with pytest.raises(InputError, match=message):
        answer_from({"trace": states}, CASE.problem)


def test_a_trace_that_declares_nothing_averages_b_over_all_rows(tmp_path):
    case, path = suite.case("l01_easy"), tmp_path / "answer.mat"
    trace = trials.trace(case, {}, b_rows="working_set")
    write_answer(path, case.problem, Answer(None, trace=trace))
    assert read_answer(path, case.problem).trace[0].before.b_rows == "working_set"
    silent = [
        {name: value for name, value in asdict(each.after).items() if "rows" not in name}
        for each in trace
    ]
    start = answer_from({"trace": silent}, case.problem).trace[0].before
    assert (start.w_rows, start.b_rows, start.lam_rows) == ("working_set", "all", "working_set")


def test_a_file_may_name_its_method_and_only_in_trace_method():
    for extra in ({"trace_method": "sGS-ADMM"}, {"method": "my own", "w": STATES[-1]["w"]}):
        assert_same(answer_from({"trace": STATES} | extra, CASE.problem).trace, TRACE)
    with pytest.raises(InputError, match="trace is of dca, but this case needs one of sgs_admm"):
        answer_from({"trace": STATES, "trace_method": "dca"}, CASE.problem)
