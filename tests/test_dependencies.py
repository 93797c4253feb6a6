import ast
import re
import sys
import tomllib
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_whatever_the_product_imports_is_declared():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    ours = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    extras = settings["project"]["optional-dependencies"]
    lines = [*settings["project"]["dependencies"], *extras["lesson"], *extras["exact"]]
    lines += [*extras["dask"], *extras["bci"]]
    declared = set(re.findall(r"[a-z][\w-]+", " ".join(lines)))
    imported = set()
    for path in (path for package in ours for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    providers = metadata.packages_distributions()
    needed = {
        providers.get(name, [name])[0].lower().replace("_", "-")
        for name in imported - {*ours, *sys.stdlib_module_names}
    }
    assert "llvmlite" in needed
    assert needed - declared == set()
