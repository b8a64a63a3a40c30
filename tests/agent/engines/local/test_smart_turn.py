"""Smart Turn, with the model file in its makers' package."""

import subprocess
import sys
import zipfile

import pytest

from agent import Chat, EnginePool, Job, Selection, TurnSoFar
from agent.engines.local.smart_turn import FILE
from agent.errors import AgentError
from agent.models.store import cache_folder
from benchmarks.manifest import bundled_manifest, read_manifest
from benchmarks.turns.command import plot_of
from benchmarks.turns.hearing import hear
from benchmarks.turns.replaying import Delays, compare
from specdemo.serving.engines import engine_pool

PACKAGE = "pipecat-ai==1.19.0"


@pytest.fixture
def model_folder():
    folder = cache_folder() / "downloads" / PACKAGE
    if not (folder / FILE).exists():
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "--no-deps", "-d", folder, PACKAGE], check=True
        )
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            (folder / FILE).write_bytes(wheel.read(f"pipecat/audio/turn/smart_turn/data/{FILE}"))
    return folder


@pytest.fixture
async def detector(engines, model_folder, monkeypatch):
    monkeypatch.setenv("SPECDEMO_SMART_TURN", str(model_folder))
    return await (await engine_pool.engines(Selection())).load_detector()


@pytest.fixture
def clips():
    return {clip.name: clip for clip in read_manifest(bundled_manifest())}


async def test_it_tells_an_end_from_a_cut(detector, clips):
    end = round(clips["question.wav"].speech_end_s * 16_000)
    whole, cut, typed = [
        await detector.estimate_end(TurnSoFar(Chat(()), samples), Job())
        for samples in (
            clips["question.wav"].samples[: end + 2240],
            clips["question.wav"].samples[: end // 2],
            None,
        )
    ]
    assert whole > 0.5 > cut
    assert typed is None


@pytest.mark.on_demand
async def test_it_joins_the_benchmark(engines, detector, clips):
    hearing = await hear(clips["pause.wav"], engines, detector)
    rows = compare([hearing], [1, 3000], 1, Delays(reply_ms=0))
    assert [row["detector"] for row in rows[::2]] == [
        "words",
        "silence",
        "eager",
        "adaptive",
        "adaptive with Smart Turn",
    ]
    assert [row["talked_over"] for row in rows] == [1, 0] * 5
    assert rows[3]["mean_ms"] == pytest.approx(3000, abs=100)
    assert "adaptive with Smart Turn" in plot_of(rows)


@pytest.mark.parametrize(
    ("name", "message"),
    [("", f"has no {FILE}"), ("none.onnx", "There is no file"), ("bad.onnx", "is not a Smart Turn")],
)
async def test_a_missing_model_is_named(tmp_path, monkeypatch, name, message):
    (tmp_path / "bad.onnx").write_text("not a model")
    monkeypatch.setenv("SPECDEMO_SMART_TURN", str(tmp_path / name))
    with pytest.raises(AgentError, match=message):
        await EnginePool().smart_turn()
