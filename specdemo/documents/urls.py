from django.urls import path

from specdemo.documents import views

app_name = "documents"
urlpatterns = [
    path("", views.listing, name="list"),
    path("upload/", views.upload, name="upload"),
    path("<uuid:key>/remove/", views.remove, name="remove"),
]
