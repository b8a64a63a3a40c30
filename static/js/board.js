// A timeline with its panels: templates/parts/board.html. It shows any log, wherever that comes from.

import { dataAt, find, patch } from "./dom.js";
import { add } from "./log/fold.js";
import { emptyModel } from "./log/model.js";
import { FusionPanel, latestBeam } from "./panels/fusion.js";
import { inspector } from "./panels/inspector.js";
import { ledger } from "./panels/ledger.js";
import { LookaheadPanel, latestWithPasses } from "./panels/lookahead.js";
import { RagPanel, latestWithFindings } from "./panels/rag.js";
import { transcript } from "./panels/transcript.js";
import { Timeline } from "./timeline/timeline.js";

export class Board {
  model = emptyModel();
  #root;
  #timeline;
  #lookahead;
  #fusion;
  #rag;
  /** @type {{reply: number, among: number} | null} an earlier answer whose source was asked for */
  #cited = null;
  #moment = { nowMs: 0, running: false };
  #panelsStale = false;
  /** @type {number | null} the draft that the user picked */
  #picked = null;

  /**
   * @param {HTMLElement} root
   * @param {(text: string, language: string) => void} onHear asks for a discarded draft's words aloud
   */
  constructor(root, onHear) {
    this.#root = root;
    this.#lookahead = new LookaheadPanel(find(root, ".lookahead", HTMLDetailsElement));
    this.#rag = new RagPanel(find(root, ".rag", HTMLDetailsElement));
    this.#fusion = new FusionPanel(find(root, ".fusion", HTMLDetailsElement));
    this.#timeline = new Timeline(find(root, ".timeline", HTMLElement), (draft) => {
      this.#picked = draft;
      this.#cited = null;
      this.#panelsStale = true;
      this.draw(this.#moment);
    });
    root.addEventListener("click", (event) => {
      const text = dataAt(event, "hear");
      if (text) onHear(text, this.model.language);
      const reply = this.model.replies.get(Number(dataAt(event, "cite") ?? NaN));
      if (reply?.findings?.cited == null) return;
      this.#cited = { reply: reply.id, among: this.model.replies.size };
      this.#rag.open(reply, reply.findings.cited);
    });
  }

  get viewport() {
    return this.#timeline.viewport;
  }

  /** Start over, with nothing or with the fold of a log. */
  reset(model = emptyModel()) {
    this.model = model;
    this.#picked = this.#cited = null;
    this.#panelsStale = true;
    this.#timeline.viewport.following = true;
    this.draw({ nowMs: model.lastMs, running: false });
  }

  /**
   * Another moment of the same log. The view and the picked draft stay.
   * @param {import("./log/model.js").Model} model
   * @param {{nowMs: number, running: boolean}} moment
   */
  show(model, moment) {
    this.model = model;
    this.#panelsStale = true;
    if (this.#picked !== null && this.#picked > model.drafts.length) this.#picked = null;
    this.draw(moment);
  }

  /** @param {import("./log/model.js").Entry} entry shown at the next `draw` */
  add(entry) {
    add(this.model, entry);
    if (entry.type !== "levels") this.#panelsStale = true;
    if (entry.type === "draft_discarded" && this.#timeline.viewport.following) this.#picked = null;
  }

  /** @param {{nowMs: number, running: boolean}} moment */
  draw(moment) {
    this.#moment = moment;
    const { drafts } = this.model;
    const picked = this.#picked === null ? undefined : drafts[this.#picked - 1];
    const reply = picked ?? drafts.findLast(({ draft }) => draft.discard) ?? drafts.at(-1);
    this.#timeline.show(this.model, { ...moment, selected: reply?.draft.number });
    this.#root.classList.toggle("blank", !moment.running && !this.model.stretches.size);
    if (!this.#panelsStale) return;
    this.#panelsStale = false;

    const lines = this.#panel("transcript");
    const atEnd = lines.scrollHeight - lines.scrollTop - lines.clientHeight < 24;
    patch(lines, transcript(this.model));
    if (atEnd) lines.scrollTop = lines.scrollHeight;
    patch(this.#panel("inspector"), reply ? inspector(this.model, reply) : []);
    patch(this.#panel("ledger"), ledger(this.model));
    this.#lookahead.show(picked ?? latestWithPasses(this.model));
    this.#fusion.show(latestBeam(this.model));
    const { replies } = this.model;
    const cited = this.#cited?.among === replies.size ? replies.get(this.#cited.reply) : undefined;
    this.#rag.show(cited ?? picked ?? latestWithFindings(this.model));
  }

  /** @param {string} name */
  #panel(name) {
    return find(this.#root, `.${name} .content`, HTMLElement);
  }
}
