"""What the Talk page shows is what runs. The socket is a stand-in."""

import json

from playwright.sync_api import expect

from tests.browser.logs import log_of, said, show, wrong_guess
from tests.browser.talk_page import button, expect_checked

# As on an iPhone, where the microphone opens only if the session is not for playback.
AUDIO_SESSION = """
navigator.audioSession = { type: "auto" };
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = (wanted) =>
  navigator.audioSession.type === "playback" ? Promise.reject(new Error()) : open(wanted);"""


class StandIn:
    def __init__(self, page):
        self.sockets, self.controls, self._page = [], [], page
        page.route_web_socket("**/ws/talk/*", self._serve)

    def until(self, has_happened):
        for _ in range(600):
            if has_happened():
                return
            self._page.wait_for_timeout(50)
        raise TimeoutError

    def _serve(self, socket):
        self.sockets.append(socket)
        socket.on_message(lambda frame: isinstance(frame, str) and self.controls.append(json.loads(frame)))
        socket.send(json.dumps(wrong_guess()[0]))


def start_listening(page):
    server = StandIn(page)
    page.goto("/")
    button(page, "Talk").click()
    expect(page.locator("#status")).to_have_text("Listening")
    return server


def test_a_bad_price_is_named_and_does_not_hold_the_switch_back(page):
    server = start_listening(page)
    button(page, "More").click()
    page.get_by_text("Engines and prices").click()
    page.get_by_label("Prompt price").fill("-1")
    page.get_by_label("Off").check()
    server.until(lambda: server.controls)
    assert (server.controls[-1]["mode"], server.controls[-1]["input_price"]) == ("off", 0)
    expect(page.locator("#checked")).to_contain_text("Prompt price")


def test_a_change_made_while_the_server_is_away_applies_when_it_returns(page):
    server = start_listening(page)
    page.route("**/*", lambda route: route.abort())
    server.sockets[0].close()
    expect(page.locator("#notice")).to_contain_text("Reconnecting")
    with page.expect_event("requestfailed", lambda request: "settings" in request.url):
        page.get_by_label("Off").check()
    page.unroute("**/*")
    server.until(lambda: len(server.sockets) == 2)
    assert "mode=off" in server.sockets[1].url
    expect_checked(page, '"mode": "off"')


def test_a_remark_about_one_turn_goes_with_the_next(page):
    entries = log_of([said(0, 500, "Hi", final_ms=1500), said(5000, 5500, "Bye")], [{"say": "Yes."}])
    second = [entry["seq"] for entry in entries if entry["type"] == "speech_started"][1]
    server = start_listening(page)
    for entry in entries[1:second]:
        server.sockets[0].send(json.dumps(entry))
    expect(page.locator("#notice")).to_contain_text("saved nothing")
    for entry in entries[second:]:
        server.sockets[0].send(json.dumps(entry))
    expect(page.locator("#notice [role=alert]")).to_be_empty()


def test_the_usual_goes_on_with_its_agent_and_the_settings_that_are_shown(page):
    server = StandIn(page)
    page.goto("/")
    button(page, "More").click()
    button(page, "The usual").click()
    expect_checked(page, '"persona": "cafe"')
    server.until(lambda: server.sockets)
    page.locator("#typing").press("a")
    server.until(lambda: any(control["type"] == "typed" for control in server.controls))
    (socket,) = server.sockets
    assert "draft_on=prediction" in socket.url
    assert [control["draft_on"] for control in server.controls if control["type"] == "settings"] == ["auto"]


def test_the_fusion_panel_follows_the_picked_draft(page):
    entries = []
    for entry in wrong_guess():
        if entry["type"] == "transcript":
            beam = {"text": entry["text"], "greedy": entry["text"], "first": 0, "calls": []}
            details = {**beam, "lm_calls": 0, "lm_scored": 0}
            entries.append({**entry, "type": "trace", "request": None, "kind": "beam", "details": details})
        entries.append(entry)
    show(page, entries)
    button(page, "Stop").click()
    expect(page.locator(".fusion .corrected")).to_contain_text("at 8 pm")
    page.locator("[data-draft='1']").first.press("Enter")
    expect(page.locator(".fusion .corrected")).to_contain_text("Book a table for two")


def test_an_iphone_on_silent_is_asked_to_play_and_can_still_open_its_microphone(page):
    page.add_init_script(AUDIO_SESSION)
    show(page, wrong_guess())
    assert page.evaluate("navigator.audioSession.type") == "playback"
    button(page, "Talk").click()
    expect(page.locator("#status")).to_have_text("Listening")
    assert page.evaluate("navigator.audioSession.type") == "auto"


def test_presenting_ends_with_the_full_screen(page):
    page.goto("/")
    button(page, "Present").click()
    expect(page.locator("html:fullscreen")).to_be_attached()
    page.evaluate("document.exitFullscreen()")  # as the browser's own Esc does
    expect(button(page, "Present")).to_have_attribute("aria-pressed", "false")
