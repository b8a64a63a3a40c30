"""The predicted ending of the open turn. While there is one, the draft is made for it.

It lasts only while the user speaks. Once their words are known, the draft is checked against those.
"""

from agent.conversation import log
from agent.conversation.commands import Predict
from agent.conversation.events import Predicted
from agent.conversation.outbox import Outbox
from agent.conversation.settings import Settings
from agent.text.words import comparable


class Forecast:
    def __init__(self, out: Outbox, turn: int) -> None:
        self.prediction: Predicted | None = None
        self._out = out
        self._turn = turn
        self._words = ""  # that were last asked about

    def receive(self, event: Predicted, settings: Settings) -> None:
        if event.turn != self._turn:
            return
        if event.text and 100 * event.confidence >= settings.min_confidence:
            self.prediction = event
        elif self.prediction and not _starts_with(self.prediction.text, self._words):
            self.prediction = None

    def follow(self, unfinished_words: str, settings: Settings) -> None:
        """Give it no words once the user is silent and their transcript is final."""
        if not unfinished_words or settings.draft_on != "prediction" or settings.mode == "off":
            self.prediction, self._words = None, ""
        elif unfinished_words != self._words:
            self._words = unfinished_words
            self._out.send(Predict(self._turn, unfinished_words))

    def described(self) -> log.Prediction | None:
        if not (held := self.prediction):
            return None
        return log.Prediction(heard=self._words, confidence=round(held.confidence, 2), source=held.source)


def _starts_with(text: str, words: str) -> bool:
    return comparable(text)[: len(comparable(words))] == comparable(words)
