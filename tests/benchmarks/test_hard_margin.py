import numpy as np

from benchmarks import hard_margin
from tests.zero_one_cases import line


def test_it_resumes_and_notices_a_contradiction(tmp_path, capsys):
    np.savez(tmp_path / "instances.npz", line=np.column_stack([line().y, line().X]))
    journal = tmp_path / "runs.jsonl"

    def run(published):
        header = "instance,C,best_upper,best_lower,proved\n"
        (tmp_path / "bounds.csv").write_text(f"{header}line,2,{published},1,0\n")
        return hard_margin.main([str(tmp_path), "--journal", str(journal)])

    assert run(2.5) == 0
    assert "New optima: 1" in capsys.readouterr().out
    assert run(2.4) == 1
    assert "contradict a published one: 1" in capsys.readouterr().out
    assert len(journal.read_text().splitlines()) == 1
