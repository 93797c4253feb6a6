"""The writer finds proofs, and the checker accepts only what the exact oracle finds true."""

import ast
import copy
import dataclasses
import json
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import algorithms
import verify
from benchmarks import oracle
from benchmarks.oracle.answers import truth_of
from benchmarks.oracle.program import rationals
from benchmarks.proofs import proved
from svmproblems import InputError, Status, Subproblem, ZeroOneProblem
from svmproblems.exchange import read_case
from tests.s3vm_cases import pencil_problem, random_linearisation, small_problem
from verify import proof as checker
from verify import suite
from verify.proving import NoProofError, prove
from verify.proving.numbers import stored, vector

PENCIL = Subproblem.labeled_only(pencil_problem())
# No line keeps all four rows. w = 1 loses the last, and is a local minimiser.
LINE = ZeroOneProblem([[-1.0], [1.0], [2.0], [3.0]], [-1, 1, 1, -1], c=0.5)


def run(folder, case, answer, proof):
    paths = [folder / name for name in ("case.json", "answer.json", "proof.json")]
    for path, content in zip(paths, (case, answer, proof), strict=True):
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    command = [sys.executable, "-I", "-S", checker.__file__, *paths]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert not done.stderr
    return done.returncode, done.stdout


def said(found, **changes):
    return " ".join(checker.statements(found.case, found.answer, found.fields | changes))


def test_the_checker_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(Path(checker.__file__).read_text(encoding="utf-8"))))
    names = {a.name for n in nodes if isinstance(n, ast.Import) for a in n.names}
    names |= {n.module for n in nodes if isinstance(n, ast.ImportFrom)}
    assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names


@pytest.mark.parametrize("case", suite.cases(family=True), ids=lambda case: case.name)
def test_every_case_of_the_suite_has_a_proof(case):
    assert proved(case.problem)[0].statements[0].startswith("Proved: the coefficients PASS")


def test_a_proof_by_pencil(tmp_path):
    found = prove(PENCIL, [0, 1, 0])
    by_hand = found.fields | {"mu": stored([Fraction(1, 2)] * 2), "v": stored(vector([0, 1, 0]))}
    assert run(tmp_path, found.case, found.answer, by_hand) == (
        1,
        "Nothing is proved: the gap is too wide\n",
    )
    half = (1 + Fraction(0.1)) / 2
    code, words = run(tmp_path, found.case, [0, 1, 0], by_hand | {"mu": stored([half] * 2)})
    assert code == 0
    assert "at least 0.6000000000, so the relative gap is at most 0." in words
    with pytest.raises(ValueError, match="not feasible"):
        said(found, mu=stored([half + Fraction(1, 10**300)] * 2), v=by_hand["v"])


@pytest.mark.parametrize(
    "options", [{"penalty": "none"}, {"penalise_intercept": False}, {}], ids=str
)
def test_equalities_are_met_exactly_where_g_is_singular(options):
    base = small_problem(**options)
    X = base.X[:, [0, 0, 1]]
    sub = random_linearisation(type(base)(X[:8], base.y, X[8:], **options), capped_share=1)
    assert proved(sub)[0].fields["claim"] == "pass"


def test_a_fail_is_proved_by_its_better_point():
    for problem, w in [(PENCIL, [0, 1.01, 0]), (PENCIL.problem, [0, 1.01, 0]), (LINE, [1.5, 0])]:
        found = prove(problem, w)
        assert "FAIL" in found.statements[0]
        with pytest.raises(ValueError, match="not better"):
            said(found, better_point=stored(vector(w)))


def test_ties_are_stated_and_a_fail_must_win_at_all_of_them():
    problem = pencil_problem(unlabeled=[[0.0]], surface="linear", c2=5)
    found = prove(problem, [1, 0])
    assert found.statements[-1] == "It has a tie."
    # This point wins if the tied row is positive, but the answer is critical all the same.
    with pytest.raises(ValueError, match="not better"):
        said(found, claim="fail", better_point=stored(vector([1, 1])))
    with pytest.raises(ValueError, match="not permitted"):
        said(found, shares=stored(vector([2])))
    assert (
        "no tie"
        in prove(pencil_problem(unlabeled=[[2.0]], surface="linear"), [1, 0]).statements[-1]
    )


def test_a_linearisation_from_elsewhere_proves_nothing():
    """With c1 = 0.3, b = 0.5 solves (18) for w̄ = 0, but it is beyond the cap."""
    problem = pencil_problem(c1=0.3, surface="linear")
    of_its_own_step = prove(Subproblem.labeled_only(problem), [0.5, 0]).fields
    multipliers = {name: of_its_own_step[name] for name in ("claim", "mu", "v")}
    with pytest.raises(ValueError, match="too wide"):
        said(prove(problem, [0.5, 0]), **multipliers, w_bar=stored(vector([0, 0])))


def test_an_inconclusive_audit_has_no_proof():
    rough = [0.3, 0.7, 0.2]
    stopped = algorithms.solve_subproblem(PENCIL)
    stopped = dataclasses.replace(stopped, status=Status.TIME_LIMIT)
    with pytest.raises(NoProofError, match="nothing to prove"):
        prove(PENCIL, stopped.w, verify.audit(PENCIL, stopped))
    with pytest.raises(NoProofError):
        prove(PENCIL, rough, verify.audit(PENCIL, [0, 1, 0]))


def test_a_proof_for_another_case_or_answer_is_rejected():
    found = prove(PENCIL, [0, 1, 0])
    for case, answer in [(found.case | {"c1": 2}, [0, 1, 0]), (found.case, [0, 1 + 1e-9, 0])]:
        with pytest.raises(ValueError, match="another case"):
            checker.statements(case, answer, found.fields)
    with pytest.raises(ValueError, match="unknown field 'class_weight'"):
        checker.statements(found.case | {"class_weight": 2}, [0, 1, 0], found.fields)


# Either the last row is lost; or it is kept, and then one of the first two is lost.
TREE = [3, [], [[0.5, [0, 1, 3], [1, 2, 1]]]]


def test_a_tree_by_pencil_and_each_way_to_break_it():
    found = prove(LINE, [1, 0])
    for tree, flaw in [
        (TREE[:2], "a leaf is missing"),
        ([*TREE, []], "follow the last leaf"),
        ([3, 3, [], [], []], "no free row"),
        ([[[0.5, [0, 1], [1, 2]]]], "do not cancel"),
        ([[[0.5, [0, 1], [-1, -1]]]], "wrong sign"),
    ]:
        with pytest.raises(ValueError, match=flaw):
            said(found, tree=tree)
    assert "global optimum is at least 0.5." in said(found, tree=TREE)
    # Were a conflict counted twice, this would claim 1.
    assert said(found, tree=[TREE[2] * 2]).endswith("global optimum is at least 0.")


def numbers_in(document, path=()):
    if isinstance(document, dict | list):
        items = document.items() if isinstance(document, dict) else enumerate(document)
        return [found for key, value in items for found in numbers_in(value, (*path, key))]
    is_number = type(document) in (int, float) or re.fullmatch(r"-?\d+", str(document))
    return [path] if is_number and path[-1] not in ("tolerance", "band", "format_version") else []


def with_one_number_changed(document, rng):
    holder = changed = copy.deepcopy(document)
    paths = numbers_in(changed)
    *way, last = paths[rng.integers(len(paths))]
    for key in way:
        holder = holder[key]
    old = Fraction(holder[last])
    nudge = Fraction(float(rng.choice([-1, 1]) * 10 ** rng.uniform(-9, 0.5)))
    new = [old * (1 + nudge), old + nudge, -old, 0][rng.choice(4, p=[0.5, 0.3, 0.1, 0.1])]
    holder[last] = float(new) if type(holder[last]) is float else type(holder[last])(round(new))
    return changed


def assert_true(case, answer, statements, folder):
    (folder / "case.json").write_text(json.dumps(case))
    try:
        truth = truth_of(read_case(folder / "case.json").problem)
    except InputError:
        return
    standing = truth.standing(rationals(answer["w"]))
    assert standing.may_pass if "PASS" in statements[0] else standing.may_fail
    claims_the_optimum = "The optimum" if case["model"] == "subproblem" else "The global optimum"
    for bound in re.findall(
        rf"{claims_the_optimum} is at least ([^ ,]+?)[.,](?: |$)", " ".join(statements)
    ):
        assert rationals([Fraction(bound)])[0] <= truth.optimum


@pytest.mark.parametrize("seed", [s for s in range(60) if s % 5 < 3])
def test_after_a_change_of_one_number_only_true_statements_are_accepted(seed, tmp_path):
    """The fingerprint is renewed, so that the mathematics alone must do the rejecting."""
    this, rng, rejected = oracle.case(seed), np.random.default_rng(seed), 0
    tree = None
    if isinstance(this.problem, ZeroOneProblem) and this.problem.n_rows <= 9:
        tree = algorithms.solve_zero_one_exact(this.problem, 5).witness
    audit = verify.audit(this.problem, this.answer)
    if audit.verdict == "inconclusive":
        pytest.skip("a beaten constant")
    found = prove(this.problem, this.answer, audit, tree=tree)
    assert_true(found.case, found.answer, found.statements, tmp_path)
    for attempt in range(30):
        documents = [found.case, found.answer, found.fields]
        documents[attempt % 3] = with_one_number_changed(documents[attempt % 3], rng)
        case, answer, fields = documents
        try:
            renewed = fields | {"fingerprint": checker.read(case, answer)[2]}
            statements = checker.statements(case, answer, renewed)
        except (ValueError, KeyError):
            rejected += 1
        else:
            assert_true(case, answer, statements, tmp_path)
    assert rejected


HOSTILE = {
    "cut short": (lambda text: text[: len(text) // 2], "cut short"),
    "a million digits": (lambda text: text.replace('"1"', f'"{"9" * 10**6}"', 1), "50,000 digits"),
    "nested a million deep": (lambda _: "[" * 10**6 + "]" * 10**6, "too deep"),
    "a huge exponent": (lambda text: text.replace('"1"', '"1e999999999"', 1), "not whole"),
    "NaN": (lambda text: text.replace("1e-06", "NaN"), "finite"),
    "a field twice": (lambda text: text.replace("{", '{"claim": "fail", ', 1), "twice"),
    "control characters": (lambda text: text.replace('"fail"', '"\\u001b[2J"'), "x1b"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_strangers_file_gets_one_clear_line(name, tmp_path):
    found, (spoil, words) = prove(PENCIL, [0, 2, 0]), HOSTILE[name]
    text = json.dumps(found.fields | {"better_point": stored(vector([0, 1, 0]))})
    assert run(tmp_path, found.case, found.answer, text)[0] == 0
    code, output = run(tmp_path, found.case, found.answer, spoil(text))
    assert (code, output.count("\n")) == (1, 1)
    assert output.startswith("Nothing is proved")
    assert words in output


@pytest.mark.parametrize(("problem", "w"), [(PENCIL.problem, [0, 1, 0]), (LINE, [1, 0])])
def test_fuzzed_files_never_raise_and_never_turn_the_verdict(problem, w, tmp_path, capsys):
    found, rng = prove(problem, w), np.random.default_rng(0)
    tree = {"tree": TREE} if problem is LINE else {}
    texts = [json.dumps(x).encode() for x in (found.case, found.answer, found.fields | tree)]
    paths = [tmp_path / name for name in "cap"]
    tokens = [b"", b"[", b"]", b"{}", b"null", b"true", b'"', b"-", b"1e999", b"0", b",", b"\xff"]
    codes = []
    for _ in range(600):
        spoiled = list(texts)
        text = spoiled[which := rng.integers(3)]
        start = rng.integers(len(text))
        spoiled[which] = (
            text[:start] + tokens[rng.integers(len(tokens))] + text[start + rng.integers(4) :]
        )
        for path, content in zip(paths, spoiled, strict=True):
            path.write_bytes(content)
        codes.append(checker.main(list(map(str, paths))))
        first = capsys.readouterr().out
        assert first.startswith(
            "Nothing is proved" if codes[-1] else "Proved: the coefficients PASS"
        )
    assert set(codes) == {0, 1}
