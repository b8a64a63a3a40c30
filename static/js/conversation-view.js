// A conversation's timeline and panels, for a live or a saved log: templates/parts/board.html.

import { dataAt, find, patch } from "./dom.js";
import { nearestOf } from "./log/citations.js";
import { add } from "./log/fold.js";
import { emptyModel, wasWrongGuess } from "./log/model.js";
import { AutoScroll } from "./panels/auto-scroll.js";
import { inspector, latestWait } from "./panels/inspector.js";
import { gapParts } from "./panels/gap-parts.js";
import { ledger } from "./panels/ledger.js";
import { TechniquePanels } from "./panels/techniques.js";
import { transcript } from "./panels/transcript.js";
import { Timeline } from "./timeline/timeline.js";

export class ConversationView {
  model = emptyModel();
  timeline;
  #root;
  #techniques;
  #autoScroll;
  /** @type {{reply: number, replyCount: number} | null} a clicked citation, shown until the next reply */
  #cited = null;
  #moment = { nowMs: 0, running: false };
  #panelsStale = false;
  #shownUntilMs = 0;
  /** @type {number | null} the draft that the user picked */
  #picked = null;

  /**
   * @param {HTMLElement} root
   * @param {(text: string, language: string) => void} onHear called to speak a discarded draft
   */
  constructor(root, onHear) {
    this.#root = root;
    this.#techniques = new TechniquePanels(root);
    this.#autoScroll = new AutoScroll(this.#panel("transcript"));
    this.timeline = new Timeline(find(root, ".timeline", HTMLElement), (draft) => this.pick(draft));
    root.addEventListener("click", (event) => {
      const text = dataAt(event, "hear");
      if (text) onHear(text, this.model.language);
      const reply = this.model.replies.get(Number(dataAt(event, "cite") ?? NaN));
      const rank = reply?.findings && (reply.findings.cited ?? nearestOf(reply.findings));
      if (!reply || rank == null) return;
      this.#cited = { reply: reply.id, replyCount: this.model.replies.size };
      this.#techniques.rag.open(reply, rank);
    });
  }

  get viewport() {
    return this.timeline.viewport;
  }

  /** @param {number | null} draft the number of the one to show in the panels */
  pick(draft) {
    this.#picked = draft;
    this.#cited = null;
    this.#panelsStale = true;
    this.draw(this.#moment);
  }

  /** Clears the view for a new conversation. */
  reset() {
    this.model = emptyModel();
    this.#picked = this.#cited = null;
    this.#panelsStale = true;
    this.timeline.viewport.following = true;
    this.draw({ nowMs: 0, running: false });
  }

  /**
   * Shows another moment of the same log. The viewport and the picked draft stay.
   * @param {import("./log/model.js").Model} model
   * @param {import("./replay/player.js").Moment} moment
   */
  show(model, moment) {
    // Most frames of a replay only move the timeline.
    this.#panelsStale ||= model !== this.model || model.lastMs !== this.#shownUntilMs;
    this.model = model;
    this.#shownUntilMs = model.lastMs;
    if (this.#picked !== null && this.#picked > model.drafts.length) this.#picked = null;
    this.draw(moment);
  }

  /** @param {import("./log/model.js").Entry} entry shown at the next `draw` */
  add(entry) {
    add(this.model, entry);
    if (entry.type !== "levels") this.#panelsStale = true;
    if (entry.type === "draft_discarded" && this.timeline.viewport.following) this.#picked = null;
  }

  /** @param {import("./replay/player.js").Moment} moment */
  draw(moment) {
    this.#moment = moment;
    const { drafts } = this.model;
    const picked = this.#picked === null ? undefined : drafts[this.#picked - 1];
    const reply = picked ?? drafts.findLast(wasWrongGuess) ?? drafts.at(-1);
    this.timeline.show(this.model, { ...moment, selected: reply?.draft.number, estimates: true });
    this.#root.classList.toggle("blank", !moment.running && !this.model.stretches.size);
    if (!this.#panelsStale) return;
    this.#panelsStale = false;

    this.#autoScroll.around(() => patch(this.#panel("transcript"), transcript(this.model)));
    patch(this.#panel("inspector"), reply ? inspector(this.model, reply) : latestWait(this.model));
    patch(this.#panel("ledger"), ledger(this.model));
    patch(find(this.#root, ".gap-parts .turns", HTMLElement), gapParts(this.model));
    const { replies } = this.model;
    const cited = this.#cited?.replyCount === replies.size ? replies.get(this.#cited.reply) : undefined;
    this.#techniques.show(this.model, { picked, cited });
  }

  /** @param {string} name */
  #panel(name) {
    return find(this.#root, `.${name} .content`, HTMLElement);
  }
}
