"""A penalty is added as CONTRIBUTING.md says, each time in a process of its own."""

import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = (Path(__file__).parents[1] / "examples" / "new_penalty.py").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("", "", 0, "stationary"),
        ("(self.shape + t)) ** 2)", "(self.shape + t)))", 1, "FAIL"),
        ("@judged.PENALTIES.implements(Fractional)", "", 2, "cannot take the penalty 'fraction'"),
    ],
    ids=["right", "a slip in the solver's class", "the judge's class is missing"],
)
def test_one_record_and_three_classes_are_enough(old, new, code, words, tmp_path):
    assert old in SOURCE
    (script := tmp_path / "mine.py").write_text(SOURCE.replace(old, new), encoding="utf-8")
    command = [sys.executable, script, "iris", "--model", "s3vm", "--penalty", "fraction"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert done.returncode == code
    assert words in done.stdout + done.stderr
