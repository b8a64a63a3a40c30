"""The Compare page's socket. It takes one utterance and sends back its runs. Nothing is stored."""

import asyncio
import json
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from django.forms import Form
from django.utils.translation import gettext as _

from agent.audio.pcm import HEARING_RATE, Samples, from_pcm
from agent.compare.comparison import Outcome, outcome_of, runs_for, summaries, verdict
from agent.compare.fairness import start_afresh, warm_up
from agent.conversation.settings import Settings
from agent.engines.protocols import Engines
from agent.engines.selection import Selection
from agent.environment import environment
from agent.errors import AgentError
from agent.live.replay import replay
from agent.personas.persona import Persona
from specdemo.access import capacity
from specdemo.access.visitors import visitor_from
from specdemo.compare.forms import RepeatsForm, SweepForm, problems_in
from specdemo.compare.plots import sweep_plots
from specdemo.documents.following import engines_for
from specdemo.serving.errors import translated
from specdemo.serving.personas import persona_named
from specdemo.serving.sockets import EngineSocket

LONGEST_S = 31  # a turn of 30 s with its margins, and within the megabyte that a socket's message may have
UTTERANCE_TIMEOUT_S = 30

# Two comparisons at once would slow each other down.
_one_at_a_time = asyncio.Lock()


@dataclass(frozen=True)
class Plan:
    persona: Persona
    selection: Selection
    repeats: list[list[Settings]]  # the runs of each
    is_sweep: bool


class CompareConsumer(EngineSocket):
    async def connect(self) -> None:
        self._utterance: asyncio.Future[bytes] = asyncio.Future()
        await super().connect()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not self._utterance.done():
            self._utterance.set_result(bytes_data or b"")

    async def serve(self) -> None:
        self.check_passcode()
        full = _("The server is full: too many comparisons are waiting. Try again in a while.")
        with capacity.reserve("comparisons", environment().max_comparisons, full):
            await asyncio.wait([self._utterance], timeout=UTTERANCE_TIMEOUT_S)
            name, visitor = self.query.pop("persona", "assistant"), visitor_from(self.scope["cookies"])
            plan = _plan_from(self.query, await asyncio.to_thread(persona_named, name, visitor))
            audio = _audio_from(self._utterance.result() if self._utterance.done() else b"")
            if _one_at_a_time.locked():
                self._send_json("queued")
            async with _one_at_a_time:
                await self._compare(audio, plan)

    async def report(self, message: str) -> None:
        self._send_json("error", message=message)

    def _send_json(self, kind: str, **fields: Any) -> None:
        self.send_soon(json.dumps({"type": kind, **fields}))

    async def _compare(self, audio: Samples, plan: Plan) -> None:
        persona, language = plan.persona, plan.selection.language
        self._send_json("warming")
        engines = await engines_for(persona, plan.selection, visitor_from(self.scope["cookies"]))
        await warm_up(audio, engines, persona, language)
        outcomes: list[Outcome] = []
        count = sum(map(len, plan.repeats))
        for repeat, runs in enumerate(plan.repeats, 1):
            for settings in runs:
                self._send_json(
                    "run_started",
                    number=len(outcomes) + 1,
                    of=count,
                    repeat=repeat,
                    settings=asdict(settings),
                )
                is_shown = repeat == 1 and not plan.is_sweep
                report = await self._run(audio, engines, plan, settings, is_shown=is_shown)
                outcomes.append(outcome_of(report, settings))
                so_far = [_as_json(summary) for summary in summaries(outcomes)]
                self._send_json("run_finished", outcome=_as_json(outcomes[-1]), summaries=so_far)
        if plan.is_sweep:
            self._send_json("finished", plots=sweep_plots(summaries(outcomes)))
        else:  # only the first repeat has whole replies
            self._send_json("finished", verdict=verdict(outcomes[: len(plan.repeats[0])]))

    async def _run(
        self, audio: Samples, engines: Engines, plan: Plan, settings: Settings, *, is_shown: bool
    ) -> dict[str, Any]:
        """A run that is not shown stops at its reply's first sound."""
        persona, language = plan.persona, plan.selection.language
        await start_afresh(engines.llm, persona.opening(language), language, settings.rag)
        run = partial(replay, audio, engines, persona, settings, language)
        if not is_shown:
            return await run(whole_reply=False)
        return await run(
            on_entry=lambda entry: self._send_json("event", event=entry), on_audio=self.send_soon
        )


def _as_json(outcome: Outcome) -> dict[str, Any]:
    return {**asdict(outcome), "errors": [translated(error) for error in outcome.errors]}


def _plan_from(query: dict[str, str], persona: Persona) -> Plan:
    selection = Selection.taken_from(query)
    waits = query.pop("waits", None)
    count = _cleaned(RepeatsForm({"repeats": query.pop("repeats", "1")}), "repeats")
    settings = Settings().changed(query)
    waits_ms = [settings.wait_ms] if waits is None else _cleaned(SweepForm({"waits": waits}), "waits")
    repeats = [runs_for(settings, waits_ms, repeat) for repeat in range(1, count + 1)]
    return Plan(persona, selection, repeats, is_sweep=waits is not None)


def _cleaned(form: Form, name: str) -> Any:
    if not form.is_valid():
        raise AgentError(problems_in(form))
    return form.cleaned_data[name]


def _audio_from(pcm: bytes) -> Samples:
    if not pcm or len(pcm) % 2:
        raise AgentError("Send the utterance as one binary message of 16-bit mono PCM at 16 kHz.")
    if len(pcm) > 2 * HEARING_RATE * LONGEST_S:
        raise AgentError("The utterance is too long. Cut it to %(most)s seconds or less.", most=LONGEST_S)
    return from_pcm(pcm)
