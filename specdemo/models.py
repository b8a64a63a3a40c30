import uuid

from django.db import models
from django.urls import reverse

from agent.documents.passages import Passage


class Row(models.Model):
    """A booking, an order, or whatever else a persona's tool records."""

    visitor = models.CharField(max_length=32, db_index=True)
    kind = models.CharField(max_length=40)
    details = models.JSONField()
    cancelled = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    @property
    def number(self) -> int:
        return int(self.pk)


class Sentences(models.Model):
    """What one browser's user has said while prediction was on."""

    visitor = models.CharField(max_length=32, primary_key=True)
    # Pairs of a sentence and how often it was said. PostgreSQL would not keep the order of an object's keys.
    counts = models.JSONField(default=list)
    changed = models.DateTimeField(auto_now=True)
    cleared = models.DateTimeField(null=True)


class PastedPersona(models.Model):
    """The TOML that one browser's user pasted on the Talk page."""

    visitor = models.CharField(max_length=32, primary_key=True)
    text = models.TextField()
    changed = models.DateTimeField(auto_now=True)


class Recording(models.Model):
    """A conversation that someone chose to keep. Only the browser that saved or imported it can reach it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    visitor = models.CharField(max_length=32, db_index=True)
    name = models.CharField(max_length=100)
    recorded = models.DateTimeField()
    created = models.DateTimeField(auto_now_add=True)
    # What the list shows, so that it reads no log.
    duration_ms = models.PositiveIntegerField()
    turns = models.PositiveIntegerField()
    simulated = models.BooleanField()
    has_sound = models.BooleanField()

    log = models.BinaryField()  # JSON, as it is sent to the page
    sound = models.BinaryField()

    class Meta:
        ordering = ["-created"]

    def get_absolute_url(self) -> str:
        return reverse("recordings:replay", args=[self.pk])

    @property
    def duration(self) -> str:
        minutes, seconds = divmod(round(self.duration_ms / 1000), 60)
        return f"{minutes}:{seconds:02}"


class Document(models.Model):
    """The text of a file. The file itself is not kept."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    visitor = models.CharField(max_length=32, db_index=True, blank=True)
    name = models.TextField()
    digest = models.CharField(max_length=64)  # of its passages
    total = models.PositiveIntegerField()
    indexed = models.PositiveIntegerField(default=0)  # of its passages, those with a vector

    class Meta:
        ordering = ["name"]

    @property
    def finished(self) -> bool:
        return self.indexed >= self.total


class StoredPassage(models.Model):
    document = models.ForeignKey(Document, models.CASCADE)
    title = models.TextField(blank=True)
    text = models.TextField()
    vector = models.BinaryField(null=True)  # little-endian float16

    class Meta:
        ordering = ["id"]
        # Without it, finding the next ones to embed would take longer the more are done.
        indexes = [models.Index(fields=["document", "id"], condition=models.Q(vector=None), name="waiting")]

    @property
    def passage(self) -> Passage:
        return Passage(self.document.name, self.title, self.text)
