"""Who is in this process at the moment, and how many more fit."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _

from specdemo.access.refusals import Closing, Refusal

HEAVY_AT_ONCE, HEAVY_WAITING = 2, 250
View = Callable[..., HttpResponse]

in_use: Counter[str] = Counter()
_counting = threading.Lock()


@contextmanager
def reserve(kind: str, seats: int, when_full: str) -> Iterator[None]:
    with _counting:
        if in_use[kind] >= seats:
            raise Refusal(Closing.FULL, when_full)
        in_use[kind] += 1
    try:
        yield
    finally:
        with _counting:
            in_use[kind] -= 1


def queued(kind: str) -> Callable[[View], View]:
    """For views that compute for long or unpack much. Many at once would starve the conversations."""
    at_work = threading.Semaphore(HEAVY_AT_ONCE)

    def decorate(view: View) -> View:
        @wraps(view)
        def after_the_others(*args: Any, **named: Any) -> HttpResponse:
            try:
                with reserve(kind, HEAVY_WAITING, _("The server is busy. Try again in a moment.")), at_work:
                    return view(*args, **named)
            except Refusal as refusal:
                return HttpResponse(str(refusal), status=503, content_type="text/plain; charset=utf-8")

        return after_the_others

    return decorate


queued_upload = queued("uploads")
