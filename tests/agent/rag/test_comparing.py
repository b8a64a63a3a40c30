"""Each run of a comparison finds the librarian's models in the same state."""

import pytest

from agent.compare.fairness import start_afresh
from agent.engines.protocols import Chat, Job
from agent.personas.registry import PERSONAS
from agent.rag.librarian import Librarian
from agent.text.chat import Message
from tests.support.notes import NOTES, QUESTION


@pytest.mark.parametrize("method", ["speculative", "standard"])
async def test_a_run_finds_nothing_of_the_last_runs_question(generative, index_of, method):
    rag = generative
    librarian = Librarian(rag, index_of(NOTES[:2]))
    models = [rag.verifier.llm, *([rag.drafter.llm] if method == "speculative" else [])]

    def have_read(words):
        return [any(words in llm.tokenizer.decode(c.tokens) for c in llm.prefixes._caches) for llm in models]

    assert [word async for word in librarian.generate(Chat((Message("user", QUESTION),), rag=method), Job())]
    assert all(have_read(QUESTION))
    await start_afresh(librarian, PERSONAS["librarian"].opening("en"))
    assert not any(have_read(QUESTION)) and all(have_read("Answer"))
