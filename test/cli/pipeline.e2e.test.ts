// The jobs of the pipeline guide, run as printed on pull requests of a git repository.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import type { Json } from '../sandbox/cluster.js';
import { PROJECT } from '../sandbox/workspace.js';
import { folder, ignition, machineConfig } from './preview.fixtures.js';
import { BUNDLE } from './sluice.fixtures.js';

const guide = readFileSync(path.join(PROJECT, 'docs/guides/tuning-pipeline.md'), 'utf8');
const [github, gitlab]: Json[] = [...guide.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => load(text));

/** Each with the commit that its service checks out: GitHub the merge, GitLab the branch. */
const JOBS = {
  'GitHub Actions': {
    checkOut: 'git checkout -q main && git merge -q --no-ff -m merge change',
    env: github.jobs.preview.env,
    script: github.jobs.preview.steps.flatMap(({ run }: Json) => run ?? []),
  },
  GitLab: {
    checkOut: 'CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git merge-base main change)',
    env: gitlab.preview.variables,
    script: gitlab.preview.script,
  },
};

const KEY = machineConfig(
  '99-key',
  'worker',
  ignition({ passwd: { users: [{ name: 'core', sshAuthorizedKeys: ['a'] }] } }),
);

describe.for(Object.entries(JOBS))('%s', ([, { checkOut, env, script }]) => {
  test.for([
    [
      'a moved file and a new SSH key pass',
      'git mv cluster/kdump.yaml cluster/06.yaml && git mv key.yaml cluster',
      0,
      /reboots no pool/,
    ],
    [
      'the deletion of the last file fails',
      'git rm -q cluster/kdump.yaml',
      1,
      /reboots 1 pool[^]*`worker`[^]*crashkernel/,
    ],
  ] as const)('%s', ([, edit, code, report]) => {
    const cwd = folder({
      'cluster/kdump.yaml': machineConfig('06-kdump', 'worker', { kernelArguments: ['crashkernel=1G'] }),
      'key.yaml': KEY,
    });
    const lines = [
      `sluice() { '${process.execPath}' '${BUNDLE}' "$@"; }`,
      'git init -q -b main && git config user.name a && git config user.email a@example.com',
      'git add . && git commit -qm before && git checkout -qb change',
      `${edit} && git commit -qm change && git commit -q --allow-empty -m more`,
      checkOut,
      ...script.filter((line: string) => !line.startsWith('npm install')),
    ];
    const options = { cwd, env: { ...env, PATH: process.env.PATH, HOME: cwd, GITHUB_STEP_SUMMARY: 'preview.md' } };
    const { status, stderr } = spawnSync('bash', ['-ec', lines.join('\n')], options);
    expect(status, String(stderr)).toBe(code);
    expect(readFileSync(path.join(cwd, 'preview.md'), 'utf8')).toMatch(report);
  });
});
