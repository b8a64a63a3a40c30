from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from specdemo.talk.forms import TalkForm


@require_POST
def switch(request: HttpRequest) -> HttpResponse:
    """Choosing the interface's language also chooses the spoken one."""
    response = set_language(request)
    spoken = request.POST.get("language", "").partition("-")[0]
    TalkForm.remembered(request, language=spoken).remember(response)
    return response
