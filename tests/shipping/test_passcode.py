import os
import re
import subprocess
import sys

import pytest
from django.core.cache import cache
from django.test import Client
from django.urls import get_resolver

from agent.live.pool import Status
from specdemo import services
from specdemo.access.login import WRONG_GUESSES_A_MINUTE
from specdemo.access.passcode import passcode
from specdemo.classroom.models import Link
from specdemo.serving.engines import engine_pool
from tests.support.serving import MANAGE, free_port, get, serving

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def beyond_loopback(settings, monkeypatch):
    settings.PASSCODE_REQUIRED = True
    monkeypatch.setattr(engine_pool, "status", lambda selection: Status(ready=True))
    cache.clear()


def every_path(patterns, start="/"):
    for pattern in patterns:
        path = start + str(pattern.pattern)
        yield from every_path(pattern.url_patterns, path) if hasattr(pattern, "url_patterns") else [path]


def test_only_lessons_watching_and_ones_own_recordings_are_open(client):
    parts = {
        "<uuid:key>": "0" * 8 + "-0000" * 3 + "-" + "0" * 12,
        "<str:name>": "wrong-guess",
        "<slug:token>": "x",
    }
    closed = set()
    for pattern in every_path(get_resolver().url_patterns):
        answer = client.post(re.sub("<.*?>", lambda part: parts[part[0]], pattern))
        if answer.status_code == 403 and answer["Content-Type"].startswith("text/plain"):
            closed.add(pattern)
    still_open = set(every_path(get_resolver().url_patterns)) - closed
    assert {path for path in still_open if not path.startswith(("/lessons/", "/recordings/<"))} == {
        *("/healthz", "/passcode/", "/language/", "/catalogue.js", "/recordings/"),
        *("/watch/<slug:token>/", "/watch/<slug:token>/qr.svg"),
    }
    assert client.get("/lessons/wrong-guess/run/").status_code == 200
    assert client.get(f"/watch/{Link.objects.create(visitor='a').token}/").status_code == 200


@pytest.mark.parametrize("typed", ["abcd-2345", " ABCD 2345 ", "abcd2345", "ａｂｃｄ－２３４５"])
def test_the_passcode_lets_one_go_on_to_the_page_that_one_wanted(client, monkeypatch, typed):
    monkeypatch.setenv("SPECDEMO_PASSCODE", "abcd-2345")
    asked = client.get("/compare/").url
    assert client.post(asked, {"passcode": "abcd-2346"}).status_code == 403
    assert client.post(asked, {"passcode": typed}).url == "/compare/"
    assert client.get("/compare/").status_code == 200
    monkeypatch.setenv("SPECDEMO_PASSCODE", "another one")
    assert client.get("/compare/").status_code == 302


@pytest.mark.parametrize(
    "wanted", ["https://example.invalid/", "//example.invalid", "/\\example.invalid", "talk"]
)
def test_it_leads_to_no_other_site(client, wanted):
    assert client.post("/passcode/", {"passcode": passcode()}, query_params={"next": wanted}).url == "/"


def test_after_many_wrong_guesses_even_the_right_one_waits_but_only_at_that_address(client):
    for _ in range(WRONG_GUESSES_A_MINUTE):
        assert client.post("/passcode/", {"passcode": "wrong"}).status_code == 403
    assert client.post("/passcode/", {"passcode": passcode()}).status_code == 429
    assert client.post("/passcode/", {"passcode": passcode()}, REMOTE_ADDR="192.0.2.1").status_code == 302


def test_a_server_that_was_not_told_still_asks_anyone_from_elsewhere(client, settings):
    settings.PASSCODE_REQUIRED = False
    assert client.get("/").status_code == 200
    assert client.get("/", REMOTE_ADDR="192.0.2.1").status_code == 302


def test_a_form_from_another_site_is_refused_and_every_page_has_the_policy():
    client = Client(enforce_csrf_checks=True)
    assert "CSRF" in client.post("/passcode/", {"passcode": passcode()}).text
    for path in ("/passcode/", "/lessons/", "/nowhere/"):
        policy = client.get(path)["Content-Security-Policy"]
        assert "default-src 'self';" in policy and "unsafe" not in policy


@pytest.mark.slow
def test_the_passcode_is_printed_at_the_start(tmp_path):
    with serving(
        "--lessons-only", env={"SPECDEMO_HOSTS": "class.example"}, log=tmp_path / "server.log"
    ) as server:
        assert 'name="passcode"' in get(server.origin).text
    assert re.search(r"The passcode is \w{4}-\w{4}\n", (tmp_path / "server.log").read_text("utf-8"))


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"SPECDEMO_PASSCODE": "1234"}, "at least 8 characters"),
        ({"SPECDEMO_PASSCODE": "long enough", "SPECDEMO_DEBUG": "1"}, "SPECDEMO_DEBUG"),
        ({"SPECDEMO_MAX_TALKERS": "many"}, "SPECDEMO_MAX_TALKERS must be a whole number"),
        ({"SPECDEMO_PUBLIC_URL": "class.example"}, "https://HOST"),
        ({"DATABASE_URL": "mysql://me:hunter2@127.0.0.1/db"}, "postgresql://HOST"),
        ({"REDIS_URL": "redis://:hunter2@127.0.0.1:port"}, "redis://HOST"),
    ],
)
def test_a_wrong_setting_is_refused_at_the_start_in_one_line(variables, cause):
    command = [*MANAGE, "demo", "--lessons-only", "--no-browser", "--port", str(free_port())]
    result = subprocess.run(
        command, env=os.environ | variables, capture_output=True, encoding="utf-8", timeout=60
    )
    assert result.returncode and cause in result.stderr
    assert result.stderr.count("\n") == 1 and "hunter2" not in result.stderr


def test_redis_or_postgresql_without_the_extra_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("REDIS_URL", "redis://127.0.0.1")
    monkeypatch.setenv("DATABASE_URL", "postgresql://127.0.0.1/specdemo")
    for module in ("channels_redis", "psycopg"):
        monkeypatch.setitem(sys.modules, module, None)
    for setting in (services.channel_layer, lambda: services.database(tmp_path)):
        with pytest.raises(SystemExit, match="needs the deploy extra"):
            setting()
