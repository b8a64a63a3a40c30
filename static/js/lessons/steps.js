// A place in a run, counted in steps: 2.5 is halfway from the third stop to the fourth.
// A lesson has the same steps in each language, but not at the same times.

/**
 * @param {number} ms
 * @param {number[]} stopsMs
 */
export function stepOf(ms, stopsMs) {
  const stop = stopsMs.findLastIndex((stopMs) => stopMs <= ms);
  if (stop < 0) return 0;
  const [fromMs, toMs = Infinity] = stopsMs.slice(stop);
  return stop + (ms - fromMs) / (toMs - fromMs);
}

/**
 * @param {number} step
 * @param {number[]} stopsMs
 */
export function timeOf(step, stopsMs) {
  const [fromMs = Infinity, toMs] = stopsMs.slice(Math.floor(step));
  return toMs === undefined ? fromMs : fromMs + (step % 1) * (toMs - fromMs);
}
