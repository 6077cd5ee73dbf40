// Installs the committed project in each way that a user can. It needs the npm registry, so `npm test` leaves it out.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { gatedPod, released, requiredOf } from '../actors/placement.js';
import { objectEvent, post } from '../sandbox/knative/delivery.js';
import { Sandbox } from '../sandbox/sandbox.js';
import { requireSandboxTools } from '../sandbox/tools.js';
import { until } from '../sandbox/wait.js';
import { end, freePort, LOOPBACK, PROJECT, Workspace } from '../sandbox/workspace.js';

const SHIPPED = [
  'LICENSE',
  'dist/THIRD-PARTY-NOTICES.txt',
  'eventing/base/redis/password.mjs',
  'docs/install.md',
  'CHANGELOG.md',
  'func.yaml',
];
const IN_THE_PLAN = ['pod-placement', 'static-pod-gate', 'update-taint', 'cluster-sizing', 'performance-profile'];

const scratch = new Workspace();

function run(folder: string, command: string, ...args: string[]): string {
  const env = { ...process.env, npm_config_audit: 'false', npm_config_fund: 'false', npm_config_loglevel: 'error' };
  return execFileSync(command, args, { cwd: folder, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

function clone(name: string): string {
  run(scratch.folder, 'git', 'clone', '--quiet', PROJECT, name);
  return scratch.path(name);
}

function checkCommands(binFolder: string, packageFolder: string): void {
  for (const file of SHIPPED) assert(existsSync(path.join(packageFolder, file)), `the package lacks ${file}`);
  for (const command of ['sluice', 'kubectl-sluice']) {
    const snapshot = path.join(packageFolder, 'eventing/examples/snapshot');
    const plan = run(scratch.folder, path.join(binFolder, command), 'plan', '-f', snapshot);
    for (const name of IN_THE_PLAN) assert(plan.includes(name), `the plan of ${command} lacks ${name}`);
  }
  const examples = path.join(packageFolder, 'eventing/examples');
  const sluice = (line: string) => run(examples, path.join(binFolder, 'sluice'), ...line.split(' '));
  assert.match(sluice('arch -f arch/workloads.yaml --images arch/images.yaml'), /3 of 6 workloads can run/);
  assert.match(sluice('preview --base preview/cluster.yaml -f preview/change'), /^radio +REBOOTS +3 nodes/m);
}

/** Installs the package into a copy of test/example, which then checks its types and runs its own test. */
function exampleWith(name: string, source: string): string {
  const folder = scratch.path(name);
  cpSync(path.join(PROJECT, 'test/example'), folder, { recursive: true });
  run(folder, 'npm', 'install', source);
  run(folder, 'npm', 'run', 'build');
  assert.match(run(folder, 'npm', 'test'), /pass 1/);
  const installed = path.join(folder, 'node_modules/kube-sluice');
  checkCommands(path.join(folder, 'node_modules/.bin'), installed);
  run(folder, process.execPath, path.join(installed, 'shared/packaging/image.mjs'), '--help');
  return folder;
}

/** With no rights but those that `manifests` writes for it. */
async function runExample(folder: string): Promise<void> {
  const sandbox = await new Sandbox({ components: [] }).start();
  const { cluster, service } = sandbox;
  const sluice = (...args: string[]) => run(folder, process.execPath, 'dist/sluice.js', ...args);
  const asAdmin = (...args: string[]) => sluice(...args, '--kubeconfig', cluster.kubeconfig);
  const cordon = (name: string, ms: number) => {
    const key = 'example.com/cordon-until';
    const metadata = { name, labels: { [key]: '' }, annotations: { [key]: new Date(Date.now() + ms).toJSON() } };
    return cluster.create({ apiVersion: 'v1', kind: 'Node', metadata, spec: { unschedulable: true } });
  };
  const isFree = async (node) => !(await cluster.get(node)).spec.unschedulable;
  try {
    service.project = folder;
    sluice('manifests', 'deploy');
    await cluster.kubectl('apply', '-k', path.join(folder, 'deploy'));
    await sandbox.sources.sync();

    const [soon, later] = [await cordon('soon', 8000), await cordon('later', 3_600_000)];
    await until(() => service.wakes > 0);
    await service.scaleToZero();
    await until(() => isFree(soon), { timeoutMs: 90_000 });
    assert.deepEqual(sandbox.denials(), []);

    assert.match(asAdmin('status'), /node.later +cordon-until .*Cordoned/);
    assert.match(asAdmin('explain', 'node/later'), /Its time has not come/);
    assert.match(asAdmin('plan'), /Cordoned/);
    assert.match(asAdmin('release', '--nodes'), /released +node.later/);
    assert(await isFree(later));
  } finally {
    sandbox.stop();
  }
}

function installFromTarball(): string {
  const checkout = clone('checkout');
  run(checkout, 'npm', 'ci', '--ignore-scripts');
  const tarball = run(checkout, 'npm', 'pack', '--silent', '--pack-destination', scratch.folder).trim();
  rmSync(checkout, { recursive: true });
  run(scratch.folder, 'npm', 'install', '--global', '--prefix', scratch.path('global'), `./${tarball}`);
  checkCommands(scratch.path('global/bin'), scratch.path('global/lib/node_modules/kube-sluice'));
  return scratch.path(tarball);
}

function buildAsFuncDoes(): string {
  const upload = clone('upload');
  const ignored = run(upload, 'git', 'ls-files', '--cached', '--ignored', '--exclude-from=.funcignore');
  assert.match(ignored, /^test\/sandbox\//m);
  for (const file of [...ignored.trim().split('\n'), '.git']) rmSync(path.join(upload, file), { recursive: true });

  run(upload, 'npm', 'ci', '--ignore-scripts');
  run(upload, 'npm', 'run', 'build');
  run(upload, 'npm', 'ci', '--omit=dev');
  assert(!existsSync(path.join(upload, 'node_modules/esbuild')), 'the development dependencies were not pruned');
  return upload;
}

async function startAndPlaceAPod(folder: string): Promise<void> {
  const sandbox = await new Sandbox({ components: ['pod-placement'] }).start();
  // Only the process that is started here may place the pod.
  for (const standIn of [sandbox.sources, sandbox.pings]) standIn.close();

  const PORT = String(await freePort());
  const url = `http://${LOOPBACK}:${PORT}`;
  const env = { PATH: process.env.PATH, ...(await sandbox.environment()), PORT };
  const server = scratch.start('server', 'npm', ['start'], { cwd: folder, env });
  try {
    await scratch.started('server', server, async () => (await fetch(`${url}/health/readiness`)).ok);
    const pod = await sandbox.cluster.create(gatedPod('default', await sandbox.registry.push('web:1', 'arm64')));
    await post(url, objectEvent(pod));
    assert.deepEqual(requiredOf(await released(sandbox.cluster, pod)), ['arm64']);
    assert.equal(sandbox.service.wakes, 0);
  } finally {
    await end(server, 'SIGTERM');
    sandbox.stop();
  }
}

requireSandboxTools();
exampleWith('from-git', `git+file://${clone('remote')}`);
console.log('ok: installed from a git URL, the commands and the exports work');
const tarball = installFromTarball();
console.log('ok: installed from `npm pack`, plan, arch and preview run on the examples');
await runExample(exampleWith('from-tarball', tarball));
console.log('ok: the example package runs on a real API server, with its generated roles');
await startAndPlaceAPod(buildAsFuncDoes());
console.log('ok: built without what .funcignore lists and then pruned, it places a pod');
