import asyncio
from typing import TYPE_CHECKING

from agent.runtime.catalogue import Selection
from specdemo.engines import shelf

if TYPE_CHECKING:
    from agent.engines.local_llm import LocalModel


def local_model() -> "LocalModel":
    """For a command that drives the model from its own thread, with no conversation going on."""
    engine, _ = asyncio.run(shelf.engine("llm", Selection(llm="local")))
    model: LocalModel = engine.model
    return model
