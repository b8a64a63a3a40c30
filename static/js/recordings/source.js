// Says where the recording of another program's agent comes from, and how far it can be trusted.

import { _ } from "../i18n.js";

const FRAMEWORKS = new Map([
  ["livekit", "LiveKit"],
  ["pipecat", "Pipecat"],
]);

/**
 * Nothing for one of our own conversations.
 * @param {import("../log/model.js").Model} model
 */
export function describeSource({ source, inferred }) {
  if (!source) return "";
  if (source.name === "call")
    return _(
      "A call with the caller on channel %(channel)s. Its turns and gaps are inferred from the sound.",
      { channel: source.channel ?? 1 },
    );
  const framework = `${FRAMEWORKS.get(source.name) ?? source.name} ${source.version}`.trim();
  return [
    _("Observed in %(framework)s.", { framework }),
    source.words ? "" : _("The words were left out."),
    inferred.length ? _("◇ marks what it did not report, and was inferred.") : "",
  ].join(" ");
}
