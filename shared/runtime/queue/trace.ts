/** What became of one plan, as `POST /` reports it. */
export interface Decision {
  function: string;
  key: string;
  reason: string;
  message: string;
  /** Those that were made; in a dry run, those that would be. */
  writes: string[];
  recheckAt?: string;
}

interface Work {
  fn: string;
  key: string;
}

/** Follows the keys of one request, and the keys that they wake, until all have run. */
export class Trace {
  readonly #decisions: Decision[] = [];
  readonly #open = new Set<Work>();
  readonly #visited = new Set<string>();
  #finish = (): void => undefined;

  async done(): Promise<void> {
    if (this.#open.size) await new Promise<void>((resolve) => (this.#finish = resolve));
  }

  hasVisited({ fn, key }: Work): boolean {
    return this.#visited.has(`${fn}/${key}`);
  }

  open(work: Work): void {
    this.#open.add(work);
    this.#visited.add(`${work.fn}/${work.key}`);
  }

  record(decision: Decision): void {
    this.#decisions.push(decision);
  }

  close(work: Work): void {
    this.#open.delete(work);
    if (!this.#open.size) this.#finish();
  }

  decisions(): Decision[] {
    const pending = { reason: 'Pending', message: 'The work goes on.', writes: [] };
    return [...this.#decisions, ...[...this.#open].map(({ fn, key }) => ({ function: fn, key, ...pending }))];
  }
}
