"""The default models' names. They are here so that reading them imports no heavy library."""

RECOGNISER = "openai/whisper-base"
LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
VOICE = "en_US-ljspeech-medium"
KOKORO = "kokoro:"  # comes before the name or file of one of its voices
CHINESE_VOICE = f"{KOKORO}zf_xiaoxiao"
DRAFTER = "HuggingFaceTB/SmolLM2-135M-Instruct"
EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MULTILINGUAL_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
JUDGE = "cross-encoder/qnli-distilroberta-base"
READER = "deepset/tinyroberta-squad2"
ACOUSTIC_MODEL = "facebook/wav2vec2-base-960h"
FUSED_MODEL = DRAFTER
