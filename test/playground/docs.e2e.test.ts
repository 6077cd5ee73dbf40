// The README, the guides and the examples of the reference, run as printed with the exports that `npm run dev` prints.
import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { RELEASE_VERSION } from '../sandbox/sandbox.js';
import { SANDBOX_TOOLS } from '../sandbox/tools.js';
import { needs } from '../sandbox/vitest.js';
import { until } from '../sandbox/wait.js';
import { PROJECT } from '../sandbox/workspace.js';
import { startPlayground, type Playground } from './playground.js';
import { firstMissing, runInShell, stepsOf, type Step } from './transcript.js';

const pagesIn = (folder: string) =>
  readdirSync(PROJECT + folder)
    .filter((file) => file.endsWith('.md'))
    .map((file) => `${folder}/${file}`);

/** These change the install itself, and have tests of their own. */
const INSTALLING = /\/(install|install-options|chart|webhook-gate|monitoring)\.md$/;
/** What starts this very test, and what takes a cloud, OpenShift's own operators or a running container. */
const NOT_HERE = /^(npm|aws|gcloud|az|oc) |port-forward|clusterversion|\$ROLE/m;

const runnable = (page: string) => stepsOf(page).filter(({ command }) => !NOT_HERE.test(command));

/** These share a profile, and leave it handed back to the stock operator, which `sluice status` would report. */
const LAST = ['docs/tuning.md', 'docs/performance-profile.md', 'docs/takeover.md'];
const POSTING = 'docs/guides/posting-events.md';
const REFERENCE = pagesIn('docs').filter(
  (page) => !LAST.includes(page) && !INSTALLING.test(page) && runnable(page).length,
);

async function follow({ sandbox, exports }: Playground, { command, shown }: Step): Promise<void> {
  async function attempt() {
    const { code, output } = await runInShell(exports, command, sandbox.workspace.folder);
    expect({ code, missing: firstMissing(shown, output) }, `${command}\n${output}`).toEqual({ code: 0 });
  }
  // What shows a result only reads, and a reader would try it again until the result is there.
  await (shown.length ? until(attempt, { timeoutMs: 60_000, everyMs: 500 }) : attempt());
}

const canRun = needs(...SANDBOX_TOOLS);

describe.for([
  ['a first hour', ['README.md', ...pagesIn('docs/guides').filter((page) => page !== POSTING)]],
  ['the reference', [...REFERENCE, ...LAST]],
] as const)('%s', ([, pages]) => {
  let playground: Playground;
  if (canRun) beforeAll(async () => void (playground = await startPlayground()));
  afterAll(() => playground?.sandbox.stop());

  test.for(pages)('%s', { timeout: 300_000 }, async (page) => {
    expect(runnable(page)).not.toEqual([]);
    for (const step of runnable(page)) await follow(playground, step);
    expect(playground.sandbox.denials()).toEqual([]);
  });
});

describe('with a stand-in for what the playground lacks', () => {
  let playground: Playground;
  if (canRun) beforeAll(async () => void (playground = await startPlayground()));
  afterAll(() => playground?.sandbox.stop());

  const blockOf = (page: string, word: string) => stepsOf(page).find(({ command }) => command.includes(word)).command;
  const run = (...lines: string[]) =>
    runInShell(playground.exports, lines.join('\n'), playground.sandbox.workspace.folder);

  test('the URL made from the Secret opens Redis, whose own port stands for the forwarded one', async () => {
    const [forward, ...rest] = blockOf('docs/command.md', 'port-forward').split('\n');
    const service = /port-forward (.*) 6379 &$/.exec(forward)[1];
    const { host } = new URL(playground.sandbox.redis.url);
    const lines = rest.map((line) => line.replace('127.0.0.1:6379', host));

    expect(await run(`kubectl get ${service} -o jsonpath={.spec.ports[0].port}`)).toEqual({ code: 0, output: '6379' });
    expect((await run('unset REDIS_URL', 'sluice status')).output).toContain('Redis was not read');
    expect(await run('unset REDIS_URL', ...lines)).toEqual({
      code: 0,
      output: expect.not.stringContaining('Redis was not read'),
    });
  });

  test('a saved base gives the same preview as the cluster, with kubectl for oc', async () => {
    const block = blockOf('docs/preview.md', 'oc get');
    const kinds = /\S+,\S+/.exec(block)[0];
    const served = [];
    for (const kind of kinds.split(',')) if ((await run(`kubectl get ${kind}`)).code === 0) served.push(kind);
    const save = block.replace(/^oc/, 'kubectl').replace(kinds, served.join());
    // The playground serves no ClusterVersion, and the release decides the order of the kernel arguments.
    const version = JSON.stringify({
      apiVersion: 'config.openshift.io/v1',
      kind: 'ClusterVersion',
      metadata: { name: 'version' },
      status: { desired: { version: RELEASE_VERSION } },
    });
    const addVersion = `printf '%s\\n' --- '${version}' >> base.yaml`;
    const preview = `sluice preview -f ${PROJECT}eventing/examples/performance-profile.yaml -o json`;
    const poolsOf = async (...lines: string[]) => JSON.parse((await run(...lines)).output).pools;

    const live = await poolsOf(`${preview} 2>/dev/null`);
    expect(live).toContainEqual(expect.objectContaining({ action: 'reboot' }));
    expect(await poolsOf('cd', save, addVersion, `${preview} --base base.yaml 2>/dev/null`)).toEqual(live);
  });
});

describe('with the sources off', () => {
  let playground: Playground;
  if (canRun) beforeAll(async () => void (playground = await startPlayground({ sources: false })));
  afterAll(() => playground?.sandbox.stop());

  test(
    'each event file, and nothing before it, causes the write that the guide shows',
    { timeout: 300_000 },
    async () => {
      const steps = runnable(POSTING);
      const files = steps.flatMap(({ command }) => /^curl .*\/events\/(\S+)/.exec(command)?.[1] ?? []);
      expect(files.toSorted()).toEqual(readdirSync(`${PROJECT}eventing/examples/events`));

      for (const [index, step] of steps.entries()) {
        if (step.command.startsWith('curl')) {
          const { command, shown } = steps[index + 1];
          const { output } = await runInShell(playground.exports, command, playground.sandbox.workspace.folder);
          expect(firstMissing(shown, output), `${command} shows its result too early`).toBeDefined();
        }
        await follow(playground, step);
      }
      expect(playground.sandbox.denials()).toEqual([]);
    },
  );
});
