/** Milliseconds that `work` took, and the longest that the event loop was held meanwhile. */
export async function timed(work) {
  const start = performance.now();
  let lastBeat = start;
  let stall = 0;
  const beat = () => {
    const now = performance.now();
    stall = Math.max(stall, now - lastBeat);
    lastBeat = now;
  };
  const timer = setInterval(beat, 1);
  try {
    await work();
  } finally {
    clearInterval(timer);
  }
  beat();
  return { time: lastBeat - start, stall };
}

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))];
}

export const median = (values) => quantile(values, 0.5);

/** Of a list of `timed` results. */
export function digest(samples) {
  const [times, stalls] = ["time", "stall"].map((key) => samples.map((sample) => sample[key]));
  return {
    count: samples.length,
    median: median(times),
    p99: quantile(times, 0.99),
    stall: quantile(stalls, 0.99),
  };
}
