import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Conflict, WriteError, type Write } from '../writes.js';
import { clientFor, resourcePath, type Call, type Clusters } from './api-client.js';
import { ApiError, hasStatus } from '../api-error.js';
import type { KubeObject } from '../objects.js';
import { ClusterReader } from './reader.js';

/** Ask for metadata only in reply: we need just the new resourceVersion, and a whole Node is many times larger. */
const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';

/** Resending ends well within the 5 s that the machine-config operator waits before it renders a pool. */
const RESEND = { forMs: 3000, everyMs: 100 };

/** True if no answer came, or a 5xx did: a proxy or a timeout can give one although the write was made. */
const mayHaveLanded = (error: unknown): boolean =>
  error instanceof WriteError && !(error.cause instanceof ApiError && error.cause.status < 500);

/** Makes the writes of one plan, each conditional on the version that was read or that the write before returned. */
export class Writer {
  readonly #versions = new Map<string, string | undefined>();

  constructor(
    private readonly clusters: Clusters,
    private readonly expiresAt = Infinity,
  ) {}

  async write(write: Write): Promise<void> {
    const path = pathOf(write);
    const version = this.#versions.get(path) ?? write.target.metadata.resourceVersion;
    const written = await this.#send(write, callFor(write, path, version));
    this.#versions.set(path, written?.metadata?.resourceVersion);
  }

  /**
   * Like `write`, but resends if no clear answer came, or if the conflict was only with a change of the object's status.
   * The write is conditional on a resourceVersion, so it cannot land twice.
   */
  async writeOrResend(write: Write): Promise<void> {
    const giveUpAt = Date.now() + RESEND.forMs;
    let fateUnknown = false;
    for (;;) {
      try {
        await this.write(write);
        return;
      } catch (error) {
        const conflict = error instanceof Conflict;
        // If the object cannot be read, the next round tries again.
        if (conflict && !(await this.#catchUp(write).catch(() => true))) {
          // An earlier attempt got no answer, so take this conflict as a sign that it landed.
          if (fateUnknown) return;
          throw error;
        }
        fateUnknown ||= mayHaveLanded(error);
        if (!(conflict || mayHaveLanded(error)) || Date.now() > giveUpAt) throw error;
        await sleep(RESEND.everyMs);
      }
    }
  }

  /** If only the object's status has changed since it was read, adopts its new resourceVersion and returns true. */
  async #catchUp(write: Write): Promise<boolean> {
    const { name, namespace } = write.target.metadata;
    const present = await new ClusterReader(this.clusters).get(write.kind, name, namespace);
    if (write.do === 'create') return !present;
    if (!present || !isDeepStrictEqual(withoutStatus(present), withoutStatus(write.target))) return false;
    this.#versions.set(pathOf(write), present.metadata.resourceVersion);
    return true;
  }

  /** Sends each write as a server-side dry run, and throws as `write` would for the first that is refused. */
  async dryRun(writes: Write[]): Promise<void> {
    const tried = new Set<string>();
    for (const write of writes) {
      const path = pathOf(write);
      try {
        await this.#send(write, asDryRun(callFor(write, path, write.target.metadata.resourceVersion)));
      } catch (error) {
        // The plan's earlier write to this object was not really made, so a create after a delete finds it still there.
        if (!(error instanceof Conflict && tried.has(path))) throw error;
      }
      tried.add(path);
    }
  }

  async #send(write: Write, call: Call): Promise<Partial<KubeObject> | undefined> {
    call.beforeSend = () => {
      if (Date.now() > this.expiresAt) throw new Conflict('the plan expired before its write was sent');
    };
    try {
      return await clientFor(this.clusters, write.kind).call<Partial<KubeObject>>(call);
    } catch (error) {
      if (error instanceof Conflict) throw error;
      const gone = hasStatus(error, 404) && write.do !== 'create';
      if (gone && write.do === 'delete') return undefined;
      if (gone || hasStatus(error, 409)) throw new Conflict(error.message);
      throw new WriteError(write, error as Error);
    }
  }
}

const pathOf = ({ kind, target: { metadata } }: Write): string => resourcePath(kind, metadata.namespace, metadata.name);

/** Also drops resourceVersion, which changes with the status, and apiVersion and kind, which a list's items lack. */
const withoutStatus = (object: KubeObject): object => ({
  ...object,
  apiVersion: undefined,
  kind: undefined,
  status: undefined,
  metadata: { ...object.metadata, resourceVersion: undefined },
});

/** The API server ignores the query of a delete that has a body. */
const asDryRun = (call: Call): Call =>
  call.method === 'DELETE'
    ? { ...call, body: { ...call.body, dryRun: ['All'] } }
    : { ...call, path: `${call.path}${call.path.includes('?') ? '&' : '?'}dryRun=All` };

function callFor(write: Write, path: string, resourceVersion: string | undefined): Call {
  const { apiVersion, kind } = write.kind;
  const { name, namespace, uid } = write.target.metadata;
  if (write.do === 'create') {
    const body = { ...write.target, apiVersion, kind };
    return { method: 'POST', path: resourcePath(write.kind, namespace), body, headers: { accept: METADATA_ONLY } };
  }
  if (write.do === 'delete') return { method: 'DELETE', path, body: { preconditions: { uid, resourceVersion } } };

  const url = write.subresource ? `${path}/${write.subresource}` : path;
  const metadata = { ...(write.body as Partial<KubeObject>).metadata, resourceVersion };
  if (write.do === 'patch') {
    const headers = { accept: METADATA_ONLY, 'content-type': 'application/merge-patch+json' };
    // The confinement policy needs the manager's name, to tell our changes from those of a mutating webhook.
    return { method: 'PATCH', path: `${url}?fieldManager=sluice`, headers, body: { ...write.body, metadata } };
  }
  return {
    method: 'PATCH',
    path: `${url}?force=true&fieldManager=${write.manager}`,
    headers: { accept: METADATA_ONLY, 'content-type': 'application/apply-patch+yaml' },
    // The uid keeps an apply from creating anew an object that has been deleted.
    body: { ...write.body, apiVersion, kind, metadata: { ...metadata, name, namespace, uid } },
  };
}
