/** Does some work when asked, but with a pause between runs that doubles while the asking goes on. No request is lost. */
export class Paced {
  #pauseMs = 0;
  #lastAt = -Infinity;
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly pauses: { firstMs: number; longestMs: number },
    private readonly work: () => void,
  ) {}

  /** Whether it has been asked for, and has not begun. */
  get isOwed(): boolean {
    return this.#timer !== undefined;
  }

  ask(): void {
    if (this.#timer) return;
    const sinceLast = Date.now() - this.#lastAt;
    if (sinceLast > 2 * this.pauses.longestMs) this.#pauseMs = 0;
    if (sinceLast >= this.#pauseMs) this.#run();
    else this.#timer = setTimeout(() => this.#run(), this.#pauseMs - sinceLast).unref();
  }

  #run(): void {
    this.#timer = undefined;
    this.#lastAt = Date.now();
    this.#pauseMs = Math.min(this.#pauseMs * 2 || this.pauses.firstMs, this.pauses.longestMs);
    this.work();
  }
}
