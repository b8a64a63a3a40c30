import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from agent.documents.index import Index
from agent.documents.passages import Passage
from agent.engines.selection import Selection
from agent.rag.drafting import BUILT_IN, LocalDrafter
from specdemo.serving.engines import engine_pool


@pytest.fixture(scope="session")
def rag():
    with ThreadPoolExecutor() as pool:  # this thread may already have a loop
        return pool.submit(asyncio.run, engine_pool.rag(Selection())).result()


@pytest.fixture(scope="session")
def generative(rag):
    return replace(rag, drafter=LocalDrafter.load(str(BUILT_IN), engine_pool.scheduler))


@pytest.fixture
def index_of(rag):
    def index_of(texts):
        passages = [Passage(f"note {number}", "", text) for number, text in enumerate(texts)]
        return Index(passages, [rag.embedder.embed(text) for text in texts])

    return index_of
