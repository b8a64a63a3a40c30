"""Counts this process's open connections and heavy requests against their limits."""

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
def reserve(kind: str, limit: int, when_full: str) -> Iterator[None]:
    """Counts one more of `kind` during the block, or refuses with the message `when_full`."""
    with _counting:
        if in_use[kind] >= limit:
            raise Refusal(Closing.FULL, when_full)
        in_use[kind] += 1
    try:
        yield
    finally:
        with _counting:
            in_use[kind] -= 1


def queued(kind: str) -> Callable[[View], View]:
    """Runs only a few heavy views at once, because many would slow the conversations down.

    Each call makes a queue of its own. Queues of one `kind` share only the limit on how many may wait.
    """
    running = threading.Semaphore(HEAVY_AT_ONCE)

    def decorate(view: View) -> View:
        @wraps(view)
        def queued_view(*args: Any, **named: Any) -> HttpResponse:
            try:
                with reserve(kind, HEAVY_WAITING, _("The server is busy. Try again in a moment.")), running:
                    return view(*args, **named)
            except Refusal as refusal:
                return HttpResponse(str(refusal), status=503, content_type="text/plain; charset=utf-8")

        return queued_view

    return decorate
