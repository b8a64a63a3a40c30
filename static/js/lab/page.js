// A student's own run, with the caption of its fault: templates/lab/page.html.

import { find } from "../dom.js";
import { RunView } from "../lessons/run-view.js";

const root = find(document, "#watch", HTMLElement);
const run = JSON.parse(find(root, "#playable", HTMLElement).textContent ?? "");
const scenarios = [...document.querySelectorAll("#steps a")];
const here = scenarios.findIndex((link) => link.ariaCurrent);

const view = new RunView(root, (direction) => {
  const next = scenarios[here + direction];
  if (next instanceof HTMLElement) next.click();
});
view.showAgain([run], 0);
