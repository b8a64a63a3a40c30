// The presenter's view: large type, full screen, single keys, and push-to-talk for a loud room.

import { find } from "../dom.js";

const button = find(document, "#present", HTMLButtonElement);
const pushToTalk = find(document, "#push-to-talk", HTMLInputElement);
const holdButton = find(document, "#hold", HTMLButtonElement);
const isPresenting = () => document.documentElement.classList.contains("presenting");

/** @param {boolean} on */
function present(on) {
  document.documentElement.classList.toggle("presenting", on);
  button.ariaPressed = String(on);
  // Where full screen is refused, as on a phone, the large type still helps.
  if (on) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) void document.exitFullscreen();
}

/** @param {KeyboardEvent} event */
function isShortcut({ target, ctrlKey, metaKey, altKey }) {
  const writing = /** @type {Element} */ (target).matches("input[type=text], input[type=number], select");
  return !(writing || ctrlKey || metaKey || altKey);
}

/** @param {() => void} toggleTalk */
export function watchPresenter(toggleTalk) {
  button.addEventListener("click", () => present(!isPresenting()));
  // The browser takes the Esc that leaves full screen, so the page never sees that key.
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || present(false));
  addEventListener("keydown", (event) => {
    if (!isPresenting() || !isShortcut(event) || event.repeat) return;
    const modes = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[name=mode]"));
    if (event.key === "Escape") present(false);
    if (event.key.toLowerCase() === "t") toggleTalk();
    modes[Number(event.key) - 1]?.click();
  });
}

/** @param {(open: boolean) => void} onChange whether the microphone should be heard */
export function watchPushToTalk(onChange) {
  /** @param {boolean} held */
  function hold(held) {
    holdButton.hidden = !pushToTalk.checked;
    holdButton.ariaPressed = String(held);
    onChange(held || !pushToTalk.checked);
  }
  pushToTalk.addEventListener("change", () => {
    hold(false);
    holdButton.focus();
  });
  holdButton.addEventListener("pointerdown", () => hold(true));
  for (const type of ["pointerup", "pointerleave", "pointercancel"]) {
    holdButton.addEventListener(type, () => hold(false));
  }
  addEventListener("blur", () => hold(false));
  for (const type of /** @type {const} */ (["keydown", "keyup"])) {
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== " " || !pushToTalk.checked || event.target === pushToTalk || !isShortcut(event))
        return;
      event.preventDefault(); // or it would also press the button that has the focus
      hold(type === "keydown");
    };
    addEventListener(type, onKey, { capture: true });
  }
  hold(false);
}
