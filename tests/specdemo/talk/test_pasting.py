"""A persona that is pasted on the Talk page, and the files that the server could not load."""

import re

import pytest
from django.test import Client

from agent.errors import AgentError
from agent.live.pool import Status
from specdemo.access.visitors import COOKIE
from specdemo.serving.engines import engine_pool
from specdemo.serving.personas import persona_named, personas

pytestmark = pytest.mark.django_db(transaction=True)

PERSONA = """title = "<b>Bell</b> {{ 7 }}"
prompt = "Be brief. </textarea><script>"
[[tools]]
name = "ring"
result = "Dong."
"""


@pytest.fixture(autouse=True)
def no_models(monkeypatch):
    monkeypatch.setattr(engine_pool, "status", lambda selection: Status(True))


def chosen_on(response):
    return re.search(r'name="persona" value="([^"]+)"[^>]* checked', response.text)[1]


def test_it_is_chosen_at_once_and_is_labelled_and_stays_text(client):
    name = chosen_on(client.post("/persona/", {"text": PERSONA}))
    page = client.get("/")
    assert chosen_on(page) == name
    assert re.search(r"&lt;b&gt;Bell&lt;/b&gt; {{ 7 }}</strong>\s*<small><b>Simulated tools", page.text)
    assert "&lt;/textarea&gt;&lt;script&gt;" in page.text
    assert persona_named(name, client.cookies[COOKIE].value).tools[0].name == "ring"


def test_no_other_browser_has_it(client):
    name, other = chosen_on(client.post("/persona/", {"text": PERSONA})), Client()
    assert "Bell" not in other.get("/").text
    with pytest.raises(AgentError, match="persona must be one of"):
        persona_named(name, other.cookies[COOKIE].value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PERSONA + "delay = 3", "is not one of the fields"),
        (PERSONA + '[mcp]\ncommand = "true"', "is not one of the fields"),
        (PERSONA + "#" * 32_000, "larger than 32,000 bytes"),
        ("", "prompt is missing"),
    ],
    ids=["a mistake", "a server", "too large", "empty"],
)
def test_a_refused_one_leaves_the_last_in_place(client, text, cause):
    name = chosen_on(client.post("/persona/", {"text": PERSONA}))
    assert cause in client.post("/persona/", {"text": text}).text
    assert chosen_on(client.get("/")) == name


def test_an_edit_replaces_it_and_it_can_be_removed(client):
    first = chosen_on(client.post("/persona/", {"text": PERSONA}))
    assert first not in client.post("/persona/", {"text": PERSONA.replace("Dong", "Ding")}).text
    assert chosen_on(client.post("/persona/remove/")) == "assistant"
    assert "Bell" not in client.get("/").text


@pytest.mark.parametrize("page", ["/models/", "/compare/", "/compare/models/"])
def test_a_page_needs_no_database_unless_it_is_chosen(client, django_db_blocker, page):
    client.post("/persona/", {"text": PERSONA})
    client.post("/settings/", {"persona": "cafe"})
    with django_db_blocker.block():
        assert client.get(page).status_code == 200


def test_it_stays_on_offer_while_another_is_chosen(client):
    name = chosen_on(client.post("/persona/", {"text": PERSONA}))
    client.post("/settings/", {"persona": "cafe"})
    assert name in client.get("/").text
    client.post("/settings/", {"persona": name})
    assert chosen_on(client.get("/")) == name


def test_files_that_do_not_load_are_named(client, tmp_path, monkeypatch, caplog, request):
    for name in ("bell.TOML", "bell.toml", "bell.yaml"):
        (tmp_path / name).write_text(PERSONA, encoding="utf-8")
    (tmp_path / "typo.toml").write_text("promt = 'x'", encoding="utf-8")
    monkeypatch.setenv("SPECDEMO_PERSONAS", str(tmp_path))
    personas.cache_clear()
    request.addfinalizer(personas.cache_clear)
    assert "says why: bell.toml, bell.yaml, typo.toml" in client.get("/").text
    assert "bell.TOML has the same name" in caplog.text
    assert "'promt' is not one of the fields" in caplog.text
