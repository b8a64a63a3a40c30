import pytest

from agent.models.onnx.sessions import thread_count


@pytest.mark.parametrize(
    ("cores", "setting", "threads"), [(2, "", 2), (12, "0", 6), (64, "", 8), (12, "1", 1)]
)
def test_the_threads_fit_the_cores_unless_they_are_set(monkeypatch, cores, setting, threads):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(cores), raising=False)
    monkeypatch.setenv("SPECDEMO_THREADS", setting)
    assert thread_count() == threads
