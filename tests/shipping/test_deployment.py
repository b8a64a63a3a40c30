"""Two processes behind the shipped nginx configuration, with TLS, Redis and PostgreSQL."""

import asyncio
import json
import os
import re
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import httpx2
import psycopg
import pytest
from websockets.exceptions import InvalidStatus

from benchmarks.load.outages import redis_on
from tests.shipping.services import nginx, postgresql
from tests.support.calling import calling, entries_until, watching
from tests.support.serving import MANAGE, ROOT, free_port
from tests.support.stand_in import stand_in

PASSCODE = "open sesame"
RECORDING = ROOT / "tests" / "fixtures" / "version-1.specdemo.json"


@pytest.fixture(scope="module")
def redis():
    port = free_port()
    with ExitStack() as running:

        def start():
            return running.enter_context(redis_on(port))

        yield SimpleNamespace(url=start(), start=start, stop=running.close)


@pytest.fixture(scope="module")
def site(redis, tmp_path_factory):
    http_port, https_port = free_port(), free_port()
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        service = stack.enter_context(stand_in())
        variables = {
            "SPECDEMO_PUBLIC_URL": (url := f"https://127.0.0.1:{https_port}"),
            "SPECDEMO_PASSCODE": PASSCODE,
            "SPECDEMO_SECRET_KEY": "the processes share no folder, as if they ran on two machines",
            "DATABASE_URL": stack.enter_context(postgresql()),
            "REDIS_URL": redis.url,
        }
        # At the same moment, so that both find the database empty.
        both = [service.serving("--hosted", env=variables) for _ in range(2)]
        processes = list(pool.map(stack.enter_context, both))
        ports = [process.port for process in processes]
        certificate = stack.enter_context(
            nginx(tmp_path_factory.mktemp("nginx"), http_port, https_port, ports)
        )
        tls = ssl.create_default_context(cafile=certificate)
        yield SimpleNamespace(url=url, http_port=http_port, processes=processes, tls=tls, variables=variables)


class Browser(httpx2.Client):
    def __init__(self, site, passcode=PASSCODE):
        super().__init__(base_url=site.url, verify=site.tls, trust_env=False, timeout=60)
        self.get("/passcode/")
        self.headers.update({"X-CSRFToken": self.cookies["csrftoken"], "Origin": site.url})
        if passcode:
            assert self.post("/passcode/", data={"passcode": passcode}).status_code == 302

    @property
    def cookie(self):
        return {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}

    def past_nginx(self, process, path, method="GET", **options):
        headers = {**self.cookie, "X-Forwarded-Proto": "https", "Host": self.base_url.netloc.decode()}
        return self.request(method, process.origin + path, headers=headers, **options)


async def test_a_watcher_on_one_process_follows_a_talker_on_the_other(site):
    presenter = Browser(site)
    link = re.search(f'href="{site.url}(/watch/[^"]+)"', presenter.post("/watch/share/").text)[1]
    async with (
        watching(site.url, link, ssl=site.tls) as first,
        watching(site.url, link, ssl=site.tls) as second,
        calling(site.url, ssl=site.tls, additional_headers=presenter.cookie) as call,
    ):
        await call.until("ready")
        await call.say()
        assert (await call.until("reply_finished"))["heard"] == "Hello there."
        loads = [presenter.past_nginx(process, "/statusz").json() for process in site.processes]
        assert sorted((load["talkers"], load["watchers"]) for load in loads) == [(0, 1), (1, 1)]
        said = [frame for frame in call.frames if isinstance(frame, dict)]
        for watcher in (first, second):
            assert (await entries_until(watcher, said[-1]))[: len(said)] == said


async def test_talking_goes_on_without_redis_and_watchers_catch_up(site, redis):
    presenter = Browser(site)
    link = re.search(f'href="{site.url}(/watch/[^"]+)"', presenter.post("/watch/share/").text)[1]
    async with (
        watching(site.url, link, ssl=site.tls) as first,  # nginx sends these to different processes
        watching(site.url, link, ssl=site.tls) as second,
        calling(site.url, "input=typed", ssl=site.tls, additional_headers=presenter.cookie) as call,
    ):
        await call.until("ready")
        await asyncio.to_thread(redis.stop)
        try:
            await call.control(type="typed", erase=0, text="Hello?")
            await call.control(type="end_turn")
            assert (await call.until("reply_finished"))["heard"] == "Hello there."
        finally:
            await asyncio.to_thread(redis.start)
        said = [frame for frame in call.frames if isinstance(frame, dict)]
        for watcher in (first, second):
            assert (await entries_until(watcher, said[-1]))[: len(said)] == said


def test_a_recording_saved_through_one_process_opens_through_the_other(site):
    browser, (one, other) = Browser(site), site.processes
    saved = browser.past_nginx(one, "/recordings/import/", "POST", files={"file": RECORDING.read_bytes()})
    export = f"{saved.json()['url']}export/"
    assert browser.past_nginx(other, export).json() == json.loads(RECORDING.read_bytes())
    assert browser.get(export).status_code == 200
    assert Browser(site).get(export).status_code == 404


def test_a_large_upload_passes_nginx_and_a_strangers_is_told_why_not(site):
    padded = RECORDING.read_bytes() + b" " * 5_000_000
    assert Browser(site).post("/recordings/import/", files={"file": padded}).status_code == 201
    refusal = Browser(site, passcode=None).post("/recordings/import/", files={"file": padded})
    assert refusal.status_code == 403 and "passcode" in refusal.text


def test_a_document_is_indexed_once_although_both_processes_set_to_it(site):
    browser, notes = Browser(site), "\n\n".join(f"Tea number {number} is hot." for number in range(70))
    assert (
        "notes.txt" in browser.post("/documents/upload/", files={"files": ("notes.txt", notes.encode())}).text
    )
    while any("every 1s" in browser.past_nginx(process, "/documents/").text for process in site.processes):
        time.sleep(0.5)
    with psycopg.connect(site.variables["DATABASE_URL"]) as database:
        assert database.execute("SELECT total, indexed FROM specdemo_document").fetchall() == [(70, 70)]


async def test_behind_tls_all_is_closed_to_plain_http_and_to_strangers(site):
    stranger = Browser(site, passcode=None)
    moved = stranger.get(f"http://127.0.0.1:{site.http_port}/lessons/")
    assert moved.headers["location"] == "https://127.0.0.1/lessons/"
    assert "max-age" in stranger.get("/lessons/").headers["strict-transport-security"]
    assert all(cookie.secure for cookie in Browser(site).cookies.jar)
    async with calling(site.url, ssl=site.tls) as call:
        assert "passcode" in (await call.until("error"))["message"]
    with pytest.raises(InvalidStatus, match="403"):
        async with calling(site.url, ssl=site.tls, origin=site.url.replace("https", "http")):
            pass


def test_djangos_deployment_check_finds_nothing(site):
    checked = subprocess.run(
        [*MANAGE, "check", "--deploy"], env=os.environ | site.variables, capture_output=True, encoding="utf-8"
    )
    assert "no issues (0 silenced)" in checked.stdout, checked.stderr


def test_a_guesser_cannot_pose_as_another_address(site):
    """It comes last, since it locks this address out."""
    guesser = Browser(site, passcode=None)
    answers = [
        guesser.post("/passcode/", data={"passcode": "no"}, headers={"X-Forwarded-For": f"192.0.2.{number}"})
        for number in range(45)
    ]
    assert answers[-1].status_code == 429
