import io

import segno
from channels.db import database_sync_to_async
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from specdemo.access.visitors import visitor_of
from specdemo.classroom import store
from specdemo.classroom.address import origin_for_audience
from specdemo.classroom.broadcast import watchers_of
from specdemo.classroom.channel import process_channel
from specdemo.classroom.models import Link
from specdemo.classroom.relay import REVOCATION
from specdemo.classroom.voters import remember_voter


@require_safe
@never_cache
async def sharing(request: HttpRequest) -> HttpResponse:
    return _panel(request, await Link.objects.filter(visitor=visitor_of(request)).afirst())


@require_POST
async def share(request: HttpRequest) -> HttpResponse:
    link, _ = await Link.objects.aupdate_or_create({"ends_with_poll": False}, visitor=visitor_of(request))
    return _panel(request, link)


@require_POST
async def revoke(request: HttpRequest) -> HttpResponse:
    await Link.objects.filter(visitor=visitor_of(request)).adelete()
    await process_channel.send_to_group(watchers_of(visitor_of(request)), REVOCATION)
    return _panel(request, None)


@require_safe
@never_cache
async def watch(request: HttpRequest, token: str) -> HttpResponse:
    known = await Link.objects.filter(token=token).aexists()
    response = render(request, "classroom/watch.html", {"known": known}, status=200 if known else 404)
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


@require_POST
def start_poll(request: HttpRequest) -> HttpResponse:
    return _panel(request, store.start(visitor_of(request)), "classroom/invitation.html")


@require_POST
async def end_poll(request: HttpRequest) -> HttpResponse:
    if await database_sync_to_async(store.end)(visitor_of(request)):
        await process_channel.send_to_group(watchers_of(visitor_of(request)), REVOCATION)
    return HttpResponse(status=204)


@require_POST
def show_talk(request: HttpRequest) -> HttpResponse:
    """The teacher is on the Talk page, so the phones should show the live timeline."""
    store.show_talk(visitor_of(request))
    return HttpResponse(status=204)


def _address(request: HttpRequest, link: Link) -> str:
    return origin_for_audience(request)[0] + reverse("classroom:watch", args=[link.token])


def _panel(request: HttpRequest, link: Link | None, template: str = "classroom/sharing.html") -> HttpResponse:
    address, reachable = link and _address(request, link), origin_for_audience(request)[1]
    return render(request, template, {"link": link, "address": address, "reachable": reachable})
