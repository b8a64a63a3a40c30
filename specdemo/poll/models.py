from django.db import models

from specdemo.watch.models import Link, new_token


class Presentation(models.Model):
    """What a link's phones should show. It exists while the teacher has the class poll on."""

    link = models.OneToOneField(Link, models.CASCADE, primary_key=True)
    lesson = models.TextField(blank=True)  # empty while the teacher is on Talk
    query = models.TextField(blank=True)  # of the lesson's address: the slide, sliders and broken safeguard
    at_ms = models.PositiveIntegerField(default=0)  # the moment of a run
    changed = models.DateTimeField(auto_now=True)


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
        constraints = [models.UniqueConstraint(fields=["presentation", "lesson"], name="one_poll_a_lesson")]
