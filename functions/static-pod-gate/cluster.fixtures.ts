// A cluster in memory with the gate running on it.
import { findCondition } from '../../shared/kube/conditions.js';
import { NODE, type Taint } from '../../shared/kube/kinds.js';
import { ApiError } from '../../shared/kube/api-error.js';
import { applyPlan } from '../../shared/runtime/apply-plan.js';
import { isWrite } from '../../shared/sdk/plans.js';
import { Conflict, WriteError } from '../../shared/kube/writes.js';
import type { EventStep, Failure, Plan, Step, World } from '../../shared/sdk/contract.js';
import { MemoryWorld } from '../../shared/testing/memory-world.js';
import { decide } from './decide.js';
import { CONDITION, GATE_LABEL, GATE_TAINT, isTainted } from './gate.js';
import { DAEMON_SET, type DaemonSpec } from './kinds.js';
import { Observer } from './observe.js';

export const NAMESPACE = 'sluice-system';

export interface NodeShape {
  taints?: Taint[];
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  creationTimestamp?: string;
}

export class GatedCluster {
  readonly world = new MemoryWorld();
  /** The writes that the API server refuses. */
  refuses: (step: Step) => boolean = () => false;
  /** What another controller does as soon as it sees a write. */
  afterWrite: () => unknown = () => undefined;
  readonly events: EventStep[] = [];
  #observer = new Observer(NAMESPACE);
  #failure?: Failure;

  constructor(rules: object[] | string, data: Record<string, string> = {}) {
    const text = typeof rules === 'string' ? rules : JSON.stringify(rules);
    const metadata = { name: 'static-pod-gate', namespace: NAMESPACE };
    const configMap = { kind: 'ConfigMap', metadata, data: { rules: text, ...data } };
    this.world.add(configMap);
  }

  restart(): void {
    this.#observer = new Observer(NAMESPACE);
    this.#failure = undefined;
  }

  join(name = 'a', { taints = [GATE_TAINT], labels, annotations, creationTimestamp }: NodeShape = {}): this {
    const metadata = { name, labels: { [GATE_LABEL]: 'true', ...labels }, annotations, creationTimestamp };
    this.world.add({ kind: 'Node', metadata, spec: { taints } });
    return this;
  }

  daemonSet(name: string, spec: DaemonSpec = { tolerations: [{ operator: 'Exists' }] }): this {
    const selector = { matchLabels: { app: name } };
    this.world.add({ kind: 'DaemonSet', metadata: { name, namespace: 'net' }, spec: { selector, template: { spec } } });
    return this;
  }

  /** The DaemonSet's pod on a node. */
  agent(app: string, nodeName = 'a', ready = 'True'): this {
    const uid = this.world.find(DAEMON_SET, app)?.metadata.uid ?? '';
    const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'DaemonSet', name: app, uid, controller: true }];
    const metadata = { name: `${app}-${nodeName}`, namespace: 'net', labels: { app }, ownerReferences };
    const status = { conditions: [{ type: 'Ready', status: ready }] };
    this.world.add({ kind: 'Pod', metadata, spec: { nodeName }, status });
    return this;
  }

  /** One run of the node's key. */
  async run(name = 'a', world: World = this.world): Promise<Plan> {
    const [plan] = decide(await this.#observer.observe(name, world), Date.now(), this.#failure);
    const take = this.world.stepper();
    const { error } = await applyPlan(plan, {
      take: (step) => {
        if (isWrite(step) && this.refuses(step)) throw new WriteError(step, new ApiError(403, 'refused'));
        if (!take(step)) throw new Conflict();
        if (step.do === 'event') this.events.push(step);
        else this.afterWrite();
      },
    });
    this.#failure = error instanceof Conflict ? undefined : error;
    return plan;
  }

  isClosed(name = 'a'): boolean {
    const node = this.world.find(NODE, name);
    return node !== undefined && isTainted(node);
  }

  condition(name = 'a') {
    return findCondition(this.world.find(NODE, name), CONDITION);
  }
}
