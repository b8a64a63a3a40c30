// Tells a screen reader each turn, once its reply is over. Any earlier, it would talk over the agent.

import { find } from "../dom.js";
import { _, figure, milliseconds } from "../i18n.js";
import { heardAndRest, wasWrongGuess } from "../log/model.js";

const region = find(document, "#announcement", HTMLElement);

/** @param {import("../log/model.js").Model} model */
export function announceLastTurn({ turns, drafts }) {
  const turn = turns.findLast(({ reply }) => reply?.end);
  if (!turn?.reply) return;
  const { text, reply } = turn;
  const [heard] = heardAndRest(reply);
  const discarded = drafts.filter((each) => each.turn === turn && wasWrongGuess(each)).length;
  const parts = [
    `${_("You")}: ${text}`,
    discarded && _("Drafts discarded: %(count)s.", { count: figure(discarded) }),
    reply.draft && _("A draft was kept."),
    reply.gap?.toMs && `${_("Gap")}: ${milliseconds(reply.gap.toMs - reply.gap.fromMs)}.`,
    heard && `${_("Agent")}: ${heard}`,
  ];
  region.textContent = parts.filter(Boolean).join(" ");
}
