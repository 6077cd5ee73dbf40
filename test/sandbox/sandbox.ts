// A local cluster with Sluice installed from eventing/. All of it is real but Knative, which needs containers.
import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_MAP } from '../../shared/kube/kinds.js';
import { NAMES } from '../../shared/kube/install.js';
import { DEFAULT_NAMESPACE } from '../../shared/sdk/settings.js';
import type { Decision } from '../../shared/runtime/queue/trace.js';
import { PARKED } from '../../shared/runtime/timers/ping-source.js';
import { ref, type Cluster, type Ref } from './cluster.js';
import { ControlPlane, type ApiCall } from './control-plane.js';
import { objectEvent, post } from './knative/delivery.js';
import { PING_SOURCE, Pings } from './knative/pings.js';
import { Service, type Environment } from './knative/service.js';
import { Sources } from './knative/sources.js';
import { RedisServer } from './redis.js';
import { Registry } from './registry.js';
import { groupsOf, installStandIns, type Api } from './stand-in-apis.js';
import { PROJECT, Workspace } from './workspace.js';

export const NAMESPACE = DEFAULT_NAMESPACE;
export const RELEASE_VERSION = '4.22.0';
const ACCOUNT = 'sluice';

export interface SandboxOptions {
  /** Folders of eventing/components, applied over the base. Without this, nothing of Sluice is installed. */
  components?: string[];
  /** Which of OpenShift's and HyperShift's kinds the cluster serves. */
  apis?: Api[];
  /** Folders of eventing/gates. */
  gates?: string[];
  /** Laid over the settings of the ConfigMap. */
  env?: Environment;
  scheduler?: boolean;
  /** Starts a second API server with OpenShift's kinds, `hosted`, which the function manages from this one. */
  hosted?: boolean;
  /** Gives each source's adapter a Pod. As on Knative, each one that starts then causes two minutes of sweeps. */
  adapterPods?: boolean;
  idleMs?: number;
  replicas?: number;
}

/** Every function that needs no hosted cluster. */
export const EVERYTHING = {
  components: [
    'pod-placement',
    'pod-placement-openshift',
    'static-pod-gate',
    'static-pod-gate-openshift',
    'update-taint',
    'update-taint-openshift',
    'cluster-sizing',
    'tuning',
  ],
  apis: ['openshift', 'hypershift'],
} satisfies SandboxOptions;

export const eventing = (...parts: string[]): string => path.join(PROJECT, 'eventing', ...parts);

export class Sandbox {
  /** Laid over the settings of the ConfigMap. A change reaches the next process that starts. */
  readonly env: Environment;
  workspace!: Workspace;
  plane!: ControlPlane;
  hostedPlane?: ControlPlane;
  /** With an administrator's rights. */
  cluster!: Cluster;
  redis!: RedisServer;
  registry!: Registry;
  service!: Service;
  sources!: Sources;
  pings!: Pings;

  constructor(private readonly options: SandboxOptions = {}) {
    this.env = { ...options.env };
  }

  get hosted(): Cluster {
    if (!this.hostedPlane) throw new Error('this sandbox was started without `hosted`');
    return this.hostedPlane.cluster;
  }

  async start(): Promise<this> {
    const { components, apis = [], gates = [], scheduler, idleMs, replicas } = this.options;
    await this.#startServers();
    await installStandIns(this.cluster, ['knative', ...apis]);
    if (scheduler) this.plane.startScheduler();

    this.service = await new Service(this.workspace, () => this.environment()).start();
    this.service.idleMs = idleMs ?? this.service.idleMs;
    this.service.scale = replicas ?? 1;
    this.sources = new Sources(this.plane, this.service.url, this.options.adapterPods);
    this.pings = new Pings(this.cluster, NAMESPACE, this.service.url);
    if (components) {
      if (existsSync(eventing('crds'))) await this.cluster.kubectl('apply', '--server-side', '-k', eventing('crds'));
      await this.cluster.kubectl('apply', '-k', this.overlay(components));
      // As Sluice does at its first ping, which would otherwise come at some moment of the first test.
      await this.cluster.patch(ref(PING_SOURCE, NAMES.timer, NAMESPACE), { spec: { schedule: PARKED, data: '{}' } });
    }
    await Promise.all([this.sources.start(), this.pings.start()]);
    for (const gate of gates) await this.cluster.kubectl('apply', '-k', eventing('gates', gate));
    return this;
  }

  /** Writes a kustomization of the base and these components, and returns its folder. */
  overlay(components: string[]): string {
    const folder = realpathSync(this.workspace.folder);
    const from = (...parts: string[]) => path.relative(folder, eventing(...parts));
    const kustomization = { resources: [from('base')], components: components.map((name) => from('components', name)) };
    this.workspace.write('kustomization.yaml', kustomization);
    return folder;
  }

  /** What the function's container would get, with the sandbox's own Redis and registry. */
  async environment(): Promise<Environment> {
    const { data = {} } = await this.cluster.get(ref(CONFIG_MAP, 'sluice', NAMESPACE));
    const account = await this.plane.kubeconfigOfAccount(NAMESPACE, ACCOUNT);
    return {
      RELEASE_VERSION,
      ...data,
      POD_NAMESPACE: NAMESPACE,
      K_REVISION: `sluice-${createHash('sha256').update(JSON.stringify(data)).digest('hex').slice(0, 5)}`,
      // K_SERVICE also cuts replies short, so it is set only where it matters: it keeps "none enabled" from meaning "all".
      K_SERVICE: Object.keys(data).some((name) => /^(ENABLE_|FUNCTIONS$)/.test(name)) ? undefined : 'sluice',
      KUBECONFIG: this.hostedPlane?.cluster.kubeconfig ?? account,
      MANAGEMENT_KUBECONFIG: account,
      REDIS_URL: this.redis.url,
      REGISTRY_INSECURE: this.registry.host,
      REGISTRY_ALLOW_LOOPBACK: 'true',
      ...this.env,
    };
  }

  /** Posts an event for the object to `/`, and returns the decisions. */
  async send(object: Ref): Promise<Decision[]> {
    const { status, body } = await post(this.service.url, objectEvent(object));
    if (status >= 300) throw new Error(`the function answered ${status} ${body}`);
    return body ? JSON.parse(body).decisions : [];
  }

  resync(): Promise<void> {
    return this.pings.fire('sluice-resync');
  }

  async timerSchedule(): Promise<string> {
    return (await this.cluster.get(ref(PING_SOURCE, NAMES.timer, NAMESPACE))).spec.schedule;
  }

  /** The function's calls to this API server so far. */
  apiCalls(): ApiCall[] {
    return this.plane.apiCalls();
  }

  /** Those that write, the PingSource aside. */
  writes(): ApiCall[] {
    return this.apiCalls().filter(
      ({ verb, resource }) => !['get', 'list'].includes(verb) && resource !== 'pingsources',
    );
  }

  /** Calls that RBAC or the confinement policy refused, for kinds that this cluster serves. */
  denials(): ApiCall[] {
    const absent = (['openshift', 'hypershift'] as const).filter((api) => !this.options.apis?.includes(api));
    const unserved = absent.flatMap(groupsOf);
    return this.apiCalls().filter(({ denied, group }) => denied && !unserved.includes(group));
  }

  stop(): void {
    for (const part of [this.sources, this.pings, this.service]) part?.close();
    for (const plane of [this.plane, this.hostedPlane]) plane?.stop();
    this.workspace?.destroy();
  }

  async #startServers(): Promise<void> {
    const audited = `system:serviceaccount:${NAMESPACE}:${ACCOUNT}`;
    this.workspace = new Workspace();
    this.workspace.write('function.log', '');
    this.plane = new ControlPlane();
    this.hostedPlane = this.options.hosted ? new ControlPlane() : undefined;
    this.redis = new RedisServer(this.workspace);
    this.registry = new Registry(this.workspace);
    await Promise.all([
      this.plane.start(audited),
      this.hostedPlane?.start(audited).then(({ cluster }) => installStandIns(cluster, ['openshift'])),
      this.redis.start(),
      this.registry.start(),
    ]);
    this.cluster = this.plane.cluster;
  }
}
