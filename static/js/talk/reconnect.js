// Waits for a server that went away.

const EVERY_MS = 1000;
const LONGEST_MS = 120_000; // past this, nobody expects the microphone to open by itself

/**
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} whether it came back, with its engines warm
 */
export async function serverReturns(signal) {
  const untilMs = Date.now() + LONGEST_MS;
  while (!signal.aborted && Date.now() < untilMs) {
    // At random, so that a whole room does not come back in the same instant.
    await new Promise((wake) => setTimeout(wake, EVERY_MS * (1 + Math.random())));
    const answer = await fetch("/healthz", { signal: AbortSignal.timeout(5000) }).catch(() => null);
    if (answer?.ok) return !signal.aborted && Date.now() < untilMs;
  }
  return false;
}
