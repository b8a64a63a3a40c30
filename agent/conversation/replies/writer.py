"""The text of one reply: its requests to the language model, and the calls that they propose."""

from agent.conversation import events, log
from agent.conversation.commands import Cancel, Earlier, Generate, Hold, Promote
from agent.conversation.outbox import Outbox
from agent.errors import Phrase
from agent.text.chat import Message
from agent.text.words import has_words

TOKEN_DEADLINE_MS = 20_000  # for the first token, and for each one after it


class Writer:
    def __init__(self, out: Outbox, reply: int) -> None:
        self.text = ""
        self.calls: dict[int, events.CallProposed] = {}  # proposed and not yet run
        self.request: int | None = None  # while one is running
        self.failure: str | None = None
        self.messages: tuple[Message, ...] = ()  # of the last request
        self.requests: list[int] = []
        self._out = out
        self._reply = reply
        self._hidden = self._held = False
        self._start = 0  # where the last request's text starts
        self._deadline_ms = 0
        self._silent_since_ms = 0  # which a second try does not move

    @property
    def has_proposed(self) -> bool:
        """True when a request has ended with calls."""
        return bool(self.calls) and not self.request

    def ask(
        self,
        messages: tuple[Message, ...],
        *,
        hidden: bool = False,
        predicted: bool = False,
        ahead: bool = False,
        earlier: Earlier | None = None,
    ) -> None:
        if not self.failure:
            self._silent_since_ms = self._out.now.ms
        self.request, self.failure, self._hidden = self._out.new_id(), None, hidden
        self.messages, self._start = messages, len(self.text)
        self.requests.append(self.request)
        self._deadline_ms = self._out.now.ms + TOKEN_DEADLINE_MS
        repairs = earlier.request if earlier else None
        self._out.log(
            log.LlmRequested(request=self.request, reply=self._reply, hidden=hidden, repairs=repairs)
        )
        self._out.send(Generate(self.request, messages, hidden, predicted, ahead, earlier))

    def ask_again(self, messages: tuple[Message, ...]) -> None:
        self.text = self.text[: self._start]
        self.ask(messages)

    def take_back(self, start: int) -> None:
        self.stop()
        self.text, self.failure = self.text[:start], None

    def hold(self) -> None:
        if self.request and not self._held:
            self._held = True
            self._out.send(Hold(self.request))

    def promote(self, *, hidden: bool) -> None:
        if self._held:
            self._deadline_ms = self._out.now.ms + TOKEN_DEADLINE_MS
        self._hidden, self._held = hidden, False
        if self.request:
            self._out.send(Promote(self.request, hidden))

    def receive(self, event: events.Result) -> None:
        if event.request != self.request:
            return
        self._silent_since_ms = self._out.now.ms
        self._deadline_ms = self._out.now.ms + TOKEN_DEADLINE_MS
        match event:
            case events.Token():
                self._append(event.text)
                self._out.log(log.LlmToken(request=event.request, text=event.text))
            case events.CallProposed(call=call):
                call_id = self._out.new_id()
                self.calls[call_id] = event
                self._out.log(
                    log.ToolProposed(
                        call=call_id,
                        reply=self._reply,
                        held=self._hidden,
                        name=call.name,
                        arguments=call.arguments,
                        mark="read" if event.read_only else "expected" if event.expects else None,
                    )
                )
            case events.RequestFinished() if self.calls or has_words(self.text[self._start :]):
                self._end_request(event.request, "finished")
            case events.RequestFinished():
                self.fail(Phrase("The language model gave an empty reply."))
            case events.RequestFailed():
                self.fail(event.message)

    def check_deadline(self) -> None:
        if self.request and not self._held and self._out.now.reached(self._deadline_ms):
            silent_s = (self._out.now.ms - self._silent_since_ms) // 1000
            self.fail(Phrase("The language model sent nothing for %(seconds)s s.", seconds=silent_s))

    def fail(self, message: str) -> None:
        self.failure = message
        self.stop("failed")

    def stop(self, outcome: log.RequestOutcome = "cancelled") -> None:
        if self.request:
            self._out.send(Cancel(self.request))
            self._end_request(self.request, outcome)
        for call_id in self.calls:
            self._out.log(log.ToolDiscarded(call=call_id))
        self.calls = {}

    def _append(self, token: str) -> None:
        if len(self.text) == self._start:
            # A space keeps what follows a tool's result apart from what was said before the call.
            token = (" " if self.text and token.strip() else "") + token.lstrip()
        self.text += token

    def _end_request(self, request: int, outcome: log.RequestOutcome) -> None:
        self._out.log(log.LlmEnded(request=request, outcome=outcome))
        self.request = None
