from django.urls import path

from specdemo.watch import views

app_name = "watch"
urlpatterns = [
    path("", views.sharing, name="sharing"),
    path("share/", views.share, name="share"),
    path("revoke/", views.revoke, name="revoke"),
    path("<slug:token>/", views.page, name="page"),
    path("<slug:token>/qr.svg", views.qr_code, name="qr_code"),
]
