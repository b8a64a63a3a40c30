// One live conversation: the talk socket, with sound going in and coming out. See docs/protocol.md.

import { Device } from "../audio/device.js";
import { Input } from "../audio/input.js";
import { Speaker } from "../audio/speaker.js";
import { openSocket } from "../requests.js";
import { Recorder } from "./recorder.js";

/**
 * @import { Entry } from "../log/model.js"
 * @typedef {{persona: string, language: string, engines: Record<string, string>, typed?: boolean}} AgentChoice
 * @typedef {AgentChoice & {settings: Record<string, string | number>, remembered?: string}} Choices
 *
 * @typedef {object} Listener
 * @property {(entry: Entry) => void} onEntry
 * @property {(blocked: boolean) => void} onBlocked whether the sound is waiting for a click
 * @property {() => void} onHeld
 * @property {(closeCode: number) => void} onLost
 */

const LONGEST_HOLD_MS = 5000;

/**
 * Settings can change in mid-conversation. The persona, the language, the engines, the input and the memory cannot.
 * @param {Choices} one
 * @param {Choices} other
 */
export const sameAgent = (one, other) =>
  one.persona === other.persona &&
  one.language === other.language &&
  one.typed === other.typed &&
  one.remembered === other.remembered &&
  JSON.stringify(one.engines) === JSON.stringify(other.engines);

export class Call {
  device = new Device((blocked) => this.#listener.onBlocked(blocked));
  input = new Input(this.device);
  recorder = new Recorder();
  /** @type {"connecting" | "live" | "ended"} */
  state = "connecting";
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
    /** Settles when the call is live, or when it ends before that. */
    this.connected = this.#connect().catch((error) => {
      if (this.state === "ended") return; // closing the audio rejects whatever it was loading
      this.end();
      throw error;
    });
  }

  /** The present, on the log's clock. */
  get nowMs() {
    return Math.max(0, performance.now() + this.#clockOffsetMs);
  }

  /**
   * @param {AudioBuffer} clip
   * @param {number} [pauseS] a moment in a pause, at which the clip stops until its words so far are recognised
   */
  async play(clip, pauseS) {
    await this.connected;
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
    await this.connected;
    this.#speaker.expectStop(); // a key ends a reply at once, with no pause first
    this.#control({ type: "typed", erase, text });
  }

  async stopTyping() {
    await this.connected;
    this.#control({ type: "microphone_off" });
  }

  /** @param {Choices["settings"]} settings */
  change(settings) {
    this.choices = { ...this.choices, settings };
    this.#control({ type: "settings", ...settings });
  }

  end() {
    if (this.state === "ended") return;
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
    const untilMs = this.nowMs + LONGEST_HOLD_MS;
    while (!hasCome() && this.nowMs < untilMs) await new Promise((later) => setTimeout(later, 20));
  }

  async #connect() {
    await this.device.open();
    if (this.state === "ended") return;
    this.input.open(
      (pcm) => {
        if (this.state === "live") this.recorder.user.add(pcm, this.nowMs);
        this.#send(pcm);
      },
      () => this.#control({ type: "microphone_off" }),
    );
    this.#speaker.open(
      (reply, position_ms) => this.#control({ type: "played", reply, position_ms }),
      (pcm, latencyMs) => this.recorder.agent.add(pcm, this.nowMs + latencyMs),
    );
    const asked = this.choices;
    const socket = (this.#socket = openSocket("/ws/talk/", queryOf(asked)));
    await new Promise((settle) => {
      socket.onmessage = ({ data }) => {
        this.#receive(data);
        if (this.state === "live") settle(null);
      };
      socket.onclose = ({ code }) => {
        if (this.state !== "ended") this.#listener.onLost(code);
        this.end();
        settle(null);
      };
    });
    if (this.choices !== asked) this.#control({ type: "settings", ...this.choices.settings });
  }

  /** @param {ArrayBuffer | string} data */
  #receive(data) {
    if (typeof data !== "string") return this.#speaker.play(data);
    /** @type {Entry} */
    const entry = JSON.parse(data);
    if (entry.type === "ready") this.state = "live";
    if (entry.type === "playback") this.#speaker.control(entry.action, entry.reply);
    // The least delayed event gives the best estimate of the server's clock.
    this.#clockOffsetMs = Math.max(this.#clockOffsetMs, entry.t_ms - performance.now());
    this.recorder.entries.push(entry);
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
function queryOf({ persona, language, engines, settings, typed, remembered }) {
  const page = { playback_reports: "on", interface: document.documentElement.lang };
  const memory = remembered ? { remembered } : {};
  return {
    ...settings,
    ...engines,
    ...memory,
    persona,
    language,
    input: typed ? "typed" : "spoken",
    ...page,
  };
}
