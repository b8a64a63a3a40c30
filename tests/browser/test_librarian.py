"""Documents go in through the page, and a spoken question is answered from them."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults
from tests.browser.talk_page import Traffic, agent, button, double_click, expect_checked, expect_replies_heard
from tests.support.calling import Presenter
from tests.support.notes import EXAM, NOTES, QUESTION, encrypted_pdf, pdf

pytestmark = pytest.mark.usefixtures("local_server")

NAME = "<b>notes.PDF"


def file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


@pytest.fixture
def library(page):
    page.goto("/")
    agent(page, "librarian").check()
    expect(page.locator(".suggested:visible q").first).to_have_text("When is a turn confirmed?")
    files = [file("locked.pdf", encrypted_pdf()), file(NAME, pdf(*([note] for note in NOTES)))]
    page.locator("#document-files").set_input_files(files)
    expect(page.locator("#refusals")).to_contain_text("locked.pdf: it is encrypted")
    expect(page.locator("#documents li span")).to_have_text([NAME])
    expect(page.locator("#documents progress, .suggested")).to_have_count(0)
    expect(button(page, "Talk")).to_be_enabled()
    expect(page.get_by_role("radio", name="Speculative")).to_be_checked()
    return page


def test_a_spoken_question_is_answered_from_an_upload_and_its_source_is_a_click_away(
    library, browser, server
):
    page, traffic = library, Traffic(library)
    speech = Presenter(server).post("/say/", data={"text": QUESTION, "language": "en"}).content
    page.locator("#file").set_input_files(file("question.wav", speech))
    expect_replies_heard(page, 1)
    expect(page.locator(".transcript .agent")).to_contain_text("Amber Hall")
    assert traffic.of_type("draft_kept")
    expect(page.locator(".rag .answer.played dd")).to_have_count(5)
    expect(page.locator(".rag .answer.discarded")).to_have_count(2)
    expect(page.locator(".rag h3")).to_have_text(["Cluster 1", "Cluster 2"])
    page.get_by_role("button", name=f"{NAME} · p. 1").click()
    expect(page.locator(".passage.cited")).to_be_focused()
    expect(page.locator(".passage.cited span")).to_have_text(EXAM)
    expect(page.locator(".passage.cited mark")).to_have_text("The final exam is held in the Amber Hall.")
    expect(page.locator(".rag mark strong")).to_contain_text("Amber Hall")
    assert serious_faults(page) == []

    button(page, "Stop").click()
    button(page, "Save").click()
    link = page.locator("#afterwards a")
    expect(link).to_be_visible()

    with browser.new_context(base_url=server) as stranger:
        assert "notes.PDF" not in stranger.request.get("/documents/").text()


def test_the_switch_and_a_removal_reach_a_conversation_that_is_under_way(library):
    page, traffic = library, Traffic(library)
    typing = page.get_by_label("Or type instead of talking")
    page.get_by_role("radio", name="Standard").check()
    expect_checked(page, '"rag": "standard"')
    typing.fill(QUESTION)
    expect_replies_heard(page, 1)
    expect(page.locator(".rag summary")).to_contain_text("Standard RAG")
    expect(page.locator(".passage.cited span")).to_have_text(EXAM)

    page.locator("#document-files").set_input_files(file("other.txt", b"Owls hunt at night."))
    expect(page.locator("#documents li span")).to_have_count(2)
    page.get_by_role("button", name=f"Remove {NAME}").click()
    button(page, "Delete permanently").click()
    expect(page.locator("#documents li span")).to_have_text(["other.txt"])
    typing.fill("And how long does it last?")
    expect(page.locator(".transcript .agent").last).to_contain_text("could not find that")
    expect(page.locator(".rag .asked")).to_contain_text("How long does the final exam last?")
    assert traffic.of_type("documents_changed")
    page.get_by_role("button", name="Nearest: other.txt").click()
    expect(page.locator(".rag .passage")).to_be_focused()
    expect(page.locator(".rag summary")).to_contain_text("No passage answers the question")

    button(page, "Classroom").click()
    expect_checked(page, '"wait_ms": 1200')
    expect(page.get_by_role("radio", name="Standard")).to_be_checked()
    agent(page, "assistant").check()
    expect(page.locator("#documents")).to_have_count(0)


@pytest.fixture
def documents(page):
    page.goto("/")
    agent(page, "librarian").check()
    expect(page.locator(".suggested").first).to_be_attached()
    return page.locator("#documents li span")


def add(page, name, text):
    page.locator("#document-files").set_input_files(file(name, text.encode()))


def test_files_that_come_during_indexing_or_another_upload_are_all_listed(page, documents):
    add(page, "a.txt", "\n\n".join(f"Fact {number} is about owls. " * 12 for number in range(600)))
    expect(documents).to_have_text(["a.txt"])
    held = []
    page.route("**/documents/upload/", lambda route: held.append(route), times=1)
    with page.expect_response("**/documents/"):  # the poll, while the next upload is under way
        for name in ("b.txt", "c.txt", "d.txt"):
            add(page, name, f"This is {name}.")
    page.route("**/documents/", lambda route: None)  # so that only the uploads' answers can list them
    page.wait_for_timeout(100)
    held[0].continue_()
    expect(documents).to_have_text(["a.txt", "b.txt", "c.txt", "d.txt"])
    button(page, "Remove a.txt").click()
    button(page, "Delete permanently").click()
    expect(documents).to_have_count(3)


def test_a_double_click_removes_only_the_document_that_was_confirmed(page, documents):
    for count, name in enumerate(("a.txt", "b.txt", "c.txt"), 1):
        add(page, name, f"This is {name}.")
        expect(documents).to_have_count(count)
    double_click(button(page, "Remove a.txt"))
    page.reload()
    expect(documents).to_have_count(3)
    button(page, "Remove a.txt").click()
    double_click(button(page, "Delete permanently"))
    expect(documents).to_have_text(["b.txt", "c.txt"])
