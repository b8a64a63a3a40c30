from django.urls import include, path
from django.views.i18n import JavaScriptCatalog

from specdemo.access import login
from specdemo.lessons.ballot import ballot
from specdemo.serving import status, storage_responses
from specdemo.talk import engine_status, language

handler500 = storage_responses.server_error
urlpatterns = [
    path("", include("specdemo.talk.urls")),
    path("lessons/", include("specdemo.lessons.urls")),
    path("lessons/<str:name>/ballot/", ballot, name="ballot"),
    path("compare/", include("specdemo.compare.urls")),
    path("documents/", include("specdemo.documents.urls")),
    path("recordings/", include("specdemo.recordings.urls")),
    path("", include("specdemo.classroom.urls")),
    path("healthz", engine_status.health, name="health"),
    path("statusz", status.figures, name="status"),
    path("passcode/", login.page, name="passcode"),
    path("language/", language.switch, name="language"),
    path("catalogue.js", JavaScriptCatalog.as_view(packages=["specdemo"]), name="catalogue"),
]
