// The Save button: templates/recordings/save.html. Until it is pressed, a conversation is only in this page.

import { find, h, patch } from "../dom.js";
import { _ } from "../i18n.js";
import { explainFailure } from "../notice.js";
import { Problem } from "../problem.js";
import { NO_SERVER, postForm } from "../requests.js";
import { download, recordingFiles } from "./download.js";

/** @import { Recorder } from "../talk/recorder.js" */

export class Saving {
  #form = find(document, "#save", HTMLFormElement);
  #downloadButton = find(this.#form, "[type=button]", HTMLButtonElement);
  /** @type {WeakMap<Recorder, {words: string, name?: string, url?: string}>} what was last saved or downloaded */
  #kept = new WeakMap();
  /** @type {Set<Recorder>} being saved. A disabled button would lose the keyboard's focus */
  #underWay = new Set();
  #getRecorder;

  /** @param {() => Recorder | null} getRecorder */
  constructor(getRecorder) {
    this.#getRecorder = getRecorder;
    this.#downloadButton.addEventListener("click", () => explainFailure(() => this.#download()));
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      void explainFailure(() => this.#save());
    });
  }

  /** @param {Recorder} recorder whether all that the user said in it has been saved or downloaded */
  isKept(recorder) {
    return (this.#kept.get(recorder)?.words ?? "") === recorder.words.join();
  }

  /** Call it when another conversation is shown, or this one has new words. */
  showStatus() {
    const status = find(this.#form, "[role=status]", HTMLElement);
    const recorder = this.#getRecorder();
    if (recorder && this.#underWay.has(recorder)) return patch(status, [_("Saving…")]);
    const { name, url } = (recorder && this.isKept(recorder) && this.#kept.get(recorder)) || {};
    // In a new tab, because leaving this page would end the conversation.
    patch(status, name ? [h("a", { href: url, target: "_blank" }, _("Saved: %(name)s", { name }))] : []);
  }

  #conversation() {
    const recorder = this.#getRecorder();
    if (!recorder?.entries.length) throw new Problem(_("There is no conversation to save yet."));
    const withSound = find(this.#form, "[type=checkbox]", HTMLInputElement).checked;
    return { recorder, words: recorder.words.join(), sound: withSound ? recorder.sound({}) : null };
  }

  async #save() {
    const { recorder, words, sound } = this.#conversation();
    if (this.#underWay.has(recorder)) return;
    this.#underWay.add(recorder);
    this.showStatus();
    try {
      const events = new Blob([JSON.stringify(recorder.entries)]);
      const answer = await postForm(this.#form, sound ? { events, sound } : { events });
      this.#kept.set(recorder, { ...JSON.parse(await answer.text()), words });
    } catch (error) {
      this.#offerDownload(/** @type {Error} */ (error));
    } finally {
      this.#underWay.delete(recorder);
      this.showStatus();
    }
  }

  /** @param {Error} error */
  #offerDownload({ message }) {
    this.#downloadButton.hidden = false;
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

  async #download() {
    const { recorder, words, sound } = this.#conversation();
    for (const file of await recordingFiles(recorder.entries, sound)) download(file, file.name);
    if (!this.isKept(recorder)) this.#kept.set(recorder, { words });
  }
}
