from django.urls import path

from specdemo.recordings import downloads, uploads, views

app_name = "recordings"
urlpatterns = [
    path("", views.index, name="index"),
    path("save/", uploads.save, name="save"),
    path("import/", uploads.import_file, name="import"),
    path("<uuid:key>/", views.replay, name="replay"),
    path("<uuid:key>/rename/", views.rename, name="rename"),
    path("<uuid:key>/delete/", views.delete, name="delete"),
    path("<uuid:key>/events.json", downloads.events, name="events"),
    path("<uuid:key>/sound.ogg", downloads.sound, name="sound"),
    path("<uuid:key>/export/", downloads.export, name="export"),
    path("<uuid:key>/turns.csv", downloads.turns, name="turns"),
]
