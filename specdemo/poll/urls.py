from django.urls import path

from specdemo.poll import views

app_name = "poll"
urlpatterns = [
    path("start/", views.start, name="start"),
    path("end/", views.end, name="end"),
    path("talk/", views.talk, name="talk"),
]
