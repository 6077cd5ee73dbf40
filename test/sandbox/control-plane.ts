// A real etcd and kube-apiserver, and on request the scheduler and some controllers. There is no kubelet.
import type { ChildProcess } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Cluster } from './cluster.js';
import { findTool, type Tool } from './tools.js';
import { freePort, LOOPBACK, Workspace } from './workspace.js';

export interface ApiCall {
  verb: string;
  group: string;
  resource?: string;
  subresource?: string;
  namespace?: string;
  name?: string;
  code: number;
  at: number;
  /** Refused by RBAC, or by the policy that confines our accounts. */
  denied: boolean;
  /** A write that the API server only tried out. */
  dryRun: boolean;
}

const flags = (values: Record<string, string | number | boolean>) =>
  Object.entries(values).map(([name, value]) => `--${name}=${value}`);

export class ControlPlane {
  readonly #workspace = new Workspace();
  server = '';
  apiServer!: ChildProcess;
  /** With an administrator's rights. */
  cluster!: Cluster;

  /** The calls of the `audited` user are kept for `apiCalls`. */
  async start(audited: string): Promise<this> {
    const workspace = this.#workspace;
    const [clients, peers] = [`http://${LOOPBACK}:${await freePort()}`, `http://${LOOPBACK}:${await freePort()}`];
    const etcd = flags({
      'data-dir': 'etcd',
      'unsafe-no-fsync': true,
      'listen-client-urls': clients,
      'advertise-client-urls': clients,
      'listen-peer-urls': peers,
      'initial-advertise-peer-urls': peers,
      'initial-cluster': `default=${peers}`,
    });
    workspace.start('etcd', findTool('etcd'), etcd);

    const [port, token] = [await freePort(), randomUUID()];
    this.server = `https://${LOOPBACK}:${port}`;
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const signingKey = workspace.write('accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
    const auditPolicy = {
      apiVersion: 'audit.k8s.io/v1',
      kind: 'Policy',
      rules: [{ level: 'Metadata', users: [audited], omitStages: ['RequestReceived'] }],
    };
    const apiServer = flags({
      'etcd-servers': clients,
      'bind-address': LOOPBACK,
      'advertise-address': LOOPBACK,
      'secure-port': port,
      'cert-dir': 'certificates',
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '10.96.0.0/16',
      'service-account-issuer': this.server,
      'service-account-key-file': signingKey,
      'service-account-signing-key-file': signingKey,
      'token-auth-file': workspace.write('tokens.csv', `${token},admin,admin,system:masters\n`),
      'authorization-mode': 'Node,RBAC',
      // OpenShift enforces the second.
      'enable-admission-plugins': 'NodeRestriction,OwnerReferencesPermissionEnforcement',
      // Both count on the controller manager.
      'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition',
      'feature-gates': 'MutatingAdmissionPolicy=true',
      'runtime-config': 'admissionregistration.k8s.io/v1beta1=true',
      'audit-policy-file': workspace.write('audit-policy.json', auditPolicy),
      'audit-log-path': workspace.write('audit.log', ''),
      'audit-log-maxsize': 2048,
    });
    this.apiServer = workspace.start('kube-apiserver', findTool('kube-apiserver'), apiServer);

    const kubeconfig = this.kubeconfigFor('admin', token);
    // A new client for each try: the API server writes its certificate only as it starts.
    const ready = () =>
      (this.cluster = new Cluster(kubeconfig)).api.call({ method: 'GET', path: '/api/v1/namespaces/default' });
    await workspace.started('kube-apiserver', this.apiServer, ready, 200);
    await this.cluster.ready();
    return this;
  }

  startScheduler(...args: string[]): ChildProcess {
    return this.#startComponent('kube-scheduler', args);
  }

  /** Runs only these controllers of kube-controller-manager, such as `daemonset`. */
  startControllers(...names: string[]): ChildProcess {
    return this.#startComponent('kube-controller-manager', flags({ controllers: names.join() }));
  }

  #startComponent(tool: Tool, args: string[]): ChildProcess {
    const common = flags({
      kubeconfig: this.cluster.kubeconfig,
      'leader-elect': false,
      'secure-port': 0,
      'kube-api-qps': 500,
      'kube-api-burst': 500,
    });
    return this.#workspace.start(tool, findTool(tool), [...common, ...args]);
  }

  kubeconfigFor(user: string, token: string, server = this.server): string {
    const ca = this.#workspace.path('certificates/apiserver.crt');
    return this.#workspace.write(`${user}.kubeconfig`, {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'sandbox',
      contexts: [{ name: 'sandbox', context: { cluster: 'sandbox', user } }],
      clusters: [{ name: 'sandbox', cluster: { server, 'certificate-authority': ca } }],
      users: [{ name: user, user: { token } }],
    });
  }

  /** A kubeconfig with the rights of a ServiceAccount, and no others. */
  async kubeconfigOfAccount(namespace: string, name: string, server?: string): Promise<string> {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
    const body = { spec: { expirationSeconds: 7 * 24 * 3600 } };
    const { status } = await this.cluster.api.call<{ status: { token: string } }>({ method: 'POST', path, body });
    // A file of its own each time, as a starting replica may be reading the last.
    return this.kubeconfigFor(`${name}-${randomUUID()}`, status.token, server);
  }

  /** The API server's own key pair, for a proxy that stands in front of it. */
  servingCertificate(): { cert: Buffer; key: Buffer } {
    const read = (type: string) => readFileSync(this.#workspace.path(`certificates/apiserver.${type}`));
    return { cert: read('crt'), key: read('key') };
  }

  apiCalls(): ApiCall[] {
    const lines = this.#workspace.log('audit').split('\n').slice(0, -1);
    return lines.map((line) => {
      const { verb, objectRef = {}, responseStatus, stageTimestamp, annotations, requestURI } = JSON.parse(line);
      const { apiGroup: group = '', resource, subresource, namespace, name } = objectRef;
      const denied =
        annotations?.['authorization.k8s.io/decision'] === 'forbid' ||
        /'sluice-confinement'/.test(responseStatus?.message);
      const dryRun = /[?&]dryRun=/.test(requestURI);
      const [code, at] = [responseStatus?.code, Date.parse(stageTimestamp)];
      return { verb, group, resource, subresource, namespace, name, code, at, denied, dryRun };
    });
  }

  stop(): void {
    this.cluster?.close();
    this.#workspace.destroy();
  }
}
