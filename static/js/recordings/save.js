// The Save button: templates/recordings/save.html. Until it is pressed, a conversation is only in this page.

import { find, h, patch } from "../dom.js";
import { _ } from "../i18n.js";
import { explainFailure } from "../notice.js";
import { Problem } from "../problem.js";
import { NO_SERVER, postForm } from "../requests.js";
import { download, recordingFiles } from "./download.js";

/** @param {() => import("../talk/recorder.js").Recorder | null} getRecorder */
export function watchSaving(getRecorder) {
  const form = find(document, "#save", HTMLFormElement);
  const withSound = find(form, "[type=checkbox]", HTMLInputElement);
  const status = find(form, "[role=status]", HTMLElement);
  const downloadButton = find(form, "[type=button]", HTMLButtonElement);
  let saving = false; // a disabled button would lose the keyboard's focus

  function conversation() {
    const recorder = getRecorder();
    if (!recorder?.entries.length) throw new Problem(_("There is no conversation to save yet."));
    return { entries: recorder.entries, sound: withSound.checked ? recorder.sound({}) : null };
  }

  async function save() {
    const { entries, sound } = conversation();
    const events = new Blob([JSON.stringify(entries)]);
    const answer = postForm(form, sound ? { events, sound } : { events });
    return answer.then(async (json) => JSON.parse(await json.text())).catch(offerDownload);
  }

  /**
   * @param {Error} error
   * @returns {never}
   */
  function offerDownload({ message }) {
    downloadButton.hidden = false;
    // NO_SERVER advises a reload, which would lose the conversation.
    const reason =
      message === NO_SERVER ? _("The conversation was not saved. The server did not answer.") : message;
    throw new Problem(
      _(
        "%(reason)s The conversation is still on this page. Press Download to keep it as a file, which you can import later.",
        { reason },
      ),
    );
  }

  downloadButton.addEventListener("click", () =>
    explainFailure(async () => {
      const { entries, sound } = conversation();
      for (const file of await recordingFiles(entries, sound)) download(file, file.name);
    }),
  );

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
