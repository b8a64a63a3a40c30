"""Choosing Chinese. The real Qwen model and huayan voice are replaced by stand-in folders."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

from agent.engines.protocols import Chat, Job
from agent.engines.selection import Selection
from agent.errors import AgentError
from agent.live.pool import EnginePool, Missing
from agent.models import hub, store
from agent.models.llm import tree_model
from agent.models.progress import ignore_progress
from agent.models.speech import piper_voices
from agent.text.chat import Message
from specdemo.serving.engines import engine_pool as warm_engine_pool

CHINESE = Selection("zh")
QWEN, VOICE = "Qwen/Qwen2.5-0.5B-Instruct", "zh_CN-huayan-medium"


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
    return {QWEN: qwen, "rhasspy/piper-voices": voices}


@pytest.fixture
def engine_pool(stand_ins, tmp_path, monkeypatch):
    """The English engines are warm, and nothing else has been downloaded."""
    engine_pool = EnginePool()
    engine_pool._loads, engine_pool._progress = (
        dict(warm_engine_pool._loads),
        dict(warm_engine_pool._progress),
    )
    monkeypatch.setenv("SPECDEMO_CACHE", str(tmp_path / "cache"))
    return engine_pool


async def speaks_chinese(engine_pool):
    engines = await engine_pool.engines(CHINESE)
    chat = Chat((Message("user", "你好"),), max_tokens=8, language="zh")
    return [token async for token in engines.llm.generate(chat, Job())] and len(
        await engine_pool.speak("你好。", CHINESE)
    )


async def test_english_models_are_not_made_to_speak_chinese(engine_pool):
    status = engine_pool.status(CHINESE)
    assert (status.ready, status.missing) == (False, [Missing("llm", QWEN, 1000), Missing("tts", VOICE, 65)])
    with pytest.raises(AgentError, match=f"cannot speak this language. Download {QWEN}"):
        await engine_pool.engines(CHINESE)


async def test_the_offered_download_makes_chinese_work(engine_pool, stand_ins, monkeypatch):
    def download(name, select, folder, on_progress):
        shutil.copytree(stand_ins[name], folder, dirs_exist_ok=True)
        return select([file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()])

    monkeypatch.setattr(hub, "download", download)
    engine_pool.download(CHINESE)
    assert await speaks_chinese(engine_pool)
    assert "SmolLM2" in (await engine_pool.engines(Selection())).names["llm"]


async def test_folders_of_ones_own_are_used_without_asking(engine_pool, stand_ins, monkeypatch):
    monkeypatch.setenv("SPECDEMO_LLM_MODEL_ZH", str(stand_ins[QWEN]))
    monkeypatch.setenv("SPECDEMO_VOICE_ZH", str(next(stand_ins["rhasspy/piper-voices"].rglob("*.onnx"))))
    assert await speaks_chinese(engine_pool)
