import secrets

from django.db import models


def new_token() -> str:
    return secrets.token_urlsafe(16)


class Link(models.Model):
    """Whoever has the token may watch this visitor. Deleting the row revokes it."""

    visitor = models.CharField(max_length=32, unique=True)
    token = models.CharField(max_length=32, unique=True, default=new_token)


def token_of(visitor: str) -> str | None:
    return Link.objects.filter(visitor=visitor).values_list("token", flat=True).first()
