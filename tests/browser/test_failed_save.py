"""A conversation that the server cannot store is downloaded from the page, and imported later."""

import json

from playwright.sync_api import expect

from tests.browser.logs import show, wrong_guess
from tests.browser.talk_page import button
from tests.browser.test_recordings import import_file

WORDS = "हिन्दी में बातचीत"


def test_the_conversation_outlives_a_full_disk_and_a_server_that_has_gone(page):
    entries = wrong_guess(first=WORDS, then="ที่นี่")
    page.set_viewport_size({"width": 360, "height": 640})
    show(page, entries)
    said = page.locator(".transcript .content").text_content()
    page.get_by_label("with audio").check()
    expect(button(page, "Download")).to_be_hidden()

    page.route(
        "**/recordings/save/",
        lambda route: route.fulfill(status=507, content_type="text/plain", body="Disk full."),
    )
    button(page, "Save").click()
    expect(page.locator("#notice")).to_contain_text(
        "Disk full. The conversation is still on this page.", timeout=5000
    )
    expect(page.locator("#notice")).to_be_in_viewport()
    page.unroute("**/recordings/save/")

    page.context.set_offline(True)
    button(page, "Save").click()
    expect(page.locator("#notice")).to_contain_text("did not answer")
    expect(page.locator("#notice")).not_to_contain_text("reload")
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.suggested_filename == "हिन्दी-में-बातचीत-ที่นี่.specdemo.json"
    content = download.value.path().read_bytes()
    assert json.loads(content)["events"] == entries

    page.context.set_offline(False)
    import_file(page, content)
    expect(page.locator(".recording h2")).to_contain_text(WORDS)
    expect(page.locator(".transcript .content")).to_have_text(said)
    assert page.request.get(page.url + "sound.ogg").body().startswith(b"OggS")


def test_sound_that_would_make_the_file_too_large_to_import_comes_separately(page):
    page.goto("/recordings/")
    files = page.evaluate("""async () => {
        const { recordingFiles } = await import("/static/js/recordings/download.js");
        const files = await recordingFiles([], new Blob([new Uint8Array(37_500_000)]));
        return files.map(({ name, size }) => [name, size > 1000]);
    }""")
    assert files == [["Conversation.specdemo.json", False], ["Conversation.wav", True]]
