// What the agent hears: the microphone, or a clip in its place. Both go through one worklet, in real time.

import { setAudioSession } from "./session.js";

export class Input {
  #device;
  #context;
  #mixer;
  #microphoneGain;
  #gate;
  /** @type {MediaStreamAudioSourceNode | null} */
  #microphone = null;
  /** @type {AudioBufferSourceNode | null} */
  #clip = null;
  #mutes = 0;
  #held = false;

  /** @param {import("./device.js").Device} device */
  constructor(device) {
    this.#device = device;
    this.#context = device.context;
    this.#mixer = new GainNode(this.#context, { channelCount: 1, channelCountMode: "explicit" });
    this.#microphoneGain = new GainNode(this.#context);
    this.#gate = new GainNode(this.#context);
  }

  /**
   * @param {(pcm: ArrayBuffer) => void} onFrame
   * @param {() => void} onSilent called when the frames stop
   */
  open(onFrame, onSilent) {
    const capture = new AudioWorkletNode(this.#context, "capture");
    // It outputs nothing, but some browsers run only the nodes that lead to the speaker.
    this.#microphoneGain
      .connect(this.#gate)
      .connect(this.#mixer)
      .connect(capture)
      .connect(this.#context.destination);
    let wasSounding = false;
    capture.port.onmessage = ({ data }) => {
      if (this.#held) return;
      const sounding = Boolean(this.#microphone ?? this.#clip);
      if (sounding) onFrame(data);
      else if (wasSounding) onSilent();
      wasSounding = sounding;
    };
  }

  get listening() {
    return this.#microphone !== null;
  }

  /** @param {boolean} open while it is closed, the microphone sends silence */
  set gate(open) {
    this.#gate.gain.value = Number(open);
  }

  /**
   * @param {MediaStream} mediaStream
   * @param {() => void} onUnplugged
   */
  listen(mediaStream, onUnplugged) {
    mediaStream.getAudioTracks()[0].addEventListener("ended", () => {
      this.stopListening();
      onUnplugged();
    });
    this.#microphone = new MediaStreamAudioSourceNode(this.#context, { mediaStream });
    this.#microphone.connect(this.#microphoneGain);
  }

  stopListening() {
    if (!this.#microphone) return;
    for (const track of this.#microphone.mediaStream.getTracks()) track.stop();
    this.#microphone.disconnect();
    this.#microphone = null;
    setAudioSession("playback");
  }

  /**
   * Plays a clip to the user and to the agent. The microphone is muted meanwhile, or it would be heard twice.
   * @param {AudioBuffer} buffer
   * @param {{atS: number, until: () => Promise<void>}} [hold] where to stop for a while, sending no frames
   */
  async play(buffer, hold) {
    const unmute = this.mute();
    let playing = await this.#playPart(buffer, 0, hold?.atS);
    if (playing && hold) {
      const clip = this.#clip;
      this.#held = true;
      await hold.until();
      playing = this.#clip === clip && (await this.#playPart(buffer, hold.atS));
    }
    if (playing) this.#clip = null;
    unmute();
  }

  /**
   * @param {AudioBuffer} buffer
   * @param {number} fromS
   * @param {number} [lengthS]
   * @returns {Promise<boolean>} false if another clip has replaced it
   */
  #playPart(buffer, fromS, lengthS) {
    this.#clip?.stop();
    this.#held = false;
    const clip = (this.#clip = new AudioBufferSourceNode(this.#context, { buffer }));
    clip.connect(this.#mixer);
    clip.connect(this.#context.destination);
    clip.start(0, fromS, lengthS);
    return new Promise((ended) => (clip.onended = () => ended(this.#clip === clip)));
  }

  /** Silences the microphone until the returned function is called, and what was playing has been heard. */
  mute() {
    const count = (/** @type {number} */ change) => {
      this.#mutes += change;
      this.#microphoneGain.gain.value = this.#mutes ? 0 : 1;
    };
    count(1);
    return () => void setTimeout(() => count(-1), this.#device.latencyMs);
  }
}
