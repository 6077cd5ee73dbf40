import { createHash } from 'node:crypto';
import { sleep } from '../sandbox/wait.js';

/** Seeded choices. Each actor has a stream of its own, so that their timing does not change what any of them rolls. */
export class Dice {
  #rolls = 0;

  constructor(private readonly seed: string) {}

  for(actor: string): Dice {
    return new Dice(`${this.seed}/${actor}`);
  }

  /** From `min` to `max`, both included. */
  between(min: number, max: number): number {
    const roll = createHash('sha256').update(`${this.seed}/${this.#rolls++}`).digest().readUInt32BE();
    return min + (roll % (max - min + 1));
  }

  percent(chance: number): boolean {
    return this.between(1, 100) <= chance;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(this.between(0, left.length - 1), 1)[0]);
  }

  pause(minMs: number, maxMs: number): Promise<void> {
    return sleep(this.between(minMs, maxMs));
  }
}
