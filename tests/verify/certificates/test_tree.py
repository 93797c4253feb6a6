import functools
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from algorithms import solve_zero_one_exact
from benchmarks import hard_margin_tiny
from benchmarks.oracle.program import rational
from svmproblems import InputError, ZeroOneProblem
from svmproblems.witness_tree import LEAF, TreePiece, TreeWitness
from tests.branch_cases import NORMS, overlapping
from tests.zero_one_cases import line
from verify.certificates.tree import certify_tree


def witness(nodes, lower=0.0):
    """A node is a row, or a leaf's list of (weight, {row: multiplier})."""
    leaves = [node for node in nodes if isinstance(node, list)]
    conflicts = [conflict for leaf in leaves for conflict in leaf]
    piece = TreePiece(
        np.array([LEAF if isinstance(node, list) else node for node in nodes], np.int32),
        np.array([len(leaf) for leaf in leaves], np.int32),
        np.array([len(entries) for _, entries in conflicts], np.int32),
        np.array([weight for weight, _ in conflicts], float),
        np.array([row for _, entries in conflicts for row in entries], np.int32),
        np.array([mu for _, entries in conflicts for mu in entries.values()], np.int64),
    )
    return TreeWitness(lower, [piece])


def nodes_of(tree):
    nodes = []
    for piece in tree.pieces:
        entries = zip(piece.rows.tolist(), piece.multipliers.tolist(), strict=True)
        conflicts = zip(piece.weights.tolist(), piece.sizes.tolist(), strict=True)
        found = ((t, dict(next(entries) for _ in range(size))) for t, size in conflicts)
        counts = iter(piece.counts)
        for row in piece.nodes.tolist():
            nodes.append([next(found) for _ in range(next(counts))] if row == LEAF else row)
    return nodes


@functools.cache
def solved(norm):
    problem = overlapping(norm)
    result = solve_zero_one_exact(problem)
    nodes = nodes_of(result.witness)
    assert len(nodes) > 6
    assert certify_tree(problem, witness(nodes, result.lower)).holds
    return problem, nodes, result.lower


def leaves(nodes):
    return [(k, node) for k, node in enumerate(nodes) if isinstance(node, list)]


# On `line`: the outlier is row 4. Row 0 lies between it and row 3, and rows 1 and 2 need w = 1.
INFEASIBLE, NARROW = {4: 2, 0: 3, 3: 1}, {1: 1, 2: 1}


@pytest.mark.parametrize(("norm", "optimum"), [("l1", 3.0), ("l2", 2.5)])
def test_a_pencil_proof(norm, optimum):
    tree = witness([[(2.0, INFEASIBLE), (2.0, NARROW)]])
    lower = certify_tree(replace(line(2.0), norm=norm), tree).lower
    assert optimum - 1e-12 < lower <= optimum


def test_a_conflict_counted_twice_gains_nothing():
    once = certify_tree(line(2.0), witness([[(2.0, INFEASIBLE)]], 1.9))
    twice = certify_tree(line(2.0), witness([[(2.0, INFEASIBLE)] * 2], 3.9))
    assert once.holds
    assert not twice.holds
    assert twice.lower <= once.lower


def test_equal_rows_share_their_cost_once():
    problem = ZeroOneProblem([[0.0], [-0.0], [0.0], [0.0]], [1, 1, -1, -1], 1.0)
    first, second = (2.0, {0: 1, 2: 1}), (2.0, {1: 1, 3: 1})
    assert certify_tree(problem, witness([[first]], 1.999)).holds
    assert certify_tree(problem, witness([[first, second]])).lower <= 2
    assert certify_tree(problem, witness([0, 1, [], [], [first]])).lower <= 2


def test_a_combination_that_only_rounds_to_zero_is_not_infeasible():
    """Three nearly collinear rows can all be kept, by a w of norm 2^55, and that is the optimum."""
    X = [[-1.0, -1.0], [0.0, 2.0**-53], [1.0, 1.0]]
    tree = witness([[(1e18, {0: 2**59 + 1, 1: 2**60 + 2, 2: 2**59 + 1})]])
    assert 1e12 < certify_tree(ZeroOneProblem(X, [1, -1, 1], 1e30), tree).lower <= Fraction(2**55)


@pytest.mark.parametrize(
    ("nodes", "flaw"),
    [
        ([], "leaf is missing"),
        ([[], []], "follow its last leaf"),
        ([0, 0, [], [], []], "decided twice"),
        ([5, [], []], "does not have"),
        ([-2, [], []], "does not have"),
        ([[(1.0, {-1: 1, 1: 1})]], "does not have"),
        ([[(1.0, {1: 2, 2: 1})]], "intercept"),
        ([[(1.0, {1: -1, 2: -1})]], "wrong sign"),
        ([1, [(1.0, NARROW)], []], "wrong sign"),
        ([1, [], [(1.0, {1: -1, 0: 1})]], "wrong sign"),
        ([[(1.0, {1: 2**62, 2: 2**62})]], "too large"),
        ([[(-1.0, NARROW)]], "weight"),
        ([[(np.nan, NARROW)]], "weight"),
        ([[(np.inf, NARROW)]], "weight"),
    ],
)
def test_malformed_trees_prove_nothing(nodes, flaw):
    certificate = certify_tree(line(), witness(nodes))
    assert flaw in certificate.flaw
    assert certificate.lower == 0


@pytest.mark.parametrize("field", TreePiece._fields)
def test_arrays_of_the_wrong_length_or_kind_are_rejected(field):
    (piece,) = witness([[(1.0, NARROW)]]).pieces
    array = getattr(piece, field)
    for wrong in (array[:-1], array.astype(np.float32), array[None]):
        assert not certify_tree(line(), TreeWitness(0, [piece._replace(**{field: wrong})])).holds


@pytest.mark.parametrize("norm", NORMS)
def test_every_removed_leaf_is_noticed(norm):
    problem, nodes, lower = solved(norm)
    for k, _ in leaves(nodes):
        assert not certify_tree(problem, witness(nodes[:k] + nodes[k + 1 :], lower)).holds


@pytest.mark.parametrize("norm", NORMS)
def test_a_multiplier_changed_by_one_is_noticed(norm):
    problem, nodes, lower = solved(norm)
    (piece,) = witness(nodes).pieces
    for at in np.random.default_rng(0).integers(len(piece.rows), size=40):
        changed = piece._replace(multipliers=piece.multipliers + (np.arange(len(piece.rows)) == at))
        assert not certify_tree(problem, TreeWitness(lower, [changed])).holds


@pytest.mark.parametrize("norm", NORMS)
def test_a_real_tree_is_rejected_with_doubled_conflicts_a_higher_claim_or_other_rows(norm):
    problem, nodes, lower = solved(norm)
    doubled = [node[:1] + node if isinstance(node, list) else node for node in nodes]
    assert not certify_tree(problem, witness(doubled, lower)).holds
    for claim in (lower * 1.00001, np.nan):
        assert not certify_tree(problem, witness(nodes, claim)).holds
    assert not certify_tree(overlapping(norm, seed=1), witness(nodes, lower)).holds


def test_no_tree_proves_more_than_the_optimum():
    """Trees of one case, with inflated weights, on a case that is moved and made cheaper."""
    positive = 0
    for seed in range(80):
        problem, rng = hard_margin_tiny.case(seed), np.random.default_rng(seed)
        result = solve_zero_one_exact(problem)
        pieces = [
            piece._replace(weights=piece.weights * rng.choice((1, 1, 1.5), len(piece.weights)))
            for piece in result.witness.pieces
        ]
        X = problem.X * rng.choice((1, 1.5)) + rng.choice((0, 0.1)) * rng.normal(
            size=problem.X.shape
        )
        other = replace(problem, X=X, c=problem.costs * rng.choice((0.9, 1), len(X)))
        lower = certify_tree(other, TreeWitness(0.0, pieces)).lower
        assert rational(lower) <= hard_margin_tiny.truth(other, result.coefficients)[0]
        positive += lower > 0
    assert positive > 40


def test_a_saved_tree_is_checked_from_the_disk(tmp_path):
    problem, path = overlapping("l2"), tmp_path / "tree.npz"
    tree = solve_zero_one_exact(problem).witness
    tree.save(path)
    assert certify_tree(problem, TreeWitness.load(path)) == certify_tree(problem, tree)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="cannot read a search tree"):
        TreeWitness.load(path)
    np.savez(path, format="another", lower=1.0)
    with pytest.raises(InputError, match="not a search tree"):
        TreeWitness.load(path)
