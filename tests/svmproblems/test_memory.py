import pytest

from svmproblems import memory


@pytest.mark.parametrize(
    ("membership", "limits", "least"),
    [
        ("0::/", {"memory.max": 500}, 500),
        ("0::/", {"memory.max": "max"}, None),
        ("0::/job/step", {"job/memory.max": 300, "job/step/memory.max": "max"}, 300),
        ("0::/job/step", {"job/memory.max": 300, "job/step/memory.max": 200}, 200),
        ("4:memory:/docker/1f\n1:cpu:/", {"memory/memory.limit_in_bytes": 400}, 400),
        ("4:memory:/a:b\n0::/", {"memory/a:b/memory.limit_in_bytes": 100}, 100),
        (None, {}, None),
    ],
)
def test_the_limit_of_a_control_group_is_found(membership, limits, least, tmp_path):
    texts = {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    for name, text in (texts | ({"proc/self/cgroup": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert min(memory._container_limits(tmp_path), default=None) == least


def test_a_job_may_plan_for_half_of_the_container(monkeypatch):
    monkeypatch.delenv("SVMVERIFY_MEMORY_GB", raising=False)
    monkeypatch.setattr(memory, "_container_limits", lambda _: [2**63, 10**8])
    monkeypatch.setattr(memory, "_machine_bytes", memory._machine_bytes.__wrapped__)
    assert memory.budget() == 5e7
