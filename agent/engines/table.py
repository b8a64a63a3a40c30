"""The built-in engines. Each is one module and one row. For one of your own, see docs/library.md."""

from collections.abc import Callable
from dataclasses import dataclass, field

from agent.engines.addresses import EDGE_HOST, address_of, host_of
from agent.errors import Phrase
from agent.models import defaults

EDGE_VOICES = (
    *("en-US-AriaNeural", "en-US-GuyNeural", "en-GB-SoniaNeural", "en-GB-RyanNeural"),
    *("zh-CN-XiaoxiaoNeural", "zh-CN-YunxiNeural", "zh-CN-XiaoyiNeural", "zh-CN-YunyangNeural"),
)


@dataclass(frozen=True)
class Model:
    name: str
    variable: str | None = None  # that names another, if it is not the stage's usual one
    megabytes: int = 0  # shown when the page offers to download it


@dataclass(frozen=True)
class Row:
    kind: str  # "stt", "llm" or "tts"
    choice: str  # its name in settings, flags and the socket's query
    module: str  # imported on first use. It has `load(model, worker, on_progress)`
    label: str  # on the page
    # "en" is the default. Another language's is used when the loaded engine's `languages` lack that language.
    models: dict[str, Model] = field(default_factory=dict)
    host: Callable[[], str] | None = None  # where a hosted engine sends its input
    voices: tuple[str, ...] = ()  # the models that `Selection.voice` may name
    only_english: str = ""  # the refusal of any other language, which comes before any download
    asks_first: bool = False  # too large to download just because a visitor picked it from a list
    has_fusion_policies: bool = False  # for `transcribe --fusion`


ENGINES = (
    Row(
        "stt",
        "whisper",
        "agent.engines.local.whisper",
        Phrase("Local: Whisper"),
        {"en": Model(defaults.RECOGNISER, megabytes=290)},
    ),
    Row(
        "stt",
        "openai",
        "agent.engines.hosted.openai_stt",
        Phrase("Hosted: transcription API"),
        {"en": Model("gpt-transcribe")},
        host=lambda: host_of(*address_of("stt")[:2]),
    ),
    Row(
        "stt",
        "ctc",
        "agent.engines.local.ctc",
        Phrase("Local: Delayed Fusion (English only)"),
        {"en": Model(defaults.ACOUSTIC_MODEL, megabytes=650)},
        only_english=Phrase("The ctc recogniser hears only English. Choose Whisper, or speak English."),
        has_fusion_policies=True,
    ),
    Row(
        "llm",
        "local",
        "agent.engines.local.llm",
        Phrase("Local"),
        {
            "en": Model(defaults.LANGUAGE_MODEL, megabytes=730),
            "zh": Model("Qwen/Qwen2.5-0.5B-Instruct", "SPECDEMO_LLM_MODEL_ZH", 1000),
        },
    ),
    Row(
        "llm",
        "larger",
        "agent.engines.local.llm",
        Phrase("Local: larger (English only)"),
        {"en": Model("HuggingFaceTB/SmolLM2-1.7B-Instruct", megabytes=3400)},
        only_english=Phrase("The larger language model speaks only English. Choose Local, or speak English."),
        asks_first=True,
    ),
    Row(
        "llm",
        "openai",
        "agent.engines.hosted.openai_llm",
        Phrase("Hosted: OpenAI-compatible"),
        {"en": Model("gpt-5.4-mini")},
        host=lambda: host_of(*address_of("llm")[:2]),
    ),
    Row(
        "tts",
        "piper",
        "agent.engines.local.voices",
        Phrase("Local: Piper and Kokoro"),
        {
            "en": Model(defaults.VOICE, megabytes=65),
            "zh": Model(defaults.CHINESE_VOICE, "SPECDEMO_VOICE_ZH", 330),
        },
    ),
    Row(
        "tts",
        "edge",
        "agent.engines.hosted.edge",
        Phrase("Hosted: edge-tts"),
        {
            "en": Model("en-US-AriaNeural"),
            "zh": Model("zh-CN-XiaoxiaoNeural", "SPECDEMO_VOICE_ZH"),
        },
        host=lambda: EDGE_HOST,
        voices=EDGE_VOICES,
    ),
    Row(
        "tts",
        "openai",
        "agent.engines.hosted.openai_tts",
        Phrase("Hosted: speech API"),
        {"en": Model("alloy"), "zh": Model("alloy", "SPECDEMO_OPENAI_VOICE_ZH")},
        host=lambda: host_of(*address_of("tts")[:2]),
    ),
)
