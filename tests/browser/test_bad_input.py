import json
import wave

import pytest
from playwright.sync_api import expect

from tests.browser.logs import show, wrong_guess
from tests.support.chromium import launch

DROP = """() => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File(["Not a sound."], "notes.wav"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def notice(page):
    return page.locator("#notice [role=alert]")


def test_a_refused_microphone_says_how_to_allow_it(playwright, server):
    with launch(
        playwright, "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream=deny"
    ) as browser:
        page = browser.new_page(locale="en")
        page.goto(server)
        page.locator("#talk").click()
        expect(notice(page)).to_contain_text("Allow it in the address bar")
        expect(page.locator("#stop")).to_be_hidden()


@pytest.mark.parametrize(
    ("error", "advice"), [("NotFoundError", "Plug one in"), ("NotReadableError", "Close other")]
)
def test_a_missing_or_busy_microphone_says_what_to_do(page, error, advice):
    page.add_init_script(
        f"navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', '{error}'))"
    )
    page.goto("/")
    page.locator("#talk").click()
    expect(notice(page)).to_contain_text(advice)


def test_plain_http_away_from_localhost_says_why_there_is_no_sound(page, server):
    def from_our_server(route):
        route.fulfill(response=page.request.get(route.request.url.replace("http://classroom.test", server)))

    page.route("http://classroom.test/**", from_our_server)
    page.goto("http://classroom.test/")
    expect(notice(page)).to_contain_text("HTTPS")
    page.get_by_role("button", name="Dismiss").click()
    page.get_by_role("button", name="A question").click()
    expect(notice(page)).to_contain_text("HTTPS")


def test_a_dropped_file_that_is_not_audio_is_refused(page):
    page.goto("/")
    page.evaluate(DROP)
    expect(notice(page)).to_contain_text("not audio")


def test_a_file_that_is_too_long_is_refused(page, tmp_path):
    with wave.open(str(tmp_path / "long.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(2 * 8000 * 301))
    page.goto("/")
    page.locator("#file").set_input_files(tmp_path / "long.wav")
    expect(notice(page)).to_contain_text("under 5 minutes")


def test_a_lost_socket_keeps_the_conversation_and_stop_ends_the_reconnecting(page):
    page.route("**/healthz", lambda route: route.abort())
    show(page, wrong_guess(), then_close=True)
    expect(notice(page)).to_contain_text("Reconnecting")
    page.locator("#stop").click()
    expect(notice(page)).to_be_empty()
    expect(page.locator("#stop")).to_be_hidden()
    expect(page.locator(".draft")).to_have_count(2)


def test_a_refused_conversation_shows_the_servers_reason(page):
    def refuse(socket):
        socket.send(json.dumps({"type": "error", "seq": 0, "t_ms": 0, "message": "No such voice."}))
        socket.close(code=4400)

    page.route_web_socket("**/ws/talk/*", refuse)
    page.goto("/")
    page.locator("#talk").click()
    expect(notice(page)).to_contain_text("No such voice.")
    expect(page.locator("#stop")).to_be_hidden()
    expect(notice(page)).to_contain_text("No such voice.")


def test_markup_in_speech_replies_and_errors_stays_text(page):
    markup = "<img src=x><b>bold</b>"
    entries = wrong_guess(first=markup, guess=markup)
    show(page, [*entries, {**entries[-1], "type": "error", "message": markup}])
    for place in (notice(page), page.locator(".transcript"), page.locator(".inspector .said")):
        expect(place).to_contain_text(markup)
    expect(page.locator("[data-lane=you]")).to_contain_text("<img")
    expect(page.locator("main img, main b:text('bold')")).to_have_count(0)
