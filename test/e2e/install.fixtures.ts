// Runs the blocks of an install page against a sandbox, while pods keep arriving.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { isGated } from '../../functions/pod-placement/pod.js';
import { plainPod } from '../actors/placement.js';
import type { Json } from '../sandbox/cluster.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { findTool, missingTools } from '../sandbox/tools.js';
import { sleep, until } from '../sandbox/wait.js';
import { Workspace } from '../sandbox/workspace.js';

/** `kubectl`, `helm` and `sluice` are real. No image is built, and `kn` hands its arguments to the test and waits. */
const PROGRAMS = `
kubectl() { "$KUBECTL" "$@"; }
helm() { "$HELM" "$@"; }
sluice() { "$NODE" "$PROJECT/dist/cli.cjs" "$@"; }
npm() { [ "$1 $2 $3 $4" = "run -s image --" ] && echo "$5"; }
kn() { echo "$*" >&3; read -r -u 3; }`;
const VARIABLES = 'IMAGE NAMESPACE OVERLAY FUNC GATES';

export const IMAGE = 'localhost/sluice:0.2.0';

/** The sandbox has no v1 policies, and no pod behind a webhook's Service. */
const forSandbox = (block: string) => block.replace(/\bpods-webhook\b|(?<=gates\/)pods$/gm, 'pods-v1beta1');

/** A user in a clone of `project`, with one shell whose variables last from block to block. */
export class Reader {
  readonly clone = new Workspace();
  readonly #ran = new Set<string>();
  readonly #page: string;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly project: string,
    pages = ['install.md', 'install-options.md'],
  ) {
    for (const name of ['eventing', 'func.yaml']) {
      cpSync(path.join(project, name), this.clone.path(name), { recursive: true });
    }
    this.clone.write('variables', `REGISTRY=localhost IMAGE=${IMAGE}\n`);
    const files = pages.map((page) => path.join(project, 'docs', page)).filter((file) => existsSync(file));
    this.#page = files.map((file) => readFileSync(file, 'utf8')).join('\n');
  }

  /** The blocks from a heading up to the next, or all of the page. */
  blocks(language: 'sh' | 'yaml', heading?: string): string[] {
    const sections = this.#page.split(/^#+ /m).filter((text) => !heading || text.startsWith(`${heading}\n`));
    const fenced = new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\`$`, 'gm');
    const blocks = [...sections.join('').matchAll(fenced)].map(([, block]) => block);
    if (!blocks.length) throw new Error(`the page has no ${language} block under "${heading}"`);
    return blocks;
  }

  notRun(): string[] {
    return this.blocks('sh').filter((block) => !this.#ran.has(block));
  }

  async follow(...headings: string[]): Promise<void> {
    for (const block of headings.flatMap((heading) => this.blocks('sh', heading))) await this.run(block);
  }

  async run(block: string): Promise<void> {
    this.#ran.add(block);
    // With -e alone, a failure in the middle of an && list would pass.
    const keep = `status=$?; declare -p ${VARIABLES} >>variables 2>/dev/null || true; exit $status`;
    const script = [PROGRAMS, '. ./variables', forSandbox(block), keep].join('\n');
    const { folder } = this.clone;
    const programs = {
      KUBECTL: findTool('kubectl'),
      HELM: missingTools(['helm']).length ? 'helm' : findTool('helm'),
      NODE: process.execPath,
      PROJECT: this.project,
    };
    const env = { ...programs, PATH: process.env.PATH, HOME: folder, TMPDIR: folder };
    const shell = spawn('bash', ['-eo', 'pipefail', '-c', script], {
      cwd: folder,
      env: { ...env, KUBECONFIG: this.sandbox.cluster.kubeconfig },
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    });
    const ended = Promise.all([once(shell, 'exit'), shell.stderr?.toArray()]);
    const kn = shell.stdio[3] as Duplex;
    for await (const line of createInterface({ input: kn })) {
      await this.#kn(line.split(' '));
      kn.write('\n');
    }
    const [[status], complaint] = await ended;
    if (status !== 0) throw new Error(`this block failed:\n${block}\n${complaint?.join('')}`);
  }

  async #kn(args: string[]): Promise<void> {
    const { service, sources, pings, env } = this.sandbox;
    if (args[1] === 'delete') {
      pings.muted.add('sluice-timer');
      return service.scaleToZero();
    }
    // As func does.
    const folder = args.includes('-p') ? args[args.indexOf('-p') + 1] : this.clone.folder;
    appendFileSync(path.join(folder, 'func.yaml'), `# Deployed.\n`);

    await sources.sync();
    service.project = this.project;
    env.K_REVISION = `sluice-${Date.now()}`;
    await service.scaleToZero();
    // Like the real command, this outlasts the second that admission lags by.
    await Promise.all([service.replicas(), sleep(2000)]);
  }
}

/** Five new pods a second in namespace `default`. */
export class Arrivals {
  readonly pods: Json[] = [];
  #on = true;
  readonly #done: Promise<void>;

  constructor({ cluster }: Sandbox, image: string) {
    this.#done = (async () => {
      for (; this.#on; await sleep(200)) this.pods.push(await cluster.create(plainPod('default', image)));
    })();
  }

  /** The next pod to arrive that admission gated, or did not. */
  next({ gated }: { gated: boolean }): Promise<Json> {
    const from = this.pods.length;
    return until(() => this.pods.slice(from).find((pod) => isGated(pod) === gated) ?? false, { timeoutMs: 60_000 });
  }

  stop(): Promise<void> {
    this.#on = false;
    return this.#done;
  }
}
