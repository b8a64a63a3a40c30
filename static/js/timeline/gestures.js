// Moves a viewport by button, key, wheel, drag and pinch.

import { dataAt } from "../dom.js";

/** @import { Viewport } from "./viewport.js" */

const DRAG_PX = 5; // less is a click

/** @type {Record<string, (viewport: Viewport) => void>} */
const MOVES = {
  back: (viewport) => viewport.pan(-0.25),
  forward: (viewport) => viewport.pan(0.25),
  in: (viewport) => viewport.zoom(1.5),
  out: (viewport) => viewport.zoom(1 / 1.5),
  start: (viewport) => Object.assign(viewport, { following: false, fromMs: 0 }),
  follow: (viewport) => Object.assign(viewport, { following: true }),
  pause: (viewport) => Object.assign(viewport, { following: !viewport.following }),
};

/** @type {Record<string, string>} */
const KEYS = {
  ArrowLeft: "back",
  ArrowRight: "forward",
  "+": "in",
  "=": "in",
  "-": "out",
  Home: "start",
  End: "follow",
  " ": "pause",
};

/**
 * @param {HTMLElement} root holds the `data-move` buttons
 * @param {HTMLElement} surface
 * @param {Viewport} viewport
 * @param {(clientX: number) => number} placeOf where a pointer is in the window, from 0 to 1
 * @param {() => void} onMove
 */
export function listenForGestures(root, surface, viewport, placeOf, onMove) {
  /** @param {string} move */
  function make(move) {
    MOVES[move](viewport);
    onMove();
  }

  root.addEventListener("click", (event) => {
    const move = dataAt(event, "move");
    if (move) make(move);
  });

  surface.addEventListener("keydown", (event) => {
    if (!KEYS[event.key] || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    make(KEYS[event.key]);
  });

  surface.addEventListener(
    "wheel",
    (event) => {
      const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
      if (event.ctrlKey) viewport.zoom(Math.exp(-event.deltaY / 300), placeOf(event.clientX));
      else if (sideways) viewport.pan((event.deltaX || event.deltaY) / surface.clientWidth);
      else return; // the page scrolls
      event.preventDefault();
      onMove();
    },
    { passive: false },
  );

  /** @type {Map<number, number>} the last x of each pointer that is down */
  const pointers = new Map();
  surface.addEventListener("pointerdown", (event) => pointers.set(event.pointerId, event.clientX));
  for (const type of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
    surface.addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  surface.addEventListener("pointermove", ({ pointerId, clientX }) => {
    const lastX = pointers.get(pointerId);
    if (lastX === undefined) return;
    if (!surface.hasPointerCapture(pointerId) && Math.abs(clientX - lastX) < DRAG_PX) return;
    surface.setPointerCapture(pointerId);
    const otherX = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (otherX === undefined) {
      viewport.pan(placeOf(lastX) - placeOf(clientX));
    } else {
      const spread = (/** @type {number} */ x) => Math.max(DRAG_PX, Math.abs(x - otherX));
      viewport.following = false;
      viewport.zoom(spread(clientX) / spread(lastX), placeOf(otherX));
    }
    pointers.set(pointerId, clientX);
    onMove();
  });
}
