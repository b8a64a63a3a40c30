"""Loads RAG's models and puts them together. Like engines, they are imported on first use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from agent.engines import loading
from agent.engines.protocols import Chat, Job, LanguageModel, Worker
from agent.engines.selection import BUILT_IN_DRAFTER, Spec
from agent.models.progress import OnProgress
from agent.text.chat import Message
from agent.text.words import estimated_tokens

if TYPE_CHECKING:
    from agent.engines.hosted.openai_llm import Completion
    from agent.rag.answering import Rag


def load(spec: Spec, worker: Worker, on_progress: OnProgress) -> Any:
    """The embedder, a reranker or the drafter. Blocks until it is ready to use."""
    if spec.hosted:
        return loading.load(spec, worker, on_progress)
    if spec.kind == "embedder":
        from agent.models.embedder import Embedder

        return Embedder.load(spec.model, on_progress)
    if spec.kind in ("reranker", "reader"):
        from agent.models.cross_encoder import Reader, Reranker

        return (Reranker if spec.kind == "reranker" else Reader).load(spec.model, on_progress)
    from agent.rag.drafting import BUILT_IN, LocalDrafter

    source = str(BUILT_IN) if spec.model == BUILT_IN_DRAFTER else spec.model
    return LocalDrafter.load(source, worker, on_progress)


def rag_of(
    embedder: Any, drafter: Any, llm: Any, worker: Worker, language: str, rerankers: Sequence[Any] = ()
) -> "Rag":
    """The conversation's model verifies. It also drafts if a generative drafter lacks the language."""
    from agent.engines.local.llm import LocalModel
    from agent.models.cross_encoder import Reader
    from agent.rag.answering import Rag
    from agent.rag.drafting import LocalDrafter
    from agent.rag.extracting import ExtractiveDrafter
    from agent.rag.hosted import HostedDrafter, HostedVerifier
    from agent.rag.reranking import Rerankers
    from agent.rag.verifying import LocalVerifier

    local = llm if isinstance(llm, LocalModel) else None
    other: Any = llm if hasattr(llm, "complete") else _WholeReplies(llm)
    ranking = Rerankers(*rerankers) if rerankers else None
    if ranking and isinstance(drafter, Reader):
        drafter = ExtractiveDrafter(drafter, ranking)
    elif not isinstance(drafter, LocalDrafter):
        drafter = HostedDrafter(drafter)
    elif language not in drafter.llm.languages:
        drafter = LocalDrafter(local, tuned=False) if local else HostedDrafter(other)
    verifier = LocalVerifier(local) if local else HostedVerifier(other)
    return Rag(embedder, worker, drafter, verifier, llm, ranking)


class _WholeReplies:
    """Lets a model that has only `generate` draft and verify, like a server that gives no probabilities."""

    def __init__(self, llm: LanguageModel) -> None:
        self._llm = llm

    async def complete(self, messages: Sequence[Message]) -> "Completion":
        from agent.engines.hosted.openai_llm import Completion

        pieces = [str(piece) async for piece in self._llm.generate(Chat(tuple(messages)), Job())]
        return Completion("".join(pieces), [], sum(estimated_tokens(message.text) for message in messages))
