import asyncio
import re
from urllib.parse import urlencode

import pytest
from websockets.exceptions import InvalidStatus

from scripts.make_samples import SAMPLES
from tests.support.calling import calling
from tests.support.serving import get


async def test_a_question_is_answered_and_audio_travels_only_inside_the_reply(local_server):
    async with calling(local_server, "wait_ms=1500") as call:
        await call.until("ready")
        await call.say()
        finished = await call.until("reply_finished")
    kinds = ["audio" if isinstance(frame, bytes) else frame["type"] for frame in call.frames]
    assert kinds[0] == "ready" and "Paris" in finished["text"]
    assert kinds.index("draft_started") < kinds.index("turn_confirmed") < kinds.index("audio")
    assert len(call.frames[kinds.index("audio")]) <= 2 * 24 * 300
    numbers = [frame["seq"] for frame in call.frames if isinstance(frame, dict)]
    assert numbers == list(range(len(numbers)))


async def test_speech_and_typing_share_a_conversation(local_server):
    async with calling(local_server, "wait_ms=10000") as call:
        await call.until("ready")
        await call.say()
        while not (await call.until("transcript"))["final"]:
            pass
        await call.control(type="typed", erase=0, text="In one word.")
        await call.control(type="end_turn")
        turn = await call.until("turn_confirmed")
    assert re.fullmatch(r"What is .* France\W* In one word\.", turn["text"])
    assert [entry.get("typed") for entry in call.of("speech_started")] == [None, True]
    assert not call.of("error")


async def test_what_was_heard_follows_the_clients_reports(server):
    async with calling(server, "playback_reports=on") as call:
        await call.until("ready")
        await call.say()
        reply = (await call.until("playback"))["reply"]
        await call.control(type="played", reply=reply + 100, position_ms=250)
        await call.control(type="played", reply=reply, position_ms=40)
        started = await call.until("chunk_started")
        assert started["t_ms"] - started["at_ms"] == pytest.approx(40, abs=5)
        # A client that then falls silent does not hang the conversation.
        assert (await call.until("reply_finished"))["outcome"] == "played"


async def test_each_bad_frame_gets_a_message_and_the_conversation_goes_on(server):
    bad = {
        b"\0\0\0": "odd number of bytes",
        "{": "must be JSON",
        "[" * 50_000: "must be JSON",
        "[]": "JSON object",
        '{"type": {}}': "type must be",
        '{"type": "settings", "mode": "fast"}': "mode must be one of",
        '{"type": "settings", "self": 1}': "no setting 'self'",
        '{"type": "played", "reply": 1, "position_ms": NaN}': "position_ms must be",
    }
    async with calling(server) as call:
        await call.until("ready")
        for frame, cause in bad.items():
            await call.socket.send(frame)
            assert cause in (await call.until("error"))["message"]
        await call.control(type="settings", mode="off")
        await call.say()
        assert (await call.until("reply_finished"))["heard"] == "Hello there."
    assert not call.of("draft_started")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("wait_ms=-4", "wait_ms"),
        ("persona=pirate", "assistant, restaurant"),
        ("language=fr", "en, zh"),
        ("llm=x", "local"),
    ],
)
async def test_a_bad_query_is_refused_with_the_reason(server, query, cause):
    async with calling(server, query) as call:
        assert cause in (await call.until("error"))["message"]
        await asyncio.wait_for(call.socket.wait_closed(), 30)


@pytest.mark.parametrize("origin", [None, "http://example.com", "http://127.0.0.1:1", "null"])
async def test_other_origins_are_refused(server, origin):
    with pytest.raises(InvalidStatus, match="400" if origin == "null" else "403"):
        async with calling(server, origin=origin):
            pass


async def test_an_order_and_its_sentence_are_seen_only_by_their_own_browser(local_server):
    def page_for(visitor, path="rows"):
        return get(f"{local_server}/{path}/", Cookie=f"specdemo_visitor={visitor}").text

    cookie = {"Cookie": f"specdemo_visitor={'a' * 32}"}
    async with calling(local_server, "persona=cafe&draft_on=prediction", additional_headers=cookie) as call:
        await call.until("ready")
        await call.control(type="typed", erase=0, text="I would like a large cappuccino.")
        await call.control(type="end_turn")
        finished = await call.until("tool_finished")
        await call.until("chunk_started")
    async with asyncio.timeout(30):
        while "cappuccino" not in await asyncio.to_thread(page_for, "a" * 32, "sentences"):
            pass  # it is stored a moment after the conversation ends
    assert "cappuccino" not in await asyncio.to_thread(page_for, "b" * 32, "sentences")
    assert not finished["failed"] and isinstance(finished["row"], int)
    assert "cappuccino" in await asyncio.to_thread(page_for, "a" * 32)
    assert "cappuccino" not in await asyncio.to_thread(page_for, "b" * 32)


async def test_the_usual_is_drafted_before_its_end(local_server):
    (sentence,) = re.findall(r'data-remembered="([^"]+)"', (await asyncio.to_thread(get, local_server)).text)
    query = urlencode({"persona": "cafe", "draft_on": "prediction", "remembered": sentence})
    async with calling(local_server, f"{query}&input=typed") as call:
        await call.until("ready")
        await call.control(type="typed", erase=0, text=sentence[:26])
        draft = await call.until("draft_started")
    assert (draft["text"], draft["prediction"]["source"]) == (sentence, "memory")
    assert [sentence] == SAMPLES["usual.wav"]
