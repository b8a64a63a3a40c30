from django.urls import path

from specdemo.talk import engine_status, pasting, views

urlpatterns = [
    path("", views.page, name="talk"),
    path("settings/", views.check_settings, name="settings"),
    path("rows/", views.rows, name="rows"),
    path("sentences/", views.sentences, name="sentences"),
    path("sentences/clear/", views.clear_sentences, name="clear-sentences"),
    path("persona/", pasting.paste, name="paste-persona"),
    path("persona/remove/", pasting.remove, name="remove-persona"),
    path("say/", views.say, name="say"),
    path("models/", engine_status.progress, name="models"),
    path("models/retry/", engine_status.retry, name="retry"),
    path("models/download/", engine_status.download, name="download"),
    path("models/offer/", engine_status.accept_offer, name="accept_offer"),
]
