// Waits for the server to come back after a lost connection.

const EVERY_MS = 1000;
const LONGEST_MS = 120_000; // past this, nobody expects the microphone to open by itself

/**
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} whether it came back, with its engines warm
 */
export async function serverReturns(signal) {
  const untilMs = Date.now() + LONGEST_MS;
  while (!signal.aborted && Date.now() < untilMs) {
    // The delay is random, so that the visitors do not all reconnect at once.
    await new Promise((wake) => setTimeout(wake, EVERY_MS * (1 + Math.random())));
    const answer = await fetch("/healthz", { signal: AbortSignal.timeout(5000) }).catch(() => null);
    if (answer?.ok) return !signal.aborted && Date.now() < untilMs;
  }
  return false;
}
