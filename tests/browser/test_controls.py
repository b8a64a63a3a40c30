"""The Talk page's controls, on a real server whose engines are stand-ins."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import SAMPLES
from tests.browser.talk_page import Traffic, agent, button, expect_checked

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
SMALL_TARGETS = """() => [...document.querySelectorAll("button, select, summary, input, nav a")]
  .map((control) => [control.outerHTML, (control.closest("label") ?? control).getBoundingClientRect()])
  .filter(([, { width, height }]) => width && Math.min(width, height) < 44)"""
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

    agent(page, "cafe").check()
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
    expect(button(page, "Typical agent")).to_have_attribute("aria-pressed", "true")
    button(page, "Classroom").click()
    button(page, "More").click()
    wait = page.get_by_label("Wait", exact=True)
    expect(wait).to_have_value("1200")

    wait.press("ArrowRight")
    expect(button(page, "Classroom")).to_have_attribute("aria-pressed", "false")
    expect(wait).to_be_focused()
    expect(page.locator("output[for=id_wait_ms]")).to_have_text("1250 ms")
    page.reload()
    expect(wait).to_have_value("1250")


def test_the_model_beside_the_switch_sets_the_delay_and_follows_it(page):
    page.goto("/")
    chosen = page.locator("#model option:checked")
    page.locator("#model").select_option("Simulated +700 ms")
    expect_checked(page, '"llm_delay_ms": 700')
    page.reload()
    expect(chosen).to_have_text("Simulated +700 ms")
    button(page, "More").click()
    page.get_by_label("Add LLM delay").fill("300")
    expect(chosen).to_have_text("As set under More")


def test_on_a_phone_a_tapped_sentence_is_answered_within_the_screen_and_announced(page):
    page.set_viewport_size({"width": 375, "height": 667})
    page.goto("/")
    page.locator("[data-say]").first.click()
    expect(page.locator("#announcement")).to_contain_text(re.compile(r"^You: .+ Gap: [\d,]+\sms\. Agent: ."))
    page.locator("h1").scroll_into_view_if_needed()
    expect(page.locator(".transcript .agent")).to_be_in_viewport()
    expect(page.locator("#typing")).to_be_in_viewport(ratio=1)
    button(page, "More").click()
    assert page.evaluate(SMALL_TARGETS) == []
