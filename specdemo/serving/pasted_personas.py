"""The persona that a visitor has pasted. No other browser can reach it."""

import hashlib
from functools import lru_cache

from agent.personas.persona import Persona
from agent.personas.toml_file import parse_persona
from specdemo.models import PastedPersona

MOST_VISITORS = 1000  # then the persona that was pasted longest ago is forgotten


def text_of(visitor: str) -> str:
    return PastedPersona.objects.filter(visitor=visitor).values_list("text", flat=True).first() or ""


def store(visitor: str, text: str) -> Persona:
    persona = persona_in(text)
    PastedPersona.objects.update_or_create(visitor=visitor, defaults={"text": text})
    oldest = PastedPersona.objects.order_by("-changed").values("pk")[MOST_VISITORS:]
    PastedPersona.objects.filter(pk__in=oldest).delete()
    return persona


def remove(visitor: str) -> None:
    PastedPersona.objects.filter(visitor=visitor).delete()


@lru_cache(maxsize=64)  # so that its examples are learnt only once
def persona_in(text: str) -> Persona:
    """Its name changes with its text, so that a page starts a new conversation after an edit."""
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return parse_persona(text, f"pasted-{digest[:8]}")
