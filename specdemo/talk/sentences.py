"""The sentences that one visitor has said, kept in the database to predict their next ones."""

from django.utils import timezone

from agent.prediction.memory import with_sentence
from specdemo.models import Sentences
from specdemo.storage.database import exclusively, in_query_thread

MOST_VISITORS = 1000  # then the sentences that have gone unchanged longest are forgotten


def counts_of(visitor: str) -> dict[str, int]:
    """The sentence that was said longest ago comes first."""
    return dict(Sentences.objects.filter(visitor=visitor).values_list("counts", flat=True).first() or ())


def clear(visitor: str) -> None:
    with exclusively("sentences"):
        _store(visitor, counts=[], cleared=timezone.now())


class DatabaseMemory:
    def __init__(self, visitor: str) -> None:
        self._visitor = visitor
        self._said = timezone.now()

    def note_turn(self) -> None:
        """A sentence is remembered only after its reply. A Clear in between must cover it too."""
        self._said = timezone.now()

    def counts(self) -> dict[str, int]:
        return in_query_thread(lambda: counts_of(self._visitor))

    def remember(self, sentence: str) -> None:
        visitor, said = self._visitor, self._said

        def add() -> None:
            with exclusively("sentences"):
                if not Sentences.objects.filter(visitor=visitor, cleared__gt=said).exists():
                    _store(visitor, counts=list(with_sentence(counts_of(visitor), sentence).items()))

        in_query_thread(add)


def _store(visitor: str, **values: object) -> None:
    _, created = Sentences.objects.update_or_create(visitor=visitor, defaults=values)
    if created:
        oldest = Sentences.objects.order_by("-changed").values("pk")[MOST_VISITORS:]
        Sentences.objects.filter(pk__in=oldest).delete()
