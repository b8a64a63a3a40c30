"""Makes an engine from its Spec.

Engines are imported on use: their libraries take seconds to load, and most runs need only some.
"""

import asyncio
import json
from typing import TYPE_CHECKING, Any

from agent.engines.hosted.addresses import host_of
from agent.engines.protocols import Chat, Job, Worker
from agent.engines.selection import BUILT_IN_DRAFTER, Spec, address_of, variable
from agent.errors import AgentError
from agent.models import defaults
from agent.models.progress import OnProgress, Progress
from agent.personas import assistant

if TYPE_CHECKING:
    from agent.rag.answering import Rag


def is_at_hand(spec: Spec) -> bool:
    if spec.hosted:
        return True
    from agent.models import store
    from agent.models.llm import tree_model
    from agent.models.speech import piper_voices

    if spec.kind == "tts":
        return piper_voices.is_at_hand(spec.model)
    return store.is_fetched(spec.model, tree_model.FILES)


def load(spec: Spec, worker: Worker, on_progress: OnProgress) -> Any:
    """Blocks until the engine is warm."""
    if spec.hosted:
        engine = _hosted(spec)
        on_progress(Progress(spec.model, "ready"))
        return engine
    if spec.kind == "embedder":
        from agent.models.embedder import Embedder

        return Embedder.load(spec.model, on_progress)
    if spec.kind == "drafter":
        from agent.rag.drafting import BUILT_IN, LocalDrafter

        return LocalDrafter.load(
            str(BUILT_IN) if spec.model == BUILT_IN_DRAFTER else spec.model, worker, on_progress
        )
    if spec.choice == "ctc":
        from agent.engines.local.ctc import CtcRecogniser

        return CtcRecogniser.load(
            spec.model, variable("SPECDEMO_FUSION_MODEL", defaults.FUSED_MODEL), worker, on_progress
        )
    if spec.kind == "stt":
        from agent.engines.local.whisper import WhisperRecogniser

        return WhisperRecogniser.load(spec.model, worker, on_progress)
    if spec.kind == "llm":
        from agent.engines.local.form_filling import FormFiller
        from agent.engines.local.llm import LocalModel

        llm = FormFiller(LocalModel.load(spec.model, worker, on_progress))
        # Reading the default prompt takes a second, which the first turn should not pay.
        asyncio.run(
            llm.prepare(Chat(assistant.PERSONA.opening("zh" if "zh" in llm.languages else "en")), Job())
        )
        return llm
    from agent.engines.local.piper import PiperVoice

    return PiperVoice.load(spec.model, worker, on_progress)


def _hosted(spec: Spec) -> Any:
    if spec.kind == "tts":
        from agent.engines.hosted.edge import EdgeVoice

        if proxy := variable("SPECDEMO_EDGE_PROXY"):
            host_of(proxy, "SPECDEMO_EDGE_PROXY")  # refuses what is no address
        return EdgeVoice(spec.model, proxy or None, _stall_s())
    from agent.engines.hosted.openai_llm import OpenAIModel
    from agent.engines.hosted.openai_service import Service
    from agent.engines.hosted.openai_stt import OpenAIRecogniser

    url, url_variable, key_variable = address_of(spec.kind)
    service = Service(
        url, variable(key_variable), _stall_s(), url_variable=url_variable, key_variable=key_variable
    )
    return (
        OpenAIRecogniser(service, spec.model)
        if spec.kind == "stt"
        else OpenAIModel(service, spec.model, _extra_body())
    )


def _stall_s() -> float:
    try:
        if 0.1 <= (seconds := float(variable("SPECDEMO_STALL_S", "8"))) <= 15:
            return seconds
    except ValueError:
        pass
    raise AgentError("SPECDEMO_STALL_S must be a number of seconds from 0.1 to 15.")


def _extra_body() -> dict[str, Any]:
    try:
        if isinstance(body := json.loads(variable("SPECDEMO_LLM_EXTRA_BODY", "{}")), dict):
            return body
    except ValueError:
        pass
    raise AgentError('SPECDEMO_LLM_EXTRA_BODY must be a JSON object, such as {"temperature": 0}.')


def rag_of(embedder: Any, drafter: Any, llm: Any, worker: Worker, language: str) -> "Rag":
    """The conversation's model verifies. It drafts too, in a language that the drafter does not speak."""
    from agent.engines.local.form_filling import FormFiller
    from agent.rag.answering import Rag
    from agent.rag.drafting import LocalDrafter
    from agent.rag.hosted import HostedDrafter, HostedVerifier
    from agent.rag.verifying import LocalVerifier

    local = llm.model if isinstance(llm, FormFiller) else None
    if not isinstance(drafter, LocalDrafter):
        drafter = HostedDrafter(drafter)
    elif language not in drafter.llm.languages:
        drafter = LocalDrafter(local, tuned=False) if local else HostedDrafter(llm)
    return Rag(embedder, worker, drafter, LocalVerifier(local) if local else HostedVerifier(llm), llm)
