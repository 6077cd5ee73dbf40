/** When the API server did not take the function's writes. No client can keep two writes together across such a time. */
export class Stalls {
  /** In order of time. They come one after another, so they never overlap. */
  readonly #spans: { from: number; to: number }[] = [];

  /** Records `fault` as a stall. `lingersMs` is how long a client that it turned away must wait after its end. */
  async record(fault: () => Promise<unknown>, lingersMs = 0): Promise<void> {
    const span = { from: Date.now(), to: Infinity };
    this.#spans.push(span);
    await fault();
    span.to = Date.now() + lingersMs;
  }

  /** For how many milliseconds the API server has been stalled since `start`. */
  since(start: number): number {
    const now = Date.now();
    return this.#spans.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(to, now) - Math.max(from, start)), 0);
  }
}
