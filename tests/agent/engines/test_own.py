"""Engines that the user wrote, and named in the environment."""

import asyncio
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from dotenv import dotenv_values

from agent import AgentError, Chat, EnginePool, Job, Selection, Speech, TurnSoFar
from agent.conversation import events
from agent.engines.hosted.meter import Meter
from agent.engines.own.names import code_in
from agent.engines.selection import DETECTOR, choose_hosted, configured
from agent.engines.table import ENGINES
from specdemo.talk.forms import TalkForm
from tests.support.room import Room
from tests.support.serving import ROOT

PAGE = (ROOT / "docs" / "library.md").read_text(encoding="utf-8").partition("## Add an engine")[2]
EXAMPLE, SETTINGS = re.findall("```(?:python|sh)\n(.*?)```", PAGE, re.S)
VARIABLES = {kind: f"SPECDEMO_{kind.upper()}".replace(" ", "_") for kind in ("stt", "llm", "tts", DETECTOR)}
USE_THEM = """
import io, json, sys, django
django.setup()
from django.core.management import call_command
from django.test import Client

def output_of(*command):
    call_command(*command, stdout=(output := io.StringIO()))
    return output.getvalue()

call_command("migrate", verbosity=0)
seen = {"transcribe": output_of("transcribe", sys.argv[1]), "doctor": output_of("doctor")}
seen["replay"] = output_of("replay", "--json", "--set", "turn_detection=eager", sys.argv[1])
seen["modules"] = list(sys.modules)
browser = Client(headers={"host": "localhost"})
seen |= {"talk": browser.get("/").text, "compare": browser.get("/compare/").text}
seen["turns"] = output_of("bench", "turns", "--json", "--limit", "1", "--waits", "500")
print(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """What pages and commands give with the example in the docs, from another folder."""
    folder = tmp_path_factory.mktemp("我的 engines")
    (folder / "mine.py").write_text(f"{EXAMPLE}\nEcho.sends_to = 'echo.invalid'\n", encoding="utf-8")
    (folder / ".env").write_text(SETTINGS, encoding="utf-8")
    variables = {"PYTHONPATH": str(ROOT), "SPECDEMO_HOME": str(folder), "PYTHONSAFEPATH": "1"}
    done = subprocess.run(
        [sys.executable, "-c", USE_THEM, ROOT / "static" / "samples" / "question.wav"],
        env={**os.environ, **variables, **dotenv_values(folder / ".env")},
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_commands_use_the_example(seen):
    assert re.findall(r"^ok +(.*?\)):", seen["doctor"], re.M) == [
        "recogniser mine.py:Deaf (local)",
        "language model mine:Echo (echo.invalid)",
        "voice mine.py (local)",
        "end detector mine.py:Counter (local)",
    ]
    assert "capital of France" in seen["transcribe"]
    report = json.loads(seen["replay"])
    assert [turn["heard"] for turn in report["turns"]] == ["You said: What is the capital of France?"]
    assert 0.9 in [event.get("confidence") for event in report["events"]]


def test_the_benchmark_weighs_the_detector(seen):
    gaps = {row["detector"]: row["mean_ms"] for row in map(json.loads, seen["turns"].splitlines())}
    assert gaps["eager with mine.py:Counter"] < gaps["eager"]


def test_no_built_in_engine_is_imported(seen):
    assert [row.module for row in ENGINES if row.module in seen["modules"]] == []


def test_the_pages_name_it_and_say_where_the_words_go(seen):
    assert "Server default: mine.py:Deaf" in seen["talk"] and "data-ready" in seen["talk"]
    assert all("Your words go to echo.invalid" in seen[page] for page in ("talk", "compare"))


@pytest.fixture
def own(tmp_path, monkeypatch):
    """Writes a file, and names it for the given kinds."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(source, *kinds, name=""):
        imports = "import numpy as np; from agent import *\n"
        (tmp_path / "agent.py").write_text(imports + source, encoding="utf-8")
        for kind in kinds:
            monkeypatch.setenv(VARIABLES[kind], f"{tmp_path / 'agent.py'}{name}")

    return write


async def use(kind, pool=None):
    engine, _ = await (pool or EnginePool()).engine(kind, Selection())
    match kind:
        case "stt":
            return await engine.transcribe(Speech(np.zeros(1, np.float32)), Job())
        case "llm":
            return [piece async for piece in engine.generate(Chat(()), Job())]
        case "tts":
            return [sound async for sound in engine.speak("Hello.", "en", Job())]
    return await engine.estimate_end(TurnSoFar(Chat(())), Job())


def voice(body, form="async def speak(self, text, language, job)"):
    return f"class V:\n    {form}:\n        {body}\n"


@pytest.mark.parametrize(
    ("kind", "source", "cause"),
    [
        ("tts", "import torchh", r"SPECDEMO_TTS.*No module named 'torchh' \(agent.py:2\)"),
        ("tts", "def (", "SyntaxError.*line 2"),
        ("tts", "raise SystemExit(2)", "SystemExit: 2"),
        ("tts", "class V: pass", "no class with a method speak"),
        ("tts", voice("yield") + "class W(V): pass", "one of V, W"),
        ("tts", "class V(Voice): pass", "no method `async def speak"),
        ("tts", voice("yield") + "    def __init__(self): 1 / 0", r"ZeroDivisionError.*\(agent.py:5\)"),
        ("tts", voice("yield") + "    def __init__(self, size): pass", "missing 1 required.*'size'"),
        ("tts", voice("yield") + "    sample_rate = 22.05", "sample_rate must be like 22050"),
        ("tts", voice("yield", "def speak(self, text, language, job)"), "must be `async def speak"),
        ("tts", voice("return []", "def speak(self, text, language, job)"), "must be an `async def`"),
        ("tts", voice("return []"), "and use yield"),
        ("tts", voice("yield", "async def speak(self, text)"), "wrong parameters"),
        ("tts", voice("yield b'RIFF'"), "gave bytes instead of Sound"),
        ("tts", voice("yield Sound(b'RIFF')"), "one row of floats, not bytes"),
        ("tts", voice("yield Sound(np.ones(9, 'int16'))"), "not int16"),
        ("tts", voice("yield Sound(np.ones((9, 2)))"), r"not float64\(9, 2\)"),
        ("tts", voice("yield Sound(np.full(9, 9000.0))"), "one is 9000"),
        ("tts", voice("yield Sound(np.full(9, np.nan))"), "one is nan"),
        ("tts", voice("yield Sound(np.zeros(9))"), "only silence"),
        ("tts", voice("yield Sound(np.ones(9), (1, 2))"), "word_ends must be pairs"),
        (
            "tts",
            voice("raise OSError('bad\\nsk-secret'); yield"),
            r"speak: OSError: bad \[key\] \(agent.py:4",
        ),
        ("stt", voice("return ''", "def transcribe(self, speech, job)"), "must be `async def transcribe"),
        ("stt", voice("pass", "async def transcribe(self, speech, job)"), "gave None instead of str"),
        ("llm", voice("yield {}", "async def generate(self, chat, job)"), "gave dict instead of str"),
        ("llm", voice("yield ToolCall('a', '{}')", "async def generate(self, chat, job)"), "dict of JSON"),
        (DETECTOR, voice("return 90", "async def estimate_end(self, turn, job)"), "gave 90 instead of 0…1"),
    ],
)
async def test_a_mistake_gets_one_line_with_its_cause(own, monkeypatch, tmp_path, kind, source, cause):
    monkeypatch.setenv("MY_API_KEY", "sk-secret")
    own(source, kind)
    with pytest.raises(AgentError, match=cause) as failure:
        await use(kind)
    assert "\n" not in str(failure.value) and str(tmp_path) not in str(failure.value)


@pytest.mark.parametrize(
    ("kind", "value", "cause"),
    [
        ("tts", "nowhere.inner:V", "no module nowhere.inner"),
        ("tts", "nowhere/v.py:V", "no such file"),
        ("tts", "json:V", "defines no V"),
        ("tts", "my_module", "one of piper, edge, openai, or name your own"),
        (DETECTOR, "my_module", "SPECDEMO_END_DETECTOR must name"),
    ],
)
async def test_a_wrong_name_is_explained(own, monkeypatch, kind, value, cause):
    monkeypatch.setenv(VARIABLES[kind], value)
    with pytest.raises(AgentError, match=cause):
        await use(kind)


@pytest.mark.parametrize("name", ["", ":嗓音"])
def test_a_windows_path_keeps_its_drive(monkeypatch, name):
    monkeypatch.setenv("SPECDEMO_TTS", rf"C:\My Files\语音.PY{name}")
    code = code_in("SPECDEMO_TTS")
    assert (code.file, code.title) == (r"C:\My Files\语音.PY", f"语音.PY{name}")


async def test_a_corrected_file_is_read_again(own):
    pool = EnginePool()
    own(voice("return ''", "async def transcribe(self, speech, job)"), "tts", "stt", name=":V")
    with pytest.raises(AgentError):
        await use("tts", pool)
    assert await use("stt", pool) == ""
    own(voice("yield Sound(np.ones(9))"), "tts", name=":V")
    pool.retry()
    assert len((await use("tts", pool))[0].samples) == 9


async def test_a_voice_on_the_worker_is_resampled_and_starts_at_its_first_sound(own):
    own(
        "class V:\n"
        "    sample_rate = 16_000\n"
        "    def __init__(self, worker): self.worker = worker\n"
        "    def speak(self, text, language, job): return self.worker.run(self.sounds(), job)\n"
        "    def sounds(self):\n"
        "        yield Sound(np.zeros(8000), ((6, 1500),))\n"
        "        yield Sound(np.full(16_000, 0.5))\n",
        "tts",
    )
    sounds = await use("tts")
    assert sum(len(sound.samples) for sound in sounds) == pytest.approx(24_000, abs=50)
    assert sounds[0].word_ends == ((6, pytest.approx(1000, abs=3)),)


async def test_its_languages_and_the_limit_on_hosted_requests_hold(own):
    own(voice("yield Sound(np.ones(9))") + "    languages, sends_to = {'en'}, 'v.invalid'", "tts")
    with pytest.raises(AgentError, match="chosen for zh, but cannot speak it"):
        await EnginePool().engine("tts", Selection("zh"))
    Meter.start(0)
    with pytest.raises(AgentError, match="requests to hosted engines"):
        await use("tts")


async def test_a_model_that_never_waits_can_be_cancelled(own):
    own(voice("while True: yield 'a'", "async def generate(self, chat, job)"), "llm")
    llm, _ = await EnginePool().engine("llm", Selection())

    async def read():
        return [piece async for piece in llm.generate(Chat(()), Job())]

    with pytest.raises(TimeoutError):
        await asyncio.wait_for(read(), 0.02)


async def test_a_failing_detector_is_named_and_the_turn_goes_on(own):
    own(EXAMPLE.replace("return 0.9", "return turn.missing"), *VARIABLES)
    async with Room(await EnginePool().engines(Selection()), wait_ms=100) as room:
        room.runner.feed(events.SpeechStarted(1, 0))
        room.runner.feed(events.SpeechEnded(1, room.runner.now_ms()))
        room.runner.feed(events.Transcript(1, "What is the time?", final=True))
        assert "failed in estimate_end: AttributeError" in (await room.until("error"))["message"]
        assert await room.until("chunk_started")


@pytest.mark.parametrize("kind", ["stt", "llm", "tts"])
def test_a_visitor_cannot_name_code(own, tmp_path, kind):
    own("")
    for value in (str(tmp_path / "agent.py"), "json:JSONDecoder", "own"):
        with pytest.raises(AgentError, match=f"{kind} must be one of"):
            Selection.taken_from({kind: value})
        assert kind in TalkForm({kind: value}).errors


def test_hosted_and_a_visitors_choice_leave_it_in_place(monkeypatch):
    monkeypatch.setattr(os, "environ", {"SPECDEMO_TTS": "mine:Beep"})
    choose_hosted()
    assert configured("tts", Selection()).model == "mine:Beep"
    assert configured("tts", Selection(tts="piper")).model == "en_US-ljspeech-medium"
