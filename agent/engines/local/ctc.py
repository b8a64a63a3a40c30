"""The second local recogniser: wav2vec2, corrected by a small language model while the user speaks."""

from collections.abc import Generator
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from onnxruntime import RunOptions

from agent.audio.pcm import HEARING_RATE, Samples
from agent.engines.hallucinations import Voicing, voicing_of
from agent.engines.protocols import Job, Recogniser, Speech, Worker, outcome
from agent.environment import environment
from agent.fusion.policies import POLICIES, Fusion
from agent.fusion.scorer import Stopwatch, TreeScorer, prompt_for
from agent.fusion.search import Search
from agent.fusion.stream import Encoding, SegmentSearch, Stream
from agent.fusion.tracing import describe
from agent.models import defaults, store
from agent.models.llm.prefix_cache import PrefixCache
from agent.models.llm.tokenizer import ChatTokenizer
from agent.models.llm.tree_model import TreeModel, converted_model
from agent.models.onnx.sessions import cancellable_run
from agent.models.onnx.wav2vec2_conversion import CHECKPOINT_FILES, RECIPE, convert
from agent.models.progress import OnProgress, Progress, ignore_progress
from agent.models.speech.wav2vec2 import Wav2Vec2

LONGEST_CONTEXT = 300  # characters of the line before


def load(model: str, worker: Worker, on_progress: OnProgress) -> "CtcRecogniser":
    scorer = environment().fusion_model or defaults.FUSED_MODEL
    return CtcRecogniser.load(model, scorer, worker, on_progress)


def has_voice(samples: Samples) -> bool:
    return voicing_of(samples) is Voicing.CLEAR


@dataclass
class _SharedState:
    """Kept between the requests about speech that starts with the same samples."""

    stream: Stream
    clock: Stopwatch  # of the language model
    calls_traced: int = 0
    stretch_start: int = 0


@dataclass(frozen=True)
class CtcRecogniser(Recogniser):
    model: Wav2Vec2
    prefixes: PrefixCache
    tokenizer: ChatTokenizer
    worker: Worker
    fusion: Fusion = field(default_factory=Fusion)
    gives_interims = True
    context_seconds = 12

    @classmethod
    def load(
        cls, source: str, scorer: str, worker: Worker, on_progress: OnProgress = ignore_progress
    ) -> "CtcRecogniser":
        """`scorer` names the language model. Blocks until both are warm."""
        acoustic = store.converted(source, RECIPE, CHECKPOINT_FILES, convert, on_progress)
        language = converted_model(scorer, on_progress)
        on_progress(Progress(source, "loading"))
        model, silence = Wav2Vec2(acoustic), np.zeros(HEARING_RATE, np.float32)
        has_voice(silence)
        model.log_probabilities(model.features(silence, silence))
        return cls(model, PrefixCache(TreeModel(language)), ChatTokenizer(language), worker)

    def with_policy(self, name: str) -> Self:
        return replace(self, fusion=replace(self.fusion, policy=POLICIES[name]))

    def scorer(self, last_line: str, vocabulary: tuple[str, ...], clock: Stopwatch) -> TreeScorer:
        prompt = prompt_for(" ".join(last_line[-LONGEST_CONTEXT:].split()), vocabulary[:100])
        return TreeScorer(self.prefixes, self.tokenizer, prompt, clock)

    async def transcribe(self, speech: Speech, job: Job) -> str:
        with cancellable_run() as run:
            return await outcome(self.worker, self._steps(speech, job, run), job)

    def _steps(self, speech: Speech, job: Job, run: RunOptions) -> Generator[None, None, str]:
        state: _SharedState = speech.notes.get(CtcRecogniser) or self._begin(speech)
        if state.stretch_start != speech.stretch_start:  # the earlier stretch's state must stay as it is
            state = _SharedState(copy(state.stream), state.clock, stretch_start=speech.stretch_start)
        speech.notes[CtcRecogniser] = state
        transcript = yield from state.stream.transcribe(speech.samples, run)
        text, greedy = " ".join(transcript.words), " ".join(transcript.greedy_words)
        details = describe(transcript.calls, state.calls_traced, greedy, text)
        job.trace("beam", details | {"lm_seconds": round(state.clock.seconds, 3)})
        settled = state.stream.settled
        state.calls_traced = len(settled.calls) + len(settled.search.calls)
        return text

    def _begin(self, speech: Speech) -> _SharedState:
        clock = Stopwatch()

        def start_search(words_before: str) -> Search:
            return Search(
                self.fusion, self.scorer(words_before or speech.last_line, speech.vocabulary, clock)
            )

        transcript = SegmentSearch(start_search, start_search(""))
        return _SharedState(Stream(Encoding(self.model, has_voice), transcript), clock)
