"""The real machine with a student's Drafter in place of its own.

The real Drafter still makes, discards and hands over each draft, and its check is the measure of the
student's. The student's code decides when. The import contracts keep this away from every live conversation.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from agent.conversation.context import Context
from agent.conversation.draft import Drafter, Guess
from agent.conversation.draft_policy import DraftPolicy
from agent.conversation.machine import Conversation
from agent.conversation.outbox import Outbox
from agent.conversation.replies.reply import Reply
from agent.conversation.settings import Settings
from agent.conversation.turn import Turn
from lab.grader.api import Agent, Draft
from lab.grader.findings import Finding, Mistake, printable
from lab.grader.student import Student, running_line

MOST_DRAFTS = 60  # in one run. A draft's own tokens are events, so restarting at each event never ends


class LabConversation(Conversation):
    def __init__(self, settings: Settings, language: str, student: Student) -> None:
        super().__init__(settings, language)
        self._drafter = self.drafter = StudentDrafter(self._out, self.context, student)
        self._policy = _NoPolicy(self._out, self.context)


class _NoPolicy(DraftPolicy):
    """The student's `start` decides when a draft may start."""

    def obstacle(self, turn: Turn) -> None:
        return None

    def explain_pause(self, turn: Turn) -> None:
        pass


class StudentDrafter(Drafter):
    """`guess` stays None, so the machine calls `start` after every event."""

    def __init__(self, out: Outbox, context: Context, student: Student) -> None:
        super().__init__(out, context)
        self.findings: list[Finding] = []
        self.printed: list[tuple[int, str]] = []  # each line with its time
        self._student = student
        self._stopped = False
        self._guesses: dict[Draft, Guess] = {}
        self._open: Draft | None = None  # the student's handle on `draft`
        self._suspects: list[tuple[Guess, Finding]] = []  # discards in this turn that had no cause yet
        self._turn: Turn
        self._now: Guess  # what a right draft would be made from
        self._keeping = False
        with self._attempt():
            student.load()

    def check(self, turn: Turn) -> None:
        self._consult("check", turn)

    def start(self, turn: Turn, *, ahead: bool = False) -> None:
        self._consult("start", turn)
        if self._stopped or not (turn.words and _is_paused(turn)):
            return
        if self._open and (fault := self._fault_of(self._open)):
            self._find("held", self._student.line_of("check"), cause=fault)
        elif not self._open and turn.drafts < self._context.settings.max_drafts:
            if turn.drafts:
                kind, method = "missed_again", "start"
            elif len(self._guesses) >= self._context.settings.max_drafts:  # earlier turns spent a budget
                kind, method = "missed_new_turn", "keep"
            else:
                kind, method = "missed", "start"
            self._find(kind, self._student.line_of(method), words=turn.words)

    def keep(self) -> Reply | None:
        self._keeping = True
        if not self._stopped:
            with self._attempt():
                self._check_kept(self._student.call("keep"))
        self._keeping = False
        self.findings += [found for guess, found in self._suspects if not self._fault_in(guess)]
        self._suspects, self._open = [], None
        return super().keep()

    def _consult(self, method: str, turn: Turn) -> None:
        self._turn, self._now = turn, Guess(turn.words, self._context.revision)
        history = tuple(f"{line.role}: {line.text}" for line in self._context.history.messages())
        tools, budget = self._context.tools, self._context.settings.max_drafts
        if not self._stopped:
            with self._attempt():
                agent = Agent(turn.words, _is_paused(turn), history, tools, budget, self._new_draft)
                self._student.call(method, agent)

    def _new_draft(self) -> Draft:
        turn, budget = self._turn, self._context.settings.max_drafts
        if self._keeping:
            raise Mistake("started_in_keep")
        if self._open:
            raise Mistake("second_draft")
        if len(self._guesses) >= MOST_DRAFTS:
            raise Mistake("too_many", most=MOST_DRAFTS)
        if not _is_paused(turn):
            self._find("speaking", running_line())
        elif not turn.words:
            self._find("no_words", running_line())
        elif turn.drafts >= budget:
            self._find("over_budget", running_line(), number=turn.drafts + 1, budget=budget)
        super().start(turn)
        self.guess, self._open = None, Draft(self._discard)
        self._guesses[self._open] = self._now
        return self._open

    def _discard(self, draft: Draft, reason: str) -> None:
        if draft is not self._open:
            raise Mistake("discarded_again")
        guess, now = self._guesses[draft], self._now
        changed = [f"{name}_changed" for name in now.revision if now.revision[name] != guess.revision[name]]
        if not (fault := self._fault_of(draft)):
            kind = "needless" if guess.words == now.words else "needless_form"
            details = {"guess": guess.words, "words": now.words}
            self._suspects.append((guess, Finding(kind, running_line(), details, self._out.now.ms)))
        elif reason not in (fault, *changed):
            self._find("wrong_reason", running_line(), reason=reason, right=fault, cause=fault)
        self.discard(reason, self._turn)
        self._open = None

    def _check_kept(self, kept: object) -> None:
        line = self._student.line_of("keep")
        if kept is self._open:
            return
        if kept is None:
            raise Mistake("lost_draft", line)
        if isinstance(kept, Draft):
            raise Mistake("kept_old_draft", line)
        raise Mistake("kept_no_draft", line, type=printable(type(kept).__name__))

    def _fault_of(self, draft: Draft) -> str | None:
        return self._fault_in(self._guesses[draft])

    def _fault_in(self, guess: Guess) -> str | None:
        return guess.fault(self._now.words, self._now.revision)

    def _find(self, kind: str, line: int | None, **details: Any) -> None:
        self.findings.append(Finding(kind, line, details, self._out.now.ms))

    @contextmanager
    def _attempt(self) -> Iterator[None]:
        """After a mistake, the conversation goes on without the student's code, and so without drafts."""
        start = self._student.printed.tell()
        try:
            yield
        except Mistake as mistake:
            started = hasattr(self, "_turn")
            self.findings.append(replace(mistake.finding, t_ms=self._out.now.ms if started else None))
            self._stopped = True
            if self.draft:
                self.discard("failed", self._turn)
        lines = self._student.printed.getvalue()[start:].splitlines()
        self.printed += [(self._out.now.ms, printable(line)) for line in lines]


def _is_paused(turn: Turn) -> bool:
    return all(stretch.end_ms is not None for stretch in turn.stretches)
