import json
from contextlib import asynccontextmanager

import pytest
from django.test import Client
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from agent.audio.files import read_audio
from agent.audio.pcm import to_pcm
from agent.live.pool import Status
from agent.models.progress import Progress
from specdemo.serving.engines import engine_pool
from tests.support.calling import QUESTION, Call

SPEECH = to_pcm(read_audio(QUESTION))


@asynccontextmanager
async def comparing(server, query="", utterance=SPEECH):
    url = f"{server.replace('http', 'ws')}/ws/compare/?{query}"
    async with connect(url, origin=server, proxy=None, max_queue=None) as socket:
        await socket.send(utterance)
        yield Call(socket)


async def test_comparisons_take_turns_and_one_that_is_left_stops(server):
    # Its runs would outlast the patience of `until`.
    async with comparing(server, "waits=3500+3600+3700+3800+3900+4000&repeats=2") as first:
        assert (await first.until("run_started"))["of"] == 36
        async with comparing(server) as second:
            await second.until("queued")
            await first.socket.close()
            assert (await second.until("run_started"))["settings"]["mode"] == "off"


@pytest.mark.parametrize(
    ("query", "utterance", "reason"),
    [
        ("", b"\0\0\0", "16-bit mono PCM"),
        ("", "words", "16-bit mono PCM"),
        ("", bytes(32 * 32_000), "31 seconds or less"),
        ("persona=pirate", SPEECH, "persona must be one of"),
        ("wait_ms=soon", SPEECH, "wait_ms must be"),
        ("repeats=6", SPEECH, "Runs of each setting: Give a whole number from 1 to 5."),
        ("waits=", SPEECH, "Waits to try"),
        ("waits=100+200+300+400+500+600+700", SPEECH, "1 to 6 whole numbers"),
        ("waits=0.5&interface=elvish", SPEECH, "1 to 6 whole numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
async def test_bad_input_is_refused_before_any_run(server, query, utterance, reason):
    async with comparing(server, query, utterance) as call:
        refusal = json.loads(await call.socket.recv())
        with pytest.raises(ConnectionClosed, match="4400"):
            await call.socket.recv()
    assert refusal["type"] == "error" and reason in refusal["message"]


def page():
    return Client(headers={"host": "localhost"}).get("/compare/").content.decode()


@pytest.mark.django_db
def test_the_page_says_when_the_models_are_loading(monkeypatch):
    monkeypatch.setattr(
        engine_pool, "status", lambda selection: Status(progress=[Progress("a model", "loading")])
    )
    assert "The models are still loading" in page() and "data-loading" in page()


def test_the_page_says_when_there_are_only_lessons(monkeypatch):
    monkeypatch.setattr(engine_pool, "lessons_only", True)
    assert "--lessons-only" in page() and 'id="start"' not in page()
