"""The response to a request that failed because of the disk or the database."""

import io
import logging
import sys
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.utils.log import log_response
from django.views import defaults

from specdemo.storage.failures import for_operator, for_visitor, is_storage_failure

STATUS = 507  # Insufficient Storage
_TEXT = "text/plain; charset=utf-8"
logger = logging.getLogger(__name__)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's handler500. Unlike a middleware, it also sees the CSRF check fail to store an upload."""
    error = sys.exception()
    if error is None or not is_storage_failure(error):
        return defaults.server_error(request)
    if "text/html" in request.headers.get("Accept", ""):
        response = render(request, "storage_failure.html", {"problem": for_visitor(error)}, status=STATUS)
    else:
        response = HttpResponse(for_visitor(error), status=STATUS, content_type=_TEXT)
    log_response("%s", for_operator(error), response=response, request=request)  # in place of the traceback
    return response


def report_unstored_body(error: OSError, headers: Iterable[tuple[bytes, bytes]]) -> str:
    """Logs that a body did not fit in its temporary file. Returns the reason, in the visitor's language."""
    logger.error("%s", for_operator(error))
    request = ASGIRequest({"method": "POST", "path": "/", "headers": headers}, io.BytesIO())
    with translation.override(translation.get_language_from_request(request)):
        return for_visitor(error)


def refusing_unstored_bodies(pages: ASGIHandler) -> Callable[..., Awaitable[None]]:
    """Django copies a large body to a temporary file before any of its error handling begins."""

    async def application(scope: Any, receive: Any, send: Any) -> None:
        try:
            await pages(scope, receive, send)
        except OSError as error:
            if not is_storage_failure(error):
                raise
            reason = report_unstored_body(error, scope["headers"])
            await pages.send_response(HttpResponse(reason, status=STATUS, content_type=_TEXT), send)

    return application
