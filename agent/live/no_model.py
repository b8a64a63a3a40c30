"""What takes the language model's place while no model at hand speaks the conversation's language."""

from collections.abc import AsyncGenerator, Callable
from typing import TYPE_CHECKING

from agent.engines.protocols import Chat, Job

if TYPE_CHECKING:
    from agent.models.embedder import Embedder

NOT_YET = {
    "en": "I cannot answer that until my language model is downloaded.",
    "zh": "这个我现在还答不了，需要先下载中文语言模型。",
}


class NoModel:
    """It writes and judges nothing. The persona's dialogue, facts and tools work as usual."""

    name = "no language model"
    calls_tools = False
    languages: frozenset[str] = frozenset()

    def __init__(self, language: str, load_embedder: Callable[[], "Embedder"]) -> None:
        self._language, self.load_embedder = language, load_embedder

    async def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str]:
        yield NOT_YET[self._language]
