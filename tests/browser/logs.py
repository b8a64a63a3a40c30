"""Event logs from the real machine, by way of the simulator, and a way to show them on the Talk page."""

import json
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from agent import load_scenario, simulate

TIMING = {
    "final_ms": 100,
    "first_token_ms": 300,
    "rest_ms": 200,
    "tts_ms": 150,
    "word_ms": 300,
    "tool_ms": 300,
}


def said(at_ms, until_ms, text, **more):
    return {"at_ms": at_ms, "until_ms": until_ms, "text": text, **more}


def log_of(user, replies, language="en", failing_requests=(), **settings):
    scenario = {
        "title": "Test",
        "language": language,
        "settings": {"wait_ms": 1200, "max_wait_ms": 2400, **settings},
        "timing": TIMING,
        "user": user,
        "replies": replies,
        "failing_requests": failing_requests,
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "scenario.json"
        file.write_text(json.dumps(scenario), encoding="utf-8")
        return simulate(load_scenario(file))["events"]


def wrong_guess(first="Book a table for two", then="at 8 pm", guess="What time?", language="en", **settings):
    replies = [
        {"when": "", "say": guess},
        {"when": then, "say": "好的，已经订好了。" if language == "zh" else "Done."},
    ]
    return log_of([said(300, 1500, first), said(2400, 3600, then)], replies, language, **settings)


def retried():
    return log_of([said(300, 1500, "Hello")], [{"say": "Hi there."}], failing_requests=[1], llm_delay_ms=1500)


def held_tools():
    def booking(when, people):
        return {
            "when": when,
            "say": "Booked.",
            "tool": {"name": "book_table", "arguments": {"people": people}},
        }

    user = [said(300, 1500, "A table for two"), said(2400, 3600, "no, four")]
    return log_of(user, [booking("", 2), booking("four", 4)])


def tool_call(*, corrected=False, **tool):
    user = [said(300, 1500, "A table for two"), said(2400, 3600, "no, four")]
    replies = [{"say": "It is {result}.", "tool": {"name": "table", "result": "free", **tool}}]
    return log_of(user if corrected else user[:1], replies, mode="llm-tts")


def hidden_reads():
    return tool_call(corrected=True, read_only=True)


def unexpected_result():
    return tool_call(expected="taken")


def interruption():
    user = [
        said(0, 600, "Tell me a story"),
        said(2300, 2600, "mm-hm"),
        said(3900, 4400, "Stop"),
        said(7000, 7200, ""),
    ]
    story = "Once upon a time there was a tea seller. She began to brew before the order was finished."
    return log_of(user, [{"when": "", "say": story}, {"when": "stop", "say": "Okay."}])


def hesitation():
    return log_of([said(0, 1000, "I would like tea and")], [{"when": "", "say": "And what?"}])


def late_continuation():
    user = [said(0, 1000, "One tea"), said(1350, 2000, "with milk")]
    return log_of(user, [{"when": "", "say": "Coming up."}], wait_ms=300)


def taken_back():
    """The adaptive wait lets a turn go on after its reply has made a sound."""
    user = [said(0, 1000, "One tea.", end_chance=0.9), said(1900, 2600, "With milk.", end_chance=0.9)]
    return log_of(
        user, [{"when": "", "say": "Coming up right away."}], wait_ms=500, turn_detection="adaptive"
    )


def many_short_drafts():
    words = ["please", "book", "a", "small", "table", "for", "two"]
    interims = [{"at_ms": 150 * count, "text": " ".join(words[:count])} for count in range(1, len(words))]
    user = [said(0, 1200, " ".join(words), interims=interims)]
    return log_of(user, [{"when": "", "say": "Certainly. What time?"}], draft_on="interim", max_drafts=20)


def predicted(final, ending="A large latte, please.", heard="A large", language="en"):
    interims, predictions = (
        [{"at_ms": 700, "text": heard}],
        [{"at_ms": 800, "text": ending, "confidence": 0.7}],
    )
    user = [said(300, 2500, final, interims=interims, predictions=predictions, end_chance=0.9)]
    settings = {"draft_on": "prediction", "turn_detection": "adaptive", "wait_ms": 500}
    return log_of(user, [{"say": "好的。" if language == "zh" else "Coming up."}], language, **settings)


def show(page, entries, *, then_close=False):
    """Opens the Talk page and starts a conversation on a stand-in socket that sends `entries` at once."""

    def serve(socket):
        def answer(_message):
            if then_close:
                socket.close()

        socket.on_message(answer)
        for entry in entries:
            socket.send(json.dumps(entry))

    page.route_web_socket("**/ws/talk/*", serve)
    page.goto("/")
    page.locator("[data-sample]").first.click()
    expect(page.locator(".transcript .you").first).to_be_visible()
