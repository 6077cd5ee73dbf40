// `sluice gate` beside a sandbox. No Service has endpoints there, so the webhook's becomes an alias of this machine.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import https from 'node:https';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { pino } from 'pino';
import { NAMES } from '../../shared/kube/install.js';
import type { CertificateOptions } from '../../shared/webhook/certificate.js';
import type { KeyPair } from '../../shared/webhook/issue.js';
import { ApiClient } from '../../shared/kube/client/api-client.js';
import { loadKubeconfig } from '../../shared/kube/client/kubeconfig.js';
import { render } from '../manifests/rendered.js';
import type { Json } from '../sandbox/cluster.js';
import { eventing, NAMESPACE, type Sandbox } from '../sandbox/sandbox.js';
import { LOOPBACK, PROJECT } from '../sandbox/workspace.js';

/** The objects of a folder of eventing/gates, with the webhook at this port. */
export function gateObjects(folder: string, port: number): Json[] {
  const objects = render(eventing('gates', folder));
  for (const object of objects) {
    if (object.kind === 'Service') object.spec = { type: 'ExternalName', externalName: 'localhost' };
    for (const webhook of object.webhooks ?? []) webhook.clientConfig.service.port = port;
  }
  return objects;
}

/** With the shipped account's rights. Its output goes to the log `gate`. */
export async function startGate({ plane, workspace }: Sandbox, port: number): Promise<ChildProcess> {
  const KUBECONFIG = await plane.kubeconfigOfAccount(NAMESPACE, NAMES.webhook);
  const env = { KUBECONFIG, ADDRESS: LOOPBACK, PORT: String(port) };
  return workspace.start('gate', process.execPath, [path.join(PROJECT, 'dist/cli.cjs'), 'gate'], { env });
}

/** For `checkCertificate`, as a replica would call it. `served` collects what it would serve. */
export async function replica({ plane }: Sandbox, namespace = NAMESPACE) {
  const client = new ApiClient(loadKubeconfig(await plane.kubeconfigOfAccount(namespace, NAMES.webhook)));
  const served: string[] = [];
  const options: CertificateOptions = {
    clusters: { managed: client, management: client },
    namespace,
    external: false,
    configurations: ['sluice-pod-gate', 'sluice-node-gate'],
    log: pino({ level: 'silent' }),
    use: ({ cert }) => served.push(cert),
  };
  return { ...options, served };
}

/** A webhook that answers each review with this status and body. `calls` counts the reviews. */
export async function mockWebhook(pair: KeyPair, port: number, answer: (uid: string) => [number, unknown]) {
  const server = https.createServer(pair, async (request, response) => {
    const [status, body] = answer(((await json(request)) as Json).request.uid);
    mock.calls++;
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  const mock = {
    calls: 0,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  await once(server.listen(port, LOOPBACK), 'listening');
  return mock;
}

export const review = (response: object) => ({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response });
