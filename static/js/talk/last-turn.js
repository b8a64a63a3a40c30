// Hands the last spoken turn to the Compare page.

import { wasTyped } from "../log/gain.js";
import { hasWords } from "../log/model.js";
import { base64Of } from "../recordings/download.js";

const MARGIN_MS = 300;
const LONGEST_MS = 30_000;

/** @param {import("../log/model.js").Model} model */
export function lastTurn(model) {
  const turn = model.turns.findLast((each) => each.text && !wasTyped(each));
  const stretches = turn?.stretches.filter(hasWords) ?? [];
  const [fromMs, toMs] = [stretches[0]?.fromMs, stretches.at(-1)?.toMs];
  if (!turn || !toMs || toMs - fromMs > LONGEST_MS) return null;
  return { text: turn.text, fromMs: Math.max(0, fromMs - MARGIN_MS), toMs: toMs + MARGIN_MS };
}

/**
 * @param {import("./call.js").Call} call
 * @param {NonNullable<ReturnType<typeof lastTurn>>} turn
 */
export async function compareTurn({ recorder, choices: { persona, language } }, { text, fromMs, toMs }) {
  const wav = await base64Of(recorder.sound({ fromMs, toMs, agent: false }));
  sessionStorage.setItem("turn-to-compare", JSON.stringify({ wav, persona, language, text }));
  // A new tab gets a copy of this storage, and the conversation here is not lost.
  if (open("/compare/")) sessionStorage.removeItem("turn-to-compare");
  else location.assign("/compare/");
}
