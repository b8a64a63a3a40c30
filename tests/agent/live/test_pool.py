"""Choosing Chinese or the larger model. The real models are replaced by stand-in folders."""

import asyncio
import json
import shutil
import threading

import numpy as np
import pytest
from safetensors.numpy import save_file

from agent.engines.protocols import Chat, Job
from agent.engines.selection import Selection
from agent.errors import AgentError, HubUnreachable
from agent.live.no_model import NOT_YET
from agent.live.pool import EnginePool, Missing, Offer
from agent.models import hub, store
from agent.models.llm import tree_model
from agent.models.progress import ignore_progress
from agent.models.speech import piper_voices
from agent.personas import assistant
from agent.personas.dialogue.model import PersonaModel
from agent.text.chat import Message
from specdemo.serving.engines import engine_pool as warm_engine_pool

CHINESE = Selection("zh")
QWEN, VOICE = "Qwen/Qwen2.5-0.5B-Instruct", "zh_CN-huayan-medium"
LARGER, LARGER_MODEL = Selection(llm="larger"), "HuggingFaceTB/SmolLM2-1.7B-Instruct"


@pytest.fixture
def stand_ins(tmp_path, engines):
    """By hub name: a tiny Qwen2 with random weights, and the English voice with a Chinese phonemiser."""
    qwen, voices = tmp_path / "qwen", tmp_path / "voices"
    smol = store.fetch("HuggingFaceTB/SmolLM2-135M-Instruct", tree_model.FILES)
    shutil.copytree(smol, qwen, ignore=shutil.ignore_patterns("*.safetensors", ".*"))
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1}
    config = json.loads((smol / "config.json").read_text(encoding="utf-8")) | sizes
    config |= {"model_type": "qwen2", "num_attention_heads": 1, "num_key_value_heads": 1}
    (qwen / "config.json").write_text(json.dumps(config), encoding="utf-8")
    (qwen / "generation_config.json").write_text('{"repetition_penalty": 1.1}', encoding="utf-8")
    matrices = [
        *(f"self_attn.{name}_proj" for name in "qkvo"),
        *(f"mlp.{name}_proj" for name in ("gate", "up", "down")),
    ]
    vectors = [
        *(f"self_attn.{name}_proj.bias" for name in "qkv"),
        "input_layernorm.weight",
        "post_attention_layernorm.weight",
    ]
    shapes = {f"layers.0.{name}.weight": (64, 64) for name in matrices} | {
        f"layers.0.{name}": 64 for name in vectors
    }
    shapes |= {"embed_tokens.weight": (config["vocab_size"], 64), "norm.weight": 64}
    random = np.random.default_rng(0)
    weights = {f"model.{name}": random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    save_file(weights, qwen / "model.safetensors")

    english = piper_voices.find_voice("en_US-ljspeech-medium", ignore_progress)
    chinese = voices / "zh" / "zh_CN" / "huayan" / "medium" / f"{VOICE}.onnx"
    chinese.parent.mkdir(parents=True)
    shutil.copyfile(english, chinese)
    config = piper_voices.read_config(english) | {"language": {"code": "zh_CN"}, "espeak": {"voice": "cmn"}}
    chinese.with_suffix(".onnx.json").write_text(json.dumps(config), encoding="utf-8")
    return {QWEN: qwen, LARGER_MODEL: qwen, "rhasspy/piper-voices": voices}


@pytest.fixture
def engine_pool(stand_ins, tmp_path, monkeypatch):
    """The English engines are warm, and nothing else has been downloaded."""
    engine_pool = EnginePool()
    engine_pool._loads, engine_pool._progress = (
        dict(warm_engine_pool._loads),
        dict(warm_engine_pool._progress),
    )
    monkeypatch.setenv("SPECDEMO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SPECDEMO_VOICE_ZH", VOICE)  # it loads much faster than Kokoro
    return engine_pool


@pytest.fixture(autouse=True)
def downloads(engine_pool, stand_ins, monkeypatch):
    """The names that the hub was asked for. It answers with the stand-ins."""
    names = []

    def download(name, select, folder, on_progress):
        names.append(name)
        shutil.copytree(stand_ins[name], folder, dirs_exist_ok=True)
        return select([file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()])

    monkeypatch.setattr(hub, "download", download)
    return names


async def speaks_chinese(engine_pool):
    engines = await engine_pool.engines(CHINESE)
    chat = Chat((Message("user", "你好"),), max_tokens=8, language="zh")
    return [token async for token in engines.llm.generate(chat, Job())] and len(
        await engine_pool.speak("你好。", CHINESE)
    )


async def assistants_reply(llm, said, language="zh"):
    chat = assistant.PERSONA.chat(language, (Message("user", said),))
    return "".join([piece async for piece in PersonaModel(llm, assistant.PERSONA).generate(chat, Job())])


async def test_chinese_needs_only_the_voice(engine_pool, downloads):
    status = engine_pool.status(CHINESE)
    assert (status.ready, status.missing) == (False, [Missing("tts", VOICE, 330)])
    with pytest.raises(AgentError, match=f"cannot speak this language. Download {VOICE}"):
        await engine_pool.engines(CHINESE)

    engine_pool.download(CHINESE)
    assert (await engine_pool.engines(CHINESE)).names["llm"] == "no language model"
    assert engine_pool.status(CHINESE).ready
    assert downloads == ["rhasspy/piper-voices"]


async def test_the_model_is_offered_only_to_a_persona_that_would_use_it(engine_pool, downloads):
    without_free_text = Selection("zh", free_text=False)
    assert engine_pool.status(CHINESE).offer == Offer(QWEN, 1000)
    assert engine_pool.status(without_free_text).offer is None
    assert engine_pool.status(Selection()).offer is None
    engine_pool.accept_offer(without_free_text)
    assert engine_pool.status(CHINESE).offer.progress is None


async def test_the_assistant_does_what_needs_no_model_and_says_what_it_cannot(engine_pool):
    engine_pool.download(CHINESE)
    llm = (await engine_pool.engines(CHINESE)).llm
    assert "168" in await assistants_reply(llm, "十二乘以十四等于多少？")
    assert await assistants_reply(llm, "非洲最高的山是哪一座？") == NOT_YET["zh"]


async def test_the_english_model_neither_answers_nor_judges_typed_chinese(engines):
    chat = assistant.PERSONA.chat("en", (Message("user", "非洲最高的山是哪一座？"),))
    model = PersonaModel(engines.llm, assistant.PERSONA)
    assert await model.end_probability(chat, Job()) is None
    assert await model.likely_ending(chat, 0, Job()) is None
    assert "change the spoken language" in await assistants_reply(engines.llm, chat.messages[-1].text, "en")


async def test_talk_goes_on_while_the_offered_model_downloads_and_after_that_fails(engine_pool, monkeypatch):
    engine_pool.download(CHINESE)
    await engine_pool.engines(CHINESE)
    broken, working = threading.Event(), hub.download

    def download(*_):
        broken.wait()
        raise HubUnreachable("No network.")

    monkeypatch.setattr(hub, "download", download)
    engine_pool.accept_offer(CHINESE)
    try:
        assert engine_pool.status(CHINESE).offer.progress
        assert engine_pool.status(CHINESE).ready
        await asyncio.wait_for(engine_pool.engines(CHINESE), 30)
    finally:
        broken.set()
    with pytest.raises(AgentError, match="No network"):
        await engine_pool.engine("llm", CHINESE)
    status = engine_pool.status(CHINESE)
    assert (status.ready, status.offer.error, status.needs_mirror) == (True, "No network.", True)
    assert (await engine_pool.engines(CHINESE)).names["llm"] == "no language model"

    monkeypatch.setattr(hub, "download", working)
    engine_pool.accept_offer(CHINESE)
    await engine_pool.engine("llm", CHINESE)
    assert engine_pool.status(CHINESE).offer is None


async def test_the_offered_download_makes_chinese_work(engine_pool):
    engine_pool.download(CHINESE)
    engine_pool.accept_offer(CHINESE)
    llm, _ = await engine_pool.engine("llm", CHINESE)
    assert llm.repetition_penalty == 1.1
    assert (await engine_pool.engines(CHINESE)).names["llm"] == QWEN
    assert await speaks_chinese(engine_pool)
    assert "SmolLM2" in (await engine_pool.engines(Selection())).names["llm"]


async def test_folders_of_ones_own_are_used_without_asking(engine_pool, stand_ins, monkeypatch):
    monkeypatch.setenv("SPECDEMO_LLM_MODEL_ZH", str(stand_ins[QWEN]))
    monkeypatch.setenv("SPECDEMO_VOICE_ZH", str(next(stand_ins["rhasspy/piper-voices"].rglob("*.onnx"))))
    assert await speaks_chinese(engine_pool)


async def test_the_larger_model_is_downloaded_only_once_the_user_says_so(engine_pool, downloads):
    assert engine_pool.status(LARGER).missing == [Missing("llm", LARGER_MODEL, 3400, for_language=False)]
    for use in (engine_pool.engines, engine_pool.rag):
        with pytest.raises(AgentError, match=f"{LARGER_MODEL} is not downloaded yet"):
            await use(LARGER)
    engine_pool.download(Selection("zh", llm="larger", tts="edge"))  # it could not speak that language
    assert downloads == []

    engine_pool.download(LARGER)
    assert (await engine_pool.engines(LARGER)).names["llm"] == LARGER_MODEL
    assert (await engine_pool.engines(Selection())).names["llm"] != LARGER_MODEL
    _, after_a_restart = await EnginePool().engine("llm", LARGER)
    assert after_a_restart.model == LARGER_MODEL
    assert downloads == [LARGER_MODEL] * 2  # the weights, and a Qwen's generation settings


async def test_a_server_that_is_set_to_the_larger_model_does_not_ask(engine_pool, downloads, monkeypatch):
    monkeypatch.setenv("SPECDEMO_LLM", "larger")
    await engine_pool.engine("llm", Selection())
    assert set(downloads) == {LARGER_MODEL}


async def test_other_models_load_while_the_larger_one_downloads(engine_pool, stand_ins, monkeypatch):
    started, broken = threading.Event(), threading.Event()

    def download(*_):
        started.set()
        broken.wait()
        raise HubUnreachable("No network.")

    monkeypatch.setattr(hub, "download", download)
    monkeypatch.setenv("SPECDEMO_LLM_MODEL", str(stand_ins[QWEN]))
    engine_pool.download(LARGER)
    try:
        assert started.wait(30)
        await asyncio.wait_for(engine_pool.engine("llm", Selection()), 30)
    finally:
        broken.set()
    with pytest.raises(AgentError, match="No network"):
        await engine_pool.engines(LARGER)
    assert engine_pool.status(LARGER).errors == ["No network."]
    assert engine_pool.status(LARGER).needs_mirror
