"""The recording that the pages open with."""

import io
import json
from statistics import median

import pytest

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE
from agent.conversation.report import report
from agent.live.pool import Status
from specdemo.serving.engines import engine_pool
from specdemo.serving.static import assets

RECORDINGS = [name.removesuffix(".json") for name in assets().files if name.endswith(".json")]


def runs_of(name):
    return json.loads(assets().files[f"{name}.json"])


@pytest.mark.parametrize("name", RECORDINGS)
def test_it_is_one_real_exchange_at_the_median_of_each_mode(name):
    off, on = runs_of(name)
    assert [run["events"][0]["settings"]["mode"] for run in (off, on)] == ["off", "llm-tts"]
    assert not any(run["events"][0].get("simulated") for run in (off, on))
    [without], [within] = (report(run["events"], ())["turns"] for run in (off, on))
    assert (without["text"], without["heard"]) == (within["text"], within["heard"])
    assert (without["gap_ms"], within["gap_ms"]) == (median(off["gaps_ms"]), median(on["gaps_ms"]))
    assert within["gap_ms"] < without["gap_ms"]


@pytest.mark.parametrize("name", RECORDINGS)
def test_each_reply_is_heard_where_its_gap_ends(name):
    sound = read_audio(io.BytesIO(assets().files[f"{name}.mp3"]), name)
    for run in runs_of(name):
        reply_ms = next(entry["at_ms"] for entry in run["events"] if entry["type"] == "chunk_started")
        start, tenth = (run["sound_from_ms"] + reply_ms) * HEARING_RATE // 1000, HEARING_RATE // 10
        assert abs(sound[start - 2 * tenth : start - tenth // 4]).max() < 0.01
        assert abs(sound[start : start + tenth]).max() > 0.05


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["/", "/lessons/"])
@pytest.mark.parametrize(("language", "label"), [("en", "Hear both"), ("zh-hans", "两段都听听")])
def test_a_page_gives_both_gaps_before_any_model_is_ready(client, monkeypatch, path, language, label):
    monkeypatch.setattr(engine_pool, "status", lambda selection: Status())
    page = client.get(path, headers={"accept-language": language}).text
    name = "opening/zh" if language != "en" and "opening/zh" in RECORDINGS else "opening/en"
    assert label in page
    assert f"{name}.mp3" in page
    for run in runs_of(name):
        assert f"<strong>{median(run['gaps_ms'])} ms</strong>" in page
        assert run["events"][0]["engines"]["stt"].rpartition("/")[2] in page
