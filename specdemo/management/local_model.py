import asyncio

from agent.engines.local.llm import LocalModel
from agent.engines.selection import Selection
from specdemo.serving.engines import engine_pool


def local_model() -> LocalModel:
    """For a command that drives the model from its own thread, with no conversation going on."""
    engine, _ = asyncio.run(engine_pool.engine("llm", Selection(llm="local")))
    model: LocalModel = engine
    return model
