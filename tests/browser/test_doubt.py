"""The mark on an answer that the model was not sure of."""

from playwright.sync_api import expect

from tests.browser.logs import log_of, said, show


def test_only_the_doubtful_reply_is_marked(page):
    user = [said(300, 1500, "Who wrote Emma?"), said(9000, 10_000, "Who wrote Ivanhoe?")]
    replies = [{"when": "Emma", "say": "Austen."}, {"when": "Ivanhoe", "say": "Dickens."}]
    entries = []
    for entry in log_of(user, replies):
        entries.append(entry)
        if entry["type"] == "llm_ended":
            is_second = entry["t_ms"] > 9000
            details = {"log_probability": -9 if is_second else 0, "doubtful": is_second}
            entries.append({**entry, "type": "trace", "kind": "confidence", "details": details})
    show(page, [{**entry, "seq": seq} for seq, entry in enumerate(entries)])
    expect(page.locator(".transcript .agent")).to_have_text(["AgentAusten.", "AgentDickens.Not sure"])
