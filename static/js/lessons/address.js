// A lesson's state as the query of its address: ?slide=NAME&SLIDER=N&broken=SAFEGUARD, without the defaults.

import { _ } from "../i18n.js";
import { Problem } from "../problem.js";

/**
 * @typedef {{slide: string, moves: Record<string, number>, broken: string}} State
 * @typedef {object} Allowed what an address may say about one lesson
 * @property {string[]} slides
 * @property {string[]} safeguards
 * @property {Record<string, {min: number, max: number} | null>} sliders null for those of other lessons
 */

/** @type {State} */
export const AS_WRITTEN = { slide: "predict", moves: {}, broken: "" };

/** @param {State} state */
export function queryOf({ slide, moves, broken }) {
  const query = new URLSearchParams(slide === AS_WRITTEN.slide ? {} : { slide });
  for (const [name, value] of Object.entries(moves)) query.set(name, String(value));
  if (broken) query.set("broken", broken);
  return String(query);
}

/**
 * Names that no lesson knows are ignored: sites add their own to the links that they show.
 * @param {string} text
 * @param {Allowed} allowed
 * @returns {State}
 */
export function stateIn(text, { slides, safeguards, sliders }) {
  const query = new URLSearchParams(text);
  /** @type {State["moves"]} */
  const moves = {};
  for (const [name, range] of Object.entries(sliders)) {
    const given = query.get(name);
    if (given === null) continue;
    if (!range) throw new Problem(_("This lesson has no slider called %(name)s.", { name }));
    moves[name] = /^\d+$/.test(given) ? Number(given) : NaN;
    if (moves[name] >= range.min && moves[name] <= range.max) continue;
    const values = { name, ...range, given: given.slice(0, 40) };
    throw new Problem(
      _("In the address, %(name)s must be a whole number from %(min)s to %(max)s, not “%(given)s”.", values),
    );
  }
  const slide = oneOf(query, "slide", slides) || AS_WRITTEN.slide;
  return { slide, moves, broken: oneOf(query, "broken", safeguards) };
}

/**
 * @param {URLSearchParams} query
 * @param {string} name
 * @param {string[]} choices
 */
function oneOf(query, name, choices) {
  const given = query.get(name) ?? "";
  if (!given || choices.includes(given)) return given;
  const values = { name, choices: choices.join(", "), given: given.slice(0, 40) };
  throw new Problem(_("In the address, %(name)s must be one of %(choices)s, not “%(given)s”.", values));
}

/**
 * Another slide or safeguard is a new entry in the history. A moved slider is not.
 * @param {State} state
 * @param {boolean} mayPush false when the state itself came from an address
 */
export function writeAddress(state, mayPush) {
  const [before, after] = [new URLSearchParams(location.search), new URLSearchParams(queryOf(state))];
  const isNew = mayPush && ["slide", "broken"].some((name) => before.get(name) !== after.get(name));
  if (before.get("embed") === "1") after.set("embed", "1");
  const address = Object.assign(new URL(location.href), { search: String(after) });
  if (!history.state || address.href !== location.href) {
    history[isNew ? "pushState" : "replaceState"]({ visited: true }, "", address);
  }
  for (const field of document.querySelectorAll(".languages [name=next]")) {
    field.setAttribute("value", address.pathname + address.search);
  }
  for (const link of document.querySelectorAll(".languages a")) {
    Object.assign(link, { search: address.search });
  }
}
