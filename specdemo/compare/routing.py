from django.urls import path

from specdemo.compare.consumers import CompareConsumer

websocket_urlpatterns = [path("ws/compare/", CompareConsumer.as_asgi())]
