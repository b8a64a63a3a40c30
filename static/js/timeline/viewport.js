// The window of time that a timeline shows, and how it follows a conversation.

import { hasWords } from "../log/model.js";

/** @import { Model } from "../log/model.js" */

const SHORTEST_MS = 1000;
const LONGEST_MS = 120_000;
const GLIDE_MS = 110;
// Shares of the window:
const LEAD_IN = 0.04;
const AHEAD = 0.08;
const OF_REPLY = 0.15;
const FAR = 0.012; // a shorter move is not animated, so that steady scrolling needs no extra frames
const TOO_FAR = 10; // nor is a longer one, which would be a blur

/**
 * The window to show while following. It stays on the latest turn, since a still picture is easier to read.
 * To keep that turn's speech, wait and first sound in view it widens, and only then scrolls. Silence, noise and
 * the rest of a long reply move nothing.
 * @param {Model} model
 * @param {number} nowMs
 * @param {{shortestMs: number, longestMs: number}} widths
 */
export function followedWindow(model, nowMs, { shortestMs, longestMs }) {
  const turn = model.turns.findLast(({ stretches }) => stretches.some(hasWords));
  const first = turn?.stretches.find(hasWords);
  if (!turn || !first) return { fromMs: Math.max(0, nowMs - (1 - AHEAD) * shortestMs), spanMs: shortestMs };
  const answeredMs = turn.reply?.gap?.toMs ?? turn.reply?.end?.atMs ?? Infinity;
  const frontMs = Math.min(nowMs, answeredMs + OF_REPLY * shortestMs);
  const spanMs = Math.max(shortestMs, Math.min((frontMs - first.fromMs) / (1 - LEAD_IN - AHEAD), longestMs));
  return { fromMs: Math.max(first.fromMs - LEAD_IN * spanMs, frontMs - (1 - AHEAD) * spanMs), spanMs };
}

export class Viewport {
  fromMs = 0;
  spanMs = 8000;
  following = true;
  #widths = { shortestMs: this.spanMs, longestMs: 1.5 * this.spanMs }; // until the user zooms

  /**
   * Glide towards the followed window. Returns whether there is further to go.
   * @param {Model} model
   * @param {number} nowMs
   * @param {number} elapsedMs since the last step; Infinity jumps
   */
  step(model, nowMs, elapsedMs) {
    if (!this.following) {
      this.fromMs = Math.max(-this.spanMs / 2, Math.min(this.fromMs, nowMs - LEAD_IN * this.spanMs));
      return false;
    }
    const { fromMs, spanMs } = followedWindow(model, nowMs, this.#widths);
    const distance = (Math.abs(fromMs - this.fromMs) + Math.abs(spanMs - this.spanMs)) / spanMs;
    const remaining = distance > FAR && distance < TOO_FAR ? Math.exp(-elapsedMs / GLIDE_MS) : 0;
    this.fromMs = fromMs + remaining * (this.fromMs - fromMs);
    this.spanMs = spanMs + remaining * (this.spanMs - spanMs);
    return remaining > 0;
  }

  /** @param {number} share of the window; negative goes back */
  pan(share) {
    this.following = false;
    this.fromMs += share * this.spanMs;
  }

  /**
   * @param {number} factor above 1 magnifies
   * @param {number} [about] the place in the window that does not move, from 0 to 1
   */
  zoom(factor, about = 0.5) {
    const spanMs = Math.max(SHORTEST_MS, Math.min(this.spanMs / factor, LONGEST_MS));
    this.fromMs += about * (this.spanMs - spanMs);
    this.spanMs = spanMs;
    this.#widths = { shortestMs: spanMs, longestMs: spanMs };
  }
}
