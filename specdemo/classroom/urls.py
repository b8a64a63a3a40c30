from django.urls import path

from specdemo.classroom import views

app_name = "classroom"
urlpatterns = [
    path("watch/", views.sharing, name="sharing"),
    path("watch/share/", views.share, name="share"),
    path("watch/revoke/", views.revoke, name="revoke"),
    path("watch/<slug:token>/", views.watch, name="watch"),
    path("watch/<slug:token>/qr.svg", views.qr_code, name="qr_code"),
    path("poll/start/", views.start_poll, name="start_poll"),
    path("poll/end/", views.end_poll, name="end_poll"),
    path("poll/talk/", views.show_talk, name="show_talk"),
]
