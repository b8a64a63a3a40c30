"""The panels of lessons 10 to 12, stepped by keyboard."""

from playwright.sync_api import expect

from tests.browser.test_lessons import home, press, server  # noqa: F401 (they are fixtures)


def step_to(page, address, steps):
    page.goto(f"/lessons/{address}")
    expect(page.locator("#caption")).not_to_be_empty()
    press(page, "Home", *["ArrowRight"] * steps)


def test_each_mechanism_is_stepped_through_in_view(page):
    step_to(page, "lookahead/?slide=ahead", 5)
    expect(page.locator(".trie .matched")).to_have_text(["The"])
    expect(page.locator(".pass .accepted")).to_have_text(["museum", "closes", "early", "every"])
    expect(page.locator(".pass .rejected")).to_have_text(["late", "every"])
    expect(page.locator(".times b")).to_have_text(["220 ms", "480 ms"])
    expect(page.locator(".lookahead")).to_be_in_viewport(ratio=1)
    page.locator(".passes button").first.click()
    expect(page.locator(".pass .token")).to_have_text(["The"])

    step_to(page, "speculative-rag/?slide=drafted", 8)
    expect(page.locator(".rag td:last-child")).to_have_text(["0.018", "0.018", "0.086"])
    press(page, "ArrowRight")
    expect(page.locator(".rag .won q strong")).to_have_text("the Great Hall")
    expect(page.locator(".passage.cited mark strong")).to_have_text("the Great Hall")
    expect(page.locator(".rag")).to_be_in_viewport(ratio=1)

    page.goto("/lessons/speculative-rag/?slide=drafted&rag_drafts=5")
    expect(page.locator(".rag summary")).to_contain_text("Drafts with an answer: 4 of 5.")
    expect(page.locator(".rag .lost q strong")).to_have_text(["Room 12", "Room 12"])

    step_to(page, "delayed-fusion/?slide=rescore", 3)
    expect(page.locator(".fusion tr.pruned.right del")).to_have_text("book a tab")
    expect(page.locator(".fusion")).to_be_in_viewport(ratio=1)
    page.locator(".fusion .heads button").first.click()
    expect(page.locator(".fusion tr.kept span")).to_have_text(["p", "b"])
