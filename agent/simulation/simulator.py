"""Runs a scenario on the real machine, in virtual time, with scripted engines.

`agent.simulate` runs a subclass, from agent/lessons/mechanisms, which can also script the other techniques.
"""

import heapq
import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from agent.conversation import commands, events, log
from agent.conversation.driver import Driver
from agent.conversation.log import Entry
from agent.conversation.replies.playhead import Playhead
from agent.conversation.report import report
from agent.errors import Phrase
from agent.simulation.scenario import (
    REUSE,
    ModeSwitch,
    Scenario,
    ScriptedCall,
    ScriptedPrediction,
    ScriptedReply,
    Utterance,
)
from agent.text.chat import Message
from agent.text.words import word_ends

SPEECH, RESULT, ALARM = range(3)  # the order of things that happen at the same time
Step = tuple[int, int, int, Callable[[], None]]  # time, rank, order of scheduling, action


class Simulator(Driver):
    def __init__(self, scenario: Scenario) -> None:
        self.entries: list[Entry] = []
        super().__init__(
            scenario.settings,
            scenario.language,
            self.entries.append,
            can_act=scenario.can_act,
            reuse=REUSE[scenario.reuse],
        )
        self._scenario = scenario
        self._timing = scenario.timing
        self._now_ms = 0
        self._agenda: list[Step] = []
        self._order = itertools.count()
        self._alarm_ms: int | None = None
        self._llm_requests = 0
        self._cancelled: set[int] = set()
        self._chunk_texts: dict[int, str] = {}
        self._earlier: dict[int, str] = {}  # by request: the text that it repairs
        self._writing: dict[int, list[Step]] = {}  # by request
        self._held: dict[int, list[Step]] = {}  # the same, with times counted from when it was held
        self._speaker = _ScriptedSpeaker()

    def now_ms(self) -> int:
        return self._now_ms

    heard_ms = now_ms

    def run(self) -> dict[str, Any]:
        self.begin()
        while self.next_ms is not None:
            self.step()
        self.feed(events.Closed())
        return report(self.entries, self.status.history)

    def begin(self) -> None:
        self.announce(simulated=True, title=self._scenario.title)
        self._schedule_script()

    @property
    def next_ms(self) -> int | None:
        """When the next thing happens, if anything is left to."""
        return min(steps)[0] if (steps := self._next_steps()) else None

    def step(self) -> None:
        at_ms, _, _, action = step = min(self._next_steps())
        if self._agenda and step is self._agenda[0]:
            heapq.heappop(self._agenda)
        self._speaker.advance(at_ms - self._now_ms)
        self._now_ms = at_ms
        action()

    def obey(self, command: commands.Command) -> None:
        match command:
            case commands.Generate():
                self._generate(command)
            case commands.Synthesise(request=request):
                self._chunk_texts[request] = command.text
                self._after(self._timing.tts_ms, events.AudioReady(request))
                self._after(self._timing.tts_ms, events.RequestFinished(request))
            case commands.Hold():
                self._hold(command.request)
            case commands.Promote():
                for delay_ms, rank, _, action in self._held.pop(command.request, ()):
                    self._at(self._now_ms + delay_ms, rank, action)
            case commands.Play(request=request):
                self._speaker.queue(request, self._chunk_texts[request], self._timing.word_ms)
            case commands.Playback(action="start" | "flush"):
                self._speaker = _ScriptedSpeaker()
            case commands.Playback():
                self._speaker.paused = command.action == "pause"
            case commands.RunTool(call=ScriptedCall(result=result)):
                self._after(self._timing.tool_ms, events.ToolFinished(command.run, result))
            case commands.EstimateEnd():
                spoken = [said for said in self._scenario.user if said.until_ms <= self._now_ms]
                chance, adaptive = spoken[-1].end_chance, self.settings.turn_detection == "adaptive"
                self._after(0, events.EndEstimated(command.words, None if adaptive else chance, chance))
            case commands.SetAlarm():
                times = [ms for ms in (command.now_ms, command.heard_ms) if ms is not None]
                self._alarm_ms = min(times, default=None)
            case commands.Cancel():  # its results still arrive, as they can in real life, and are dropped
                self._cancelled.add(command.request)

    def _next_steps(self) -> list[Step]:
        steps = self._agenda[:1]
        if (ms_to_mark := self._speaker.ms_to_next_mark) is not None:
            steps.append((self._now_ms + ms_to_mark, RESULT, -1, self._play))
        if self._alarm_ms is not None:
            steps.append((self._alarm_ms, ALARM, 0, partial(self.feed, events.AlarmRang())))
        return steps

    def _play(self) -> None:
        for event in self._speaker.playhead.reach(self._speaker.position_ms, self._now_ms):
            self.feed(event)

    def _at(self, at_ms: int, rank: int, action: Callable[[], None]) -> Step:
        heapq.heappush(self._agenda, step := (at_ms, rank, next(self._order), action))
        return step

    def _after(self, delay_ms: int, event: events.Event, rank: int = RESULT) -> Step:
        return self._at(self._now_ms + delay_ms, rank, partial(self.feed, event))

    def _hold(self, request: int) -> None:
        unwritten = [step for step in self._writing.pop(request, ()) if step in self._agenda]
        self._agenda = sorted(step for step in self._agenda if step not in unwritten)
        self._held[request] = [(step[0] - self._now_ms, *step[1:]) for step in unwritten]

    def _schedule_script(self) -> None:
        for stretch, said in enumerate(self._scenario.user, 1):
            self._after(said.at_ms, events.SpeechStarted(stretch, said.at_ms), SPEECH)
            self._after(said.until_ms, events.SpeechEnded(stretch, said.until_ms), SPEECH)
            for at_ms, text in said.interims:
                self._after(at_ms, events.Transcript(stretch, text, final=False))
            for prediction in said.predictions:
                self._at(prediction.at_ms, RESULT, partial(self._predict, prediction))
            text = self._transcribe(stretch, said)
            if said.final_ms is not None:
                self._after(said.until_ms + said.final_ms, events.Transcript(stretch, text, final=True))
        for at_ms, change in self._scenario.changes:
            self._at(at_ms, RESULT, partial(self._change, change))

    def _transcribe(self, stretch: int, said: Utterance) -> str:
        return said.text

    def _predict(self, scripted: ScriptedPrediction) -> None:
        self.feed(events.Predicted(self.status.turn, scripted.text, scripted.confidence, "memory"))

    def _change(self, change: events.Change | ModeSwitch) -> None:
        if isinstance(change, ModeSwitch):
            change = events.SettingsChanged(replace(self.settings, mode=change.mode))
        self.feed(change)

    def _generate(self, command: commands.Generate) -> None:
        self._llm_requests += 1
        self._earlier[command.request] = command.earlier.text if command.earlier else ""
        request, first_ms = command.request, self.settings.llm_delay_ms + self._timing.first_token_ms
        spoken = [message for message in command.messages if message.role != "system"]
        words = next(message.text for message in reversed(spoken) if message.role == "user")
        notes = " ".join(message.text for message in command.messages if message.role == "system")
        reply = next((r for r in self._scenario.replies[::-1] if self._fits(r, words, notes)), None)
        if prompt_tokens := self._scenario.prompt_tokens:
            usage = {"prompt_tokens": prompt_tokens, "estimated": True}
            self.emit(log.Trace(request=request, kind="usage", details=usage))
        if self._llm_requests in self._scenario.failing_requests:
            self._after(
                first_ms, events.RequestFailed(request, Phrase("The scenario makes this request fail."))
            )
        elif reply is None:
            self._after(
                first_ms,
                events.RequestFailed(
                    request, Phrase("The scenario has no reply to %(words)s.", words=repr(words))
                ),
            )
        elif reply.tool and spoken[-1].role == "user":
            tool = reply.tool
            expected = None if tool.expected is None else Message("tool", tool.expected)
            self._after(
                first_ms, events.CallProposed(request, tool, tool.read_only, bool(expected), expected)
            )
            self._after(first_ms, events.RequestFinished(request))
        else:
            told = replace(reply, say=reply.say.replace("{result}", spoken[-1].text)) if reply.tool else reply
            self._answer(request, first_ms, told, words)

    def _answer(self, request: int, first_ms: int, reply: ScriptedReply, asked: str) -> None:
        self._write(request, first_ms, reply.say)

    def _write(self, request: int, first_ms: int, reply: str) -> None:
        cuts = [0, *word_ends(reply)[:-1], len(reply)]
        spacing_ms = self._timing.rest_ms / max(1, len(cuts) - 2)
        # The words that stand come with the first pass, and so does the one after them.
        earlier = self._earlier.pop(request, "")
        ends = {*word_ends(earlier), len(earlier)}
        standing = sum(cut in ends and earlier[:cut] == reply[:cut] for cut in cuts[1:] if cut)
        if standing:
            details = {"tokens": standing, "text": reply[: cuts[standing]]}
            trace = log.Trace(request=request, kind="repair", details=details)
            self._at(self._now_ms + first_ms, RESULT, partial(self.emit, trace))
        times = [first_ms + round(max(0, index - standing) * spacing_ms) for index in range(len(cuts) - 1)]
        tokens = [events.Token(request, reply[start:end]) for start, end in itertools.pairwise(cuts)]
        self._writing[request] = [
            *map(self._after, times, tokens),
            self._after(times[-1], events.RequestFinished(request)),
        ]

    def _fits(self, reply: ScriptedReply, words: str, notes: str) -> bool:
        return (
            reply.when.casefold() in words.casefold()
            and reply.when_note.casefold() in notes.casefold()
            and reply.when_tool in ("", *self.status.tools)
        )


class _ScriptedSpeaker:
    def __init__(self) -> None:
        self.playhead = Playhead()
        self.position_ms = 0
        self.paused = False
        self._length_ms = 0

    @property
    def ms_to_next_mark(self) -> int | None:
        mark_ms = self.playhead.next_mark_ms
        return None if self.paused or mark_ms is None else round(mark_ms) - self.position_ms

    def queue(self, request: int, text: str, word_ms: int) -> None:
        ends = [(characters, number * word_ms) for number, characters in enumerate(word_ends(text), 1)]
        self.playhead.start_chunk(request, self._length_ms)
        self.playhead.add_words(request, self._length_ms, ends)
        self._length_ms += len(ends) * word_ms
        self.playhead.end_chunk(request, self._length_ms)

    def advance(self, elapsed_ms: int) -> None:
        if not self.paused:
            self.position_ms = min(self._length_ms, self.position_ms + elapsed_ms)
