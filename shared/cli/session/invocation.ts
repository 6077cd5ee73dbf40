// What every command is given, and how it ends.
import type { Progress } from '../output/progress.js';
import { styled, type Environment, type Terminal } from '../output/terminal.js';
import type { Product } from '../product.js';

export const EXIT = { fine: 0, finding: 1, usage: 2 } as const;

export class UsageError extends Error {}

export type Format = 'json' | 'markdown' | 'wide';

/** The flags that the commands share. */
export interface Options {
  kubeconfig?: string;
  context?: string;
  managementKubeconfig?: string;
  namespace?: string;
  sluiceNamespace?: string;
  output?: Format;
  filename?: string[];
  at?: number;
  full?: boolean;
}

export interface Invocation {
  product: Product;
  env: Environment;
  stdin: AsyncIterable<Buffer>;
  out: Terminal;
  progress: Progress;
  remarks: Remarks;
  /** Asks the user, and resolves to the answer. Undefined unless there is a terminal to answer on. */
  ask?: (question: string) => Promise<string>;
  /** Makes the exit code 1, as an error in the remarks does. */
  flagFinding(): void;
  /** Runs `close` when the command ends. */
  defer(close: () => void): void;
}

/** What the command could not see or do. It goes on regardless, and says each once, at the end. */
export class Remarks {
  readonly #notes = new Set<string>();
  readonly #errors = new Set<string>();
  readonly #unseen = new Set<string>();
  #undecided = false;
  /** The namespace of a user who has rights nowhere else. For such a tenant a refusal is expected, and no error. */
  tenantOf?: string;

  get failed(): boolean {
    return this.#errors.size > 0;
  }

  /** Whether the answer lacks something, even if that does not fail the command. */
  get incomplete(): boolean {
    return this.failed || this.#undecided;
  }

  /** A tenant may not read this resource. All such resources share one note. */
  unseen(resource: string): void {
    this.#unseen.add(resource);
  }

  /** A function has no answer, perhaps because a read was `refused`. */
  undecided(text: string, refused: boolean): void {
    this.#undecided = true;
    if (!refused || !this.tenantOf) this.error(text);
  }

  note(text: string): void {
    this.#notes.add(text);
  }

  error(text: string): void {
    this.#errors.add(text);
  }

  toJSON() {
    const unseen = `This answer is for namespace ${this.tenantOf ?? ''}, and leaves out what you may not read: ${[...this.#unseen].sort().join(', ')}.`;
    return { notes: [...this.#notes, ...(this.#unseen.size ? [unseen] : [])].sort(), errors: [...this.#errors].sort() };
  }

  print(terminal: Terminal): void {
    const { notes, errors } = this.toJSON();
    for (const note of notes) terminal.hanging([styled('yellow', 'note: ')], note);
    for (const error of errors) terminal.hanging([styled('red', 'error: ')], error);
  }
}
