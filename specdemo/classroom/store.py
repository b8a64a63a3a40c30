"""The rules of a poll. Its state is in the database, so all processes agree and a restart loses nothing."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import parse_qsl

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agent.errors import AgentError
from specdemo.classroom.models import Link, Poll, Presentation
from specdemo.classroom.voters import pseudonym

KEPT_FOR = timedelta(hours=12)  # after the teacher's last move, so that the next class starts with no votes
MOST_VOTES = 5000


@dataclass(frozen=True)
class Snapshot:
    presentation: Presentation | None = None
    poll: Poll | None = None
    revoked: bool = False


def start(visitor: str) -> Link:
    """Starting twice changes nothing."""
    Presentation.objects.filter(changed__lt=_oldest_kept()).delete()
    link, _created = Link.objects.get_or_create(visitor=visitor, defaults={"ends_with_poll": True})
    Presentation.objects.get_or_create(link=link)
    return link


def end(visitor: str) -> bool:
    """Says whether the link was deleted too."""
    Presentation.objects.filter(link__visitor=visitor).delete()
    deleted, _kinds = Link.objects.filter(visitor=visitor, ends_with_poll=True).delete()
    return bool(deleted)


def show_talk(visitor: str) -> None:
    if (presentations := Presentation.objects.filter(link__visitor=visitor)).exists():
        presentations.update(lesson="", query="", at_ms=0)


@transaction.atomic
def show(visitor: str, lesson: str, query: str, at_ms: int, choices: int, right: int | None) -> None:
    """The first slide asks the lesson's question, and any other slide closes the voting."""
    current = Presentation.objects.filter(link__visitor=visitor, changed__gte=_oldest_kept())
    if not (presentation := current.select_for_update(of=["self"]).first()):
        return
    presentation.lesson, presentation.query, presentation.at_ms = lesson, query, at_ms
    presentation.save()

    slide = dict(parse_qsl(query)).get("slide", "predict")
    polls = Poll.objects.filter(presentation=presentation, lesson=lesson)
    polls.exclude(choices=choices).delete()  # the lesson's file has been edited
    poll, _created = polls.select_for_update().get_or_create(
        presentation=presentation, lesson=lesson, choices=choices
    )
    if slide == "predict" and not poll.votes:
        poll.state = Poll.State.OPEN if poll.state == Poll.State.CLOSED else poll.state
    elif slide != "predict" and poll.state == Poll.State.OPEN:
        poll.state = Poll.State.CLOSED
    poll.right = right if slide == "result" else None
    poll.save(update_fields=["state", "right"])


def reveal(visitor: str, poll: str) -> None:
    _teachers_poll(visitor, poll).update(state=Poll.State.REVEALED)


def reopen(visitor: str, poll: str) -> None:
    """The votes stay, and are hidden again if they were revealed."""
    _teachers_poll(visitor, poll).update(state=Poll.State.OPEN)


@transaction.atomic
def ask_again(visitor: str, poll: str) -> None:
    if old := _teachers_poll(visitor, poll).select_for_update(of=["self"]).first():
        old.delete()
        Poll.objects.create(presentation=old.presentation, lesson=old.lesson, choices=old.choices)


@transaction.atomic
def vote(token: str, voter: str, poll: str, choice: int) -> None:
    """A vote that comes too late is no error. The phone's next frame shows that it was not counted."""
    still_open = Poll.objects.filter(key=poll, presentation__link__token=token, state=Poll.State.OPEN)
    if not (found := still_open.select_for_update(of=["self"]).first()):
        return
    if choice >= found.choices:
        raise AgentError("This question has only %(count)s choices.", count=found.choices)
    votes = found.votes | {pseudonym(voter, found.key): choice}
    if len(votes) > MOST_VOTES:
        raise AgentError("A poll takes %(count)s votes at most.", count=MOST_VOTES)
    found.votes = dict(sorted(votes.items()))  # or their order would tell who voted when
    found.save(update_fields=["votes"])


def snapshot(token: str) -> Snapshot:
    if not (link := Link.objects.filter(token=token).select_related("presentation").first()):
        return Snapshot(revoked=True)
    presentation = getattr(link, "presentation", None)
    if not presentation or presentation.changed < _oldest_kept():
        return Snapshot()
    poll = Poll.objects.filter(presentation=presentation, lesson=presentation.lesson).first()
    return Snapshot(presentation, poll)


def _teachers_poll(visitor: str, key: str) -> QuerySet[Poll]:
    return Poll.objects.filter(key=key, presentation__link__visitor=visitor)


def _oldest_kept() -> datetime:
    return timezone.now() - KEPT_FOR
