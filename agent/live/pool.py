"""A process's engines. Each is loaded once, in the background, when it is first wanted."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from agent.audio.pcm import Samples
from agent.engines import loading
from agent.engines.protocols import EndDetector, Engines, Job, Priority
from agent.engines.selection import (
    DETECTOR,
    EMBEDDER,
    KINDS,
    READER,
    RERANKERS,
    Selection,
    Spec,
    configured,
    destination,
    drafter,
    kinds_in_use,
    speaker_of,
)
from agent.environment import environment
from agent.errors import AgentError, HubUnreachable, Phrase
from agent.live.no_model import NoModel
from agent.live.scheduler import Scheduler
from agent.live.typist import NoRecogniser
from agent.models.progress import OnProgress, Progress, ignore_progress
from agent.personas import assistant
from agent.rag import loading as rag_loading
from agent.tasks import explain, in_own_thread
from agent.text.speakable import speakable
from agent.text.words import LANGUAGES

if TYPE_CHECKING:
    from agent.models.embedder import Embedder
    from agent.rag.answering import Rag


@dataclass(frozen=True)
class Missing:
    """A model that is downloaded only when the user says so."""

    kind: str
    model: str
    megabytes: int
    for_language: bool = True  # the loaded model cannot speak it. Otherwise the user chose this model


@dataclass(frozen=True)
class Offer:
    """A language model that would let the agent answer more. Conversations do not wait for it."""

    model: str
    megabytes: int
    progress: Progress | None = None  # while it is being fetched
    error: str = ""


@dataclass
class Status:
    ready: bool = False
    progress: list[Progress] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    missing: list[Missing] = field(default_factory=list)
    destinations: dict[str, str] = field(default_factory=dict)  # of the hosted engines, by kind
    offer: Offer | None = None
    needs_mirror: bool = False  # a download failed because the hub could not be reached

    def note(self, error: AgentError) -> None:
        self.errors.append(str(error))
        self.needs_mirror |= isinstance(error.__cause__, HubUnreachable)


class EnginePool:
    def __init__(self) -> None:
        self.on_progress: OnProgress = ignore_progress
        self.scheduler = Scheduler()
        self._loads: dict[Spec, Future[Any]] = {}
        self._progress: dict[Spec, Progress] = {}
        self._accepted: set[Spec] = set()  # the offers that were taken up
        self._lock = threading.Lock()
        self._one_at_a_time = threading.Lock()  # a conversion needs much memory

    def status(self, selection: Selection) -> Status:
        """Starts whatever loading is needed, and returns at once."""
        status, warm = Status(), 0
        kinds = kinds_in_use()
        for kind in kinds:
            try:
                if host := destination(configured(kind, selection)):
                    status.destinations[kind] = host
                if kind == "llm" and (lacking := self._lacking(selection)):
                    warm += 1
                    if selection.free_text:
                        self._describe_offer(lacking, selection, status)
                    continue
                found = self._find(kind, selection)
                if isinstance(found, Missing):
                    status.missing.append(found)
                    continue
                status.progress.append(self._progress[found])
                warm += self._loaded(found) is not None
                if host := destination(found):  # the user's own engine may have loaded just now
                    status.destinations[kind] = host
            except AgentError as error:
                status.note(error)
        reads_examples = selection.examples and "llm" not in status.destinations
        extra_models = (
            [EMBEDDER, *RERANKERS, drafter()] if selection.documents else [EMBEDDER] * reads_examples
        )
        for spec in extra_models:
            try:
                status.progress.append(self._progress[self._start(spec)])
                warm += self._loaded(spec) is not None
                if host := destination(spec) or status.destinations.get("llm"):
                    status.destinations["documents"] = host
            except AgentError as error:
                status.note(error)
        status.ready = warm == len(kinds) + len(extra_models)
        return status

    def retry(self) -> None:
        with self._lock:
            self._loads = {
                spec: load for spec, load in self._loads.items() if not (load.done() and load.exception())
            }

    def download(self, selection: Selection) -> None:
        for missing in EnginePool.status(self, selection).missing:  # a subclass may shorten the names
            self._start(replace(configured(missing.kind, selection), model=missing.model))

    def accept_offer(self, selection: Selection) -> None:
        """Starts the download of `Status.offer`, or starts it again after a failure."""
        if EnginePool.status(self, selection).offer and (lacking := self._lacking(selection)):
            self.retry()
            self._accepted.add(lacking)
            self._start(lacking)

    async def engine(self, kind: str, selection: Selection) -> tuple[Any, Spec]:
        """Waits until the engine has loaded."""
        while not isinstance(found := self._find(kind, selection), Missing):
            if self._loads[found].done():
                return self._loaded(found), found
            await asyncio.wrap_future(self._loads[found])
        if not found.for_language:
            raise AgentError(
                "%(model)s is not downloaded yet. Choose it on the Talk page and press Download, "
                "or choose another model.",
                model=found.model,
            )
        name = Phrase("voice") if kind == "tts" else Phrase("language model")
        raise AgentError(
            "The %(name)s at hand cannot speak this language. "
            "Download %(model)s from the page, choose a hosted one, or speak another language.",
            name=name,
            model=found.model,
        )

    async def engines(self, selection: Selection, *, typed: bool = False) -> Engines:
        kinds = [kind for kind in kinds_in_use() if not (typed and kind == "stt")]
        found = {
            kind: await (self._model_or_none(selection) if kind == "llm" else self.engine(kind, selection))
            for kind in kinds
        }
        names = {kind: spec.model for kind, (_, spec) in found.items()}
        recogniser = NoRecogniser() if typed else found["stt"][0]
        load = self.smart_turn if environment().smart_turn and not typed else None
        detector = found[DETECTOR][0] if DETECTOR in found else None
        return Engines(recogniser, found["llm"][0], found["tts"][0], names, detector, load)

    async def smart_turn(self) -> EndDetector:
        detector: EndDetector = await self._warm(Spec(DETECTOR, "local", environment().smart_turn))
        return detector

    async def embedder(self) -> "Embedder":
        embedder: Embedder = await self._warm(EMBEDDER)
        return embedder

    async def rag(self, selection: Selection) -> "Rag":
        """The extractive drafter needs no verifier, so it also works in a language that no model speaks."""
        llm, _ = await self._model_or_none(replace(selection, documents=True))
        embedder, small = await self.embedder(), await self._warm(drafter())
        rerankers = [await self._warm(spec) for spec in RERANKERS]
        return rag_loading.rag_of(embedder, small, llm, self.scheduler, selection.language, rerankers)

    async def speak(self, text: str, selection: Selection) -> Samples:
        """Speech outside any conversation. Every conversation's work goes before it."""
        voice, _ = await self.engine("tts", selection)
        sounds = voice.speak(speakable(text), selection.language, Job(Priority.INTERIM))
        return np.concatenate([np.zeros(0, np.float32), *[sound.samples async for sound in sounds]])

    async def _model_or_none(self, selection: Selection) -> tuple[Any, Spec]:
        if isinstance(self._find("llm", selection), Spec):
            await self._warm(configured("llm", selection))  # its languages are known once it has loaded
        if lacking := self._lacking(selection):
            return NoModel(selection.language, self._load_embedder), replace(lacking, model=NoModel.name)
        return await self.engine("llm", selection)

    def _lacking(self, selection: Selection) -> Spec | None:
        """The model for the selection's language, if conversations must do without it for now."""
        if selection.documents and drafter() != READER:  # a generative drafter needs a verifier
            return None
        found = self._find("llm", selection)
        if isinstance(found, Missing):
            return replace(configured("llm", selection), model=found.model) if found.for_language else None
        return found if found in self._accepted and not self._is_warm(found) else None

    def _describe_offer(self, spec: Spec, selection: Selection, status: Status) -> None:
        _, megabytes = speaker_of(selection.language, spec)
        load = self._loads.get(spec)
        if load and load.done() and (error := load.exception()):
            status.offer = Offer(spec.model, megabytes, error=str(error))
            status.needs_mirror |= isinstance(error.__cause__, HubUnreachable)
        else:
            status.offer = Offer(spec.model, megabytes, self._progress[spec] if load else None)

    async def _warm(self, spec: Spec) -> Any:
        return await asyncio.shield(asyncio.wrap_future(self._loads[self._start(spec)]))

    def _find(self, kind: str, selection: Selection) -> Spec | Missing:
        spec = configured(kind, selection)
        if spec.asks_first and self._needs_download(spec):
            return Missing(kind, spec.model, spec.row.models["en"].megabytes, for_language=False)
        if self._speaks(self._start(spec), selection.language):
            return spec
        other, megabytes = speaker_of(selection.language, spec)
        if self._needs_download(other):
            return Missing(kind, other.model, megabytes)
        if other in self._accepted and not self._is_warm(self._start(other)):
            return other  # its failure must not stop the conversations that do without it
        if not self._speaks(self._start(other), selection.language):
            raise AgentError(
                "%(model)s was chosen for %(language)s, but cannot speak it.",
                model=other.model,
                language=selection.language,
            )
        return other

    def _needs_download(self, spec: Spec) -> bool:
        return spec not in self._loads and not loading.is_downloaded(spec)

    def _speaks(self, spec: Spec, language: str) -> bool:
        """Also true while the engine is loading, when its languages are not yet known."""
        return language in getattr(self._loaded(spec), "languages", LANGUAGES)

    def _is_warm(self, spec: Spec) -> bool:
        load = self._loads[spec]
        return load.done() and not load.exception()

    def _load_embedder(self) -> "Embedder":
        """The personas share RAG's embedder, and the page shows its download."""
        embedder: Embedder = self._loads[self._start(EMBEDDER)].result()
        return embedder

    def _loaded(self, spec: Spec) -> Any:
        load = self._loads[spec]
        return load.result() if load.done() else None

    def _start(self, spec: Spec) -> Spec:
        with self._lock:
            if spec not in self._loads:
                self._progress[spec] = Progress(spec.model, "loading")
                self._loads[spec] = in_own_thread(lambda: self._load(spec))
        return spec

    def _load(self, spec: Spec) -> Any:
        def on_progress(progress: Progress) -> None:
            self._progress[spec] = named = replace(progress, model=spec.model)
            self.on_progress(named)

        load = loading.load if spec.kind in (*KINDS, DETECTOR) else rag_loading.load
        try:
            # One visitor's long download must not keep the others from loading their models.
            goes_alongside = spec.hosted or spec.asks_first or spec in self._accepted
            with nullcontext() if goes_alongside else self._one_at_a_time:
                engine = load(spec, self.scheduler, on_progress)
        except Exception as error:
            raise AgentError(explain(error, Phrase("loading of %(model)s", model=spec.model))) from error
        if hasattr(engine, "load_embedder"):  # the local language model
            engine.load_embedder = self._load_embedder
            # Reading the default prompt takes a second, which the first turn should not have to wait for.
            asyncio.run(
                engine.prepare(assistant.PERSONA.chat("zh" if "zh" in engine.languages else "en"), Job())
            )
        return engine
