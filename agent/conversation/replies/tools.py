"""An act runs once, and only for a confirmed turn. A read may run for a draft, outside the history."""

from agent.conversation import log
from agent.conversation.commands import Cancel, RunTool
from agent.conversation.events import ToolFinished
from agent.conversation.history import History, ToolRun
from agent.conversation.outbox import Outbox
from agent.text.chat import Message, ToolCall

TOOL_DEADLINE_MS = 10_000


class Reads:
    """All that a draft gets of the tools."""

    def __init__(self, out: Outbox) -> None:
        self.runs: dict[int, ToolRun] = {}
        self._out = out

    def start(self, call_id: int, call: ToolCall) -> ToolRun:
        self.runs[call_id] = _start(self._out, call_id, call, hidden=True)
        return self.runs[call_id]

    def discard(self, call_id: int) -> None:
        if self.runs.pop(call_id, None):
            self._out.send(Cancel(call_id))


class Tools:
    def __init__(self, out: Outbox, history: History) -> None:
        self.reads = Reads(out)
        self._out = out
        self._history = history
        self._shareable: list[ToolRun] = []

    def run(self, call_id: int, call: ToolCall) -> ToolRun:
        """Start `call`, unless an equal one is running or has an outcome that the user has not heard."""
        self._shareable = [run for run in self._shareable if run.running or not run.outcome_heard]
        if run := next((run for run in self._shareable if run.call == call), None):
            self._out.log(log.ToolShared(call=call_id, run=run.id))
            self._history.add(run, call)
            return run
        return self._enter(_start(self._out, call_id, call))

    def keep(self, read: ToolRun) -> ToolRun:
        del self.reads.runs[read.id]
        self._out.log(log.ToolKept(call=read.id))
        return self._enter(read)

    def finish(self, event: ToolFinished) -> None:
        for run in (*self._shareable, *self.reads.runs.values()):
            if run.id == event.run and run.running:
                # After a missed deadline, what the user was told no longer holds.
                run.running = run.outcome_heard = False
                self._set_result(run, Message("tool", event.text, failed=event.failed, row=event.row))

    def check_deadlines(self) -> None:
        for run in (*self._shareable, *self.reads.runs.values()):
            if run.result is None and self._out.now.reached(run.deadline_ms):
                text = f"The tool did not finish within {TOOL_DEADLINE_MS // 1000} s."
                self._set_result(run, Message("tool", text, failed=True))

    def _enter(self, run: ToolRun) -> ToolRun:
        # This call may undo a finished one: after book and cancel, booking again is a new act.
        self._shareable = [*(other for other in self._shareable if other.running), run]
        self._history.add(run, run.call)
        return run

    def _set_result(self, run: ToolRun, result: Message) -> None:
        if run.id in self.reads.runs:
            run.result = result
        else:
            self._history.set_result(run, result)
        self._out.log(log.ToolFinished(call=run.id, text=result.text, failed=result.failed, row=result.row))


def _start(out: Outbox, call_id: int, call: ToolCall, *, hidden: bool = False) -> ToolRun:
    out.log(log.ToolStarted(call=call_id, name=call.name, arguments=call.arguments, hidden=hidden or None))
    out.send(RunTool(call_id, call, hidden))
    return ToolRun(call_id, call, out.now.ms + TOOL_DEADLINE_MS)
