// Records a conversation's log and sound. They stay in this page's memory unless the user saves them.

const RATE = 16_000;
const SAMPLES_PER_MS = RATE / 1000;
const LONGEST_MS = 60 * 60_000;
const JITTER_MS = 100; // a frame that is at most this late is joined to the previous one

class Track {
  /** @type {{at: number, samples: Int16Array}[]} `at` counts samples from the start of the log */
  frames = [];
  #next = -Infinity;

  /**
   * @param {ArrayBuffer} pcm
   * @param {number} endMs
   */
  add(pcm, endMs) {
    const samples = new Int16Array(pcm);
    if (endMs > LONGEST_MS) return;
    const start = Math.round(endMs * SAMPLES_PER_MS) - samples.length;
    const at = start - this.#next > JITTER_MS * SAMPLES_PER_MS ? start : this.#next;
    this.#next = at + samples.length;
    // Delayed frames arrive in a burst. Only the last one arrives on time, so the others are moved back.
    const early = at - start - JITTER_MS * SAMPLES_PER_MS;
    if (early > 0) this.#moveBack(at, at - start);
    if (samples.some(Boolean)) this.frames.push({ at: this.#next - samples.length, samples });
  }

  /**
   * @param {number} end of the unbroken run of frames to move
   * @param {number} count
   */
  #moveBack(end, count) {
    this.#next -= count;
    for (let index = this.frames.length - 1; index >= 0; index--) {
      const frame = this.frames[index];
      if (frame.at + frame.samples.length !== end) return;
      end = frame.at;
      frame.at -= count;
    }
  }
}

export class Recorder {
  /** @type {import("../log/model.js").Entry[]} */
  entries = [];
  user = new Track();
  agent = new Track();
  /** @type {Map<number, string>} by stretch */
  #words = new Map();

  /** What the user has said, a stretch at a time. */
  get words() {
    return [...this.#words.values()].filter(Boolean);
  }

  /** @param {import("../log/model.js").Entry} entry */
  add(entry) {
    this.entries.push(entry);
    if (entry.type === "transcript") this.#words.set(entry.stretch, entry.aside ? "" : entry.text.trim());
  }

  /** A mono WAV file of part of the log's time, or all of it. */
  sound({ fromMs = 0, toMs = this.entries.at(-1)?.t_ms ?? 0, user = true, agent = true } = {}) {
    const first = Math.round(fromMs * SAMPLES_PER_MS);
    const mix = new Int16Array(Math.max(0, Math.round(Math.min(toMs, LONGEST_MS) * SAMPLES_PER_MS) - first));
    for (const { at, samples } of [...(user ? this.user.frames : []), ...(agent ? this.agent.frames : [])]) {
      const end = Math.min(at + samples.length - first, mix.length);
      for (let index = Math.max(0, at - first); index < end; index++) {
        mix[index] = Math.max(-32768, Math.min(mix[index] + samples[index + first - at], 32767));
      }
    }
    return new Blob([wavHeader(mix.byteLength), mix], { type: "audio/wav" });
  }
}

/** @param {number} bytes of the samples */
function wavHeader(bytes) {
  const header = new TextEncoder().encode("RIFF....WAVEfmt ....................data....");
  const view = new DataView(header.buffer);
  const longs = { 4: 36 + bytes, 16: 16, 24: RATE, 28: 2 * RATE, 40: bytes };
  const shorts = { 20: 1, 22: 1, 32: 2, 34: 16 }; // PCM, mono, two bytes a sample, sixteen bits
  for (const [offset, value] of Object.entries(longs)) view.setUint32(Number(offset), value, true);
  for (const [offset, value] of Object.entries(shorts)) view.setUint16(Number(offset), value, true);
  return header;
}
