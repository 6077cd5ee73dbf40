// `npm run dev`: a sandbox with every function, which stays up until Ctrl-C.
import { EVERYTHING, Sandbox } from './sandbox.js';
import { requireSandboxTools } from './tools.js';

requireSandboxTools();
console.log('Starting etcd, kube-apiserver, kube-scheduler, Redis and a registry on loopback...');
const sandbox = await new Sandbox({ ...EVERYTHING, gates: ['pods-v1beta1'], scheduler: true }).start();
const { cluster, registry, redis, service, workspace } = sandbox;

// It lacks the gate's label, so no source reports it: it waits for the curl below.
const pod = { apiVersion: 'v1', kind: 'Pod', namespace: 'default', name: 'web' };
await cluster.create({
  apiVersion: pod.apiVersion,
  kind: pod.kind,
  metadata: { namespace: pod.namespace, name: pod.name },
  spec: {
    schedulingGates: [{ name: 'multiarch.openshift.io/scheduling-gate' }],
    containers: [{ name: 'web', image: await registry.push('web:1', 'amd64', 'arm64') }],
  },
});

console.log(`
  export KUBECONFIG=${cluster.kubeconfig}
  export REDIS_URL=${redis.url}

Registry  ${registry.host}
Function  ${service.url}, scaled to zero
Its log   ${workspace.path('function.log')}

Pod default/web is gated. To place it:

  curl -s ${service.url} -H 'ce-specversion: 1.0' -H 'ce-id: 1' -H 'ce-source: curl' \\
    -H 'ce-type: dev.knative.apiserver.ref.add' \\
    -d '${JSON.stringify(pod)}'

After \`npm run build\`, the next wake runs your change. Ctrl-C removes everything.`);
service.on('wake', () => console.log('The function wakes.'));
service.on('sleep', () => console.log('The function is back at zero.'));
