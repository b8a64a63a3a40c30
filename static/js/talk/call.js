// One live conversation: the talk socket, with sound going in and coming out. See docs/protocol.md.

import { Backlog } from "../audio/backlog.js";
import { Device } from "../audio/device.js";
import { Input } from "../audio/input.js";
import { openMicrophone } from "../audio/sources.js";
import { Speaker } from "../audio/speaker.js";
import { openSocket } from "../requests.js";
import { Recorder } from "./recorder.js";

/**
 * @import { Entry } from "../log/model.js"
 * @typedef {{persona: string, language: string, engines: Record<string, string>}} AgentChoice
 * @typedef {AgentChoice & {settings: Record<string, string | number>, remembered?: string}} Choices
 *
 * @typedef {object} Listener
 * @property {(entry: Entry) => void} onEntry
 * @property {(blocked: boolean) => void} onBlocked whether the sound is waiting for a click
 * @property {() => void} onHeld
 * @property {() => void} onWordsLost connecting took so long that the speech could not be held
 * @property {() => void} onUnplugged
 * @property {() => void} onChange of its state, or of whether it is listening
 * @property {(closeCode: number) => void} onLost
 */

const LONGEST_HOLD_MS = 5000;
const TYPED_WAIT_FACTOR = 4; // the typing box's help says so

/**
 * Settings can change in mid-conversation. The persona, the language and the engines cannot.
 * @param {Choices} one
 * @param {Choices} other
 */
export const sameAgent = (one, other) =>
  one.persona === other.persona &&
  one.language === other.language &&
  JSON.stringify(one.engines) === JSON.stringify(other.engines);

export class Call {
  device = new Device((blocked) => this.#listener.onBlocked(blocked));
  input = new Input(this.device);
  recorder = new Recorder();
  /** @type {"new" | "connecting" | "live" | "ended"} it connects when it first has something to send */
  state = "new";
  /** Whether the user has spoken or typed in it, and not only played samples and files. */
  hasOwnWords = false;
  #backlog = new Backlog();
  #opened;
  /** @type {Promise<void> | null} */
  #connecting = null;
  #asksForMicrophone = false;
  #lastAnswer = Promise.resolve();
  #speaker = new Speaker(this.device);
  /** @type {WebSocket | null} */
  #socket = null;
  #clockOffsetMs = -Infinity;
  #listener;

  /**
   * @param {Choices} choices
   * @param {Listener} listener
   */
  constructor(choices, listener) {
    this.choices = choices;
    this.#listener = listener;
    this.#opened = this.#endOnFailure(this.#openAudio());
  }

  get ended() {
    return this.state === "ended";
  }

  /** The present, on the log's clock. */
  get nowMs() {
    return Math.max(0, performance.now() + this.#clockOffsetMs);
  }

  /** The microphone opens only once its frames can be held, and the socket only once it is allowed. */
  async listen() {
    if (this.#asksForMicrophone || this.input.listening) return;
    this.#asksForMicrophone = true;
    try {
      await this.#opened;
      if (!this.ended) this.input.listen(await openMicrophone(), this.#listener.onUnplugged);
    } finally {
      this.#asksForMicrophone = false;
    }
    if (this.ended) return this.input.stopListening();
    this.hasOwnWords = true;
    const connected = this.#connected();
    this.#listener.onChange();
    await connected;
  }

  /**
   * @param {AudioBuffer} clip
   * @param {number} [pauseS] a moment in a pause, at which the clip stops until its words so far are recognised
   */
  async play(clip, pauseS) {
    await this.#connected();
    if (this.state !== "live") return;
    const from = this.recorder.entries.length;
    void this.input.play(
      clip,
      pauseS ? { atS: pauseS, until: () => this.#waitForTranscript(from) } : undefined,
    );
  }

  /**
   * @param {number} erase characters at the end
   * @param {string} text
   */
  async type(erase, text) {
    this.hasOwnWords = true;
    await Promise.all([this.#connected(), this.#lastAnswer]);
    this.#speaker.expectStop(); // a key ends a reply at once, with no pause first
    this.#control({ type: "typed", erase, text });
  }

  /** @param {boolean} hasWords if so, later keys wait for its reply to start, or they would cancel its tools */
  endTurn(hasWords) {
    const sent = Promise.all([this.#connected(), this.#lastAnswer]).then(() =>
      this.#control({ type: "end_turn" }),
    );
    this.#lastAnswer = sent.then(() => (hasWords ? this.#waitForReply() : undefined)).catch(() => {});
    return sent;
  }

  /** @param {Choices["settings"]} settings */
  change(settings) {
    if (JSON.stringify(settings) === JSON.stringify(this.choices.settings)) return; // or a draft would be lost
    this.choices = { ...this.choices, settings };
    this.#control({ type: "settings", ...settings });
  }

  end() {
    if (this.ended) return;
    this.state = "ended";
    this.#socket?.close();
    this.input.stopListening();
    this.device.close();
  }

  /**
   * Waits for a final transcript. The server counts its wait in audio received, so this time is not counted.
   * @param {number} from the number of events that came before the words
   */
  async #waitForTranscript(from) {
    const hasCome = () =>
      this.recorder.entries.slice(from).some((entry) => entry.type === "transcript" && entry.final);
    if (hasCome()) return;
    this.#control({ type: "microphone_paused" });
    this.#listener.onHeld();
    await this.#holdUntil(hasCome);
  }

  /** Waits until the reply to the next turn starts, or ends without a sound. */
  #waitForReply() {
    const from = this.recorder.entries.length;
    return this.#holdUntil(() => {
      const since = this.recorder.entries.slice(from);
      const reply = since.find((entry) => entry.type === "turn_confirmed")?.reply;
      return since.some(
        (entry) =>
          (entry.type === "chunk_started" || entry.type === "reply_finished") && entry.reply === reply,
      );
    });
  }

  /** @param {() => boolean} hasCome */
  async #holdUntil(hasCome) {
    const untilMs = this.nowMs + LONGEST_HOLD_MS;
    while (!hasCome() && !this.ended && this.nowMs < untilMs)
      await new Promise((later) => setTimeout(later, 20));
  }

  /** @param {Promise<void>} step */
  #endOnFailure(step) {
    return step.catch((error) => {
      if (this.ended) return; // closing the audio rejects whatever it was loading
      this.end();
      throw error;
    });
  }

  async #openAudio() {
    await this.device.loadWorklets();
    if (this.ended) return;
    this.input.open(
      (pcm) => {
        if (this.state !== "live") return this.#backlog.hold(pcm);
        const frames = this.#backlog.exchange(pcm);
        this.recorder.user.add(frames[0], this.nowMs); // any others are quiet
        for (const frame of frames) this.#send(frame);
      },
      () => this.#control({ type: "microphone_off" }),
    );
    this.#speaker.open(
      (reply, position_ms) => this.#control({ type: "played", reply, position_ms }),
      (pcm, latencyMs) => this.recorder.agent.add(pcm, this.nowMs + latencyMs),
    );
  }

  /** Settles when the call is live, or when it ends before that. */
  #connected() {
    return (this.#connecting ??= this.#endOnFailure(this.#connect()));
  }

  async #connect() {
    if (this.ended) return;
    this.state = "connecting";
    this.#listener.onChange();
    await Promise.all([this.#opened, this.device.context.resume()]);
    if (this.ended) return;
    const asked = this.choices;
    const socket = (this.#socket = openSocket("/ws/talk/", queryOf(asked)));
    await new Promise((settle) => {
      socket.onmessage = ({ data }) => {
        this.#receive(data);
        if (this.state === "live") settle(null);
      };
      socket.onclose = ({ code }) => {
        if (!this.ended) this.#listener.onLost(code);
        this.end();
        settle(null);
      };
    });
    if (this.choices !== asked) this.#control({ type: "settings", ...this.choices.settings });
    for (const pcm of this.#backlog.start()) this.#send(pcm);
    if (this.#backlog.overflowed && !this.ended) this.#listener.onWordsLost();
  }

  /** @param {ArrayBuffer | string} data */
  #receive(data) {
    if (typeof data !== "string") return this.#speaker.play(data);
    /** @type {Entry} */
    const entry = JSON.parse(data);
    if (entry.type === "ready") this.state = "live";
    if (entry.type === "speech_started") this.#backlog.keepsPace = true;
    if (entry.type === "turn_confirmed") for (const pcm of this.#backlog.takeAll()) this.#send(pcm);
    if (entry.type === "playback") this.#speaker.control(entry.action, entry.reply);
    // The least delayed event gives the best estimate of the server's clock.
    this.#clockOffsetMs = Math.max(this.#clockOffsetMs, entry.t_ms - performance.now());
    this.recorder.add(entry);
    this.#listener.onEntry(entry);
  }

  /** @param {object} message */
  #control(message) {
    this.#send(JSON.stringify(message));
  }

  /** @param {ArrayBuffer | string} data */
  #send(data) {
    if (this.state === "live" && this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(data);
  }
}

/** @param {Choices} choices */
function queryOf({ persona, language, engines, settings, remembered }) {
  const page = { playback_reports: "on", interface: document.documentElement.lang };
  const memory = remembered ? { remembered } : {};
  return {
    ...settings,
    ...engines,
    ...memory,
    persona,
    language,
    typed_wait_factor: TYPED_WAIT_FACTOR,
    ...page,
  };
}
