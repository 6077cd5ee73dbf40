// The README, the guides and the examples of the reference, run as printed with the exports that `npm run dev` prints.
import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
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
