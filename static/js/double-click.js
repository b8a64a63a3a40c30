// Makes a double click count once. Its second click would press whatever the first has put under the pointer.

const STEPPERS = "[data-move], [data-play=next], [data-play=previous]"; // these are meant to be repeated

addEventListener(
  "click",
  (event) => {
    const control = /** @type {Element} */ (event.target).closest("button, a");
    if (event.detail < 2 || !control || control.matches(STEPPERS)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  { capture: true },
);
