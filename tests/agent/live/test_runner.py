"""Whole conversations with the real engines. Piper speaks the user's part."""

import asyncio
from dataclasses import replace

import numpy as np
import pytest

from agent.audio.pcm import SPEAKING_RATE, to_pcm
from agent.conversation.settings import Settings
from agent.engines.protocols import Job, Speech
from agent.live.dictation import transcribe_live
from agent.live.replay import replay
from agent.live.typist import Typist
from agent.personas.dialogue.model import PersonaModel
from agent.personas.registry import PERSONAS
from agent.prediction.memory import ShortMemory
from agent.text.chat import Message
from specdemo.serving.engines import engine_pool
from tests.support.room import STORY, Room, Storyteller, spoken


async def test_the_reply_and_its_audio_are_the_same_in_every_mode(engines):
    question = to_pcm(np.pad(await spoken(engines, "What is the capital of France?"), 4800))

    async def outcome(mode):
        room = Room(engines, mode=mode, wait_ms=1000)
        room.runner.hear(question)
        await room.until("transcript" if mode == "off" else "draft_started")
        room.runner.hear(bytes(64_000))
        finished = await room.until("reply_finished")
        await room.runner.close()
        assert len(room.of("draft_kept")) == (mode != "off")
        return finished["heard"], room.audio

    ((reply, audio),) = set(await asyncio.gather(*map(outcome, ("off", "llm", "llm-tts"))))
    assert "Paris" in reply
    assert len(audio) > SPEAKING_RATE


async def test_a_draft_makes_no_sound_and_a_stalled_network_is_no_pause(engines):
    room = Room(engines, wait_ms=600, turn_detection="silence")
    room.runner.hear(to_pcm(np.pad(await spoken(engines, "What is the capital of France?"), 4800)))
    await room.until("draft_ready")
    await asyncio.sleep(1)
    assert not room.of("turn_confirmed") and not room.audio
    room.runner.hear(bytes(32_000))
    assert room.of("draft_kept") and room.audio
    await room.runner.close()


async def test_a_burst_of_audio_does_not_shorten_the_wait_after_typing(engines):
    room = Room(engines, wait_ms=3000, turn_detection="silence")
    for _ in range(400):
        room.runner.hear(bytes(640))
    typist = Typist(room.runner)
    typist.type(0, "Hello")
    typist.pause()
    assert not room.of("turn_confirmed")
    room.runner.hear(bytes(32 * 3500))
    assert room.of("turn_confirmed")
    await room.runner.close()


async def test_closing_leaves_no_task_and_no_model_work(engines):
    before = asyncio.all_tasks()
    async with Room(engines, wait_ms=10_000) as room:
        await room.say("Tell me a long story about a dragon.")
        await room.until("llm_token")
    await asyncio.sleep(0)
    assert room.of("draft_discarded")[-1]["reason"] == "closed"
    assert asyncio.all_tasks() == before
    # Work that was cancelled is cleared before anything else runs.
    scheduler = engine_pool.scheduler
    assert [left async for left in scheduler.run((len(scheduler._waiting) for _ in [0]), Job())] == [1]


async def test_the_agents_own_echo_makes_no_turn_and_no_stutter(engines):
    async def tell_a_story(echo_db):
        async with Room(replace(engines, llm=Storyteller()), echo_db=echo_db) as room:
            await room.say("Tell me a story.")
            finished = await room.until("reply_finished")
            await asyncio.sleep(1.5)
        assert finished["heard"] == STORY
        assert len(room.of("turn_confirmed")) == 1
        assert "pause" not in [entry["action"] for entry in room.of("playback")]

    await asyncio.gather(tell_a_story(-15), tell_a_story(-30))


@pytest.mark.parametrize("after_words", [1, 6])
async def test_a_real_stop_over_the_echo_stops_the_reply(engines, after_words):
    async with Room(replace(engines, llm=Storyteller()), echo_db=-15) as room:
        await room.say("Tell me a story.")
        await room.until("word_played", after_words)
        await room.say("Stop, please stop!")
        finished = await room.until("reply_finished")
        turn = await room.until("turn_confirmed", 2)
    assert finished["outcome"] == "interrupted" and STORY.startswith(finished["heard"] + " ")
    assert "stop" in turn["text"].lower()
    assert room.runner.status.history[1] == Message("assistant", finished["heard"])


async def test_a_fan_makes_no_turn_and_speech_over_it_does(engines):
    fan = np.convolve(np.random.default_rng(1).normal(0, 0.03, 16_000 * 60), np.ones(8) / 8, "same")
    async with Room(engines) as room:
        await room.say(fan.astype(np.float32))
        await room.say(3.0, "What is the capital of France?")
        assert "capital of France" in (await room.until("turn_confirmed"))["text"]


async def test_quiet_speech_is_heard(engines):
    async with Room(engines) as room:
        await room.say(await spoken(engines, "What is the capital of France?") * np.float32(10 ** (-30 / 20)))
        assert "capital of France" in (await room.until("turn_confirmed"))["text"]


@pytest.fixture
async def restaurant(engines):
    """With its examples learnt, as the server does before a conversation starts."""
    await PersonaModel(engines.llm, PERSONAS["restaurant"]).learn_examples()
    return PERSONAS["restaurant"]


async def test_a_booking_with_no_time_gets_a_question(engines, restaurant):
    async with Room(engines, restaurant) as room:
        await room.say("Book a table for two.")
        assert (await room.until("reply_finished"))["heard"] == "What time would you like?"
    assert not room.records.all and not room.of("tool_proposed")


async def test_a_corrected_booking_is_made_once(engines, restaurant):
    async with Room(engines, restaurant, wait_ms=2500) as room:
        await room.say("Book a table for two at 8 pm.", 1.8, "No, make it four.")
        assert "for 4 at 8 pm" in (await room.until("reply_finished"))["heard"]
    assert [record.details for record in room.records.all] == [{"people": 4, "time": "8 pm"}]
    assert room.of("tool_proposed")[0]["arguments"] == {"people": 2, "time": "8 pm"}
    assert room.of("tool_discarded")


async def test_a_tool_that_raises_is_owned_up_to(engines):
    def ring_the_bell() -> str:
        raise OSError("no bell")

    async with Room(engines, replace(PERSONAS["assistant"], functions=[ring_the_bell])) as room:
        await room.say("Please ring the bell.")
        assert (await room.until("reply_finished"))["heard"].startswith("Sorry, I could not do that.")
    assert len(room.of("tool_started")) == 1


async def test_a_broken_engine_is_reported_and_the_next_turn_works(engines):
    class BreaksAtFirst(Storyteller):
        async def generate(self, chat, job):
            yield "Hello." if "again" in chat.messages[-1].text.lower() else 1 / 0

    async with Room(replace(engines, llm=BreaksAtFirst())) as room:
        await room.say("Good morning.")
        assert "language model failed" in (await room.until("error"))["message"]
        await room.say("Please try again.")
        assert (await room.until("reply_finished", 2))["heard"] == "Hello."


@pytest.mark.parametrize("question", ["What is the weather today?", "Will it rain tomorrow in Paris?"])
async def test_the_assistant_admits_that_it_has_no_live_data(engines, question):
    chat = PERSONAS["assistant"].chat("en", (Message("user", question),))
    model = PersonaModel(engines.llm, PERSONAS["assistant"])
    assert "no live data" in "".join([token async for token in model.generate(chat, Job())])


async def test_a_quiet_voice_before_the_speaker_does_not_join_their_words(engines):
    behind = await spoken(engines, "Pass the salt, please.") * np.float32(10 ** (-20 / 20))
    question = await spoken(engines, "What is the capital of France?")
    heard = [
        await transcribe_live(engines.recogniser, Speech(np.pad(np.concatenate(parts), (8000, 0))))
        for parts in ([behind], [behind, question])
    ]
    assert "salt" in heard[0] and heard[1] == "What is the capital of France?"


async def test_a_sentence_said_before_is_drafted_while_it_is_said_and_gets_the_same_reply(engines):
    question, memory, replies = "Which river flows through the middle of Paris?", ShortMemory(), []
    for draft_on in ("final", "prediction"):
        settings = Settings(draft_on=draft_on, turn_detection="silence")
        audio = np.pad(await spoken(engines, question), (4800, 0))
        report = await replay(
            audio, engines, PERSONAS["assistant"], settings, memory=memory, whole_reply=False
        )
        (turn,) = report["turns"]
        replies.append(report["tts_texts"])
        if draft_on == "final":
            assert not memory.counts()
            memory = ShortMemory([turn["text"]] * 3)
    assert turn["prediction_hits"] == 1 and replies[0][0] in replies[1]
