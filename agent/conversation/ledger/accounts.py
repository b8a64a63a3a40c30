"""What speculation saved and what it wasted, folded from the event log."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from math import inf
from statistics import median
from typing import Any

from agent.conversation import log
from agent.conversation.ledger.gap import GapTracker
from agent.conversation.log import Entry
from agent.conversation.settings import PRICES
from agent.text.words import has_words

# The driver logs the figures after each of these entries.
MILESTONES = frozenset(
    {"turn_confirmed", "draft_discarded", "llm_requested", "chunk_started", "reply_finished"}
)
_SPENDING = frozenset({"llm_requested", "tts_requested", "trace"})
COUNTS = ("requests", "tokens", "tts_characters")


@dataclass
class _Act:
    """The run of calls that have an expected result. Their follow-up need not wait for it."""

    guessed: bool = False  # the follow-up was drafted
    started_ms: float = inf
    finished_ms: int = 0
    voiced_ms: float = inf  # when the follow-up had audio

    @property
    def ms(self) -> int:
        return int(max(0, self.finished_ms - self.started_ms))

    @property
    def saved_ms(self) -> int:
        """The work on the follow-up that was done during the run."""
        return int(max(0, min(self.ms, self.voiced_ms - self.started_ms))) if self.guessed and self.ms else 0


@dataclass
class _Account:
    """One reply or draft."""

    reply: int
    turn: int
    requests: list["_Request"] = field(default_factory=list)
    drafted_ms: int | None = None
    draftable_ms: int | None = None  # with speculation off: when a draft could have started
    predicted: bool = False  # it was drafted for a predicted ending
    ahead: bool = False  # it was drafted on an interim, and its words never became final
    reused_ms: int = 0  # how long earlier drafts worked on the start that it took over
    ready_ms: int | None = None  # when the draft's useful work ended
    confirmed_ms: int | None = None
    output_ms: int | None = None  # when it had audio to play, or a call to run
    held_ms: int = 0  # how long the user's sound then held it back
    speech_end_ms: int = 0
    gap_ms: int | None = None
    gap_parts: list[dict[str, Any]] | None = None
    act: _Act | None = None
    wasted_calls: int = 0  # reads that ran hidden, and were discarded
    queued: bool = False  # its first audio has gone to the speaker
    ended: bool = False

    @property
    def never_heard(self) -> bool:
        return self.ended and self.gap_ms is None

    @property
    def saved_ms(self) -> int:
        """How much sooner the reply came for being drafted."""
        in_act_ms = self.act.saved_ms if self.act and not self.never_heard else 0
        reused_ms = self.reused_ms if self.confirmed_ms is not None and not self.never_heard else 0
        return self._head_start_ms(self.drafted_ms, work_from_ms=self.drafted_ms) + in_act_ms + reused_ms

    @property
    def missed_ms(self) -> int:
        """With speculation off: how much sooner it would have come, had the same work been a draft."""
        if self.gap_ms is None:
            return 0
        return self._head_start_ms(self.draftable_ms, work_from_ms=self.confirmed_ms)

    def _head_start_ms(self, draft_ms: int | None, work_from_ms: int | None) -> int:
        """The useful work that fits between the start of a draft and the confirmation."""
        if draft_ms is None or work_from_ms is None or self.confirmed_ms is None or self.never_heard:
            return 0
        until_ms = work_from_ms + self.confirmed_ms - draft_ms
        if self.ready_ms is not None:
            act_ms = self.act.ms if self.act and self.drafted_ms is None else 0  # no draft can do that work
            until_ms = min(until_ms, self.ready_ms - act_ms)
        return max(0, until_ms - work_from_ms - self._queued_ms(until_ms) - self.held_ms)

    def _queued_ms(self, until_ms: int) -> int:
        """A draft waits for its newest request: first for the text, and then for the voice."""
        ends = [*(min(request.joined_ms, until_ms) for request in self.requests[1:]), until_ms]
        return sum(
            request.queued_ms(end_ms) - request.queued_ms(min(request.joined_ms, end_ms))
            for request, end_ms in zip(self.requests, ends, strict=False)
        )

    def drop(self) -> None:
        """The turn went on. Any sound that this reply made was no answer, so it is waste and ends no gap."""
        self.ended, self.gap_ms, self.gap_parts = True, None, None
        for request in self.requests:
            request.acted = False

    def promote(self, now_ms: int) -> None:
        """If it stood still until now with no voice, that time is no saving."""
        self.ahead, last = False, self.requests[-1]
        if self.ready_ms is None and self.drafted_ms is not None and last.tokens:
            self.drafted_ms += last.work_until(now_ms)

    def have_output(self, now_ms: int, *, stops_a_draft: bool = True) -> None:
        if self.output_ms is None:
            self.output_ms = now_ms
        if stops_a_draft and self.drafted_ms is None and self.ready_ms is None:
            self.ready_ms = now_ms

    def resume(self, now_ms: int) -> None:
        if self.output_ms is not None and not self.queued:
            self.held_ms += now_ms - max(self.output_ms, self.confirmed_ms or 0)
            self.output_ms = now_ms


@dataclass
class _Request:
    """One request to the language model or the voice."""

    account: _Account
    start_ms: int
    joined_ms: int = 0  # when it became this account's
    requests: int = 0  # 1 for the language model
    tokens: int = 0
    tts_characters: int = 0
    usage: dict[str, Any] = field(default_factory=dict)  # what it was billed for
    lost: bool = False  # it failed, or another request's failure made it useless
    acted: bool = False  # its call was run, or its audio was heard
    queueing_ms: list[int] = field(default_factory=list)  # when it was queued and resumed, by turns
    # How long each token took after the one before, or how long the voice took to give audio.
    work_ms: list[int] = field(default_factory=list)
    worked_ms: int = 0  # until its latest result
    repairs: "_Request | None" = None
    standing: int = 0  # how many of that request's tokens the model has found to stand
    reused: int = 0  # of its tokens or characters, those that a discarded draft made
    handed_on: int = 0  # of its tokens, those that a repair took. They count there, and not here

    def work_until(self, now_ms: int) -> int:
        """The time since its latest result, without any in which it was queued."""
        before_ms, self.worked_ms = self.worked_ms, now_ms - self.start_ms - self.queued_ms(now_ms)
        return max(0, self.worked_ms - before_ms)

    def add_token(self, now_ms: int) -> None:
        place, took_ms = len(self.work_ms), self.work_until(now_ms)
        self.tokens += 1
        self.usage["tokens"] += 1
        if (old := self.repairs) and place < min(self.standing, len(old.work_ms)):
            self.reused += 1
            if old.handed_on == place:
                old.handed_on, old.requests = place + 1, 0
                old.tokens -= 1
                old.usage.update(prompt_tokens=0, tokens=old.tokens)
            if self.account.ready_ms is None and self.account.requests[-1] is self:  # in the first chunk
                self.account.reused_ms += max(0, old.work_ms[place] - took_ms)
            took_ms = old.work_ms[place]
        self.work_ms.append(took_ms if place else 0)  # a repair, too, needs a pass for its first token

    def move_to(self, account: _Account, now_ms: int) -> None:
        """A later reply has taken over this audio."""
        self.account.requests.remove(self)
        account.requests.append(self)
        made_ms = self.work_ms[0] if self.work_ms else now_ms - self.start_ms - self.queued_ms(now_ms)
        self.account, self.joined_ms, self.reused = account, now_ms, self.tts_characters
        account.reused_ms += made_ms
        if self.work_ms:
            account.have_output(now_ms)

    def queued_ms(self, until_ms: int) -> int:
        times = [*(ms for ms in self.queueing_ms if ms < until_ms), until_ms]
        return sum(resumed - queued for queued, resumed in zip(times[::2], times[1::2], strict=False))

    @property
    def wasted(self) -> bool:
        return not self.acted and (self.lost or self.account.never_heard)

    def cost(self, prices: list[float]) -> float:
        amounts = (self.usage.get("prompt_tokens", 0), self.usage.get("tokens", 0), self.tts_characters)
        return sum(amount * price for amount, price in zip(amounts, prices, strict=True)) / 1e6


class Ledger:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._replies: dict[int, _Account] = {}
        self._requests: dict[int, _Request] = {}
        self._calls: dict[int, _Request] = {}
        self._hidden_reads: set[int] = set()
        self._turns: dict[int, list[_Account]] = {}
        self._prices = [0.0] * len(PRICES)
        self._off = False
        self._observed = False  # another program's log, which has no entry for each token
        self._words_ms = 0  # when the latest words got their final transcript
        self._gaps = GapTracker()
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        self._gaps.add(entry)
        match entry["type"]:
            case "ready" | "settings_changed":
                self._prices = [entry["settings"].get(name, 0) for name in PRICES]
                self._off = entry["settings"]["mode"] == "off"
                self._observed |= "source" in entry
            case "transcript" if entry["final"] and has_words(entry["text"]) and not entry["aside"]:
                self._words_ms = entry["t_ms"]
            case "draft_started":
                account = self._open(entry)
                account.drafted_ms, account.predicted = entry["t_ms"], "prediction" in entry
                account.ahead = "ahead" in entry
            case "draft_promoted":
                self._replies[entry["reply"]].promote(entry["t_ms"])
            case "draft_ready":
                self._replies[entry["reply"]].ready_ms = entry["t_ms"]
            case "turn_confirmed":
                account = self._replies.get(entry["reply"]) or self._open(entry)
                account.confirmed_ms, account.speech_end_ms = entry["t_ms"], entry["end_ms"]
                if self._off:
                    account.draftable_ms = self._words_ms
            case "reply_finished" if entry["outcome"] == "dropped":
                self._replies[entry["reply"]].drop()
            case "draft_discarded" | "reply_finished":
                self._replies[entry["reply"]].ended = True
            case "llm_requested":
                self._request(entry, requests=1, usage={"prompt_tokens": 0, "tokens": 0, "estimated": True})
                self._requests[entry["request"]].repairs = self._requests.get(entry.get("repairs", 0))
            case "tts_reused":
                self._requests[entry["request"]].move_to(self._replies[entry["reply"]], entry["t_ms"])
            case "tts_requested":
                self._request(entry, tts_characters=entry.get("characters", len(entry["text"])))
            case "llm_token" if not self._observed:
                self._requests[entry["request"]].add_token(entry["t_ms"])
            case "trace" if entry["kind"] == "repair":
                self._requests[entry["request"]].standing = entry["details"]["tokens"]
            case "trace" if entry["kind"] == "usage":
                request = self._requests[entry["request"]]
                request.usage.update(entry["details"])
                if self._observed:
                    request.tokens = request.usage["tokens"]
            case "trace" if entry["kind"] in ("queued", "resumed"):
                times = self._requests[entry["request"]].queueing_ms
                if len(times) % 2 == (entry["kind"] == "resumed"):  # a request can have several steps waiting
                    times.append(entry["t_ms"])
            case "llm_ended" | "tts_ended" if entry["outcome"] == "failed":
                self._fail(self._requests[entry["request"]])
            case "tts_ready":
                request = self._requests[entry["request"]]
                request.work_ms.append(request.work_until(entry["t_ms"]))
                account = request.account
                account.have_output(entry["t_ms"])
                if account.act:
                    account.act.voiced_ms = min(account.act.voiced_ms, entry["t_ms"])
            case "tool_proposed":
                self._propose(entry)
            case (
                "tool_started"
                | "tool_shared"
                | "tool_expected"
                | "tool_kept"
                | "tool_finished"
                | "tool_discarded"
            ):
                self._follow_call(entry, self._calls[entry["call"]])
            case "follow_up_discarded":
                for number in self._requests.keys() & entry["requests"]:
                    self._lose(self._requests[number])
            case "playback" if entry["action"] == "start":
                self._replies[entry["reply"]].queued = True
            case "playback" if entry["action"] == "resume":
                self._replies[entry["reply"]].resume(entry["t_ms"])
            case "chunk_started":
                request = self._requests[entry["request"]]
                request.acted = True
                if request.account.gap_ms is None:
                    request.account.gap_ms = entry["at_ms"] - request.account.speech_end_ms
                    request.account.gap_parts = self._gaps.parts(entry)

    def is_wasted(self, request: int) -> bool:
        return self._requests[request].wasted

    def turn_of(self, reply: int) -> int:
        return self._replies[reply].turn

    def ended_reply_of(self, entry: Entry) -> int | None:
        """The reply that this entry changes the figures of, if that reply has already ended."""
        request = self._requests.get(entry.get("request", 0)) if entry["type"] in _SPENDING else None
        return request.account.reply if request and request.account.ended else None

    def entry_for(self, reply: int) -> log.Ledger:
        turn = log.TurnFigures(**self.turn(self.turn_of(reply)))
        return log.Ledger(turn=turn, total=_figures(self._replies.values(), self._prices))

    def turn(self, number: int) -> dict[str, Any]:
        accounts = self._turns[number]
        parts = next((account.gap_parts for account in accounts if account.gap_ms is not None), None)
        return {"turn": number, **vars(_figures(accounts, self._prices)), "gap_parts": parts}

    def total(self) -> dict[str, Any]:
        """The gap is the median over the turns; everything else is a sum."""
        return vars(_figures(self._replies.values(), self._prices))

    def _open(self, entry: Entry) -> _Account:
        account = self._replies[entry["reply"]] = _Account(entry["reply"], entry["turn"])
        self._turns.setdefault(account.turn, []).append(account)
        return account

    def _request(self, entry: Entry, **amounts: Any) -> None:
        account = self._replies[entry["reply"]]
        request = self._requests[entry["request"]] = _Request(
            account, entry["t_ms"], entry["t_ms"], **amounts
        )
        account.requests.append(request)

    def _propose(self, entry: Entry) -> None:
        account = self._replies[entry["reply"]]
        asked = [request for request in account.requests if request.requests]
        self._calls[entry["call"]] = asked[-1] if asked else _Request(account, entry["t_ms"])
        spoke = any(request.tokens for request in account.requests)  # then those words end the gap
        account.have_output(entry["t_ms"], stops_a_draft=not entry.get("mark"))
        if entry.get("mark") == "expected" and not spoke and not account.act:
            account.act = _Act()

    def _follow_call(self, entry: Entry, request: _Request) -> None:
        account, act = request.account, request.account.act or _Act()
        match entry["type"]:
            case "tool_started" if entry.get("hidden"):
                self._hidden_reads.add(entry["call"])
                account.output_ms = None
            case "tool_expected":
                act.guessed, account.output_ms = True, None
            case "tool_started" | "tool_shared":
                request.acted, account.output_ms = True, None
                act.started_ms = min(act.started_ms, entry["t_ms"])
            case "tool_finished" if not account.queued:
                act.finished_ms = entry["t_ms"]
            case "tool_kept":
                request.acted = True
            case "tool_discarded":
                account.wasted_calls += entry["call"] in self._hidden_reads

    def _fail(self, failed: _Request) -> None:
        self._lose(failed)
        if not failed.account.queued:  # the reply starts again, with none of the audio made so far
            for request in failed.account.requests:
                request.lost |= request.tts_characters > 0

    def _lose(self, request: _Request) -> None:
        """Its work, and any after it, is no saving."""
        request.lost, account = True, request.account
        if not account.queued:
            if account.ready_ms is None or request.start_ms < account.ready_ms:
                account.ready_ms = request.start_ms
            account.output_ms = account.act = None
            account.reused_ms = 0


def _figures(accounts: Collection[_Account], prices: list[float]) -> log.Figures:
    gaps = [account.gap_ms for account in accounts if account.gap_ms is not None]
    requests = [request for account in accounts for request in account.requests]
    wasted = [request for request in requests if request.wasted]
    used = [
        request for request in requests if request.account.confirmed_ms is not None and not request.wasted
    ]
    predicted = [account for account in accounts if account.predicted]
    return log.Figures(
        gap_ms=round(median(gaps)) if gaps else None,
        saved_ms=sum(account.saved_ms for account in accounts),
        missed_ms=sum(account.missed_ms for account in accounts),
        drafts=sum(account.drafted_ms is not None and not account.ahead for account in accounts),
        wasted_calls=sum(account.wasted_calls for account in accounts),
        predictions=len(predicted),
        prediction_hits=sum(
            account.confirmed_ms is not None and not account.never_heard for account in predicted
        ),
        prediction_saved_ms=sum(account.saved_ms for account in predicted),
        prediction_wasted_tokens=sum(request.tokens for request in wasted if request.account.predicted),
        reused_tokens=sum(request.reused for request in used if not request.tts_characters),
        reused_tts_characters=sum(request.reused for request in used if request.tts_characters),
        **{f"used_{name}": amount for name, amount in _spent(used, prices).items()},
        **{f"wasted_{name}": amount for name, amount in _spent(wasted, prices).items()},
    )


def _spent(requests: list[_Request], prices: list[float]) -> dict[str, Any]:
    return {
        **{name: sum(getattr(request, name) for request in requests) for name in COUNTS},
        "prompt_tokens": sum(request.usage.get("prompt_tokens", 0) for request in requests),
        "cost": sum(request.cost(prices) for request in requests) if any(prices) else None,
        "cost_estimated": any(request.usage.get("estimated") for request in requests),
    }
