import { clientFor, groupPath, resourcePath, type Clusters } from './api-client.js';
import { hasStatus } from '../api-error.js';
import type { Kind, KubeObject } from '../objects.js';
import { AnswerTooLarge, type Call } from './transport.js';
import { trimmed, type Query, type Reader } from '../reads.js';

const PAGE_SIZE = 500;
/** Bounds the memory that a list takes before it is trimmed: a longer page is dropped, and asked for in smaller parts. */
const PAGE_BYTES = 16 * 2 ** 20;
const RESTARTS = 3;

interface Page<T> {
  items: T[] | null;
  metadata: { continue?: string; remainingItemCount?: number };
}

export type PageListener = (kind: Kind, read: number, remaining: number | undefined) => void;

export class ClusterReader implements Reader {
  constructor(
    private readonly clusters: Clusters,
    private readonly onPage?: PageListener,
  ) {}

  async get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    // Names also come from other objects' fields. One that is empty, `.`, `..` or has `/` or `%` would address something else.
    if (/^\.{0,2}$|[/%]/.test(name)) return undefined;
    try {
      const headers = accepting(kind, 'PartialObjectMetadata');
      return trimmed(kind, await this.#get<T>(kind, { path: resourcePath(kind, namespace, name), headers }));
    } catch (error) {
      if (hasStatus(error, 404) || (await this.#isUnserved(kind, error))) return undefined;
      throw error;
    }
  }

  async list<T extends KubeObject>(kind: Kind<T>, query: Query = {}): Promise<T[]> {
    for (let restarts = 0; ; restarts++) {
      try {
        return await this.#readPages(kind, query);
      } catch (error) {
        if (await this.#isUnserved(kind, error)) return [];
        // 410: the snapshot that the pages came from has been compacted away.
        if (!hasStatus(error, 410) || restarts === RESTARTS) throw error;
      }
    }
  }

  async serves(kind: Kind): Promise<boolean> {
    return (await this.pluralsBeside(kind)).includes(kind.plural);
  }

  /** The plurals of all resources in this kind's API group and version. */
  async pluralsBeside(kind: Kind): Promise<string[]> {
    try {
      const { resources } = await this.#get<{ resources: { name: string }[] }>(kind, { path: groupPath(kind) });
      return resources.map(({ name }) => name);
    } catch (error) {
      if (hasStatus(error, 404)) return [];
      throw error;
    }
  }

  async #readPages<T extends KubeObject>(
    kind: Kind<T>,
    { namespace, labels, fields, fromWatchCache }: Query,
  ): Promise<T[]> {
    const query = new URLSearchParams({ limit: '' });
    if (labels) query.set('labelSelector', labels);
    if (fields) query.set('fieldSelector', fields);
    if (fromWatchCache) query.set('resourceVersion', '0');
    const headers = accepting(kind, 'PartialObjectMetadataList');

    const items: T[] = [];
    for (let limit = PAGE_SIZE; ;) {
      query.set('limit', String(limit));
      const path = `${resourcePath(kind, namespace)}?${query.toString()}`;
      let page: Page<T>;
      try {
        page = await this.#get(kind, { path, headers, maxBytes: limit > 1 ? PAGE_BYTES : undefined });
      } catch (error) {
        if (!(error instanceof AnswerTooLarge)) throw error;
        limit = Math.ceil(limit / 4);
        continue;
      }
      for (const item of page.items ?? []) items.push(trimmed(kind, item));
      this.onPage?.(kind, items.length, page.metadata.continue ? page.metadata.remainingItemCount : 0);
      if (!page.metadata.continue) return items;
      query.set('continue', page.metadata.continue);
    }
  }

  #get<T>(kind: Kind, call: Omit<Call, 'method'>): Promise<T> {
    return clientFor(this.clusters, kind).call<T>({ method: 'GET', ...call });
  }

  /**
   * The API server authorizes a request before it routes it, so a kind that does not exist answers 403 or 404. Ask
   * discovery in both cases, so that a stray 404 is not taken for an empty list.
   */
  async #isUnserved(kind: Kind, error: unknown): Promise<boolean> {
    return hasStatus(error, 403, 404) && !(await this.serves(kind));
  }
}

const accepting = ({ metadataOnly }: Kind, form: string) =>
  metadataOnly ? { accept: `application/json;as=${form};g=meta.k8s.io;v=v1,application/json` } : undefined;
