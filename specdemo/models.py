from django.db import models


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
