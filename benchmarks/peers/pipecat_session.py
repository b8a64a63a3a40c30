"""Plays a script to a real pipeline of Pipecat."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import EagerUserTurnStrategies, UserTurnStrategies
from pipecat.workers.runner import WorkerRunner

from benchmarks.peers.pipecat_engines import (
    Detector,
    Microphone,
    Model,
    Recogniser,
    Speaker,
    TurnRecogniser,
    Voice,
)
from benchmarks.peers.script import ACT, PROMPT, READ, Call, Performance


def turn_taking(show: Performance, wait_ms: int, mode: str) -> tuple[Recogniser, LLMUserAggregatorParams]:
    """`mode` is off or llm, since Pipecat never voices a draft. The wait counts from the end of speech."""
    detector = Detector()
    if mode == "llm":
        recogniser, strategies = TurnRecogniser(show, wait_ms), EagerUserTurnStrategies()
    elif mode == "off":
        timeout_s = max(0, wait_ms / 1000 - detector.params.stop_secs)
        stop = SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=timeout_s)
        recogniser, strategies = Recogniser(show), UserTurnStrategies(stop=[stop])
    else:
        raise ValueError(f"Pipecat has no mode {mode!r}.")
    return recogniser, LLMUserAggregatorParams(vad_analyzer=detector, user_turn_strategies=strategies)


@asynccontextmanager
async def running(
    show: Performance,
    recogniser: Recogniser,
    turns: LLMUserAggregatorParams,
    *,
    observers: Sequence[Any] = (),
    metrics: bool = True,
) -> AsyncIterator[PipelineWorker]:
    """The script plays until the block ends."""

    async def run_tool(call: Any) -> None:
        await call.result_callback(await show.run_tool(Call(call.function_name, call.arguments["people"])))

    microphone, model = Microphone(show), Model(show)
    for name in (READ, ACT):
        model.register_function(name, run_tool)
    pair = LLMContextAggregatorPair(LLMContext([{"role": "developer", "content": PROMPT}]), user_params=turns)
    worker = PipelineWorker(
        Pipeline([microphone, recogniser, pair.user(), model, Voice(show), Speaker(show), pair.assistant()]),
        params=PipelineParams(enable_metrics=metrics, enable_usage_metrics=metrics),
        observers=list(observers),
    )
    started = asyncio.Event()
    worker.add_event_handler("on_pipeline_started", lambda *_: started.set())
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    pipeline = asyncio.create_task(runner.run())
    await started.wait()
    listening = asyncio.create_task(microphone.listen())
    await asyncio.sleep(0)  # the script's clock starts with the microphone
    try:
        yield worker
    finally:
        listening.cancel()
        await worker.cancel()
        await pipeline
