from django.urls import include, path
from django.views.i18n import JavaScriptCatalog

from specdemo.access import login
from specdemo.serving import language, status, storage_responses
from specdemo.talk import engine_status
from specdemo.talk import views as talk

handler500 = storage_responses.server_error
urlpatterns = [
    path("", talk.page, name="talk"),
    path("settings/", talk.check_settings, name="settings"),
    path("rows/", talk.rows, name="rows"),
    path("say/", talk.say, name="say"),
    path("models/", engine_status.progress, name="models"),
    path("models/retry/", engine_status.retry, name="retry"),
    path("models/download/", engine_status.download, name="download"),
    path("lessons/", include("specdemo.lessons.urls")),
    path("compare/", include("specdemo.compare.urls")),
    path("documents/", include("specdemo.documents.urls")),
    path("recordings/", include("specdemo.recordings.urls")),
    path("watch/", include("specdemo.watch.urls")),
    path("healthz", engine_status.health, name="health"),
    path("statusz", status.figures, name="status"),
    path("passcode/", login.page, name="passcode"),
    path("language/", language.switch, name="language"),
    path("catalogue.js", JavaScriptCatalog.as_view(packages=["specdemo"]), name="catalogue"),
]
