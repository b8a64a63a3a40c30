// What the log tells the user. A remark is about one turn, so it goes when the next turn gets its reply.

import { _ } from "../i18n.js";
import { NOTICES } from "../log/wording.js";
import { showNotice, withdrawNotice } from "../notice.js";

export class Remarks {
  #text = "";
  #turnIsOver = false;

  /** @param {string} text */
  show(text) {
    [this.#text, this.#turnIsOver] = [text, false];
    showNotice(text);
  }

  /** @param {import("../log/model.js").Entry} entry */
  follow(entry) {
    if (entry.type === "error") this.show(_("The agent reports: %(message)s", { message: entry.message }));
    if (entry.type === "notice") this.show(NOTICES[entry.kind](entry.ms));
    if (entry.type === "reply_finished") this.#turnIsOver = true;
    if (this.#turnIsOver && ["draft_started", "turn_confirmed"].includes(entry.type))
      withdrawNotice(this.#text);
  }
}
