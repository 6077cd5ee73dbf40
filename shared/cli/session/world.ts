import { setImmediate } from 'node:timers/promises';
import type { GenericSchema } from 'valibot';
import { SingleFlight } from '../../data/single-flight.js';
import { ApiError, hasStatus } from '../../kube/api-error.js';
import { keyOf, type Kind, type KubeObject } from '../../kube/objects.js';
import { readId, type Reader } from '../../kube/reads.js';
import {
  UnreachableFromCli,
  type GetOptions,
  type ListOptions,
  type SharedState,
  type World,
} from '../../sdk/contract.js';
import { inNamespace, messageOf, resourceName } from '../output/wording.js';
import type { Remarks } from './invocation.js';

export type StateReader = World['state'];

/** The user may not make a read that the function's own account could. */
export class MissingPermission extends ApiError {
  constructor(verb: string, kind: Kind, namespace?: string) {
    super(
      403,
      `missing permission: ${verb} ${resourceName(kind)}${inNamespace(kind.namespaced ? namespace : undefined)}`,
    );
  }
}

/** For `catch`, where the command can go on without what it may not read. */
export function unlessRefused(error: unknown): undefined {
  if (!(error instanceof MissingPermission)) throw error;
}

/** Leaves out the details of a missing permission, which have been reported already. */
export const causeOf = (error: unknown): string =>
  error instanceof MissingPermission ? 'a permission is missing' : messageOf(error);

export const goesOnWithout = (missing: string): string => `Something may be left out (${missing}).`;

/** Hears of each refused read, in place of a note or an error. */
interface TenantRemarks {
  refused(kind: Kind): void;
}

/** One look at the cluster or a snapshot: each read is made once, so that all decisions are about the same state. */
export class CommandWorld implements World {
  readonly #reads = new SingleFlight({ keepSettled: true });
  readonly #asked: Promise<unknown>[] = [];

  constructor(
    private readonly reader: Reader,
    private readonly readState: StateReader,
    private readonly remarks: Pick<Remarks, 'error' | 'note'> | TenantRemarks,
    readonly ownLogins?: World['ownLogins'],
  ) {}

  async get<T extends KubeObject>(kind: Kind<T>, name: string, options: GetOptions = {}) {
    const { namespace, batchSelector, clusterWide, optional } = options;
    const listed = await (this.#listed(kind, batchSelector, undefined) ??
      this.#listed(kind, undefined, clusterWide?.fields));
    return (
      listed?.get(keyOf({ namespace, name })) ??
      this.#ask(readId(kind, 'get', namespace, name), () => this.reader.get(kind, name, namespace)).catch(
        this.#refused('get', kind, namespace, optional),
      )
    );
  }

  list<T extends KubeObject>(kind: Kind<T>, { optional, ...query }: ListOptions = {}): Promise<T[]> {
    const { namespace, labels, fields } = query;
    return this.#ask(readId(kind, 'list', namespace, labels, fields), () => this.reader.list(kind, query)).catch(
      this.#refused('list', kind, namespace, optional),
    );
  }

  serves(kind: Kind): Promise<boolean> {
    return this.#reads.run(readId(kind, 'serves'), () => this.reader.serves(kind));
  }

  state<T>(name: string, schema: GenericSchema<T>): Promise<SharedState<T> | undefined> {
    return this.#reads.run(`state\n${name}`, () => this.readState(name, schema));
  }

  cached<T>(key: string, _ttlMs: number, load: () => Promise<T>): Promise<T> {
    return this.#reads.run(`cached\n${key}`, () =>
      load().catch((error: unknown) => Promise.reject(new UnreachableFromCli(messageOf(error), { cause: error }))),
    );
  }

  /** Waits for every read. A function gives up at its first refusal, but the user should hear of the others too. */
  async settled(): Promise<void> {
    while (this.#asked.length) {
      await Promise.allSettled(this.#asked.splice(0));
      // An answer may lead to another read.
      await setImmediate();
    }
  }

  #ask<T>(id: string, read: () => Promise<T>): Promise<T> {
    const answer = this.#reads.run(id, read);
    this.#asked.push(answer);
    return answer;
  }

  /** A sweep lists the objects and then wakes each, so its list can answer their gets. */
  #listed<T extends KubeObject>(kind: Kind<T>, labels?: string, fields?: string): Promise<Map<string, T>> | undefined {
    const list = this.#reads.peek<T[]>(readId(kind, 'list', undefined, labels, fields));
    const index = (objects: T[]) => new Map(objects.map((object) => [keyOf(object.metadata), object]));
    return list && this.#reads.run(readId(kind, 'index', labels, fields), () => list.then(index, () => index([])));
  }

  /** Reports a 403 here: a function may catch the error, and the user would never learn of the missing permission. */
  #refused(verb: string, kind: Kind, namespace?: string, optional = false) {
    return (error: unknown): never => {
      if (!hasStatus(error, 403)) throw error;
      const missing = new MissingPermission(verb, kind, namespace);
      if ('refused' in this.remarks) this.remarks.refused(kind);
      else if (optional) this.remarks.note(goesOnWithout(missing.message));
      else this.remarks.error(missing.message);
      throw missing;
    };
  }
}
