const UNIT_MS = { h: 3_600_000, m: 60_000, s: 1000 };

/** HyperShift's other readers of the configuration hold a duration in 63 bits of nanoseconds. */
const LONGEST_MS = 2 ** 63 / 1e6;

/** Milliseconds for runs of a decimal and `s`, `m` or `h`, such as `1h0.5m`. Undefined for anything else. */
export function parseDuration(text: string): number | undefined {
  let [total, read] = [0, 0];
  for (const [run, amount, unit] of text.matchAll(/(\d+(?:\.\d+)?)([hms])/gy)) {
    total += Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
    read += run.length;
  }
  return read > 0 && read === text.length && total < LONGEST_MS ? Math.round(total) : undefined;
}

export function formatDuration(ms: number): string {
  const parts = { h: Math.floor(ms / UNIT_MS.h), m: Math.floor(ms / UNIT_MS.m) % 60, s: (ms % UNIT_MS.m) / UNIT_MS.s };
  const runs = Object.entries(parts).map(([unit, amount]) => (amount ? `${amount}${unit}` : ''));
  return runs.join('') || '0s';
}
