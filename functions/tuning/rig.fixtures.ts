// The three tuning functions over a cluster in memory, with a clock that stands still.
import { bootcmdline } from './bootcmdline/index.js';
import { performanceProfile } from './performance-profile/index.js';
import { tunedProfile } from './tuned-profile/index.js';
import { NODE } from '../../shared/kube/kinds.js';
import { ALL, type Plan, type SluiceFunction, type Step } from '../../shared/sdk/contract.js';
import { createFunction } from '../../shared/runtime/enabled.js';
import { Settings } from '../../shared/sdk/settings.js';
import { describeStep, MemoryWorld } from '../../shared/testing/memory-world.js';
import { CMDLINE, DEPS, PROFILE, TUNED, UNRELEASED } from './tuneds/kinds.js';
import { linuxNode, nodeRole, tunablePool } from '../../test/actors/tuning-objects.js';
import type { Json } from '../../test/sandbox/cluster.js';

export const NAMESPACE = 'tuning';
export const OWN_NAMESPACE = 'control-plane';
export const SETTLE_MS = 20_000;

export const tuned = (name: string, ...rules: object[]): Json => ({
  ...TUNED,
  metadata: { name, namespace: NAMESPACE },
  spec: { profile: [{ name, data: name }], recommend: rules.map((rule) => ({ profile: name, priority: 10, ...rule })) },
});

/** The last step of a release. It only takes an annotation off the Tuned, so the lists of writes leave it out. */
const endsRelease = (step?: Step): boolean =>
  step?.do === 'patch' && (step.body as Json).metadata?.annotations?.[UNRELEASED] === null;

/** `create Tuned x`, or `compareAndSet`. */
export const stepsOf = (...plans: Plan[]): string[] =>
  plans.flatMap(({ steps = [] }) => steps.filter((step) => !endsRelease(step)).map(describeStep));

export class Rig extends MemoryWorld {
  readonly functions: SluiceFunction[];

  constructor(env: Record<string, string> = {}) {
    super();
    const settings = new Settings({
      POD_NAMESPACE: OWN_NAMESPACE,
      RELEASE_VERSION: '4.22.0',
      WATCH_NAMESPACE: NAMESPACE,
      ...env,
    });
    this.functions = [tunedProfile, bootcmdline, performanceProfile].map((each) => createFunction(each, settings));
  }

  /** The kind of each list in `reads`. */
  get listed(): string[] {
    return this.reads.filter((read) => read.startsWith('list ')).map((read) => read.slice('list '.length));
  }

  // ---- What users and daemons do

  addPool(name: string, size: number): this {
    const nodes = Array.from({ length: size }, (_, index) => linuxNode(`${name}-${index}`, nodeRole(name)));
    return this.add(tunablePool(name), ...nodes);
  }

  /** The daemons of these nodes apply their Profiles. */
  report(cmdline: string, ...nodes: string[]): this {
    for (const node of nodes) {
      const { metadata, spec } = this.find(PROFILE, node);
      const conditions = [{ type: 'Applied', status: 'True' }];
      this.patch(NODE, node, { metadata: { annotations: { [CMDLINE]: cmdline, [DEPS]: metadata.annotations[DEPS] } } });
      this.patch(PROFILE, node, { status: { tunedProfile: spec.config.tunedProfile, conditions } });
    }
    return this;
  }

  /** TuneD cannot load the Profiles of these nodes. */
  fail(...nodes: string[]): this {
    const conditions = [
      { type: 'Applied', status: 'False' },
      { type: 'Degraded', status: 'True', reason: 'TunedError', message: 'CPU 63 is not online' },
    ];
    for (const node of nodes) this.report('', node).patch(PROFILE, node, { status: { conditions } });
    return this;
  }

  // ---- Running the functions

  /** Writes nothing. */
  async decide(fn: string, key: string, failure?): Promise<Plan[]> {
    const reconciler = this.functions.find(({ name }) => name === fn) as SluiceFunction;
    return reconciler.decide(await reconciler.observe(key, this), this.now, failure);
  }

  /** Applies a key's plans, and those of the keys that they wake at once. */
  async runKey(fn: string, key = ALL): Promise<void> {
    for (const plan of await this.decide(fn, key)) {
      if (!(await this.apply(plan))) continue;
      if (endsRelease(plan.steps?.at(-1))) this.applied.push(`${this.applied.pop()} released`);
      for (const wake of plan.wake ?? []) if (wake.at === undefined) await this.runKey(wake.fn ?? fn, wake.key);
    }
  }

  /** Resyncs until nothing more is written. Returns what was, less Profiles, Redis and statuses. */
  async settle(): Promise<string[]> {
    const start = this.applied.length;
    for (let round = 0, before = -1; before < this.applied.length; round++) {
      if (round > 10) throw new Error(`still writing: ${this.applied.slice(before).join(', ')}`);
      before = this.applied.length;
      for (const { name } of this.functions) await this.runKey(name);
    }
    return this.applied
      .slice(start)
      .filter((text) => !/^compareAndSet$| Profile | (status|released)$| status-/.test(text));
  }
}
