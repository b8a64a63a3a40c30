// Plays the agent's voice.

import { PositionReports } from "./position-reports.js";

export class Speaker {
  #device;
  /** @type {MessagePort | null} */
  #port = null;
  /** @type {PositionReports | null} */
  #reports = null;

  /** @param {import("./device.js").Device} device */
  constructor(device) {
    this.#device = device;
  }

  /**
   * @param {(reply: number, positionMs: number) => void} onPlayed
   * @param {(pcm: ArrayBuffer, latencyMs: number) => void} onFrame what it plays, in the microphone's format
   */
  open(onPlayed, onFrame) {
    const { context } = this.#device;
    const node = new AudioWorkletNode(context, "playback", { numberOfInputs: 0, outputChannelCount: [1] });
    node.connect(context.destination);
    const capture = new AudioWorkletNode(context, "capture");
    node.connect(capture).connect(context.destination);
    capture.port.onmessage = ({ data }) => onFrame(data, this.#device.latencyMs);
    const reports = (this.#reports = new PositionReports(onPlayed));
    this.#port = node.port;
    this.#port.onmessage = ({ data }) => reports.add(data, this.#device.latencyMs);
  }

  /** @param {ArrayBuffer} pcm */
  play(pcm) {
    this.#port?.postMessage(pcm, [pcm]);
  }

  /**
   * @param {string} action from a `playback` event
   * @param {number} reply
   */
  control(action, reply) {
    this.#port?.postMessage({ action, reply });
    if (this.#reports) this.#reports.paused = action === "pause" ? reply : null;
  }

  /** Call it before sending anything that may end the reply. */
  expectStop() {
    this.#reports?.sendEarly();
  }
}
