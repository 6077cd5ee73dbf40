// Runs a kubeconfig's `exec` plugin, such as a cloud's command or kubelogin. The official client's runner falls short: it
// passes no cluster info, hides the plugin's prompts, and runs it for every request unless the credential has an expiry.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import * as v from 'valibot';
import type { Entry, Exec } from './kubeconfig-file.js';

const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';

const optionalText = v.nullish(v.string(), '');
const ANSWER = v.object({
  status: v.object({
    token: optionalText,
    clientCertificateData: optionalText,
    clientKeyData: optionalText,
    expirationTimestamp: optionalText,
  }),
});

export type ExecCredential = v.InferOutput<typeof ANSWER>['status'];

export class ExecPlugin {
  /** Infinity while the plugin runs, and if it names no expiry. */
  expiresAt = Infinity;
  #credential?: Promise<ExecCredential>;

  constructor(
    private readonly exec: Exec,
    private readonly cluster: Entry<'cluster'>,
  ) {}

  /** Runs the plugin only if what it last gave has expired or was refused: it may prompt, or open a browser. */
  credential(): Promise<ExecCredential> {
    if (!this.#credential || this.expiresAt <= Date.now()) {
      this.expiresAt = Infinity;
      this.#credential = this.#run();
      this.#credential.then(
        ({ expirationTimestamp }) => (this.expiresAt = Date.parse(expirationTimestamp) || Infinity),
        () => this.forget(),
      );
    }
    return this.#credential;
  }

  forget(): void {
    this.#credential = undefined;
  }

  async #run(): Promise<ExecCredential> {
    const { command, args, apiVersion, installHint, interactiveMode, provideClusterInfo } = this.exec;
    const failure = (problem: string) => new Error(`the kubeconfig's login plugin ${command} ${problem}`);
    const interactive = interactiveMode !== 'Never' && isatty(0);
    if (interactiveMode === 'Always' && !interactive) throw failure('needs a terminal on standard input');

    const spec = { interactive, cluster: provideClusterInfo ? clusterInfo(this.cluster) : undefined };
    const env = {
      ...process.env,
      ...Object.fromEntries(this.exec.env.map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec }),
    };
    const child = spawn(command, args, { env, stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'] });
    let printed = '';
    child.stdout.setEncoding('utf8').on('data', (more: string) => (printed += more));
    await once(child, 'close').catch((error: unknown) => {
      const { code = '' } = error as NodeJS.ErrnoException;
      throw failure(code === 'ENOENT' ? `is not installed. ${installHint}`.trim() : `cannot be run: ${code}`);
    });
    if (child.exitCode !== 0) throw failure(`failed with ${child.signalCode ?? `exit code ${child.exitCode ?? ''}`}`);

    const credential = credentialIn(printed);
    if (credential?.token || (credential?.clientCertificateData && credential.clientKeyData)) return credential;
    throw failure('printed no ExecCredential with a token, or with a certificate and its key');
  }
}

function credentialIn(printed: string): ExecCredential | undefined {
  try {
    return v.parse(ANSWER, JSON.parse(printed)).status;
  } catch {
    // Drop the error, whose message would quote the credential.
    return undefined;
  }
}

function clusterInfo(cluster: Entry<'cluster'>): object {
  const file = cluster.resolve(cluster['certificate-authority']);
  const fields = {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data': cluster['certificate-authority-data'] || (file && readFileSync(file, 'base64')),
    'proxy-url': cluster['proxy-url'],
    'disable-compression': cluster['disable-compression'],
    config: cluster.extensions.find(({ name }) => name === CLUSTER_EXTENSION)?.extension,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
}
