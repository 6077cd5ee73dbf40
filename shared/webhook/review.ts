// Answers one AdmissionReview. Whatever goes wrong, the object is allowed.
import type { Logger } from 'pino';
import * as v from 'valibot';
import type { PatchOperation } from '../kube/json-patch.js';
import type { Kind, KubeObject } from '../kube/objects.js';
import { readId, type Reader } from '../kube/reads.js';
import { SharedReads } from '../runtime/reads/shared-reads.js';
import type { Admission, GetOptions, World } from '../sdk/contract.js';

/** Short of the configurations' two seconds, so that our log names the cause. */
const ANSWER_WITHIN_MS = 1700;

const Identified = v.object({ request: v.object({ uid: v.string() }) });
const Review = v.object({
  request: v.object({
    operation: v.literal('CREATE'),
    kind: v.object({ kind: v.string() }),
    namespace: v.optional(v.string()),
    object: v.looseObject({ metadata: v.looseObject({ name: v.optional(v.string(), '') }), spec: v.looseObject({}) }),
  }),
});

export class Reviewer {
  /** Gathers no readers, as a pod's creation waits for each read. */
  readonly #reads = new SharedReads(0);

  constructor(
    private readonly reader: Pick<Reader, 'get'>,
    private readonly log: Logger,
  ) {}

  /** `body` is the request's JSON, unchecked. */
  async answer(admission: Admission, body: unknown): Promise<object> {
    const patch = await inTime(this.#patchFor(admission, body)).catch((error: unknown) => {
      this.log.warn({ kind: admission.kind.kind, error: (error as Error).message }, 'admitted without the gate');
      return [];
    });
    return allowing(v.is(Identified, body) ? body.request.uid : '', patch);
  }

  async #patchFor(admission: Admission, body: unknown): Promise<PatchOperation[]> {
    const review = v.safeParse(Review, body);
    if (!review.success)
      throw new Error(`not the review of a creation: bad ${v.getDotPath(review.issues[0]) ?? 'body'}`);
    const { kind, namespace, object } = review.output.request;
    if (kind.kind !== admission.kind.kind) throw new Error(`this path is not for a ${kind.kind}`);

    const subject = { ...object, metadata: { ...object.metadata, namespace } };
    return admission.admit(subject, await admission.observe(subject, this.#worldFrom(performance.now())));
  }

  /** A read serves every request that came before it began, so a burst of pods costs a few reads. */
  #worldFrom(arrival: number): Pick<World, 'get'> {
    return {
      get: <T extends KubeObject>(kind: Kind<T>, name: string, { namespace, maxAgeMs = 0 }: GetOptions = {}) => {
        const load = () => this.reader.get(kind, name, namespace);
        return this.#reads.read(readId(kind, namespace, name), arrival - maxAgeMs, load, maxAgeMs);
      },
    };
  }
}

function inTime<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('the API server did not answer in time')), ANSWER_WITHIN_MS);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** With nothing to change, both `patch` and `patchType` are left out: one alone is invalid. */
function allowing(uid: string, patch: PatchOperation[]): object {
  const change = { patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(patch)).toString('base64') };
  const response = { uid, allowed: true, ...(patch.length > 0 && change) };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
}
