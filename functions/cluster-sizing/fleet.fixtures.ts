// A management cluster and its Redis in memory, for the tables and the random histories.
import { vi } from 'vitest';
import { timestamp, type Condition } from '../../shared/kube/conditions.js';
import { MemoryWorld } from '../../shared/testing/memory-world.js';
import {
  CONFIGURATION,
  hostedObjects,
  sizingSpec,
  sizingState,
  type Rules,
  type Shape,
} from '../../test/actors/hosted-clusters.js';
import type { Json } from '../../test/sandbox/cluster.js';
import { decide } from './decide.js';
import { CONFIGURATION_NAME, HOSTED_CLUSTER, HOSTED_CONTROL_PLANE, NODE_POOL, SIZING_CONFIGURATION } from './kinds.js';
import { observe } from './observe.js';
import type { CountSource } from './policy.js';
import type { SizingPlan } from './reasons.js';
import { CLAIMS_STATE } from './window.js';

export const NOON = Date.parse('2030-05-01T12:00:00Z');

/** A time, in seconds after noon. */
export const at = (seconds: number): number => NOON + seconds * 1000;

export class MemoryFleet {
  readonly world = new MemoryWorld();

  constructor(
    rules?: Rules,
    guests: Record<string, Shape> = {},
    public source: CountSource = 'node-pools',
  ) {
    this.ledger = { openedAt: at(-3600), claims: [] };
    this.world.add({ ...CONFIGURATION, spec: sizingSpec(rules) });
    for (const [name, shape] of Object.entries(guests)) this.add(name, shape);
  }

  get ledger(): unknown {
    return this.world.states.get(CLAIMS_STATE);
  }

  set ledger(value: unknown) {
    this.world.states.set(CLAIMS_STATE, value);
  }

  /** Each write to the cluster, as `create`, `status` or `label`. */
  get writes(): string[] {
    const shorten = (text: string) => {
      if (text.startsWith('create ')) return 'create';
      return text.endsWith(' status') ? 'status' : 'label';
    };
    return this.world.applied.filter((text) => text !== 'compareAndSet').map(shorten);
  }

  get configuration(): Json {
    return this.world.find(SIZING_CONFIGURATION, CONFIGURATION_NAME);
  }

  configure(rules?: Rules): void {
    this.world.patch(SIZING_CONFIGURATION, CONFIGURATION_NAME, { spec: sizingSpec(rules) });
  }

  add(name: string, shape: Shape, createdAt = Date.parse('2019-01-01T00:00:00Z')): void {
    const { cluster, plane, pools } = hostedObjects(name, shape);
    cluster.metadata.creationTimestamp = timestamp(createdAt);
    this.world.add(cluster, plane, ...pools);
  }

  cluster(name: string): Json {
    return this.world.find(HOSTED_CLUSTER, name, 'clusters');
  }

  state(name: string) {
    return sizingState(this.cluster(name));
  }

  scale(name: string, replicas: number): void {
    this.world.patch(NODE_POOL, `${name}-0`, { spec: { replicas } });
  }

  report(name: string, nodeCount: number): void {
    this.world.patch(HOSTED_CONTROL_PLANE, name, { status: { nodeCount } });
  }

  setConditions(name: string, ...changed: Condition[]): void {
    const all: Condition[] = [...this.cluster(name).status.conditions, ...changed];
    const conditions = [...new Map(all.map((each) => [each.type, each])).values()];
    this.world.patch(HOSTED_CLUSTER, name, { status: { conditions } });
  }

  /** Needs fake timers, as it sets the clock. */
  async plan(key: string, now: number): Promise<SizingPlan[]> {
    vi.setSystemTime(now);
    this.world.now = now;
    return decide(await observe(key, this.world, this.source), now);
  }

  /** Plans and applies the key and those that it wakes. */
  async run(key: string, now: number): Promise<SizingPlan[]> {
    const plans: SizingPlan[] = [];
    const keys = new Set([key]);
    for (const next of keys) {
      for (const plan of await this.plan(next, now)) {
        plans.push(plan);
        if (!(await this.world.apply(plan))) continue;
        for (const wake of plan.wake ?? []) keys.add(wake.key);
      }
    }
    return plans;
  }
}
