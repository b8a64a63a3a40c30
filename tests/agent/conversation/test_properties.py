"""Hypothesis plays the world: any event, in any order, stale ones included."""

import re
from collections import Counter
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.conversation import commands, events
from agent.conversation.driver import Driver
from agent.conversation.ledger.accounts import COUNTS
from agent.conversation.settings import Settings
from agent.simulation.scenario import REUSE
from agent.text.chat import Message, ToolCall
from agent.text.words import same_words, word_ends
from tests.support.scripting import assert_parts_add_up, converse, heard, of, said

WORDS = ["", "Book a table", "book a table.", "for two", "and", "Mm-hm.", "no, four"]
UNSAID = "upstairs"
SETTINGS = [
    Settings(),
    Settings(mode="llm", turn_detection="silence"),
    Settings(mode="off"),
    Settings(turn_detection="eager"),
    Settings(turn_detection="adaptive"),
    Settings(turn_detection="adaptive", max_wait_ms=6000),
    Settings(draft_on="interim", max_drafts=2),
    Settings(draft_on="prediction"),
    Settings(wait_ms=0),
    Settings(typed_wait_factor=4),
]


def squeezed(text):
    return "".join(text.split())


class World(Driver):
    """Checks each command as it comes, and offers every move that an engine or a user could make."""

    def __init__(self, first_settings, reuse=None):
        self.entries = []
        super().__init__(first_settings, "en", self.entries.append, reuse=reuse)
        self.ms = self.stretches = 0
        self.speaking, self.cancelled = False, set()
        self.generations, self.syntheses, self.open, self.runs = {}, {}, set(), []
        self.to_play, self.paused, self.played = [], False, {}
        self.estimates, self.rest_until_ms, self.fed = [""], 0, set()
        self.doubted_turns, self.was_adaptive = set(), False

    def now_ms(self):
        return self.ms

    heard_ms = now_ms

    def feed(self, event):
        self.fed.add(type(event))
        self.was_adaptive |= self.settings.turn_detection == "adaptive"
        if isinstance(event, events.RequestFailed) and event.retry_after_ms is not None:
            self.rest_until_ms = max(self.rest_until_ms, self.ms + event.retry_after_ms)
        super().feed(event)

    def lose(self, stretch):
        """The recogniser gives up. A stretch with no words may have taken the live reply's turn back."""
        texts = [e for e in self.of("transcript") if e["stretch"] == stretch]
        known = any(e["stretch"] == stretch for e in self.of("speech_started"))
        if known and not (texts and (texts[-1]["final"] or texts[-1]["text"])):
            self.doubted_turns |= {
                e["turn"] for e in self.of("turn_confirmed") if e["reply"] == self.live_reply()
            }

    def of(self, kind):
        return [entry for entry in self.entries if entry["type"] == kind]

    @property
    def entered(self):
        """The runs that belong in the history: all but the hidden reads that were not kept."""
        hidden = {e["call"] for e in self.of("tool_started") if e.get("hidden")}
        return [run for run in self.runs if run.run not in hidden - {e["call"] for e in self.of("tool_kept")}]

    def check_grounds(self, text):
        """Whatever is played was written from results that the history has, and from no expected one."""
        real = [line.text for line in self.status.history if line.role == "tool"]
        for request in map(int, re.findall(r"\br(\d+)", text)):
            messages = self.generations[request].messages
            start = max(at for at, line in enumerate(messages) if line.role == "user")
            results = [line.text for line in messages[start:] if line.role == "tool"]
            assert all(result in real or "did not finish" in result for result in results)

    def written_by(self, reply):
        requests = {e["request"] for e in self.of("llm_requested") if e["reply"] == reply}
        return "".join(e["text"] for e in self.of("llm_token") if e["request"] in requests)

    def live_reply(self):
        confirmed, finished = ({e["reply"] for e in self.of(k)} for k in ("turn_confirmed", "reply_finished"))
        assert len(confirmed - finished) <= 1
        return next(iter(confirmed - finished), None)

    def obey(self, command):
        match command:
            case commands.Generate():
                self.generations[command.request] = command
                self.open.add(command.request)
                assert not any(
                    UNSAID in line.text for line in command.messages[: -1 if command.hidden else None]
                )
                assert not command.hidden or (self.settings.mode != "off" and self.ms >= self.rest_until_ms)
                for line, following in zip(command.messages, [*command.messages[1:], None], strict=True):
                    assert not line.call or following.role == "tool"
            case commands.Synthesise():
                self.syntheses[command.request] = command
                self.open.add(command.request)
                assert not command.hidden or self.settings.mode == "llm-tts"
            case commands.Cancel():
                self.open.discard(command.request)
                self.cancelled.add(command.request)
            case commands.Play(reply=reply, request=request):
                owners = [*self.of("tts_requested"), *self.of("tts_reused")]
                assert (
                    reply == [e["reply"] for e in owners if e["request"] == request][-1] == self.live_reply()
                )
                assert request not in self.cancelled
                text = self.syntheses[request].text
                assert squeezed(text) in squeezed(self.written_by(reply))
                self.check_grounds(text)
                words = [events.WordPlayed(request, end) for end in word_ends(text)]
                marks = [events.ChunkStarted(request, self.ms), *words, events.ChunkFinished(request)]
                self.to_play += [(reply, mark) for mark in marks]
            case commands.Playback():
                self.paused = command.action == "pause"
                if command.action == "flush":
                    self.to_play = []
            case commands.RunTool():
                owner = next(e["reply"] for e in self.of("tool_proposed") if e["call"] == command.run)
                if self.of("tool_started")[-1].get("hidden"):
                    assert command.call.name == "read"
                    if "ahead" in self.of("draft_started")[-1]:
                        assert self.of("draft_promoted")[-1]["reply"] == owner
                    assert UNSAID not in self.of("draft_started")[-1]["text"]
                else:
                    assert owner == self.live_reply()
                    assert self.of("turn_confirmed")[-1]["turn"] not in self.doubted_turns
                    finished = {e["call"] for e in self.of("tool_finished")}
                    assert all(run.run in finished for run in self.entered if run.call == command.call)
                self.runs.append(command)
            case commands.EstimateEnd():
                self.estimates.append(command.words)
            case commands.Predict() | commands.Remember():
                assert self.settings.draft_on == "prediction" and UNSAID not in command.words
            case commands.AbandonTranscript():
                self.lose(command.stretch)

    def move(self, name, pick):
        def one(items):
            return list(items)[-1 - pick % len(items)]

        match name:
            case "speak" | "say":
                if not self.speaking:
                    self.stretches += 1
                    self.feed(events.SpeechStarted(self.stretches, self.ms))
                    self.speaking = True
                    if name == "speak":
                        return
                self.feed(events.SpeechEnded(self.stretches, self.ms))
                self.speaking = False
                if name == "say":
                    self.feed(events.Transcript(self.stretches, one(WORDS), final=True))
            case "type":  # also while the user speaks
                stretch = 1000 + self.new_stretch()
                self.feed(events.SpeechStarted(stretch, self.ms, typed=True))
                self.feed(events.SpeechEnded(stretch, self.ms))
                self.feed(events.Transcript(stretch, one(WORDS), final=True))
            case "enter":
                self.feed(events.TurnEnded())
            case "interim" | "final":
                self.feed(events.Transcript(self.stretches - pick % 2, one(WORDS), final=name == "final"))
            case "correct":
                self.feed(events.Corrected(self.stretches - pick % 2, one(WORDS)))
            case "estimate":
                self.feed(
                    events.EndEstimated(
                        self.estimates[-1 - (pick > 5 and len(self.estimates) > 1)], pick % 3 / 2
                    )
                )
            case "predict":  # of what the user may well say, or of a word that they never do
                text = one([*WORDS, f"Book a table {UNSAID}"])
                self.feed(events.Predicted(self.status.turn - (pick == 5), text, 1 - pick % 3 / 3))
            case "deaf":
                self.lose(self.stretches)
                self.feed(events.TranscriptFailed(self.stretches, "deaf"))
            case "time":
                self.ms += one([30, 160, 500, 500, 1500, 3000, 21_000])
                self.feed(events.AlarmRang())
            case "write" | "answer" | "call" | "read" | "foresee" if self.generations:
                request = one(self.generations) if pick > 4 else max(self.generations)
                if name == "call":
                    self.feed(events.CallProposed(request, ToolCall("book", {"people": pick % 2})))
                elif name == "read":
                    self.feed(
                        events.CallProposed(request, ToolCall("read", {"row": pick % 2}), read_only=True)
                    )
                elif name == "foresee":  # a wrong guess has the request's number, unlike any real result
                    expected = Message("tool", "done" if pick % 3 else f"guess {request}")
                    self.feed(
                        events.CallProposed(request, ToolCall("book", {"people": 3}), False, True, expected)
                    )
                else:
                    self.feed(events.Token(request, f" From r{request} here{one('.?.,')}"))
                if name != "write":
                    self.end(events.RequestFinished(request))
            case "open" if self.generations:  # with words that another request may also write
                request = max(self.generations)
                if self.generations[request].earlier and request in self.open:
                    self.log("trace", request=request, kind="repair", details={"tokens": pick % 3})
                for token in (one(["Sure.", "Sure.", "Sure thing."]), " Well"):
                    self.feed(events.Token(request, token))
            case "voice" if self.syntheses:
                request = one(self.syntheses) if pick > 4 else max(self.syntheses)
                self.feed(events.AudioReady(request))
                if pick == 2:
                    self.end(events.RequestFailed(request, "halfway"))
                elif pick != 1:
                    self.end(events.RequestFinished(request))
            case "fail" | "limit" if self.generations:
                request = one(sorted([*self.generations, *self.syntheses]))
                self.end(events.RequestFailed(request, "broken", 10_000 * pick if name == "limit" else None))
            case "play":
                for _ in range(pick + 1):
                    self.play_a_mark()
            case "tool" if self.runs:
                run = one(self.runs) if pick > 4 else self.runs[-1]
                result = f"read {run.run}" if run.call.name == "read" else "done"
                self.feed(events.ToolFinished(run.run, result, failed=pick == 3))
            case "close":
                self.feed(events.Closed())
            case "change":
                changes = [
                    events.NoteAdded("note"),
                    events.ToolsChanged((str(pick),)),
                    events.DocumentsChanged(),
                    events.RecordsChanged(),
                ]
                self.feed(one(changes))
            case "set":
                self.feed(events.SettingsChanged(one(SETTINGS)))

    def end(self, event):
        self.open.discard(event.request)
        self.feed(event)

    def play_a_mark(self):
        if self.to_play and not self.paused:
            reply, mark = self.to_play.pop(0)
            if isinstance(mark, events.WordPlayed):
                word = self.syntheses[mark.request].text[: mark.characters].split()[-1]
                self.played.setdefault(reply, []).append(word)
            self.feed(mark)

    def wind_down(self):
        """With no more help from the engines, the machine's own deadlines must end everything."""
        if self.speaking:
            self.move("speak", 0)
        for _ in range(60):
            self.ms += 4000
            self.feed(events.AlarmRang())
            self.move("play", 50)
        assert self.status.idle


# The move that makes each type of event. A test below fails if a type is missing, or its move never makes it.
MOVE_FOR = {
    events.SpeechStarted: "speak",
    events.SpeechEnded: "say",
    events.Transcript: "final",
    events.TranscriptFailed: "deaf",
    events.Corrected: "correct",
    events.TurnEnded: "enter",
    events.EndEstimated: "estimate",
    events.Predicted: "predict",
    events.Token: "write",
    events.CallProposed: "call",
    events.AudioReady: "voice",
    events.RequestFinished: "answer",
    events.RequestFailed: "fail",
    **dict.fromkeys(get_args(events.Playing), "play"),
    events.ToolFinished: "tool",
    **dict.fromkeys(get_args(events.Change), "change"),
    events.SettingsChanged: "set",
    events.AlarmRang: "time",
    events.Closed: "close",
}
# Single moves alone would seldom get as far as a played reply, so whole phrases are drawn too.
PHRASES = [
    *sorted(set(MOVE_FOR.values()) - {"close"}),  # every run ends with that
    "interim",
    "limit",
    "speak interim open voice say open answer time voice play",
    "speak interim open interim say open voice time play",
    "say open voice speak say time open answer voice play",
    "type",
    "type enter",
    "speak interim type enter call answer voice play",
    "speak interim predict answer voice say time play",
    "speak interim predict call say time",
    "say estimate time",
    "say time speak call deaf speak",
    "say time speak speak call time time",
    "say write time fail answer voice play",
    "say time",
    "say answer voice",
    "say call time",
    *("read", "foresee", "say read tool answer voice", "say foresee answer voice time", "tool play"),
    "say read tool foresee answer voice time tool answer voice play",
    "say write foresee voice answer time voice play tool voice play",
    "speak interim predict read tool say read time tool answer voice play",
    "say time write write voice play speak voice say",
    "tool answer voice play",
    "say time answer voice play",
]
MOVES = st.lists(st.tuples(st.sampled_from(PHRASES), st.integers(0, 8)), min_size=8, max_size=40)


@pytest.mark.parametrize("event_type", get_args(events.Event))
def test_the_world_can_make_every_type_of_event(event_type):
    made = set()
    for pick in range(16):
        world = World(Settings(wait_ms=0, turn_detection="silence"))
        for name in ("say", "call", "tool", "answer", "voice"):
            world.move(name, 4)
        world.fed.clear()
        world.move(MOVE_FOR[event_type], pick)
        made |= world.fed
    assert event_type in made


def test_a_second_try_of_the_voice_plays_no_guess_together_with_the_words_before_it():
    world = World(Settings(turn_detection="silence"))
    world.move("say", 4)
    (request,) = world.generations
    world.feed(events.Token(request, "Well"))
    world.move("foresee", 0)
    world.move("answer", 0)
    world.move("time", 4)
    world.feed(events.RequestFailed(max(world.syntheses), "No voice."))
    world.feed(events.AudioReady(max(world.syntheses)))
    assert world.syntheses[max(world.syntheses)].text.startswith("Well From")
    assert not world.of("playback")


@settings(max_examples=600)
@given(st.sampled_from(SETTINGS), st.sampled_from(list(REUSE.values())), MOVES, st.booleans())
def test_any_ordering_keeps_the_rules(first_settings, reuse, moves, hangs_up):
    world = World(first_settings, reuse)
    for phrase, pick in moves:
        for name in phrase.split():
            world.move(name, pick)
    if not hangs_up:
        world.wind_down()
    world.move("close", 0)
    history, finished = world.status.history, world.of("reply_finished")

    # Each request is finished or cancelled, each draft kept or discarded, each call run or not, once.
    assert not world.open
    for starts, ends, key in (
        (["llm_requested", "tts_requested"], ["llm_ended", "tts_ended"], "request"),
        (["draft_started"], ["draft_kept", "draft_discarded"], "reply"),
        (["turn_confirmed"], ["reply_finished"], "reply"),
    ):
        opened, closed = (
            Counter(e[key] for kind in kinds for e in world.of(kind)) for kinds in (starts, ends)
        )
        assert opened == closed and set(closed.values()) <= {1}

    fates = [run.run for run in world.entered]
    fates += [e["call"] for e in world.of("tool_shared") + world.of("tool_discarded")]
    assert sorted(fates) == [e["call"] for e in world.of("tool_proposed")]

    # No guess, and no result of a discarded read, is remembered.
    kept = {f"read {run.run}" for run in world.entered}
    assert not [line for line in history if line.text.startswith(("guess", "read")) and line.text not in kept]

    # Each turn is answered once, and the history is its words and exactly what the speaker played.
    confirmed = {entry["reply"]: entry for entry in world.of("turn_confirmed")}
    answered = [confirmed[entry["reply"]] for entry in finished if entry["outcome"] != "dropped"]
    assert [entry["turn"] for entry in answered] == list(range(1, len(answered) + 1))
    assert [line.text for line in history if line.role == "user"] == [entry["text"] for entry in answered]
    remembered = [line.text.split() for line in history if line.role == "assistant" and not line.call]
    dropped = {entry["reply"] for entry in finished if entry["outcome"] == "dropped"}
    assert remembered == [words for reply, words in world.played.items() if reply not in dropped]
    assert world.was_adaptive or not dropped & world.played.keys()
    assert not dropped & {
        e["reply"] for e in world.of("tool_proposed") if e["call"] in {r.run for r in world.entered}
    }
    assert sum(bool(line.call) for line in history) == len(world.entered) + len(world.of("tool_shared"))

    # A kept draft was asked exactly what an ordinary request would have been.
    for draft in world.of("draft_started"):
        if turn := confirmed.get(draft["reply"]):
            between = world.entries[draft["seq"] : turn["seq"]]
            assert same_words(draft["text"], turn["text"])
            assert not {"note_added", "documents_changed", "records_changed"} & {e["type"] for e in between}
            own = {e["call"] for e in between if e["type"] == "tool_proposed"}
            assert {e["call"] for e in between if e["type"] == "tool_finished"} <= own
            asked = next(e["request"] for e in between if e["type"] == "llm_requested")
            assert world.generations[asked].messages[-1] == Message("user", draft["text"])

    # No predicted word is remembered. Only a confirmed reply plays or runs a tool, as `obey` has checked.
    assert not any(UNSAID in line.text for line in history)

    # The ledger adds up.
    spent = [
        len(world.generations),
        len(world.of("llm_token")),
        sum(len(s.text) for s in world.syntheses.values()),
    ]
    ledgers = world.of("ledger")
    for entry in ledgers:
        assert_parts_add_up(entry["turn"])
    turns = {entry["turn"]["turn"]: entry["turn"] for entry in ledgers}.values()
    for name, amount in zip(COUNTS, spent, strict=True):
        counted = sum(turn[f"used_{name}"] + turn[f"wasted_{name}"] for turn in turns)
        # What a repair took over counts once. Each repair takes one request, and the tokens that stood.
        stood = [entry["details"]["tokens"] for entry in world.of("trace")]
        most_merged = {"requests": len(stood), "tokens": sum(stood)}.get(name, 0)
        assert amount - most_merged <= counted <= amount
        assert (
            not ledgers or sum(ledgers[-1]["total"][f"{how}_{name}"] for how in ("used", "wasted")) == counted
        )

    # A request that failed is waste, and only a reply that was heard, from a draft that worked, saved time.
    failed = {entry["request"] for entry in world.of("llm_ended") if entry["outcome"] == "failed"}
    assert sum(turn["wasted_requests"] for turn in turns) >= len(failed)
    drafts = {e["reply"] for e in world.of("llm_requested") if e["hidden"] and e["request"] not in failed}
    sounded = {entry["reply"] for entry in world.of("chunk_started")}
    asked_again = {entry["reply"] for entry in world.of("llm_requested") if not entry["hidden"]}
    drafts |= {entry["reply"] for entry in world.of("tts_reused")}
    drafts |= {entry["reply"] for entry in world.of("llm_requested") if "repairs" in entry}
    gained = {confirmed[reply]["turn"] for reply in sounded if reply in drafts or reply not in asked_again}
    assert all(turn["turn"] in gained for turn in turns if turn["saved_ms"])


@given(
    st.lists(st.integers(1, 499), max_size=4), st.integers(0, 900), st.integers(0, 900), st.integers(0, 400)
)
def test_speculation_changes_no_reply_and_is_never_slower(pauses, first_token_ms, final_ms, tts_ms):
    starts = [1000 * number + sum(pauses[:number]) for number in range(len(pauses) + 1)]
    user = [said(start, start + 1000, f"part{number}") for number, start in enumerate(starts)]
    replies = [{"when": f"part{number}", "say": f"Answer {number}."} for number in range(5)]
    timing = {"first_token_ms": first_token_ms, "final_ms": final_ms, "tts_ms": tts_ms}
    reports = [
        converse(*user, replies=replies, timing=timing, settings={"mode": m})
        for m in ("off", "llm", "llm-tts")
    ]
    assert [heard(report) for report in reports] == [[f"Answer {len(pauses)}."]] * 3
    off, llm, llm_tts = (report["turns"][0]["gap_ms"] for report in reports)
    assert off >= llm >= llm_tts >= 500


@given(
    st.lists(st.integers(1, 499), max_size=3),
    st.sampled_from([{}, {"read_only": True}, {"expected": "table 4"}, {"expected": "table 9"}]),
    st.fixed_dictionaries({name: st.integers(0, 600) for name in ("first_token_ms", "tool_ms", "tts_ms")}),
)
def test_speculation_through_a_tool_changes_nothing_and_is_never_slower(pauses, kind, timing):
    starts = [1000 * number + sum(pauses[:number]) for number in range(len(pauses) + 1)]
    user = [said(start, start + 1000, f"part{number}") for number, start in enumerate(starts)]
    replies = [
        {"when": f"part{n}", "say": "It is {result}.", "tool": {"name": f"t{n}", "result": "table 4", **kind}}
        for n in range(4)
    ]
    off, on = (
        converse(*user, replies=replies, timing=timing, settings={"mode": m}) for m in ("off", "llm-tts")
    )
    assert heard(on) == heard(off) == ["It is table 4."]
    assert on["history"] == off["history"]
    assert off["turns"][0]["gap_ms"] - on["turns"][0]["gap_ms"] == on["turns"][0]["saved_ms"]
    assert_parts_add_up(on["turns"][0])
    if not kind.get("read_only"):
        (run,), (sound,) = on["tools_run"], of(on, "chunk_started")
        assert on["turns"][0]["confirmed_ms"] <= run["t_ms"] <= sound["at_ms"] - timing["tool_ms"]
