"""Short ways to use the Talk page."""

import json
import re

from playwright.sync_api import expect


class Traffic:
    """What the talk socket has carried."""

    def __init__(self, page):
        self.entries, self.audio, self.controls, self.frame_sizes, self.addresses = [], b"", [], set(), []
        page.on("websocket", self._watch)

    def of_type(self, kind):
        return [entry for entry in self.entries if entry["type"] == kind]

    def _watch(self, socket):
        self.addresses.append(socket.url)
        socket.on("framereceived", self._received)
        socket.on("framesent", self._sent)

    def _received(self, frame):
        if isinstance(frame, bytes):
            self.audio += frame
        else:
            self.entries.append(json.loads(frame))

    def _sent(self, frame):
        if isinstance(frame, bytes):
            self.frame_sizes.add(len(frame))
        else:
            self.controls.append(json.loads(frame))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def agent(page, name):
    return page.locator(f"[name=persona][value={name}]")


def double_click(control):
    """As a hand does it: the page has time to change under the pointer between the clicks."""
    control.click()
    control.page.wait_for_timeout(150)
    control.page.mouse.down(click_count=2)
    control.page.mouse.up(click_count=2)


def expect_checked(page, text):
    expect(page.locator("#checked")).to_have_attribute("data-choices", re.compile(re.escape(text)))


def choose_a_long_wait(page):
    button(page, "More").click()
    page.get_by_label("Wait", exact=True).fill("4000")
    expect_checked(page, '"wait_ms": 4000')


def expect_replies_heard(page, count):
    expect(page.locator(".transcript .agent")).to_have_count(count)
    expect(page.locator(".transcript .pending")).to_have_count(0)
