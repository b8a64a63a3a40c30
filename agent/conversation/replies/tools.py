"""A call runs once, and only for a confirmed turn."""

from agent.conversation import log
from agent.conversation.commands import RunTool
from agent.conversation.events import ToolFinished
from agent.conversation.history import History, ToolRun
from agent.conversation.outbox import Outbox
from agent.text.chat import Message, ToolCall

TOOL_DEADLINE_MS = 10_000


class Tools:
    def __init__(self, out: Outbox, history: History) -> None:
        self._out = out
        self._history = history
        self._shareable: list[ToolRun] = []

    def run(self, call_id: int, call: ToolCall) -> ToolRun:
        """Start `call`, unless an equal one is running or has an outcome that the user has not heard."""
        self._shareable = [run for run in self._shareable if run.running or not run.outcome_heard]
        run = next((run for run in self._shareable if run.call == call), None)
        if run:
            self._out.log(log.ToolShared(call=call_id, run=run.id))
        else:
            run = ToolRun(call_id, call, self._out.now.ms + TOOL_DEADLINE_MS)
            # This call may undo a finished one: after book and cancel, booking again is a new act.
            self._shareable = [*(other for other in self._shareable if other.running), run]
            self._out.log(log.ToolStarted(call=call_id, name=call.name, arguments=call.arguments))
            self._out.send(RunTool(run.id, call))
        self._history.add(run, call)
        return run

    def finish(self, event: ToolFinished) -> None:
        for run in self._shareable:
            if run.id == event.run and run.running:
                # After a missed deadline, what the user was told no longer holds.
                run.running = run.outcome_heard = False
                self._set_result(run, event.text, event.failed, event.row)

    def check_deadlines(self) -> None:
        for run in self._shareable:
            if run.result is None and self._out.now.reached(run.deadline_ms):
                self._set_result(run, f"The tool did not finish within {TOOL_DEADLINE_MS // 1000} s.", True)

    def _set_result(self, run: ToolRun, text: str, failed: bool, row: int | None = None) -> None:
        self._history.set_result(run, Message("tool", text, failed=failed, row=row))
        self._out.log(log.ToolFinished(call=run.id, text=text, failed=failed, row=row))
