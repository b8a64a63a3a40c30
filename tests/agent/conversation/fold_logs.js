// Reads a list of logs from standard input, and prints what the page makes of each. See test_log.py.

import { stdin } from "node:process";
import { text } from "node:stream/consumers";

import { add } from "../../../static/js/log/fold.js";
import { emptyModel, heardAndRest, stateOf, wordsOf } from "../../../static/js/log/model.js";

function summary(entries) {
  const model = emptyModel();
  // The server's own words and texts replace the page's at these entries, so note what the page had.
  const [words, replies] = [[], []];
  for (const entry of entries) {
    if (entry.type === "reply_finished") {
      const reply = model.replies.get(entry.reply);
      replies.push([reply.text.trim(), entry.outcome === "played" ? null : heardAndRest(reply)[0]]);
    }
    add(model, entry);
    if (entry.type === "turn_confirmed") words.push(wordsOf(model, { ...model.turns.at(-2), text: null }));
  }
  const turns = model.turns
    .filter((turn) => turn.reply)
    .map(({ number, text, reply }) => ({
      turn: number,
      text,
      reply: reply.text,
      heard: heardAndRest(reply)[0],
      confirmed_ms: reply.confirmedMs,
      gap_ms: reply.gap && reply.gap.toMs - reply.gap.fromMs,
    }));
  const requests = [...model.llm.values(), ...model.tts.values()];
  const wasted = Object.fromEntries(
    requests.map((request) => [request.id, stateOf(request) === "discarded"]),
  );
  return { words, replies, turns, wasted };
}

console.log(JSON.stringify(JSON.parse(await text(stdin)).map(summary)));
