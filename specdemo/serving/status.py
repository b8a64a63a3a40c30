"""This process's load, for the server's operator."""

import asyncio
import threading

import psutil
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from specdemo.access import capacity


@require_safe
@never_cache
async def figures(request: HttpRequest) -> JsonResponse:
    kinds = ("talkers", "local_talkers", "comparisons", "watchers", "uploads")
    in_use = {kind: capacity.in_use[kind] for kind in kinds}
    running = {"tasks": len(asyncio.all_tasks()), "threads": threading.active_count()}
    return JsonResponse(in_use | running | {"memory_mb": round(psutil.Process().memory_info().rss / 1e6, 1)})
