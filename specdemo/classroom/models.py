import secrets

from django.db import models


def new_token() -> str:
    return secrets.token_urlsafe(16)


class Link(models.Model):
    """Whoever has the token may watch this visitor. Deleting the row revokes it."""

    visitor = models.CharField(max_length=32, unique=True)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    ends_with_poll = models.BooleanField(default=False)  # a poll made it, and nobody asked to share Talk

    class Meta:
        db_table = "watch_link"


class Presentation(models.Model):
    """What a link's phones should show. It exists while the teacher has the class poll on."""

    link = models.OneToOneField(Link, models.CASCADE, primary_key=True)
    lesson = models.TextField(blank=True)  # empty while the teacher is on Talk
    query = models.TextField(blank=True)  # of the lesson's address: the slide, sliders and broken safeguard
    at_ms = models.PositiveIntegerField(default=0)  # the moment of a run
    changed = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "poll_presentation"


class Poll(models.Model):
    """One asking of a lesson's question. Asking again makes a new one, with a new key."""

    class State(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"
        REVEALED = "revealed"

    key = models.CharField(max_length=32, primary_key=True, default=new_token)
    presentation = models.ForeignKey(Presentation, models.CASCADE)
    lesson = models.TextField()
    choices = models.PositiveSmallIntegerField()
    right = models.PositiveSmallIntegerField(null=True)  # known only while the teacher shows the result
    state = models.CharField(max_length=8, choices=State.choices, default=State.OPEN)
    votes = models.JSONField(default=dict)  # from `voters.pseudonym` to a choice

    class Meta:
        db_table = "poll_poll"
        constraints = [models.UniqueConstraint(fields=["presentation", "lesson"], name="one_poll_a_lesson")]


def token_of(visitor: str) -> str | None:
    return Link.objects.filter(visitor=visitor).values_list("token", flat=True).first()


def visitor_with(token: str) -> str | None:
    return Link.objects.filter(token=token).values_list("visitor", flat=True).first()
