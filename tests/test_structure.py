"""No circle of imports among the product's files, and one meaning for each class's name."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

from svmproblems.terms import Loss, Norm, Penalty

ROOT = Path(__file__).parents[1]
PACKAGES = ("svmproblems", "algorithms", "cvxmodels", "verify")


def parsed(sources):
    return {name.removesuffix(".__init__"): ast.parse(source) for name, source in sources.items()}


@pytest.fixture(scope="module")
def modules():
    paths = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    return parsed(
        {".".join(p.relative_to(ROOT).with_suffix("").parts): p.read_bytes() for p in paths}
    )


def imports(tree, modules):
    """Also those inside functions and under TYPE_CHECKING."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in modules else node.module


def circle(modules):
    try:
        TopologicalSorter({k: set(imports(tree, modules)) for k, tree in modules.items()}).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def shared_names(modules):
    """A derivation's class for a term may bear the name of the term's record, once a package."""
    terms = {each.__name__ for role in (Penalty, Loss, Norm) for each in role.choices.values()}
    homes = defaultdict(list)
    for module, tree in modules.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                scope = module.partition(".")[0] + "." if node.name in terms else ""
                homes[scope + node.name].append(module)
    return {name: found for name, found in homes.items() if len(found) > 1}


def test_no_files_import_each_other(modules):
    assert len(modules) > 200
    assert circle(modules) == []


def test_no_two_public_classes_share_a_name(modules):
    assert shared_names(modules) == {}


def test_a_circle_through_a_function_and_a_shared_name_are_found():
    twins = "\nclass Point: ...\nclass Hinge: ..."
    planted = parsed({"a.x": "def f():\n from b import y" + twins, "b.y": "import a.x" + twins})
    assert set(circle(planted)) == {"a.x", "b.y"}
    assert shared_names(planted) == {"Point": ["a.x", "b.y"]}
