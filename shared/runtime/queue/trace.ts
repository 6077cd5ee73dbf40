import { keyOf, sameKind } from '../../kube/objects.js';
import type { Subject } from '../../sdk/contract.js';
import type { Named } from '../http/routing.js';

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
  readonly #decisions: { decision: Decision; subject?: Subject }[] = [];
  readonly #asked = new Set<string>();
  #named?: Named;
  readonly #open = new Set<Work>();
  readonly #visited = new Set<string>();
  #finish = (): void => undefined;

  async done(): Promise<void> {
    if (this.#open.size) await new Promise<void>((resolve) => (this.#finish = resolve));
  }

  /** What the event named, and the keys that follow from that alone. */
  begin(named: Named, keys: Work[]): void {
    this.#named = named;
    for (const { fn, key } of keys) this.#asked.add(`${fn}/${key}`);
  }

  hasVisited({ fn, key }: Work): boolean {
    return this.#visited.has(`${fn}/${key}`);
  }

  open(work: Work): void {
    this.#open.add(work);
    this.#visited.add(`${work.fn}/${work.key}`);
  }

  record(decision: Decision, subject?: Subject): void {
    this.#decisions.push({ decision, subject });
  }

  close(work: Work): void {
    this.#open.delete(work);
    if (!this.#open.size) this.#finish();
  }

  decisions(): Decision[] {
    return this.#all().map(({ decision }) => decision);
  }

  /** For a caller who may be anyone: only what is about the object that it named, and no message, which may name others. */
  ownDecisions(): Pick<Decision, 'function' | 'key' | 'reason'>[] {
    const named = this.#named;
    const ownKey = named && keyOf(named);
    const isOwn = ({ function: fn, key }: Decision, subject?: Subject) =>
      subject
        ? named && sameKind(subject.kind, named) && keyOf(subject.target.metadata) === ownKey
        : this.#asked.has(`${fn}/${key}`);
    return this.#all()
      .filter(({ decision, subject }) => isOwn(decision, subject))
      .map(({ decision: { function: fn, key, reason } }) => ({ function: fn, key, reason }));
  }

  #all(): { decision: Decision; subject?: Subject }[] {
    const pending = { reason: 'Pending', message: 'The work goes on.', writes: [] };
    return [
      ...this.#decisions,
      ...[...this.#open].map(({ fn, key }) => ({ decision: { function: fn, key, ...pending } })),
    ];
  }
}
