from collections.abc import Generator, Sequence

from agent.engines.protocols import Job, Worker, outcome
from agent.models.checkpoint import Floats
from agent.models.embedder import Embedder


async def embedded(embedder: Embedder, worker: Worker, texts: Sequence[str], job: Job) -> list[Floats]:
    """Embeds the texts on the worker. More urgent work can run between any two of them."""

    def steps() -> Generator[None, None, list[Floats]]:
        vectors = []
        for text in texts:
            vectors.append(embedder.embed(text))
            yield
        return vectors

    return await outcome(worker, steps(), job)
