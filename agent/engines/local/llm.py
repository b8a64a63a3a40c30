"""The local language model. Each request is a generator that the worker advances a pass at a time."""

from collections import deque
from collections.abc import AsyncGenerator, Callable, Generator, Sequence
from contextlib import aclosing, closing
from functools import cache, partial
from weakref import WeakKeyDictionary

import numpy as np

from agent.engines.local.long_reads import ReportingWorker
from agent.engines.protocols import Chat, Job, ScoredText, Worker, outcome
from agent.lookahead.decoding import Pass, lookahead
from agent.lookahead.echoes import echoes
from agent.lookahead.guessing import Guesser
from agent.lookahead.tracing import describe
from agent.models import store
from agent.models.checkpoint import Floats
from agent.models.embedder import Embedder
from agent.models.llm.context import fit
from agent.models.llm.costs import PassCosts
from agent.models.llm.decoding import Decoding
from agent.models.llm.generation_config import repetition_penalty_of
from agent.models.llm.prefix_cache import PrefixCache
from agent.models.llm.scoring import log_probability
from agent.models.llm.tokenizer import ChatTokenizer, TextStream
from agent.models.llm.tree import Tree, common_prefix
from agent.models.llm.tree_model import FILES, TreeModel, converted_model
from agent.models.progress import OnProgress, Progress, ignore_progress
from agent.prediction.continuing import Continuer
from agent.text.chat import Message
from agent.text.cues import left_open

HEADROOM = 32  # tokens: enough for the end of a turn and its reply's first chunk


def load(model: str, worker: Worker, on_progress: OnProgress) -> "LocalModel":
    return LocalModel.load(model, worker, on_progress)


def is_downloaded(model: str) -> bool:
    return store.is_fetched(model, FILES)


class LocalModel:
    calls_tools = False  # left free, a small model invents arguments
    repairs = True

    def __init__(self, model: TreeModel, tokenizer: ChatTokenizer, worker: Worker) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.prefixes = PrefixCache(model)
        self.worker: Worker = ReportingWorker(worker, self.prefixes)
        self.costs = PassCosts.measure(model)  # which also warms the model up
        self._guessers: WeakKeyDictionary[object, Guesser] = WeakKeyDictionary()  # by conversation
        self._continuer = Continuer(self.prefixes, tokenizer)
        self.languages = frozenset({"en", "zh"} if model.architecture.family.startswith("qwen") else {"en"})
        self.repetition_penalty = 1.0
        self.load_embedder: Callable[[], Embedder] = cache(Embedder.load)  # a pool gives its own

    @classmethod
    def load(cls, source: str, worker: Worker, on_progress: OnProgress = ignore_progress) -> "LocalModel":
        """Blocks while the model downloads, converts, loads and warms up."""
        folder = converted_model(source, on_progress)
        on_progress(Progress(source, "loading"))
        tokenizer = ChatTokenizer(folder)
        engine = cls(TreeModel(folder), tokenizer, worker)
        # Qwen can loop without its penalty. SmolLM2 has none, so it need not go online for the file.
        is_qwen = engine.model.architecture.family.startswith("qwen")
        engine.repetition_penalty = repetition_penalty_of(source, download=is_qwen)
        on_progress(Progress(source, "ready"))
        return engine

    async def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str]:
        async with aclosing(self.generate_scored(chat, job)) as pieces:
            async for piece in pieces:
                yield piece.text

    def generate_scored(self, chat: Chat, job: Job) -> AsyncGenerator[ScoredText]:
        return self.worker.run(self._reply(chat, job), job)

    async def prepare(self, chat: Chat, job: Job) -> None:
        """Read the prompt as far as it is certain: to the user's last word, or the start of their turn."""
        await outcome(self.worker, self._read_ahead(chat), job)

    async def end_probability(self, chat: Chat, job: Job) -> float:
        """The probability that the last message ends as it stands, or with just a closing mark."""
        outlook = await outcome(self.worker, self._continuer.outlook(self._unfinished(chat)), job)
        return outlook.end_probability

    async def likely_ending(self, chat: Chat, least: float, job: Job) -> tuple[str, float] | None:
        return await outcome(self.worker, self._continuer.ending(self._unfinished(chat), least), job)

    async def forget_after(self, opening: Sequence[Message], job: Job) -> None:
        """Drop what it has read and scored beyond these messages."""

        def steps() -> Generator[None]:
            self.prefixes.forget_after(self.tokenizer.unfinished([*opening, Message("user", "")]))
            self._continuer.forget()
            yield

        await outcome(self.worker, steps(), job)

    def is_bit_exact(self) -> bool:
        """For `doctor`: whether this processor gives the same logits in one pass and token by token."""
        model, tokens = (
            self.model,
            self.tokenizer.encode("A kept draft is the reply that you would get. " * 2),
        )
        wide, narrow = model.new_cache(), model.new_cache()
        together = model.forward(wide, Tree(tokens))
        one_by_one = [model.step(narrow, [token]) for token in tokens]
        wide.release()
        narrow.release()
        return np.array_equal(together, one_by_one)

    def _reply(self, chat: Chat, job: Job) -> Generator[ScoredText | None]:
        messages = self._fitted(chat.messages, chat.max_tokens)
        prompt = self.tokenizer.prompt(messages)
        # An estimate of the cost, because a hosted model would count tokens differently.
        job.trace("usage", {"prompt_tokens": len(prompt), "estimated": True})
        job.stop_pass = self.model.stop_pass
        stream = TextStream(self.tokenizer)
        scores: deque[float] = deque()  # Lookahead chooses several tokens before it yields the first

        earlier, reply = self.tokenizer.encode(chat.earlier_reply), list[int]()

        def trace(made: Pass) -> None:
            if chat.lookahead:
                job.trace("pass", describe(made, self.tokenizer.spell))
            if (standing := common_prefix(earlier, reply + made.accepted)) > len(reply):
                job.trace("repair", {"tokens": standing, "text": self.tokenizer.decode(earlier[:standing])})
            reply.extend([*made.accepted, made.generated])

        def score(logits: Floats, token: int) -> None:
            scores.append(log_probability(logits, token))

        decoding = Decoding(
            chat.max_tokens,
            self.tokenizer.stop_tokens,
            repetition_penalty=self.repetition_penalty,
            on_choice=score,
        )
        guesser = self._guessers.setdefault(job.owner, Guesser()) if chat.lookahead else None
        openings = self._likely_openings(messages, prompt)
        # The pass that reads the user's last word also tells how likely their turn is to end there.
        said = self.tokenizer.unfinished([*messages[:-1], Message("user", left_open(messages[-1].text))])
        peek = (len(said), partial(self._continuer.note, said)) if prompt[: len(said)] == said else None
        tokens = lookahead(
            self.prefixes, prompt, decoding, guesser, self.costs, trace, openings, earlier, peek
        )
        with closing(tokens):
            unsent = 0.0  # a character can take several tokens
            for token in tokens:
                text = ""
                if token is not None:
                    text, unsent = stream.add(token), unsent + scores.popleft()
                yield ScoredText(text, unsent) if text else None
                if text:
                    unsent = 0.0

    def _likely_openings(self, messages: Sequence[Message], prompt: list[int]) -> list[list[int]]:
        """Each follows the question's last token and the template, as the replies in the prompt do."""
        before = prompt[len(self.tokenizer.unfinished(messages)) - 1 :]
        return [before + self.tokenizer.encode(echo) for echo in echoes(messages[-1].text)]

    def _read_ahead(self, chat: Chat) -> Generator[None]:
        """The same pass scores the ending, so that asking for that after the pause costs nothing."""
        messages = chat.messages
        words = messages[-1].text if messages and messages[-1].role == "user" else None
        messages = (*(messages if words is None else messages[:-1]), Message("user", left_open(words or "")))
        tokens = self.tokenizer.unfinished(self._fitted(messages, chat.max_tokens))
        if not self.prefixes.holds(tokens):
            held = yield from self.prefixes.catch_up(tokens)
            # Growing copies the cache: better now than while the user waits for the reply.
            held.reserve(min(len(tokens) + HEADROOM, self.model.context))
            yield from self._continuer.outlook(tokens)

    def _unfinished(self, chat: Chat) -> list[int]:
        return self.tokenizer.unfinished(self._fitted(chat.messages, chat.max_tokens))

    def _fitted(self, messages: Sequence[Message], reply_tokens: int) -> list[Message]:
        context = self.model.context
        return fit(
            messages, self.tokenizer, limit=context - min(reply_tokens, context // 2), stride=context // 4
        )
