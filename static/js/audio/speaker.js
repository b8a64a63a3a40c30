// Plays the agent's voice. It runs at the voice's sample rate, which the browser converts for the device.

import { SPEAKING_RATE } from "./playback-queue.js";

export class Speaker {
  #context = new AudioContext({ sampleRate: SPEAKING_RATE, latencyHint: "interactive" });
  /** @type {MessagePort | null} */
  #port = null;

  /**
   * @param {(reply: number, positionMs: number) => void} onPlayed
   * @param {(pcm: ArrayBuffer, latencyMs: number) => void} onFrame what it plays, in the microphone's format
   */
  async open(onPlayed, onFrame) {
    const context = this.#context;
    await context.audioWorklet.addModule(new URL("playback-worklet.js", import.meta.url));
    await context.audioWorklet.addModule(new URL("capture-worklet.js", import.meta.url));
    const node = new AudioWorkletNode(context, "playback", { numberOfInputs: 0, outputChannelCount: [1] });
    node.connect(context.destination);
    const capture = new AudioWorkletNode(context, "capture");
    node.connect(capture).connect(context.destination);
    const latencyMs = () => 1000 * (context.baseLatency + (context.outputLatency || 0));
    capture.port.onmessage = ({ data }) => onFrame(data, latencyMs());
    this.#port = node.port;
    this.#port.onmessage = ({ data }) => {
      // Samples that have left the worklet have not yet left the speaker, and the gap ends only when they do.
      setTimeout(() => onPlayed(data.reply, data.positionMs), latencyMs());
    };
    await context.resume();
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
  }

  close() {
    void this.#context.close();
  }
}
