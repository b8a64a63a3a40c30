"""Visitors are not shown where the server keeps things."""

import asyncio
from contextlib import suppress

import pytest
from django.test import Client

from agent.engines import loading
from agent.engines.selection import Selection
from agent.errors import AgentError
from specdemo.access import passcode
from specdemo.serving.engines import ServerEnginePool, engine_pool

pytestmark = pytest.mark.django_db


@pytest.fixture
def visitor(settings):
    settings.PASSCODE_REQUIRED = True
    client = Client(headers={"host": "localhost"})
    client.cookies[passcode.COOKIE] = passcode.pass_for(passcode.passcode())
    return client


def test_the_lessons_behind_a_tunnel(visitor, settings):
    assert str(settings.HOME) not in visitor.get("/lessons/").text


def test_the_lessons_behind_a_tunnel_that_the_server_was_not_told_of(settings):
    client = Client(headers={"host": "localhost"})
    assert str(settings.HOME) in client.get("/lessons/").text
    assert str(settings.HOME) not in client.get("/lessons/", headers={"x-forwarded-for": "192.0.2.1"}).text


def test_a_missing_folder_of_documents(visitor, monkeypatch, tmp_path):
    monkeypatch.setenv("SPECDEMO_DOCUMENTS", str(tmp_path / "notes"))
    page = visitor.get("/documents/").text
    assert "There is no folder" in page and str(tmp_path) not in page


def test_the_names_of_models_in_the_log(visitor, monkeypatch, tmp_path):
    monkeypatch.setenv("SPECDEMO_LLM_MODEL", str(tmp_path / "tuned"))
    monkeypatch.setattr(loading, "load", lambda *_: object())
    assert asyncio.run(ServerEnginePool().engines(Selection())).names["llm"] == "…/tuned"


def test_the_file_of_a_kokoro_voice(visitor, monkeypatch, tmp_path):
    monkeypatch.setenv("SPECDEMO_VOICE", f"kokoro:{tmp_path / 'mine.bin'}")
    monkeypatch.setattr(loading, "load", lambda *_: object())
    assert asyncio.run(ServerEnginePool().engines(Selection())).names["tts"] == "kokoro:…/mine.bin"


def test_a_model_that_does_not_load(visitor, monkeypatch, tmp_path):
    def load(spec, *_):
        raise AgentError(f"The model in {spec.model} does not load.")

    monkeypatch.setenv("SPECDEMO_LLM_MODEL", str(tmp_path / "tuned"))
    monkeypatch.setattr(loading, "load", load)
    monkeypatch.setattr(engine_pool, "_loads", {})
    with suppress(AgentError):
        asyncio.run(engine_pool.engine("llm", Selection()))
    for path in ("/", "/compare/"):
        page = visitor.get(path).text
        assert "tuned does not load" in page and str(tmp_path) not in page
