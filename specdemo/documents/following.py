"""Gives a persona that reads documents a Librarian, and updates its index when the documents change."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from channels.db import database_sync_to_async

from agent.engines.protocols import Engines
from agent.engines.selection import Selection
from agent.errors import AgentError
from agent.personas.dialogue.model import PersonaModel
from agent.personas.persona import Persona
from specdemo.documents import guide, store
from specdemo.documents.indexer import indexer
from specdemo.serving.engines import engine_pool
from specdemo.storage.failures import explaining_storage_failures

if TYPE_CHECKING:
    from agent.documents.index import Index

POLL_EVERY_S = 0.5  # the database is polled, since another process may have taken an upload


async def engines_for(
    persona: Persona, selection: Selection, visitor: str, *, typed: bool = False
) -> Engines:
    engines = await engine_pool.engines(selection, typed=typed)
    if persona.server:
        with suppress(Exception):  # the conversation tries again, and reports it
            await persona.server.connect()
    await PersonaModel(engines.llm, persona).learn_examples()  # or it would delay the first turn
    if not persona.reads_documents:
        return engines
    from agent.rag.librarian import Librarian

    rag = await engine_pool.rag(selection)
    while (index := await _current_index(visitor, selection.language)) is None:  # noqa: ASYNC110
        await asyncio.sleep(POLL_EVERY_S)
    return replace(engines, llm=Librarian(rag, index))


async def changes(engines: Engines, visitor: str, language: str = "en") -> AsyncIterator[None]:
    """Hands the librarian each new index, and yields when it has."""
    from agent.rag.librarian import Librarian

    while isinstance(librarian := engines.llm, Librarian):
        await asyncio.sleep(POLL_EVERY_S)
        index = await _current_index(visitor, language, at_once=True)
        if index is not None and index is not librarian.index and index.passages != librarian.index.passages:
            librarian.index = index
            yield


async def _current_index(visitor: str, language: str, *, at_once: bool = False) -> "Index | None":
    """The index of the finished documents.

    Unless `at_once`, it is None until one of the visitor's own is finished, or all of the server's are.
    """

    @explaining_storage_failures()
    def load() -> "Index | None":
        documents = store.collection_of(visitor)
        if store.is_guide(documents):  # answers are quoted, so they must be in the spoken language
            documents = [document for document in documents if document.name == guide.name_in(language)]
        finished = tuple(document.pk for document in documents if document.finished)
        if len(finished) < len(documents):
            failure = indexer.wake()
            if not at_once and (not finished or documents[0].visitor == store.SHARED):
                if failure:
                    raise AgentError(failure)
                return None
        return store.index_of(finished)

    index: Index | None = await database_sync_to_async(load, thread_sensitive=False)()
    return index
