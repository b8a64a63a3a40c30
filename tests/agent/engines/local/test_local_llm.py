import asyncio
import random
import threading
from collections.abc import AsyncGenerator, Callable, Generator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TypeVar

import pytest

from agent.engines.local.llm import LocalModel
from agent.engines.local.long_reads import LONG_READ
from agent.engines.protocols import Chat, Job, LanguageModel, Priority, outcome
from agent.live.scheduler import Scheduler
from agent.models.checkpoint import Floats
from agent.models.llm.growing_tree import GrowingTree
from agent.models.llm.kv_cache import Cache, bytes_per_token
from agent.models.llm.prefix_cache import PASS_WIDTHS
from agent.models.llm.tokenizer import ChatTokenizer
from agent.models.llm.tree import Tree
from agent.models.llm.tree_model import TreeModel, converted_model
from agent.models.progress import Progress
from agent.text.chat import Message

T = TypeVar("T")
SOURCE = "HuggingFaceTB/SmolLM2-135M-Instruct"
SYSTEM = Message("system", "You are a helpful voice assistant. Answer in one short sentence.")
FRANCE = "What is the capital of France?"
RAMBLE = "I have been thinking about my holiday for a long time. " * 14


class WatchedModel(TreeModel):
    """The real model, with a record of the width of each pass."""

    def __init__(self, folder: Path, context: int = 2048, memory_cap: int | None = None) -> None:
        self.passes: list[int] = []
        self.during_pass: Callable[[], object] = lambda: None
        super().__init__(folder, context, memory_cap)
        self.passes.clear()

    def forward(self, cache: Cache, tree: Tree, rows: Sequence[int] | None = None) -> Floats:
        self.passes.append(len(tree))
        self.during_pass()
        return super().forward(cache, tree, rows)


class TakingTurns:
    """A worker that switches request after most passes, which is harder on the caches than the scheduler."""

    def __init__(self) -> None:
        self._random = random.Random(0)

    async def run(self, steps: Generator[T | None], job: Job) -> AsyncGenerator[T]:
        for result in steps:
            if result is not None:
                yield result
            if self._random.random() < 0.7:
                await asyncio.sleep(0)


@pytest.fixture(scope="module")
def folder() -> Path:
    return converted_model(SOURCE)


@pytest.fixture(scope="module")
def tokenizer(folder: Path) -> ChatTokenizer:
    return ChatTokenizer(folder)


@pytest.fixture(scope="module")
def model(folder: Path) -> WatchedModel:
    return WatchedModel(folder)


@pytest.fixture
def engine(model: WatchedModel, tokenizer: ChatTokenizer) -> LocalModel:
    model.during_pass = lambda: None
    engine = LocalModel(model, tokenizer, Scheduler())
    model.passes.clear()
    return engine


def asking(text: str, *history: Message, max_tokens: int = 12) -> Chat:
    return Chat((SYSTEM, *history, Message("user", text)), max_tokens)


async def reply(engine: LanguageModel, chat: Chat, priority: Priority = Priority.CONFIRMED) -> str:
    return "".join([str(piece) async for piece in engine.generate(chat, Job(priority))])


def naive_reply(model: TreeModel, tokenizer: ChatTokenizer, chat: Chat) -> str:
    cache, unread, tokens = model.new_cache(), tokenizer.prompt(chat.messages), list[int]()
    while len(tokens) < chat.max_tokens:
        unread = [int(model.step(cache, unread).argmax())]
        if unread == [tokenizer.end_token]:
            break
        tokens += unread
    return tokenizer.decode(tokens)


@pytest.mark.slow
async def test_it_loads_answers_and_stops_by_itself() -> None:
    progress: list[Progress] = []
    engine = LocalModel.load(SOURCE, Scheduler(), progress.append)
    assert [step.stage for step in progress[-2:]] == ["loading", "ready"]
    assert engine.languages == {"en"}
    assert await reply(engine, asking(FRANCE, max_tokens=500)) == "The capital of France is Paris."


@pytest.mark.parametrize(("max_tokens", "expected"), [(0, ""), (3, "The capital of")])
async def test_it_stops_at_max_tokens(engine: LocalModel, max_tokens: int, expected: str) -> None:
    assert await reply(engine, asking(FRANCE, max_tokens=max_tokens)) == expected


async def test_a_cached_reply_equals_a_fresh_one(engine: LocalModel) -> None:
    history = Message("user", FRANCE), Message("assistant", "The capital of France is Paris.")
    chats = asking("Tell me a"), asking("Tell me a story"), asking(FRANCE), asking("And of Peru?", *history)
    for chat in chats:
        await engine.prepare(chat, Job())
        assert await reply(engine, chat) == naive_reply(engine.model, engine.tokenizer, chat)


async def test_only_new_tokens_are_read(engine: LocalModel, model: WatchedModel) -> None:
    async def tokens_read(chat: Chat) -> int:
        model.passes.clear()
        await engine.prepare(chat, Job())
        return sum(model.passes)

    assert await tokens_read(Chat((SYSTEM,))) > 15
    assert await tokens_read(asking("What is the")) == 3
    assert await tokens_read(asking(FRANCE)) == 3  # not the question mark, which more words would replace
    assert await tokens_read(asking(FRANCE)) == await tokens_read(Chat((SYSTEM,))) == 0
    await reply(engine, asking(FRANCE, max_tokens=1))
    assert model.passes == [7]  # that, and the template's tokens between the question and the reply


@pytest.mark.parametrize("text", [RAMBLE, "Tell me a long story."], ids=["prefilling", "decoding"])
async def test_cancelling_stops_the_model_within_its_pass(
    engine: LocalModel, model: WatchedModel, text: str
) -> None:
    chat = asking(text, max_tokens=50)
    await engine.prepare(Chat((SYSTEM,)), Job())
    model.passes.clear()
    reached, cancelled = threading.Event(), threading.Event()

    def hold_second_pass() -> None:
        if len(model.passes) == 2 + (text != RAMBLE):
            reached.set()
            cancelled.wait()

    model.during_pass = hold_second_pass
    draft = asyncio.create_task(reply(engine, chat))
    await asyncio.to_thread(reached.wait)
    draft.cancel()
    await asyncio.wait([draft])
    passes = list(model.passes)
    cancelled.set()
    await engine.prepare(Chat((SYSTEM,)), Job(Priority.INTERIM))  # returns once all else is done
    assert model.passes == passes and max(passes) <= max(PASS_WIDTHS)

    model.passes.clear()
    await reply(engine, asking(text, max_tokens=1))
    unread = len(engine.tokenizer.prompt(chat.messages)) - len(
        engine.tokenizer.unfinished(asking("").messages)
    )
    assert sum(model.passes) == max(1, unread - sum(passes))


async def test_another_conversation_does_not_cost_a_long_one_its_cache(
    engine: LocalModel, model: WatchedModel
) -> None:
    for text in (RAMBLE, FRANCE, RAMBLE):
        model.passes.clear()
        await reply(engine, asking(text, max_tokens=1))
    assert model.passes == [1]


@pytest.mark.parametrize("cached_tokens", [100, 1000], ids=["memory for one", "memory for all"])
async def test_interleaved_requests_get_their_own_replies(
    folder: Path, model: WatchedModel, tokenizer: ChatTokenizer, cached_tokens: int
) -> None:
    capped = WatchedModel(folder, memory_cap=cached_tokens * bytes_per_token(model.architecture))
    used: list[int] = []
    capped.during_pass = lambda: used.append(capped.memory.used)
    engine = LocalModel(capped, tokenizer, TakingTurns())
    chats = [asking(text, max_tokens=6) for text in ("Say hi", "Say hi", "Name a dog", "Why?")]
    replies = await asyncio.gather(*(reply(engine, chat) for chat in chats))
    assert replies == [naive_reply(model, tokenizer, chat) for chat in chats]
    assert 0 < max(used) <= capped.memory.cap


async def test_a_conversation_longer_than_the_context_goes_on(folder: Path, tokenizer: ChatTokenizer) -> None:
    engine = LocalModel(TreeModel(folder, context=96), tokenizer, Scheduler())
    history = (Message("user", "Hello there."), Message("assistant", "Hello! How can I help?")) * 30
    assert "Paris" in await reply(engine, asking(FRANCE, *history))
    assert await reply(engine, asking(RAMBLE + "Tell me a very long story.", max_tokens=500))


async def test_a_whole_question_is_likelier_to_end_than_half_of_one(engine: LocalModel) -> None:
    whole = await engine.end_probability(asking("What is the capital of France"), Job())
    half = await engine.end_probability(asking("What is the capital of"), Job())
    assert 0 < half < 0.05 and 0.3 < whole <= 1


async def test_reading_ahead_makes_the_end_probability_free_and_no_different(engine, model, tokenizer):
    chat = asking(FRANCE.rstrip("?"))
    await engine.prepare(asking(FRANCE), Job())
    model.passes.clear()
    probability = await engine.end_probability(chat, Job())
    assert model.passes == []
    assert probability == await LocalModel(model, tokenizer, Scheduler()).end_probability(chat, Job())


@pytest.mark.parametrize("reader", ["reply", "ending", "tree"])
async def test_a_draft_overtakes_a_long_read_and_no_reply_changes(
    engine: LocalModel, model: WatchedModel, tokenizer: ChatTokenizer, reader: str
) -> None:
    long, short, job = asking(RAMBLE, max_tokens=3), asking(FRANCE, max_tokens=3), Job()
    unread: list[int] = []

    def read_a_tree() -> Generator[None]:
        with (yield from GrowingTree.after(engine.prefixes, [1, 2])) as growing_tree:
            growing_tree.tree.add(tokenizer.prompt(long.messages))
            yield from growing_tree.read(())

    async def read() -> object:
        if reader == "reply":
            return "".join([piece async for piece in engine.generate(long, job)])
        if reader == "ending":
            return await engine.end_probability(long, job)
        return await outcome(engine.worker, read_a_tree(), job)

    reading = asyncio.create_task(read())
    await asyncio.sleep(0)
    draft = Job(Priority.DRAFT, lambda kind, _: unread.append(job.unread) if kind == "pass" else None)
    said = "".join([piece async for piece in engine.generate(short, draft)])
    result = await reading
    assert min(unread) > LONG_READ and job.unread == 0
    assert said == naive_reply(model, tokenizer, short)
    assert reader != "reply" or result == naive_reply(model, tokenizer, long)


async def test_the_model_finishes_a_well_known_phrase_and_gives_up_on_an_open_one(engine):
    ending, probability = await engine.likely_ending(asking("Who is the President of the United"), 0.2, Job())
    assert ending.startswith(" States") and probability > 0.2
    assert await engine.likely_ending(asking("What is the"), 0.4, Job()) is None


@pytest.mark.parametrize("text", ["Hi.", RAMBLE])  # in the pass for a token, and in one that only reads
async def test_a_transcript_stops_a_pass_of_work_ahead_and_the_reply_is_the_same(
    engine, model, tokenizer, text, monkeypatch
):
    chat, session, stopped = asking(text), model._session, []
    expected = naive_reply(model, tokenizer, chat)
    if text != RAMBLE:
        await engine.prepare(chat, Job())
    in_a_pass, asked = threading.Event(), threading.Event()

    def run(outputs, inputs, options):
        in_a_pass.set()
        asked.wait()
        stopped.append(options.terminate)
        return session.run(outputs, inputs, options)

    async def transcribe():
        await asyncio.to_thread(in_a_pass.wait)
        asyncio.get_running_loop().call_soon(asked.set)
        return [words async for words in engine.worker.run((w for w in ["Hello"]), Job(Priority.EARLY_FINAL))]

    monkeypatch.setattr(model, "_session", SimpleNamespace(run=run))
    assert await asyncio.gather(reply(engine, chat, Priority.AHEAD), transcribe()) == [expected, ["Hello"]]
    assert stopped[:2] == [True, False]
