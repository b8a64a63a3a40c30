"""Documents in the database. Those with the visitor SHARED are the server's own collection."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from uuid import UUID

import numpy as np
from django.db import transaction
from django.db.models import F, Sum

from agent.documents.files import read_folder
from agent.documents.passages import Passage
from agent.environment import environment
from agent.errors import AgentError
from specdemo.documents import guide
from specdemo.models import Document, StoredPassage
from specdemo.storage.database import PASSAGE_BYTES, check_room, exclusively
from specdemo.storage.failures import explaining_storage_failures

if TYPE_CHECKING:
    from agent.documents.index import Index

SHARED = ""
MOST_DOCUMENTS = 200  # of one visitor
MOST_PASSAGES = 50_000

logger = logging.getLogger(__name__)
_reading_folder = threading.Lock()


def keep(visitor: str, passages: Sequence[Passage]) -> str:
    """Stores a document, unless it is there already, and returns its name.

    If the name is taken, a visitor's document gets a number. The server's own replaces the old one.
    """
    name, digest = passages[0].source, hashlib.sha256(repr(passages).encode()).hexdigest()
    with explaining_storage_failures(), exclusively("storing"), transaction.atomic():
        own = Document.objects.filter(visitor=visitor)
        if same := own.filter(digest=digest).first():
            return same.name
        if visitor == SHARED:
            own.filter(name=name).delete()
        total = len(passages) + own.aggregate(all=Sum("total", default=0))["all"]
        if visitor != SHARED and (own.count() >= MOST_DOCUMENTS or total > MOST_PASSAGES):
            raise AgentError(
                "%(name)s: one browser can keep %(documents)s documents and %(passages)s passages. "
                "Remove some first.",
                name=name,
                documents=MOST_DOCUMENTS,
                passages=f"{MOST_PASSAGES:,}",
            )
        if visitor != SHARED:
            check_room(visitor, len(passages) * PASSAGE_BYTES)
        name = _free_name(name, set(own.values_list("name", flat=True)))
        document = Document.objects.create(visitor=visitor, name=name, digest=digest, total=len(passages))
        StoredPassage.objects.bulk_create(
            StoredPassage(document=document, title=passage.title, text=passage.text) for passage in passages
        )
    return name


def _free_name(name: str, taken: set[str]) -> str:
    file = PurePosixPath(name)
    numbered = (f"{file.stem} ({number}){file.suffix}" for number in range(2, len(taken) + 2))
    return next(each for each in (name, *numbered) if each not in taken)


def collection_of(visitor: str) -> list[Document]:
    """A visitor's own documents take the place of the server's."""
    if visitor != SHARED and (own := list(Document.objects.filter(visitor=visitor))):
        return own
    with _reading_folder:
        _import_folder(shared_folder())
    return list(Document.objects.filter(visitor=SHARED))


def shared_folder() -> Path:
    return environment().documents or guide.FOLDER


def is_guide(documents: Sequence[Document]) -> bool:
    return bool(documents) and documents[0].visitor == SHARED and shared_folder() == guide.FOLDER


@cache
def _import_folder(folder: Path) -> None:
    names = []
    for passages in read_folder(folder, logger.warning):
        keep(SHARED, passages)
        names.append(passages[0].source)
    Document.objects.filter(visitor=SHARED).exclude(name__in=names).delete()


def waiting_passages(count: int) -> list[StoredPassage]:
    """Passages to embed next, from the document with the fewest left, so that a short one finishes first."""
    unfinished = Document.objects.filter(indexed__lt=F("total"))
    document = unfinished.order_by(F("total") - F("indexed")).first()
    if document is None:
        return []
    waiting = StoredPassage.objects.filter(document=document, vector=None)
    return list(waiting.select_related("document")[:count])


def keep_vectors(passages: Sequence[StoredPassage], vectors: Sequence[bytes]) -> None:
    with transaction.atomic():
        done = sum(
            StoredPassage.objects.filter(pk=passage.pk, vector=None).update(vector=vector)
            for passage, vector in zip(passages, vectors, strict=True)
        )
        Document.objects.filter(pk=passages[0].document.pk).update(indexed=F("indexed") + done)


@lru_cache(maxsize=8)
def index_of(documents: tuple[UUID, ...]) -> "Index":
    """A document never changes, so neither does the index of finished ones."""
    from agent.documents.index import Index

    rows = list(StoredPassage.objects.filter(document__in=documents).select_related("document"))
    vectors = [np.frombuffer(row.vector or b"", "<f2").astype(np.float32) for row in rows]
    return Index([row.passage for row in rows], vectors)
