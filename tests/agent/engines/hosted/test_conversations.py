"""The real clients in whole conversations, through each failure. The user is a bundled sample, or types."""

import asyncio
import json
import re

import pytest

from agent.audio.files import read_audio
from agent.conversation import events
from agent.personas.registry import PERSONAS
from tests.support.calling import QUESTION
from tests.support.room import Room
from tests.support.stand_in import KEY, calls, refuses, says, stand_in, streams

SPEECH = read_audio(QUESTION)[4000:20_000]


async def turn(room, *, spoken=False):
    """Speech takes real time, so it is only for tests that need the recogniser."""
    number = len(room.of("reply_finished")) + 1
    if spoken:
        await room.say(SPEECH)
    else:
        room.runner.feed(events.SpeechStarted(number, room.runner.now_ms()))
        room.runner.feed(events.SpeechEnded(number, room.runner.now_ms()))
        room.runner.feed(events.Transcript(number, "What is the capital of France?", final=True))
    return await room.until("reply_finished", number)


async def test_discarding_a_draft_closes_its_stream_and_its_cost_is_an_estimate(service, hosted):
    service.transcripts = ["Book a table", "Book a table for two."]
    service.chat = [says("For how many", ending="stall"), says("Done.")]
    async with Room(await hosted(), wait_ms=2500, input_price=1000, output_price=2000) as room:
        await room.say(SPEECH)
        await room.until("llm_token", 3)
        assert not service.hung_up.is_set()
        await room.say(SPEECH)
        await room.until("draft_discarded")
        assert await asyncio.to_thread(service.hung_up.wait, 5)  # sooner than the stall would close it
        assert (await room.until("reply_finished"))["heard"] == "Done."
    total = room.of("ledger")[-1]["total"]
    assert (total["used_cost"], total["used_cost_estimated"]) == (pytest.approx(1.02), False)
    assert total["wasted_prompt_tokens"] > 40 and total["wasted_cost_estimated"]
    assert total["wasted_cost"] == pytest.approx(total["wasted_prompt_tokens"] / 1000 + 3 * 0.002)
    first, second = (len(form["file"]) for form in service.seen["transcripts"])
    assert second > 1.5 * first and room.of("turn_confirmed")[0]["text"] == "Book a table for two."


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (refuses(401), "refused the key"),
        (refuses(404), "has no model 'gpt-5.4-mini'"),
        (refuses(500), "failed (500). It said: Not for you, Bearer [key]"),
        (streams(ending="stall"), "sent nothing for 2"),
        (says("Half a", ending="drop"), "cut short"),
        (says("Half a", ending="nothing"), "cut short"),
        (streams(), "empty reply"),
        (streams({"reasoning_content": "Hmm."}, ending="length"), "tokens thinking"),
        (calls("book_table", '{"people": 2'), "broken arguments"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_failing_model_is_tried_once_more_then_named_and_the_next_turn_works(
    service, hosted, monkeypatch, caplog, fault, cause
):
    monkeypatch.setenv("SPECDEMO_STALL_S", "1")
    service.chat = [fault, fault, says("Paris.")]
    async with Room(await hosted(), mode="off", wait_ms=300) as room:
        assert (await turn(room))["outcome"] == "failed"
        assert (await turn(room))["heard"] == "Paris."
    (error,) = room.of("error")
    assert cause in error["message"]
    assert len(service.seen["chat"]) == 3 and not room.of("tool_started")
    assert KEY not in json.dumps(room.entries) + caplog.text


async def never_answers(request):
    await asyncio.sleep(600)


@pytest.mark.parametrize(
    ("chat", "kind"),
    [(never_answers, "llm"), (streams(ending="stall"), "llm"), (says("Yes."), "tts")],
    ids=["no headers", "no chunks", "no audio"],
)
async def test_a_silence_is_reported_as_long_as_it_was(service, hosted, monkeypatch, chat, kind):
    monkeypatch.setenv("SPECDEMO_STALL_S", "0.3")
    service.chat, service.speech_delay_s = [chat], 600
    async with Room(await hosted(), mode="off", wait_ms=100) as room:
        await turn(room)
    (error,) = room.of("error")
    waited_s = (error["t_ms"] - room.of(f"{kind}_requested")[0]["t_ms"]) / 1000
    said_s = float(re.search(r"sent nothing for (\S+) s", error["message"])[1])
    assert said_s == pytest.approx(waited_s, rel=0.25)


async def test_a_draft_is_never_retried(service, hosted):
    service.chat = [refuses(500), says("Paris.")]
    async with Room(await hosted(), wait_ms=2000) as room:
        assert (await turn(room))["heard"] == "Paris."
    assert [request["hidden"] for request in room.of("llm_requested")] == [True, False]
    assert len(service.seen["chat"]) == 2 and not room.of("error")


async def test_after_a_429_drafting_rests_and_the_confirmed_request_waits_its_turn(service, hosted):
    service.chat = [refuses(429, Retry_After="2"), says("Paris.")]
    async with Room(await hosted(), wait_ms=1500) as room:
        assert [(await turn(room))["heard"] for _ in range(2)] == ["Paris."] * 2
    (notice,) = [notice for notice in room.of("notice") if notice["kind"] == "drafting_rests"]
    assert len(room.of("draft_started")) == 1
    assert room.of("llm_token")[0]["t_ms"] - notice["t_ms"] >= 1950


async def test_a_long_retry_after_is_told_at_once_and_not_ignored(service, hosted):
    service.chat = [refuses(429, Retry_After="60")]
    async with Room(await hosted(), mode="off") as room:
        await turn(room)
    assert "limiting requests (429). Try again in" in room.of("error")[0]["message"]
    assert len(service.seen["chat"]) == 1


async def test_a_refused_connection_is_named(service, hosted, monkeypatch):
    with stand_in() as gone:
        monkeypatch.setenv("OPENAI_BASE_URL", gone.url)
    monkeypatch.setenv("SPECDEMO_STT_BASE_URL", service.url)
    async with Room(await hosted()) as room:
        await turn(room, spoken=True)
    assert f"Could not connect to 127.0.0.1:{gone.port}" in room.of("error")[0]["message"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("halfway", "stopped halfway"), ("stall", "sent nothing"), ("mute", "no audio"), ("refuse", "503")],
)
async def test_when_the_voice_fails_the_reply_is_still_shown_and_the_next_turn_works(
    service, hosted, monkeypatch, fault, cause
):
    monkeypatch.setenv("SPECDEMO_STALL_S", "1")
    service.speech, service.chat = [fault], [says("It is Paris of course.")]
    async with Room(await hosted(), mode="off", wait_ms=300) as room:
        failed = await turn(room)
        service.speech = ["ok"]
        assert (await turn(room))["outcome"] == "played"
    assert failed["text"] == "It is Paris of course." != failed["heard"]
    assert cause in room.of("error")[0]["message"]


async def test_a_failing_recogniser_is_named_and_the_next_turn_works(service, hosted):
    service.transcripts = [refuses(401), "Hello."]
    async with Room(await hosted()) as room:
        await room.say(SPEECH)
        assert "refused the key" in (await room.until("error"))["message"]
        assert (await turn(room, spoken=True))["outcome"] == "played"


async def test_a_transcript_after_the_wait_is_noticed(service, hosted):
    service.transcript_delay_s = 0.8
    async with Room(await hosted()) as room:
        await turn(room, spoken=True)
    (notice,) = room.of("notice")
    assert notice["kind"] == "late_transcript" and notice["ms"] > 800
    assert room.of("ledger")[-1]["total"]["saved_ms"] == 0


async def test_a_native_tool_call_is_held_run_and_answered(service, hosted):
    service.chat = [calls("book_table", '{"people": 2, "time": "20:00"}'), says("Booked.")]
    async with Room(await hosted(), PERSONAS["restaurant"], wait_ms=2000) as room:
        assert (await turn(room))["heard"] == "Booked."
    assert room.of("tool_proposed")[0]["held"]
    assert [record.details for record in room.records.all] == [{"people": 2, "time": "8 pm"}]
    first, second = service.seen["chat"]
    assert first["tools"][0]["function"]["parameters"]["required"] == ["people", "time"]
    assert [message["role"] for message in second["messages"]] == ["system", "user", "assistant", "tool"]
    assert second["messages"][3]["tool_call_id"] == second["messages"][2]["tool_calls"][0]["id"]


async def test_reasoning_markdown_and_emoji_are_never_spoken(service, hosted):
    pieces = ["<thi", "nk>Secret. Plans.</", "think>", "\n\n**Paris**", " 🎉"]
    service.chat = [streams({"reasoning_content": "Secret."}, *({"content": piece} for piece in pieces))]
    async with Room(await hosted()) as room:
        assert "Secret" not in (await turn(room))["text"]
    (ssml,) = service.seen["speech"]
    assert "Paris" in ssml and not any(mark in ssml for mark in ("Secret", "*", "🎉"))
