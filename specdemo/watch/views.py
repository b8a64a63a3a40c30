import io
from typing import Any

import segno
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from specdemo.poll.voters import remember_voter
from specdemo.visitors import visitor_of
from specdemo.watch.address import origin_for_audience
from specdemo.watch.broadcast import watchers_of
from specdemo.watch.channel import process_channel
from specdemo.watch.models import Link
from specdemo.watch.relay import REVOCATION


@require_safe
@never_cache
async def sharing(request: HttpRequest) -> HttpResponse:
    return _panel(request, await Link.objects.filter(visitor=visitor_of(request)).afirst())


@require_POST
async def share(request: HttpRequest) -> HttpResponse:
    link, _ = await Link.objects.aget_or_create(visitor=visitor_of(request))
    return _panel(request, link)


@require_POST
async def revoke(request: HttpRequest) -> HttpResponse:
    await Link.objects.filter(visitor=visitor_of(request)).adelete()
    await process_channel.send_to_group(watchers_of(visitor_of(request)), REVOCATION)
    return _panel(request, None)


@require_safe
@never_cache
async def page(request: HttpRequest, token: str) -> HttpResponse:
    known = await Link.objects.filter(token=token).aexists()
    response = render(request, "watch/page.html", {"known": known}, status=200 if known else 404)
    remember_voter(request, response)
    return response


@require_safe
@never_cache
async def qr_code(request: HttpRequest, token: str) -> HttpResponse:
    if not (link := await Link.objects.filter(token=token).afirst()):
        raise Http404
    picture = io.BytesIO()
    segno.make_qr(_address(request, link)).save(picture, kind="svg", light="white", omitsize=True)
    return HttpResponse(picture.getvalue(), content_type="image/svg+xml")


def _address(request: HttpRequest, link: Link) -> str:
    return origin_for_audience(request)[0] + reverse("watch:page", args=[link.token])


def link_context(request: HttpRequest, link: Link | None) -> dict[str, Any]:
    address = _address(request, link) if link else None
    return {"link": link, "address": address, "reachable": origin_for_audience(request)[1]}


def _panel(request: HttpRequest, link: Link | None) -> HttpResponse:
    return render(request, "watch/sharing.html", link_context(request, link))
