// What tests and actors do to a cluster. A `Ref` is any object with `apiVersion`, `kind` and a name.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { ApiClient, groupPath, resourcePath } from '../../shared/kube/client/api-client.js';
import { hasStatus } from '../../shared/kube/api-error.js';
import { loadKubeconfig } from '../../shared/kube/client/kubeconfig.js';
import type { Kind } from '../../shared/kube/objects.js';
import { findTool } from './tools.js';
import { sleep, until } from './wait.js';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests reach into whatever the API server returns
export type Json = any;

export interface Type {
  apiVersion: string;
  kind: string;
}
export interface Ref extends Type {
  metadata: { name?: string; namespace?: string };
}
export interface Selection {
  namespace?: string;
  labels?: string;
  fields?: string;
}
export type Change = 'ADDED' | 'MODIFIED' | 'DELETED';

export const ref = ({ apiVersion, kind }: Type, name: string, namespace?: string): Ref => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
});

const unlessGone = (error: unknown) => (hasStatus(error, 404) ? undefined : Promise.reject(error));

export class Cluster {
  readonly api: ApiClient;
  readonly #kinds = new Map<string, Kind & { hasStatus: boolean }>();
  readonly #closing = new AbortController();

  constructor(readonly kubeconfig: string) {
    this.api = new ApiClient(loadKubeconfig(kubeconfig));
  }

  async ready(): Promise<void> {
    await until(() => this.kubectl('get', '--raw', '/readyz'), { everyMs: 250 });
  }

  /** Also writes the object's `status`, which a create ignores for most kinds. */
  async create(object: Json): Promise<Json> {
    const kind = await this.#kindOf(object);
    const path = resourcePath(kind, object.metadata.namespace);
    const created = await this.api.call<Json>({ method: 'POST', path, body: object });
    const statusLost = object.status && kind.hasStatus && kind.kind !== 'Node';
    return statusLost ? this.patchStatus(created, object.status) : created;
  }

  /** Undefined if there is no such object. */
  async get(object: Ref): Promise<Json> {
    return this.api.call({ method: 'GET', path: await this.#pathOf(object) }).catch(unlessGone);
  }

  async list(type: Type, selection: Selection = {}): Promise<Json[]> {
    const { items } = await this.api.call<Json>({ method: 'GET', path: await this.#listPath(type, selection) });
    return items.map((item: Json) => ({ apiVersion: type.apiVersion, kind: type.kind, ...item }));
  }

  /** A merge patch; an array is a JSON patch. */
  async patch(object: Ref, body: object, subresource?: string): Promise<Json> {
    const path = [await this.#pathOf(object), subresource].filter(Boolean).join('/');
    const headers = { 'content-type': `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json` };
    return this.api.call({ method: 'PATCH', path, body, headers });
  }

  patchStatus(object: Ref, status: object): Promise<Json> {
    return this.patch(object, { status }, 'status');
  }

  /** A forced server-side apply. */
  async apply(object: Json, manager: string, subresource?: string): Promise<Json> {
    const path = `${[await this.#pathOf(object), subresource].filter(Boolean).join('/')}?force=true&fieldManager=${manager}`;
    const headers = { 'content-type': 'application/apply-patch+yaml' };
    return this.api.call({ method: 'PATCH', path, body: object, headers });
  }

  async delete(object: Ref): Promise<void> {
    const path = `${await this.#pathOf(object)}?gracePeriodSeconds=0`;
    await this.api.call({ method: 'DELETE', path }).catch(unlessGone);
  }

  /** Finalizers do not hold it up. */
  async deleteAll(type: Type, selection?: Selection): Promise<void> {
    const deleteOne = async (object: Json) => {
      await this.delete(object);
      if (object.metadata.finalizers) await this.patch(object, { metadata: { finalizers: null } }).catch(unlessGone);
    };
    await Promise.all((await this.list(type, selection)).map(deleteOne));
  }

  /** Returns the name; without one, a fresh name is made. */
  async createNamespace(name?: string, labels?: Record<string, string>): Promise<string> {
    const metadata = { name, generateName: 'test-', labels };
    return (await this.create({ apiVersion: 'v1', kind: 'Namespace', metadata })).metadata.name;
  }

  /** The Kubernetes Events about an object. */
  eventsOf({ metadata }: Json): Promise<Json[]> {
    return this.list({ apiVersion: 'v1', kind: 'Event' }, { fields: `involvedObject.uid=${metadata.uid}` });
  }

  /** Awaits `onChange` for each change from now on, one at a time. Resolves to a function that stops it. */
  async watch(type: Type, onChange: (change: Change, object: Json) => unknown, selection: Selection = {}) {
    const path = await this.#listPath(type, selection);
    const newest = async () =>
      (await this.api.call<Json>({ method: 'GET', path: `${path}&limit=1` })).metadata.resourceVersion;
    const stopping = new AbortController();
    const signal = AbortSignal.any([stopping.signal, this.#closing.signal]);
    let version = await newest();

    const follow = async () => {
      for await (const line of this.#lines(`${path}&watch=true&resourceVersion=${version}`, signal)) {
        const { type: change, object } = JSON.parse(line);
        if (signal.aborted || !change) return;
        version = change === 'ERROR' ? await newest() : object.metadata.resourceVersion;
        if (change !== 'ERROR')
          await (async () => onChange(change, object))().catch((error) => signal.aborted || console.error(error));
      }
    };
    void (async () => {
      for (; !signal.aborted; await sleep(100)) await follow().catch(() => undefined);
    })();
    return () => stopping.abort();
  }

  async kubectl(...args: string[]): Promise<string> {
    const own = ['--kubeconfig', this.kubeconfig, '--cache-dir', `${this.kubeconfig}.cache`];
    return (await promisify(execFile)(findTool('kubectl'), [...own, ...args], { maxBuffer: 2 ** 28 })).stdout;
  }

  close(): void {
    this.#closing.abort();
    this.api.close();
  }

  async *#lines(path: string, signal: AbortSignal): AsyncGenerator<string> {
    const options = { signal };
    await loadKubeconfig(this.kubeconfig).applyToHTTPSOptions(options);
    const request = https.get(new URL(path, this.api.server), options).on('error', () => undefined);
    const [response] = await once(request, 'response');
    yield* createInterface({ input: response }).on('error', () => undefined);
  }

  async #pathOf(object: Ref): Promise<string> {
    return resourcePath(await this.#kindOf(object), object.metadata.namespace, object.metadata.name);
  }

  async #listPath(type: Type, { namespace, labels = '', fields = '' }: Selection): Promise<string> {
    const query = new URLSearchParams({ labelSelector: labels, fieldSelector: fields });
    return `${resourcePath(await this.#kindOf(type), namespace)}?${query}`;
  }

  /** Waits a little for discovery, which lags behind a new CRD. */
  async #kindOf({ apiVersion, kind }: Type) {
    const discover = async () => {
      const { resources } = await this.api.call<Json>({ method: 'GET', path: groupPath({ apiVersion } as Kind) });
      const found = resources.find((each: Json) => each.kind === kind && !each.name.includes('/'));
      if (!found) throw new Error(`the cluster does not serve ${apiVersion} ${kind}`);
      const hasStatus = resources.some((each: Json) => each.name === `${found.name}/status`);
      return { apiVersion, kind, plural: found.name, namespaced: found.namespaced, hasStatus };
    };
    const known = this.#kinds.get(`${apiVersion}/${kind}`) ?? (await until(discover, { timeoutMs: 10_000 }));
    this.#kinds.set(`${apiVersion}/${kind}`, known);
    return known;
  }
}
