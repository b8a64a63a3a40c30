"""The Talk page's controls, on a real server whose engines are stand-ins."""

from playwright.sync_api import expect

from tests.browser.chromium import SAMPLES
from tests.browser.talk_page import Traffic, button

# As in Safari: a context runs only if it is resumed during a click.
SOUND_NEEDS_A_CLICK = """
window.AudioContext = class extends AudioContext {
  #allowed = Promise.withResolvers();
  constructor(options) {
    super(options);
    this.suspend();
  }
  resume() {
    if (event?.type === "click") this.#allowed.resolve(super.resume());
    return this.#allowed.promise;
  }
};"""
DROP_A_QUESTION = """async () => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await (await fetch("/static/samples/question.wav")).blob()], "q.wav"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_a_chosen_file_is_heard_and_another_persona_starts_afresh(page):
    traffic = Traffic(page)
    page.goto("/")
    button(page, "More").click()
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file…").click()
    chooser.value.set_files(SAMPLES / "question.wav")
    expect(page.locator(".transcript .you")).to_contain_text("France")

    page.get_by_label("Agent", exact=True).select_option("cafe")
    expect(page.locator("#try-saying")).to_contain_text("latte")
    button(page, "Talk").click()
    expect(page.locator("#status")).to_have_text("Listening")
    expect(page.locator(".transcript")).not_to_contain_text("France")
    assert "persona=cafe" in traffic.addresses[-1]


def test_a_dropped_file_waits_for_the_click_that_allows_sound(page):
    page.add_init_script(SOUND_NEEDS_A_CLICK)
    traffic = Traffic(page)
    page.goto("/")
    expect(button(page, "Talk")).to_be_enabled()
    page.evaluate(DROP_A_QUESTION)
    expect(page.locator("#notice")).to_contain_text("Click anywhere")
    assert not traffic.addresses
    page.locator("h1").click()
    expect(page.locator("#notice [role=alert]")).to_be_empty()
    expect(page.locator(".transcript .you")).to_contain_text("What")


def test_the_enter_that_confirms_an_input_method_does_not_end_the_turn(page):
    traffic = Traffic(page)
    page.goto("/")
    box = page.locator("#typing")
    box.fill("Hello")
    expect(page.locator(".transcript .you")).to_contain_text("Hello")
    box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})  # Safari's, after compositionend
    box.press("!")
    box.press("Enter")
    while {"type": "end_turn"} not in traffic.controls:
        page.wait_for_timeout(20)
    assert [control.get("text") for control in traffic.controls if control["type"] != "played"] == [
        "Hello",
        "!",
        None,
    ]


def test_presets_move_the_sliders_and_choices_are_remembered(page):
    page.goto("/")
    button(page, "More").click()
    expect(button(page, "Classroom")).to_have_attribute("aria-pressed", "true")
    button(page, "Typical agent").click()
    expect(page.get_by_label("Wait", exact=True)).to_have_value("500")

    page.get_by_label("Add LLM delay").press("ArrowRight")
    expect(button(page, "Typical agent")).to_have_attribute("aria-pressed", "false")
    expect(page.get_by_label("Add LLM delay")).to_be_focused()
    expect(page.locator("output[for=id_llm_delay_ms]")).to_have_text("50 ms")
    page.reload()
    expect(page.get_by_label("Wait", exact=True)).to_have_value("500")
    expect(page.get_by_label("Add LLM delay")).to_have_value("50")
