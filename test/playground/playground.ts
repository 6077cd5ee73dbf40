// A sandbox that looks like a cluster with Sluice installed, with something for each function to do.
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { NAMES } from '../../shared/kube/install.js';
import { CONFIG_MAP, POD, SECRET } from '../../shared/kube/kinds.js';
import { KNATIVE_SERVICE } from '../../shared/kube/knative.js';
import { TunedDaemons } from '../actors/tuned-daemon.js';
import { quiet } from '../bench/measure.js';
import { ref } from '../sandbox/cluster.js';
import { READY } from '../sandbox/knative/adapters.js';
import { eventing, NAMESPACE, RELEASE_VERSION, Sandbox } from '../sandbox/sandbox.js';
import { findTool } from '../sandbox/tools.js';
import { until } from '../sandbox/wait.js';
import { PROJECT } from '../sandbox/workspace.js';
import { startKubelets } from './kubelets.js';
import { addUnreported, populate } from './population.js';

const CONTROLLERS = ['deployment', 'replicaset', 'daemonset', 'garbagecollector', 'namespace'];

/** The component of every function that needs no hosted cluster, and what each adds on OpenShift. */
function everyFunction(): string[] {
  const all = readdirSync(eventing('components'));
  return all
    .filter((name) => {
      const kustomization = readFileSync(eventing('components', name, 'kustomization.yaml'), 'utf8');
      return /ENABLE_\w+=true/.test(kustomization) && !kustomization.includes('HYPERSHIFT');
    })
    .flatMap((name) => [name, `${name}-openshift`].filter((each) => all.includes(each)));
}

export interface Playground {
  sandbox: Sandbox;
  /** Shell lines that give `kubectl`, `sluice` and the docs' examples all that they need. */
  exports: string[];
}

/** With `sources` off, nothing wakes a function but the events that its user posts. */
export async function startPlayground({ sources = true } = {}): Promise<Playground> {
  const sandbox = await new Sandbox({
    components: everyFunction(),
    apis: ['openshift', 'hypershift'],
    gates: ['pods-v1beta1', 'nodes-v1beta1'],
    scheduler: true,
    adapterPods: sources,
    env: sources ? {} : { SWEEP_SECONDS: '0' },
  }).start();
  const { cluster, plane, registry, redis, service, workspace } = sandbox;

  await startKubelets(cluster);
  await new TunedDaemons(cluster).start();
  plane.startControllers(...CONTROLLERS);
  await Promise.all([describeDeploy(sandbox), populate(sandbox)]);
  await until(
    async () => {
      const pods = await cluster.list(POD);
      return (
        pods.some(({ metadata }) => metadata.namespace === 'kube-system') &&
        pods.every(({ status }) => status.phase === 'Running')
      );
    },
    { timeoutMs: 120_000, everyMs: 500 },
  );
  await sandbox.resync();
  if (!sources) {
    sandbox.sources.channel = () => Promise.resolve();
    sandbox.pings.muted.add('sluice-resync');
    await quiet(sandbox);
    await addUnreported(sandbox);
  }

  mkdirSync(workspace.path('bin'));
  symlinkSync(`${PROJECT}dist/cli.cjs`, workspace.path('bin/sluice'));
  symlinkSync(findTool('kubectl'), workspace.path('bin/kubectl'));
  const variables = {
    PATH: `${workspace.path('bin')}:$PATH`,
    KUBECONFIG: cluster.kubeconfig,
    REDIS_URL: redis.url,
    REGISTRY: registry.host,
    REGISTRY_ALLOW_LOOPBACK: 'true',
    REGISTRY_INSECURE: registry.host,
    SLUICE_URL: service.url,
  };
  return { sandbox, exports: Object.entries(variables).map(([name, value]) => `export ${name}="${value}"`) };
}

/** Leaves the objects that a deploy would, for `sluice doctor` to check. The function itself runs as a local process. */
async function describeDeploy({ cluster, registry, redis }: Sandbox): Promise<void> {
  const image = await registry.push('platform/sluice:dev', 'amd64', 'arm64');
  const settings = { RELEASE_VERSION, REGISTRY_INSECURE: registry.host };
  await cluster.patch(ref(CONFIG_MAP, 'sluice', NAMESPACE), { data: settings });
  await cluster.patch(ref(SECRET, 'sluice-redis', NAMESPACE), { stringData: { url: redis.url } });
  await cluster.kubectl('set', 'image', '-n', NAMESPACE, 'cronjobs', '--all', `release=${image}`);
  await cluster.create({
    ...ref(KNATIVE_SERVICE, NAMES.service),
    metadata: {
      name: NAMES.service,
      namespace: NAMESPACE,
      labels: { 'networking.knative.dev/visibility': 'cluster-local' },
    },
    spec: { template: { spec: { serviceAccountName: 'sluice', containers: [{ image }] } } },
    status: READY,
  });
}
