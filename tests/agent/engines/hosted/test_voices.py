"""The hosted voices' real clients, against servers that behave as real ones are known to."""

import asyncio
import json

import edge_tts.communicate
import numpy as np
import pytest

from agent import AgentError, Chat, EnginePool, Job, Message, Selection, Sound
from agent.audio.pcm import to_pcm
from agent.audio.streams import decode_stream
from agent.engines.addresses import address_of
from agent.engines.hosted import edge
from tests.agent.engines.hosted.test_conversations import turn
from tests.support.room import Room
from tests.support.serving import free_port
from tests.support.speech_server import Answer, SpeechServer, encoded, tone, with_length
from tests.support.stand_in import KEY, says

TEXT = "One two three four five six."


def wav(rate=24_000, codec="pcm_s16le", layout="mono"):
    return encoded(tone(rate), rate, "wav", codec, layout)


def in_two_files(rate, *format):
    return b"".join(encoded(half, rate, *format) for half in np.split(tone(rate), 2))


STREAMED = {
    "raw": lambda: Answer(to_pcm(tone(24_000)), "audio/pcm"),
    "raw that starts like an MP3's sync": lambda: Answer(b"\xff" * 8 + to_pcm(tone(24_000))),
    "raw at a stated rate": lambda: Answer(to_pcm(tone(22_050)), "audio/pcm;rate=22050"),
    "wav at 22 kHz": lambda: Answer(wav(22_050)),
    "wav of length 0": lambda: Answer(with_length(wav(16_000), 0)),
    "wav of endless length": lambda: Answer(with_length(wav(44_100), 0xFFFFFFFF)),
    "wav longer than it says": lambda: Answer(with_length(wav(), 20_000)),
    "wav with a tag at its end": lambda: Answer(wav() + b"LIST\x40\0\0\0" + b"\x7f" * 64),
    "a wav for each sentence": lambda: Answer(in_two_files(22_050, "wav", "pcm_s16le")),
    "24-bit stereo wav": lambda: Answer(wav(48_000, "pcm_s24le", "stereo")),
    "float wav": lambda: Answer(wav(32_000, "pcm_f32le")),
    "mp3 called wav": lambda: Answer(encoded(tone(44_100), 44_100, "mp3", "libmp3lame")),
}
WHOLE = {
    "flac": lambda: Answer(encoded(tone(24_000), 24_000, "flac", "flac")),
    "opus": lambda: Answer(encoded(tone(48_000), 48_000, "ogg", "libopus")),
}


@pytest.fixture
async def speech(monkeypatch):
    async with SpeechServer().listening() as server:
        monkeypatch.setenv("SPECDEMO_TTS", "openai")
        monkeypatch.setenv("SPECDEMO_TTS_BASE_URL", server.url)
        yield server


async def speaking(language="en", tts=None):
    voice, _ = await EnginePool().engine("tts", Selection(language, tts=tts))
    return voice.speak(TEXT, language, Job())


async def heard(sounds):
    sounds = [sound async for sound in sounds]
    return np.concatenate([s.samples for s in sounds]), [end for s in sounds for end in s.word_ends]


@pytest.mark.parametrize("form", [*STREAMED, *WHOLE])
async def test_any_format_gives_the_same_tone_without_its_leading_silence(speech, form):
    speech.answer = (STREAMED | WHOLE)[form]()
    speech.answer.halfway = "hold" if form in STREAMED else ""
    sounds = await speaking()
    first = await anext(sounds)  # while the server still holds the second half
    speech.go_on.set()
    samples = np.concatenate([first.samples, (await heard(sounds))[0]])
    assert abs(samples[0]) > 0.01 and len(samples) / 24_000 == pytest.approx(1.25, abs=0.02)
    assert np.abs(np.fft.rfft(samples[:24_000])).argmax() == 440
    assert np.abs(samples).max() == pytest.approx(0.3, abs=0.04)
    assert np.abs(np.diff(samples)).max() < 0.06  # a header or a split sample would click


@pytest.mark.parametrize("format", [("wav", "pcm_s24le"), ("mp3", "libmp3lame")])
async def test_joined_files_decode_the_same_however_they_are_cut(format):
    body = in_two_files(8000, *format)

    async def decoded(size):
        async def pieces():
            for start in range(0, len(body), size):
                yield body[start : start + size]

        return np.concatenate([samples async for samples in decode_stream(pieces())])

    whole = await decoded(len(body))
    assert (np.abs(whole) > 0.15).sum() / 24_000 == pytest.approx(2 / 3, abs=0.05)  # of a sine's samples
    assert await decoded(7 if "mp3" in format else 41) == pytest.approx(whole, abs=1e-4)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer(json.dumps({"error": {"message": f"No voice, {KEY}"}}).encode()), r"said: No voice, \[key\]"),
        (
            Answer(b'{"detail": {"error": "x", "message": "No voice"}}', "application/json", 400),
            "said: No voice",
        ),
        (Answer(b"Loading", "text/plain"), "said: Loading"),
        (Answer(b""), "gave no audio"),
        (Answer(bytes(9000)), "gave no audio"),
        (Answer(wav()[:30]), "cannot be decoded"),
        (Answer(wav(8000, "pcm_mulaw")), "cannot be decoded"),
        (Answer(wav(), halfway="drop"), "cut short"),
        (Answer(wav(), halfway="hold"), "sent nothing for 0.2 s"),
    ],
)
async def test_a_failure_names_the_server_and_the_cause(speech, monkeypatch, answer, message):
    monkeypatch.setenv("SPECDEMO_TTS_API_KEY", KEY)
    monkeypatch.setenv("SPECDEMO_STALL_S", "0.2" if answer.halfway == "hold" else "8")
    speech.answer = answer
    with pytest.raises(AgentError, match=f"127.0.0.1:{speech.port}.*{message}"):
        await heard(await speaking())


@pytest.mark.parametrize("while_waiting", [False, True])
async def test_a_discarded_draft_closes_the_stream(speech, while_waiting):
    speech.answer.halfway, sounds = "hold", await speaking()
    await anext(sounds)
    if while_waiting:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(heard(sounds), 0.1)
    await sounds.aclose()
    assert await asyncio.wait_for(speech.hung_up.wait(), 5)


async def test_each_language_can_have_its_own_model_and_voice(speech, monkeypatch):
    monkeypatch.setenv("SPECDEMO_VOICE", "af_heart")
    monkeypatch.setenv("SPECDEMO_TTS_EXTRA_BODY", '{"response_format": "pcm"}')
    await heard(await speaking("zh"))
    monkeypatch.setenv("SPECDEMO_OPENAI_VOICE_ZH", "zf_xiaobei")
    monkeypatch.setenv("SPECDEMO_TTS_MODEL_ZH", "melo")
    for language in ("zh", "en"):
        await heard(await speaking(language))
    assert [(request["model"], request["voice"]) for request in speech.requests] == [
        ("tts-1", "af_heart"),
        ("melo", "zf_xiaobei"),
        ("tts-1", "af_heart"),
    ]
    assert (speech.requests[0]["input"], speech.requests[0]["response_format"]) == (TEXT, "pcm")


async def test_each_server_gets_only_its_own_key(service, speech, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    monkeypatch.setenv("SPECDEMO_LLM_BASE_URL", service.url)
    monkeypatch.setenv("SPECDEMO_LLM_API_KEY", "for-chat")
    pool, selection = EnginePool(), Selection(stt="openai", llm="openai")
    engines = await pool.engines(selection)
    await heard(engines.voice.speak(TEXT, "en", Job()))
    assert [piece async for piece in engines.llm.generate(Chat((Message("user", TEXT),)), Job())]
    assert {key for _, key in service.keys} == {"Bearer for-chat"} and set(speech.keys) == {"Bearer none"}
    assert pool.status(selection).destinations["tts"] == f"127.0.0.1:{speech.port}"


def test_a_chat_key_whose_server_is_in_doubt_is_sent_nowhere(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    monkeypatch.setenv("SPECDEMO_LLM_API_KEY", KEY)
    with pytest.raises(AgentError, match="address in SPECDEMO_LLM_BASE_URL"):
        address_of("llm")


@pytest.mark.parametrize("fault", ["halfway", "stall", "mute", "rubbish"])
async def test_edge_goes_on_from_where_it_failed(service, monkeypatch, fault):
    monkeypatch.setenv("SPECDEMO_STALL_S", "1" if fault == "stall" else "8")
    service.speech = ["ok", fault, "ok"]
    whole, resumed = [await heard(await speaking(tts="edge")) for _ in range(2)]
    assert np.array_equal(resumed[0], whole[0]) and resumed[1] == whole[1]
    assert len(service.seen["speech"]) == 3


def test_a_second_try_at_another_pace_is_joined_at_the_same_place_in_the_word():
    splice = edge._Splice()
    splice.new_part_of(Sound(np.zeros(24 * 150), ((3, 100), (7, 200))))
    splice.start_again()
    rest = splice.new_part_of(Sound(np.arange(24 * 600), ((3, 200), (7, 400), (13, 600))))
    assert (rest.samples[0], rest.word_ends) == (24 * 300, ((13, 450),))


async def test_a_reply_whose_second_chunk_fails_is_heard_whole(service, hosted):
    service.speech, service.chat = ["ok", "halfway", "ok"], [says("Yes. In Paris.")]
    async with Room(await hosted(), mode="off", wait_ms=100) as room:
        assert (await turn(room))["heard"] == "Yes. In Paris."
    assert not room.of("error") and ["Paris" in ssml for ssml in service.seen["speech"]] == [
        False,
        True,
        True,
    ]


async def test_edge_does_not_double_the_machines_own_second_try(service, hosted):
    service.speech = ["mute"]
    async with Room(await hosted(), mode="off", wait_ms=100) as room:
        assert (await turn(room))["outcome"] == "failed"
    assert len(service.seen["speech"]) == 3


@pytest.mark.parametrize("name", ["HTTPS_PROXY", "all_proxy"])
async def test_edge_follows_the_usual_proxy_variables(service, monkeypatch, name):
    """Its host does not exist, so only the stand-in, acting as the proxy, can answer."""
    monkeypatch.setattr(edge_tts.communicate, "WSS_URL", "ws://edge.invalid/edge?x=1")
    monkeypatch.setenv(name, f"127.0.0.1:{service.port}")
    assert len((await heard(await speaking(tts="edge")))[1]) == 6


@pytest.mark.parametrize(
    ("variables", "proxy"),
    [
        ({"HTTPS_PROXY": "http://a:1", "ALL_PROXY": "socks5://b:1"}, "http://a:1"),
        ({"ALL_PROXY": "socks5://b:1", "NO_PROXY": "localhost,.bing.com"}, None),
        ({"HTTPS_PROXY": "http://a:1", "NO_PROXY": "*", "SPECDEMO_EDGE_PROXY": "http://c:1"}, "http://c:1"),
    ],
)
def test_which_proxy_edge_takes(monkeypatch, variables, proxy):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert edge.load("en-US-AriaNeural")._proxy == proxy


@pytest.mark.parametrize("name", ["ALL_PROXY", "HTTPS_PROXY", "SPECDEMO_EDGE_PROXY"])
def test_a_socks_proxy_is_named_without_its_password(monkeypatch, name):
    monkeypatch.setenv(name, "socks5h://me:secret@127.0.0.1:1")
    with pytest.raises(AgentError, match=f"SOCKS proxy in {name}") as refusal:
        edge.load("en-US-AriaNeural")
    assert "secret" not in str(refusal.value)
