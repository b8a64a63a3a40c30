import asyncio
import json

import numpy as np
import pytest
from aiohttp import web

from agent.audio.files import read_audio
from agent.engines.hosted.chat.options import MAX_TOKENS
from agent.engines.protocols import Chat, Job, Speech
from agent.engines.selection import Selection, configured, destination
from agent.errors import AgentError
from agent.personas.dialogue.model import PersonaModel
from agent.personas.registry import PERSONAS
from agent.text.chat import Message
from agent.text.words import estimated_tokens
from tests.support.calling import QUESTION
from tests.support.serving import free_port
from tests.support.stand_in import KEY, WORD_MS, says, stand_in

HELLO = Chat((Message("system", "Be brief."), Message("user", "Hello.")))


async def reply(llm, chat=HELLO):
    return "".join([piece async for piece in llm.generate(chat, Job())])


async def test_the_first_request_uses_a_connection_that_is_already_warm(service, hosted):
    llm = (await hosted()).llm
    await llm.prepare(HELLO, Job())
    await reply(llm)
    assert [kind for kind, _ in service.keys] == ["models", "chat"]
    assert len(set(service.ports)) == 1


async def test_a_local_server_needs_no_key_and_gets_the_extra_body(service, hosted, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setenv("SPECDEMO_LLM_EXTRA_BODY", '{"thinking": {"type": "disabled"}, "max_tokens": 50}')
    assert await reply((await hosted()).llm) == "Hello there."
    (body,) = service.seen["chat"]
    assert (body["thinking"], body["max_tokens"]) == ({"type": "disabled"}, 50)


async def test_a_model_that_never_stops_is_stopped(service, hosted):
    service.chat = [says("again " * 1000, ending="stall")]
    assert len(await reply((await hosted()).llm)) < 2100
    assert await asyncio.to_thread(service.hung_up.wait, 5)


async def test_a_long_conversation_sends_the_prompt_and_its_latest_whole_turns(service, hosted):
    turns = [
        Message(role, f"{number} " + "x" * 300) for number in range(100) for role in ("user", "assistant")
    ]
    await reply((await hosted()).llm, Chat((HELLO.messages[0], *turns, HELLO.messages[1])))
    sent = service.seen["chat"][0]["messages"]
    assert [message["role"] for message in sent[:2]] == ["system", "user"] and sent[-1]["content"] == "Hello."
    assert 15 < len(sent) < 25


@pytest.mark.parametrize(
    ("answers", "believed"),
    [
        (["A mocha by the window."], "A mocha by the window."),
        (["Mocha.", "Marker."], "Mocha."),
        (["Mocha, window.", "Hmm."], "Hmm."),
    ],
)
async def test_a_transcript_of_only_the_hint_is_checked_without_it(service, hosted, answers, believed):
    service.transcripts = list(answers)
    speech = Speech(read_audio(QUESTION), vocabulary=("mocha", "window"))
    assert await (await hosted()).recogniser.transcribe(speech, Job()) == believed
    assert ["keywords[]" in form for form in service.seen["transcripts"]] == [True, False][: len(answers)]


@pytest.mark.parametrize(("logprob", "believed", "requests"), [(-0.05, "Mocha.", 1), (-2, "Hmm.", 2)])
async def test_a_transcript_that_the_server_is_sure_of_is_not_paid_for_twice(
    service, hosted, logprob, believed, requests
):
    async def scores(request):
        asked = service.seen["transcripts"][-1].get("include[]") == "logprobs"
        tokens = [{"token": "Mo", "logprob": logprob}, {"token": "cha.", "logprob": 0}]
        return web.json_response({"text": "Mocha.", "logprobs": tokens if asked else None})

    service.transcripts = [scores, "Hmm."]
    speech = Speech(read_audio(QUESTION), vocabulary=("mocha", "window"))
    assert await (await hosted()).recogniser.transcribe(speech, Job()) == believed
    assert len(service.seen["transcripts"]) == requests


async def test_another_transcription_model_gets_only_the_usual_options(service, hosted, monkeypatch):
    monkeypatch.setenv("SPECDEMO_STT", "openai")
    monkeypatch.setenv("SPECDEMO_STT_MODEL", "whisper-large")
    await (await hosted()).recogniser.transcribe(Speech(read_audio(QUESTION), vocabulary=("tea",)), Job())
    assert set(service.seen["transcripts"][0]) == {"file", "model", "language", "prompt"}


@pytest.mark.parametrize(("language", "line"), [("en", "A table for two. "), ("zh", "我想订一张桌子。")])
async def test_a_long_history_fits_ollamas_default_context(service, hosted, language, line):
    llm = (await hosted()).llm
    turns = tuple(Message(role, line * 3) for role in ("user", "assistant") * 400)[:-1]
    for persona in PERSONAS.values():
        await reply(PersonaModel(llm, persona), persona.chat(language, turns))
        sent = service.seen["chat"][-1]
        read = [*(message["content"] for message in sent["messages"]), json.dumps(sent.get("tools"))]
        assert sum(estimated_tokens(text) + 5 for text in read) + MAX_TOKENS <= 4096


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (429, {"error": {"type": "insufficient_quota", "message": "Pay."}}, r"no credit .* It said: Pay\.$"),
        (429, {"error": {"code": "insufficient_quota"}}, r"has no credit \(429\)\. Add some there"),
        (429, {"error": {"message": "Top up."}}, r"limiting requests \(429\)\. It said: Top up\.$"),
        (404, {"error": {"message": "Pull it first."}}, r"\(404\).* It said: Pull it first\.$"),
        (404, {"detail": "No such route."}, r"\(404\).* It said: No such route\.$"),
        (400, [{"error": {"message": "Not in your region."}}], r"It said: Not in your region\.$"),
    ],
)
async def test_a_refusal_keeps_the_servers_reason_and_invents_no_wait(service, hosted, status, body, message):
    async def refuses(request):
        return web.json_response(body, status=status)

    service.chat = service.transcripts = [refuses]
    engines = await hosted()
    with pytest.raises(AgentError, match=message):
        await reply(engines.llm)
    with pytest.raises(AgentError, match=message):
        await engines.recogniser.transcribe(Speech(read_audio(QUESTION)), Job())


@pytest.mark.parametrize("shared", ["", "https://api.openai.com/v1"])
def test_the_speech_api_that_is_closing_is_used_only_if_named_for_the_voice(monkeypatch, shared):
    monkeypatch.setenv("OPENAI_BASE_URL", shared)
    voice = configured("tts", Selection(tts="openai"))
    with pytest.raises(AgentError, match="Set SPECDEMO_TTS_BASE_URL"):
        destination(voice)
    monkeypatch.setenv("SPECDEMO_TTS_BASE_URL", "https://api.openai.com/v1")
    assert destination(voice) == "api.openai.com"


async def test_transcription_can_have_its_own_server_which_never_gets_the_chat_key(
    service, hosted, monkeypatch
):
    with stand_in() as other:
        other.transcripts = ["打開燈"]
        monkeypatch.setenv("SPECDEMO_STT_BASE_URL", other.url)
        recogniser = (await hosted()).recogniser
        assert (
            await recogniser.transcribe(Speech(read_audio(QUESTION), "zh", vocabulary=("灯",)), Job())
            == "打开灯"
        )
        assert await recogniser.transcribe(Speech(np.zeros(800, np.float32)), Job()) == ""
    (form,) = other.seen["transcripts"]
    assert (form["languages[]"], form["keywords[]"], form["file"][:4]) == ("zh", "灯", b"RIFF")
    assert KEY not in str(other.keys) and not service.keys


@pytest.mark.parametrize(
    ("language", "text", "heard", "voice"),
    [
        ("en", "Yes, twenty-one & more.", ["Yes,", "Yes, twenty-one", "Yes, twenty-one & more."], "Aria"),
        ("zh", "你好，世界。", ["你好，", "你好，世界。"], "Xiaoxiao"),
    ],
)
async def test_edge_audio_starts_at_once_and_its_words_are_timed(
    service, hosted, language, text, heard, voice
):
    sounds = [sound async for sound in (await hosted(language=language)).voice.speak(text, language, Job())]
    samples, ends = np.concatenate([s.samples for s in sounds]), [end for s in sounds for end in s.word_ends]
    assert len(sounds) > 2 and abs(samples[0]) > 0.01
    assert [text[:characters] for characters, _ in ends] == heard
    assert ends[0][1] == pytest.approx(WORD_MS, abs=60)  # MP3 has a delay of its own
    assert len(samples) / 24 == pytest.approx(ends[-1][1] + 250, abs=90)
    assert voice in service.seen["speech"][0]


async def test_edge_goes_through_the_proxy(service, hosted, monkeypatch):
    monkeypatch.setenv("SPECDEMO_EDGE_PROXY", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(AgentError, match="SPECDEMO_EDGE_PROXY"):
        await anext((await hosted()).voice.speak("Hello.", "en", Job()))
    assert not service.seen["speech"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OPENAI_BASE_URL", "localhost:8080"),
        ("OPENAI_API_KEY", "sk-“quoted”"),
        ("SPECDEMO_EDGE_PROXY", "proxy"),
        ("SPECDEMO_LLM", "gpt"),
    ],
)
async def test_a_bad_variable_is_named(hosted, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(AgentError, match=name):
        await hosted()


async def test_openai_itself_is_not_tried_without_a_key(hosted, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(AgentError, match="Set OPENAI_API_KEY"):
        await hosted()


def test_a_key_alone_chooses_nothing_and_a_model_name_stays_with_its_engine(service, monkeypatch):
    monkeypatch.setenv("SPECDEMO_LLM_MODEL", "my/folder")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://me:secret@llm.example/v1?key=secret")
    assert [destination(configured(kind, Selection())) for kind in ("stt", "llm", "tts")] == [None] * 3
    assert configured("llm", Selection()).model == "my/folder"
    on_the_page = configured("llm", Selection(llm="openai"))
    assert (on_the_page.model, destination(on_the_page)) == ("gpt-5.4-mini", "llm.example")


def test_the_transcription_key_never_goes_to_the_chat_server(service, monkeypatch):
    monkeypatch.setenv("SPECDEMO_STT_API_KEY", "another")
    assert destination(configured("stt", Selection(stt="openai"))) == "api.openai.com"
