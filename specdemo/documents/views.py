"""The documents panel of the Talk page."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from agent.errors import AgentError
from specdemo.access.capacity import queued
from specdemo.access.visitors import visitor_of
from specdemo.documents import guide, store
from specdemo.documents.indexer import indexer
from specdemo.documents.reading import read_upload
from specdemo.models import Document
from specdemo.serving.engines import engine_pool
from specdemo.serving.errors import translated


@require_safe
@never_cache
def listing(request: HttpRequest) -> HttpResponse:
    return render(request, "documents/list.html", _collection(request))


@require_POST
@queued("uploads")
def upload(request: HttpRequest) -> HttpResponse:
    """A refused file does not stop the others. New names and unreadable text are reported too."""
    refusals: list[str] = []
    for file in () if engine_pool.lessons_only else request.FILES.getlist("files"):
        try:
            passages, holes = read_upload(file.name or "", file)
            if (name := store.keep(visitor_of(request), passages)) != passages[0].source:
                refusals.append(
                    _("You already had a different %(name)s, so this one is kept as %(new)s.")
                    % {"name": passages[0].source, "new": name}
                )
            refusals += map(translated, holes)
        except AgentError as error:
            refusals.append(translated(error))
    return _changed(request, refusals)


@require_POST
def remove(request: HttpRequest, key: UUID) -> HttpResponse:
    Document.objects.filter(visitor=visitor_of(request), pk=key).delete()
    return _changed(request, [])


def _changed(request: HttpRequest, refusals: Sequence[str]) -> HttpResponse:
    return render(request, "documents/changed.html", {**_collection(request), "refusals": refusals})


def _collection(request: HttpRequest) -> dict[str, Any]:
    try:
        documents = [] if engine_pool.lessons_only else store.collection_of(visitor_of(request))
    except AgentError as error:
        return {"failure": translated(error)}
    total, indexed = (sum(getattr(d, count) for d in documents) for count in ("total", "indexed"))
    failure = indexer.wake() if indexed < total else None
    return {
        "documents": documents,
        "own": any(document.visitor != store.SHARED for document in documents),
        "suggested": guide.SUGGESTED if store.is_guide(documents) else None,
        "total": total,
        "indexed": indexed,
        "failure": failure and translated(failure),
    }
