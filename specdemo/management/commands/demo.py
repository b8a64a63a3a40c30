import errno
import gc
import os
import socket
import threading
import time
import webbrowser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from agent.engines.selection import Selection, choose_hosted
from agent.errors import AgentError
from specdemo.documents.store import SHARED, collection_of, shared_folder
from specdemo.management.base import AgentCommand
from specdemo.serving import startup
from specdemo.serving.engines import engine_pool

EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(AgentCommand):
    help = "Serve the demo. The page opens at once, while the models download and load."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves the network, with a passcode")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-browser", action="store_true")
        parser.add_argument("--hosted", action="store_true", help="OpenAI and edge-tts; downloads no model")
        parser.add_argument("--docs", help="a folder for the librarian, in place of its built-in guide")
        parser.add_argument("--lessons-only", action="store_true", help="needs no model, key or microphone")

    def handle(self, *args: Any, **options: Any) -> None:
        from daphne.endpoints import build_endpoint_description_strings

        from specdemo.asgi import application
        from specdemo.serving.server import BoundedServer

        host, port = options["host"], options["port"]
        _check_address(host, port)
        if options["hosted"] and options["lessons_only"]:
            raise AgentError("--lessons-only uses no engine, so it cannot go with --hosted. Leave one out.")
        engine_pool.lessons_only = options["lessons_only"]
        if options["hosted"]:
            choose_hosted()
        if options["docs"]:
            os.environ["SPECDEMO_DOCUMENTS"] = options["docs"]
        if not shared_folder().is_dir():
            raise AgentError(f"There is no folder {shared_folder()} to take the librarian's documents from.")
        name = "localhost" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        if not settings.PUBLIC_URL:
            settings.ALLOWED_HOSTS.append("*" if host in EVERY_ADDRESS else name)
        origin = f"https://{settings.PUBLIC_URL.netloc}" if settings.PUBLIC_URL else f"http://{name}:{port}"
        lines = startup.prepare(host)
        if options["docs"]:
            collection_of(SHARED)  # now, so that what cannot be read is reported at once

        def on_listening() -> None:
            url = f"{origin}/{'lessons/' if engine_pool.lessons_only else ''}"
            self.stdout.write("\n".join([f"specdemo is at {url} (Ctrl+C stops it)", *lines]))
            self.stdout.flush()
            threading.Thread(target=self._announce_engines, daemon=True).start()
            if not options["no_browser"]:
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

        endpoints = build_endpoint_description_strings(host=host, port=port)
        BoundedServer(application, endpoints, ready_callable=on_listening, verbosity=0).run()

    def _announce_engines(self) -> None:
        if engine_pool.lessons_only:
            self.stdout.write("Lessons only: no model is loaded, so talking and comparing are off.")
            self.stdout.flush()
            return
        told: set[str] = set()
        while not (status := engine_pool.full_status(Selection())).ready:
            for error in set(status.errors) - told:
                self.stderr.write(error)
            told = set(status.errors)
            time.sleep(0.2)
        gc.freeze()  # otherwise every full collection scans the loaded models, and delays all talkers
        self.stdout.write("Ready: press Talk.")
        self.stdout.flush()


def _check_address(host: str, port: int) -> None:
    """Daphne would only log the failure, and exit as if all were well."""
    if not 0 < port < 65536:
        raise AgentError(f"--port must be from 1 to 65535, not {port}.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise AgentError(
                f"Port {port} is in use. Stop the other program, or add --port {port + 1}."
            ) from None
        raise AgentError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try another --host or --port."
        ) from None
