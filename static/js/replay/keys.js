/**
 * Whether a key is free for the page to use: no control that has the focus needs it, and it is no shortcut.
 * @param {KeyboardEvent} event
 */
export function isPageKey({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return false;
  // A presenter's clicker sends these, also after a slider has been dragged.
  if (key === "PageUp" || key === "PageDown") return true;
  // A replay's list of turns needs only Enter and the up and down arrows.
  const fields = "input:not(.player input), select:not(.transport select), textarea";
  const pressable = "button, summary, [data-draft]";
  return !(target instanceof Element && target.closest(key === " " ? `${fields}, ${pressable}` : fields));
}
