import os

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import WebsocketDenier
from channels.sessions import CookieMiddleware
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "specdemo.settings")
pages = get_asgi_application()  # sets Django up, which the imports below need

from specdemo.access.origin import same_origin_only  # noqa: E402
from specdemo.classroom.consumers import PhoneConsumer, TeacherConsumer, WatchConsumer  # noqa: E402
from specdemo.compare.consumers import CompareConsumer  # noqa: E402
from specdemo.serving.static import with_assets  # noqa: E402
from specdemo.serving.storage_responses import refusing_unstored_bodies  # noqa: E402
from specdemo.talk.consumers import TalkConsumer  # noqa: E402

sockets = URLRouter(
    [
        path("ws/talk/", TalkConsumer.as_asgi()),
        path("ws/watch/<slug:token>/", WatchConsumer.as_asgi()),
        path("ws/poll/", TeacherConsumer.as_asgi()),
        path("ws/poll/<slug:token>/", PhoneConsumer.as_asgi()),
        path("ws/compare/", CompareConsumer.as_asgi()),
        re_path("", WebsocketDenier.as_asgi()),
    ]
)
application = ProtocolTypeRouter(
    {
        "http": with_assets(refusing_unstored_bodies(pages)),
        "websocket": same_origin_only(CookieMiddleware(sockets)),
    }
)
