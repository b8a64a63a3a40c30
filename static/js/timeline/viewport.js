// Which stretch of time a timeline shows, and how that follows a conversation.

import { hasWords } from "../log/model.js";

/** @import { Model } from "../log/model.js" */

const SHORTEST_MS = 1000;
const LONGEST_MS = 120_000;
const GLIDE_MS = 110;
// Shares of the window:
const LEAD_IN = 0.04;
const AHEAD = 0.08;
const OF_REPLY = 0.15;

/**
 * Where the window starts when it follows. It holds still on the latest turn, which is easier to read than a
 * moving picture, and scrolls only to keep that turn's speech, wait and first sound in view. Silence, noise and
 * the rest of a long reply move nothing.
 * @param {Model} model
 * @param {number} nowMs
 * @param {number} spanMs
 */
export function followedMs(model, nowMs, spanMs) {
  const turn = model.turns.findLast(({ stretches }) => stretches.some(hasWords));
  const first = turn?.stretches.find(hasWords);
  if (!turn || !first) return Math.max(0, nowMs - (1 - AHEAD) * spanMs);
  const answeredMs = turn.reply?.gap?.toMs ?? turn.reply?.end?.atMs ?? Infinity;
  const frontMs = Math.min(nowMs, answeredMs + OF_REPLY * spanMs);
  return Math.max(first.fromMs - LEAD_IN * spanMs, frontMs - (1 - AHEAD) * spanMs);
}

export class Viewport {
  fromMs = 0;
  spanMs = 8000;
  following = true;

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
    const targetMs = followedMs(model, nowMs, this.spanMs);
    const remainingMs = (targetMs - this.fromMs) * Math.exp(-elapsedMs / GLIDE_MS);
    const moving = Math.abs(remainingMs) > this.spanMs / 2000;
    this.fromMs = moving ? targetMs - remainingMs : targetMs;
    return moving;
  }

  /** @param {number} share of the window; negative goes back */
  pan(share) {
    this.following = false;
    this.fromMs += share * this.spanMs;
  }

  /**
   * @param {number} factor above 1 magnifies
   * @param {number} [about] the place in the window that stays put, from 0 to 1
   */
  zoom(factor, about = 0.5) {
    const spanMs = Math.max(SHORTEST_MS, Math.min(this.spanMs / factor, LONGEST_MS));
    this.fromMs += about * (this.spanMs - spanMs);
    this.spanMs = spanMs;
  }
}
