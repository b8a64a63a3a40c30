// The panels that show a technique's inner workings. Each is hidden until the log has data for it.

import { find } from "../dom.js";
import { FusionPanel } from "./fusion.js";
import { LookaheadPanel } from "./lookahead.js";
import { RagPanel } from "./rag.js";

/** @import { Model, Reply } from "../log/model.js" */

export class TechniquePanels {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.lookahead = new LookaheadPanel(find(root, ".lookahead", HTMLDetailsElement));
    this.rag = new RagPanel(find(root, ".rag", HTMLDetailsElement));
    this.fusion = new FusionPanel(find(root, ".fusion", HTMLDetailsElement));
  }

  /**
   * @param {Model} model
   * @param {{picked?: Reply, cited?: Reply}} [chosen] replies to show in place of the latest
   */
  show(model, { picked, cited } = {}) {
    const replies = [...model.replies.values()];
    this.lookahead.show(picked ?? replies.findLast(({ passes }) => passes.length));
    this.rag.show(cited ?? picked ?? replies.findLast(({ findings }) => findings));
    this.fusion.show(
      (picked ? heardBefore(picked) : [...model.stretches.values()]).findLast(({ beam }) => beam?.text)?.beam,
    );
  }
}

/**
 * The stretches whose words a draft was made from.
 * @param {Reply} reply
 */
function heardBefore({ turn, draft }) {
  const startMs = draft?.fromMs ?? Infinity;
  return turn.stretches.filter(({ transcripts }) => transcripts.some(({ atMs }) => atMs <= startMs));
}
