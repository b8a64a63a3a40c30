from django.urls import path

from specdemo.compare import views

app_name = "compare"
urlpatterns = [
    path("", views.page, name="page"),
    path("models/", views.models, name="models"),
]
