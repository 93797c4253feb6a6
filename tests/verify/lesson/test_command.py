import importlib.util
import os
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from svmproblems import datasets
from verify.commands.lesson import COMMAND
from verify.lesson import own_data, server
from verify.lesson.own_data import OwnData


@pytest.fixture
def served(monkeypatch, tmp_path):
    """What the server would have been started with. tests/browser starts the real one."""
    pytest.importorskip("marimo")
    calls = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        server, "serve", lambda copy, **_: calls.append((copy, own_data.received()))
    )
    return calls


def test_a_missing_extra_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert COMMAND.main([]) == 2
    assert 'pip install ".[lesson]"' in capsys.readouterr().err


def test_edit_makes_a_copy_once_and_never_overwrites_it(served, capsys):
    copy = Path("svmverify_lesson.py")
    assert COMMAND.main(["--edit"]) == 0
    assert copy.read_text(encoding="utf-8") == server.NOTEBOOK.read_text(encoding="utf-8")
    copy.write_bytes(work := copy.read_bytes() + b"# my homework\n")
    assert COMMAND.main(["--edit"]) == 0
    assert copy.read_bytes() == work
    assert served == [(copy, None)] * 2
    assert "Opening your earlier" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--copy", "script.py"], "is not a notebook"),
        (["--copy", "notes.txt"], "must end in .py"),
        (["--copy", "nowhere/mine.py"], "there is no folder"),
        (["--edit", "absent.csv"], "there is no file"),
        (["--port", "70000"], "at most 65535"),
    ],
)
def test_bad_input_is_one_line_and_nothing_is_written(served, capsys, words, message):
    Path("script.py").write_text("print(1)")
    assert COMMAND.main(words) == 2
    assert message in capsys.readouterr().err
    assert not served
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"script.py": "print(1)"}


def test_a_port_in_use_is_refused(served, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert COMMAND.main(["--port", str(taken.getsockname()[1])]) == 2
    assert "cannot use port" in capsys.readouterr().err


def test_a_file_reaches_the_notebook_through_the_shared_reader(served, capsys):
    Path("a.csv").write_text(
        "kind;größe;w;id\ncat;1,5;2;7\ndog;2,5;3;8\n?;3,5;1;9\ndog;4;0;10\n", "utf-8"
    )
    words = ["a.csv", "--label", "kind", "--unlabeled", "?", "--drop", "id", "--no-standardise"]
    assert COMMAND.main([*words, "--seed", "4"]) == 0
    ((_, data),) = served
    assert data.dataset.X.tolist() == [[1.5, 2], [2.5, 3], [3.5, 1], [4, 0]]
    assert data.dataset.y.tolist() == [-1, 1, 0, 1]
    assert (list(data.dataset.feature_names), data.labels, data.draw) == (["größe", "w"], 3, 4)
    assert "4 rows, 2 features" in capsys.readouterr().out
    assert own_data.received() is None


def test_a_large_file_is_sampled_with_both_classes_and_says_so():
    y = np.zeros(5000)
    y[[17, 4321]] = -1, 1
    X = np.random.default_rng(0).normal(size=(5000, 250))
    data = replace(datasets.load("iris"), X=X, y=y, feature_names=("x",) * 250)
    own = OwnData.of(datasets.split(data), 0)
    assert own.dataset.X.shape == (300, 200)
    assert own.dataset.X[own.dataset.y != 0].tolist() == X[[17, 4321], :200].tolist()
    assert "300 of the 5,000 rows" in own.note
    assert "200 of 250 columns" in own.note


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_no_copy_of_her_data_outlives_the_lesson(ending, tmp_path):
    pytest.importorskip("marimo")
    command = [sys.executable, "-u", "-m", "verify.lesson", "iris", "--no-browser"]
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    settings = {**os.environ, "TMPDIR": str(tmp_path)}
    # A test runner under nohup would hand down an ignored SIGHUP.
    inherited = signal.signal(ending, signal.SIG_DFL)
    with subprocess.Popen(command, env=settings, text=True, **options) as lesson:
        signal.signal(ending, inherited)
        try:
            assert any("access_token" in line for line in lesson.stdout)
            assert list(tmp_path.rglob("data.json"))
            lesson.send_signal(ending)
            assert "Traceback" not in lesson.communicate(timeout=60)[0]
        finally:
            lesson.kill()
    assert lesson.returncode == -signal.SIGTERM
    assert not list(tmp_path.rglob("data.json"))
