from django.urls import path

from specdemo.lessons import views

app_name = "lessons"
urlpatterns = [
    path("", views.index, name="index"),
    path("<str:name>/", views.page, name="page"),
    path("<str:name>/run/", views.run, name="run"),
    path("<str:name>/plot/", views.plot, name="plot"),
    path("<str:name>/try/", views.try_live, name="try"),
]
