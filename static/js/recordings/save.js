// The Save button: templates/recordings/save.html. Until it is pressed, a conversation is only in this page.

import { find, h, patch } from "../dom.js";
import { _ } from "../i18n.js";
import { explainFailure } from "../notice.js";
import { Problem } from "../problem.js";
import { upload } from "./upload.js";

/** @param {() => import("../talk/tape.js").Tape | null} getTape */
export function watchSaving(getTape) {
  const form = find(document, "#save", HTMLFormElement);
  const withSound = find(form, "[type=checkbox]", HTMLInputElement);
  const status = find(form, "[role=status]", HTMLElement);
  let saving = false; // a disabled button would lose the keyboard's focus

  async function save() {
    const tape = getTape();
    if (!tape?.entries.length) throw new Problem(_("There is no conversation to save yet."));
    const events = new Blob([JSON.stringify(tape.entries)]);
    return upload(form, withSound.checked ? { events, sound: tape.sound({}) } : { events });
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (saving) return;
    saving = true;
    patch(status, [_("Saving…")]);
    /** @type {import("../dom.js").Child[]} */
    let outcome = [];
    await explainFailure(async () => {
      const { name, url } = await save();
      // In a new tab, because leaving this page would end the conversation.
      outcome = [h("a", { href: url, target: "_blank" }, _("Saved: %(name)s", { name }))];
    });
    patch(status, outcome);
    saving = false;
  });
}
