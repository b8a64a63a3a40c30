"""Runs the main job in Firefox or WebKit, with the real engines and real sound, and saves screenshots.

    python -m scripts.other_browsers firefox [--binary PATH] [--screenshots FOLDER]
    xvfb-run dbus-run-session python -m scripts.other_browsers webkit

It needs Linux, PulseAudio's programs, and geckodriver or WebKitWebDriver on the PATH. Playwright cannot drive
the browsers that people install, so this speaks WebDriver. A private sound server stands in for the speaker
and the microphone. WebKit's driver cannot grant the microphone, so it gets no spoken turn.
"""

import argparse
import base64
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
import numpy as np

from tests.support.serving import ROOT, free_port, listening, serving

QUESTION = ROOT / "static" / "samples" / "question.wav"
PATIENCE_S = 60
DRIVERS = {"firefox": "geckodriver", "webkit": "WebKitWebDriver"}
FIREFOX_PREFERENCES = {
    "media.navigator.permission.disabled": True,
    "intl.accept_languages": "en",
    "media.cubeb.sandbox": False,  # the sandbox cannot reach a private sound server
    **dict.fromkeys(("toolkit.telemetry.enabled", "datareporting.policy.dataSubmissionEnabled"), False),
    **dict.fromkeys(("app.update.auto", "network.captive-portal-service.enabled"), False),
    "network.connectivity-service.enabled": False,
}
NOTE_FAULTS = """window.faults = [];
addEventListener("error", ({ message }) => faults.push(message));
addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));"""
RATE, AUDIBLE = 16_000, 300


class Browser:
    """The few WebDriver commands that are needed."""

    def __init__(self, session: httpx2.Client, screenshots: Path) -> None:
        self._session, self._screenshots = session, screenshots

    def ask(self, path: str, body: dict[str, Any] | None = None) -> Any:
        response = self._session.request("GET" if body is None else "POST", path, json=body)
        require(response.is_success, f"{path} {body} failed: {response.text[:300]}")
        return response.json()["value"]

    def run(self, script: str, *arguments: Any) -> Any:
        return self.ask("execute/sync", {"script": script, "args": arguments})

    def open(self, url: str) -> None:
        self.ask("url", {"url": url})
        self.run(NOTE_FAULTS)

    def wait_for(self, selector: str) -> str:
        """Returns the element's id."""
        return str(*self.ask("element", {"using": "css selector", "value": selector}).values())

    def click(self, selector: str) -> None:
        self.ask(f"element/{self.wait_for(f'{selector}:enabled')}/click", {})

    def text(self, selector: str) -> str:
        self.wait_for(selector)
        return str(self.run("return document.querySelector(arguments[0]).textContent", selector))

    def finish(self, name: str) -> None:
        (self._screenshots / f"{name}.png").write_bytes(base64.b64decode(self.ask("screenshot")))
        require(not (faults := self.run("return faults")), f"The page's scripts failed: {faults}")


def require(condition: bool, failure: str) -> None:
    if not condition:
        raise SystemExit(failure)


@contextmanager
def running(*command: str, **options: Any) -> Iterator[None]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def sound_server() -> Iterator[None]:
    """Browsers play into `speaker`. What is played into `mouth` reaches their microphone."""
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        modules = (
            *(f"module-null-sink sink_name={name} rate=48000 norewinds=1" for name in ("speaker", "mouth")),
            "module-remap-source master=mouth.monitor source_name=microphone",
            f"module-native-protocol-unix auth-anonymous=1 socket={socket}",
        )
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
        home = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "XDG_CONFIG_HOME": folder}
        with running(*command, env=os.environ | home, stderr=subprocess.DEVNULL):
            deadline = time.monotonic() + PATIENCE_S
            while not socket.exists():
                require(time.monotonic() < deadline, "PulseAudio did not start.")
                time.sleep(0.05)
            os.environ["PULSE_SERVER"] = f"unix:{socket}"
            subprocess.run(["pactl", "set-default-sink", "speaker"], check=True)
            subprocess.run(["pactl", "set-default-source", "microphone"], check=True)
            yield


@contextmanager
def expect_sound(name: str) -> Iterator[None]:
    with tempfile.TemporaryFile() as file:
        options = ("--device=speaker.monitor", f"--rate={RATE}", "--channels=1", "--format=s16le")
        with running("parec", *options, "--latency-msec=30", stdout=file):
            yield
        file.seek(0)
        samples = np.fromfile(file, "<i2")
    seconds = np.count_nonzero(np.abs(samples) > AUDIBLE) / RATE
    require(seconds > 0.2, f"The speaker was silent during {name}.")
    print(f"{seconds:.1f} s of sound from {name}")


@contextmanager
def started(kind: str, binary: str | None, screenshots: Path) -> Iterator[Browser]:
    path = {"binary": binary} if binary else {}
    capabilities: dict[str, Any] = {"timeouts": {"implicit": 1000 * PATIENCE_S}}
    if kind == "firefox":
        capabilities["moz:firefoxOptions"] = {"args": ["-headless"], "prefs": FIREFOX_PREFERENCES, **path}
    elif binary:
        capabilities["webkitgtk:browserOptions"] = {"args": ["--automation"], **path}
    port = free_port()
    driver = subprocess.Popen([DRIVERS[kind], f"--port={port}"], stdout=subprocess.DEVNULL)
    with (
        listening(driver, port, f"{DRIVERS[kind]} did not start."),
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=2 * PATIENCE_S) as client,
    ):
        browser = Browser(client, screenshots)
        session = browser.ask("session", {"capabilities": {"alwaysMatch": capabilities}})
        client.base_url = address = f"http://127.0.0.1:{port}/session/{session['sessionId']}"
        try:
            print(session["capabilities"]["browserName"], session["capabilities"]["browserVersion"])
            browser.ask("window/rect", {"width": 1280, "height": 900})
            yield browser
        finally:
            client.delete(address)


def hear_the_reply(browser: Browser, name: str, word: str) -> None:
    browser.wait_for(".draft.hidden")
    with expect_sound(f"the reply to {name}"):
        browser.wait_for(".draft.played")
        while browser.run("return !!document.querySelector('.transcript .pending')"):
            time.sleep(0.1)
    said = browser.text(".transcript .you")
    require(word in said, f"The agent heard {said!r}.")
    print(said, browser.text(".transcript .agent"), browser.text(".label.gap"), sep=" | ")


def sample(browser: Browser, origin: str) -> None:
    browser.open(origin)
    browser.click("[data-sample$='hesitation.wav']")
    browser.wait_for(".draft.discarded")
    hear_the_reply(browser, "a sample", "Africa")
    browser.finish("sample")


def spoken_turn(browser: Browser, origin: str) -> None:
    browser.open(origin)
    browser.click("#talk")
    while browser.text("#status") != "Listening":
        require(not (notice := browser.text("#notice [role=alert]")), notice)
        time.sleep(0.1)
    with running("paplay", "--device=mouth", str(QUESTION)):
        hear_the_reply(browser, "a spoken turn", "France")
    browser.finish("spoken")


def lesson(browser: Browser, origin: str) -> None:
    browser.open(f"{origin}/lessons/wrong-guess/")
    with expect_sound("a lesson"):
        browser.click("[data-choice='1']")
        time.sleep(3)  # for the voice to be fetched
        browser.click("[data-play=toggle]")
        browser.wait_for(".draft")
    browser.finish("lesson")
    browser.click("[data-slide=result]")
    print(browser.text("#verdict"))
    browser.finish("result")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("browser", choices=DRIVERS)
    parser.add_argument("--binary", help="the browser's program, if its driver does not find it")
    parser.add_argument("--screenshots", type=Path, help="a folder; by default a new temporary one")
    options = parser.parse_args()
    for program in (DRIVERS[options.browser], "pulseaudio", "pactl", "parec", "paplay"):
        require(bool(shutil.which(program)), f"{program} is not on the PATH. Install it first.")
    screenshots = options.screenshots or Path(tempfile.mkdtemp(prefix="specdemo-screenshots-"))
    screenshots.mkdir(parents=True, exist_ok=True)
    with (
        serving() as server,
        sound_server(),
        started(options.browser, options.binary, screenshots) as browser,
    ):
        server.wait_for_engines()
        for job in (sample, spoken_turn, lesson) if options.browser == "firefox" else (sample, lesson):
            job(browser, server.origin)
    print(f"Passed. The screenshots are in {screenshots}")


if __name__ == "__main__":
    main()
