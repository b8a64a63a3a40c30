import gettext
import json
import re
from urllib.parse import urlencode

import pytest
from django.utils.html import strip_tags

from agent.errors import AgentError
from agent.live.pool import Missing, Offer, Status
from agent.models.progress import Progress
from agent.personas.persona import Persona
from scripts import translations
from specdemo.models import Row
from specdemo.serving.engines import engine_pool
from specdemo.talk.forms import COOKIE, PRESETS

pytestmark = pytest.mark.django_db

CHOSEN = {
    "mode": "llm",
    "wait_ms": 750,
    "max_wait_ms": 2000,
    "llm_delay_ms": 100,
    "max_drafts": 3,
    "min_confidence": 65,
    "turn_detection": "silence",
    "draft_on": "interim",
    "lookahead": "off",
    "rag": "standard",
    "input_price": 0.25,
    "output_price": 2,
    "tts_price": 0,
}
FORM = {**CHOSEN, "persona": "cafe", "language": "en"}


@pytest.fixture(autouse=True)
def status(monkeypatch):
    """What the engine_pool reports, so that no model is loaded."""
    status = Status(ready=True)
    monkeypatch.setattr(engine_pool, "status", lambda selection: status)
    return status


def choices(response):
    return json.loads(response.context["choices"])


def test_a_first_visit_opens_on_the_adaptive_wait(client):
    response = client.get("/")
    assert response.context["form"].preset == "typical"
    assert choices(response)["settings"]["turn_detection"] == "adaptive"


@pytest.mark.parametrize(("lesson", "wait_ms"), [("wrong-guess", 1200), ("predicting-the-ending", 300)])
def test_a_lesson_is_tried_with_time_to_pause_unless_it_sets_a_wait(client, lesson, wait_ms):
    settings = choices(client.post(f"/lessons/{lesson}/try/", follow=True))["settings"]
    assert (settings["wait_ms"], settings["turn_detection"]) == (wait_ms, "words")


@pytest.mark.parametrize(
    ("variables", "downloaded", "offered"),
    [
        ({}, False, []),
        ({}, True, ["larger"]),
        ({"OPENAI_API_KEY": "key"}, False, ["openai"]),
        ({"OPENAI_API_KEY": "key", "SPECDEMO_LLM": "openai"}, False, []),
    ],
)
def test_other_models_are_offered_once_they_are_set_up(client, monkeypatch, variables, downloaded, offered):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("specdemo.talk.model_choices.is_downloaded", lambda spec: downloaded)
    default, slower, *others = client.get("/").context["model_choices"]
    assert (default.delay_ms, slower.delay_ms) == (0, 700)
    assert [other.llm for other in others] == offered


def test_an_own_persona_is_described_by_its_tools_and_offers_its_examples(client, monkeypatch):
    def paint_wall() -> str:
        """Paints a <wall>.

        Only for the model."""

    text = {"en": "Painter"}
    examples = {"en": [("Do you paint doors?", "Yes.")]}
    painter = Persona("painter", text, text, text, examples, functions=[paint_wall])
    for module in ("talk.forms", "serving.personas"):
        monkeypatch.setattr(f"specdemo.{module}.personas", lambda: {"painter": painter})
    page = client.get("/").text
    assert "<small>Paints a &lt;wall&gt;.</small>" in page
    assert 'data-say="Do you paint doors?"' in page


def test_checked_settings_are_announced_and_remembered(client):
    assert "choices-checked" in client.post("/settings/", FORM).headers["HX-Trigger-After-Swap"]
    assert choices(client.get("/")) == {
        "persona": "cafe",
        "language": "en",
        "engines": {},
        "settings": CHOSEN,
    }


def test_a_preset_changes_only_its_own_settings(client):
    settings = choices(client.post("/settings/", {**FORM, "preset": "classroom"}))["settings"]
    assert (settings["wait_ms"], settings["llm_delay_ms"], settings["mode"]) == (1200, 100, "llm")


def test_only_the_typical_preset_adapts_its_wait(client):
    chosen = {name: choices(client.post("/settings/", {**FORM, "preset": name})) for name in PRESETS}
    detections = {name: each["settings"]["turn_detection"] for name, each in chosen.items()}
    assert detections == {"classroom": "words", "typical": "adaptive"}


def test_a_cookie_and_a_form_of_the_last_release_keep_their_choices(client):
    released = {name: value for name, value in FORM.items() if name != "min_confidence"}
    client.cookies[COOKIE] = urlencode(released)
    for response in (client.get("/"), client.post("/settings/", released)):
        assert choices(response)["settings"] == {**CHOSEN, "min_confidence": 40}


@pytest.mark.parametrize(
    "bad", [{"wait_ms": -1}, {"wait_ms": "soon"}, {"mode": "<b>"}, {"persona": "nobody"}, {"input_price": -1}]
)
def test_a_bad_setting_is_named_and_keeps_its_value_while_the_others_change(client, bad):
    client.post("/settings/", FORM)
    response = client.post("/settings/", {**FORM, **bad, "max_drafts": 9})
    assert f"It is still {FORM[next(iter(bad))]}." in response.text
    assert "<b>" not in response.text
    assert choices(client.get("/"))["settings"] == {**CHOSEN, "max_drafts": 9}


def test_a_stale_cookie_loses_only_what_no_longer_holds(client):
    client.cookies[COOKIE] = "persona=gone&wait_ms=x&mode=off&%%"
    remembered = choices(client.get("/"))
    assert remembered["persona"] == "assistant"
    assert (remembered["settings"]["wait_ms"], remembered["settings"]["mode"]) == (500, "off")


def test_the_interface_language_also_chooses_the_spoken_one(client):
    client.post("/settings/", FORM)
    response = client.post("/language/", {"language": "zh-hans", "next": "/"}, follow=True)
    assert "推测生成" in response.text
    assert choices(response) == {"persona": "cafe", "language": "zh", "engines": {}, "settings": CHOSEN}


def test_progress_shows_sizes_and_polls_until_the_models_are_ready(client, status):
    status.ready, status.progress = False, [Progress("whisper", "downloading", 5 * 2**20, 80 * 2**20)]
    assert client.get("/healthz").status_code == 503
    text = client.get("/models/").text
    assert "5.0\xa0MB of 80.0\xa0MB" in text and "every 1s" in text

    status.ready, status.progress = True, [Progress("whisper", "ready")]
    assert client.get("/healthz").status_code == 200
    assert "every 1s" not in client.get("/models/").text


def test_a_failed_download_can_be_tried_again(client, status, monkeypatch):
    status.ready, status.progress, status.errors = (
        False,
        [Progress("whisper", "downloading")],
        ["No network."],
    )
    monkeypatch.setattr(engine_pool, "retry", status.errors.clear)
    text = client.get("/models/").text
    assert "No network." in text and "Try again" in text and "every 1s" not in text
    text = client.post("/models/retry/").text
    assert "No network." not in text and "every 1s" in text


def test_a_missing_voice_is_offered_with_its_size(client, status, monkeypatch):
    downloads = []
    monkeypatch.setattr(engine_pool, "download", downloads.append)
    status.ready, status.missing = False, [Missing("tts", "huayan", 63)]
    client.post("/settings/", {**FORM, "language": "zh"})
    assert (
        "The installed voice cannot speak this language. huayan can (63 MB)." in client.get("/models/").text
    )
    client.post("/models/download/")
    assert [selection.language for selection in downloads] == ["zh"]


@pytest.mark.parametrize(
    ("chosen", "free_text"),
    [
        ({"persona": "assistant"}, True),
        ({"persona": "restaurant"}, False),
        ({"persona": "cafe"}, False),
        ({"persona": "librarian", "rag": "speculative"}, False),
        ({"persona": "librarian", "rag": "standard"}, True),
    ],
)
def test_only_an_agent_that_writes_freely_wants_a_language_model(client, monkeypatch, chosen, free_text):
    accepted = []
    monkeypatch.setattr(engine_pool, "accept_offer", accepted.append)
    client.post("/settings/", {**FORM, "language": "zh", **chosen})
    client.post("/models/offer/")
    assert [selection.free_text for selection in accepted] == [free_text]


def test_an_offer_leaves_the_page_ready_and_its_failure_says_how_to_use_a_mirror(client, status):
    status.offer = Offer("Qwen", 1000, Progress("Qwen", "downloading"))
    text = client.get("/models/").text
    assert "data-ready" in text
    assert "every 1s" in text
    assert "HF_ENDPOINT" not in text
    status.offer, status.needs_mirror = Offer("Qwen", 1000, error="No network."), True
    text = client.get("/models/").text
    assert "No network." in text
    assert "HF_ENDPOINT=" in text


def test_rows_are_in_chinese_on_the_chinese_page(client):
    visitor = client.get("/rows/").wsgi_request.visitor
    booking = {"people": 2, "time": "8:30 pm", "seating": "bar", "day": "2027-03-05", "name": "王芳"}
    order = {"drink": "latte", "size": "large", "milk": "yak milk", "to_go": True}
    Row.objects.create(visitor=visitor, kind="booking", details=booking)
    Row.objects.create(visitor=visitor, kind="order", details=order)
    text = strip_tags(client.get("/rows/", headers={"Accept-Language": "zh-CN"}).text)
    for words in ("晚上8点30分", "吧台", "3月5日周五", "王芳", "拿铁", "大杯", "打包 是"):
        assert words in text
    assert re.findall("[A-Za-z]+", text) == ["yak", "milk"]  # it is on no menu
    assert "to go yes" in strip_tags(client.get("/rows/").text)


def test_the_larger_model_is_offered_with_its_size_and_a_way_back(client, status):
    assert "3.4 GB" in client.get("/").text
    status.ready, status.missing = False, [Missing("llm", "SmolLM2", 3400, for_language=False)]
    response = client.post("/settings/", {**FORM, "llm": "larger"})
    assert choices(response)["engines"] == {"llm": "larger"}
    assert "SmolLM2 is not downloaded yet (3400 MB)." in response.text
    assert "Use the default language model" in response.text


def test_a_visitor_sees_only_their_own_rows_as_text(client):
    Row.objects.create(visitor="0" * 32, kind="order", details={"drink": "tea"})
    response = client.get("/rows/")
    assert not response.text.strip()
    Row.objects.create(
        visitor=response.wsgi_request.visitor, kind="order", details={"drink": "<i>"}, cancelled=True
    )
    text = client.get("/rows/").text
    assert "&lt;i&gt;" in text and "cancelled" in text and "tea" not in text


@pytest.mark.parametrize("bad", [{"text": " "}, {"text": "a" * 2001}, {"language": "fr"}])
def test_saying_refuses_bad_input(client, bad):
    assert client.post("/say/", {"text": "Hello", "language": "en", **bad}).status_code == 400


def test_saying_passes_on_why_the_voice_failed(client, monkeypatch):
    async def fail(text, selection):
        raise AgentError("The voice broke.")

    monkeypatch.setattr(engine_pool, "speak", fail)
    response = client.post("/say/", {"text": "Hello", "language": "en"})
    assert (response.status_code, response.text) == (503, "The voice broke.")


@pytest.mark.parametrize("domain", translations.SOURCES)
def test_the_chinese_catalogue_is_complete_and_compiled(domain):
    po_file = translations.ROOT / "specdemo" / "locale" / "zh_Hans" / "LC_MESSAGES" / f"{domain}.po"
    catalogue = translations.updated(po_file)
    assert translations.untranslated(catalogue) == [], "run python -m scripts.translations"
    with po_file.with_suffix(".mo").open("rb") as stream:
        compiled = gettext.GNUTranslations(stream)
    messages = [message for message in catalogue if message.id]
    assert messages
    for message in messages:
        assert compiled.gettext(message.id) == message.string, "run python -m scripts.translations"
        assert set(re.findall(r"%\(\w+\)s", message.id)) == set(re.findall(r"%\(\w+\)s", message.string))


def test_each_slider_shows_its_value(client):
    page = client.get("/").text
    assert page.count('<output for="id_') == page.count('type="range"') > 0
