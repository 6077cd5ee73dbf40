// Earlier releases, built from this repository's history, for the tests of an upgrade.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { CACHE } from './tools.js';
import { PROJECT } from './workspace.js';

/** The commit of each release, oldest first. */
export const RELEASES = ['7a88f43', '1a912f1'] as const;
export type Release = (typeof RELEASES)[number];

const isInHistory = (release: Release) => spawnSync('git', ['cat-file', '-e', release], { cwd: PROJECT }).status === 0;

/** Whether to run an upgrade test. A shallow clone skips it, but CI runs it regardless, so that it fails there. */
export const canTestUpgrade = (): boolean => process.env.CI === 'true' || RELEASES.every(isInHistory);

/** Returns a folder with the release's files and its `dist`. Later runs share it, so do not write to it. */
export function buildRelease(release: Release): string {
  if (!isInHistory(release)) throw new Error(`Release ${release} is not in this clone. Run: git fetch --unshallow`);
  const folder = path.join(CACHE, 'releases', release);
  if (existsSync(folder)) return folder;

  mkdirSync(path.dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  try {
    const archive = execFileSync('git', ['archive', release], { cwd: PROJECT, maxBuffer: Infinity });
    execFileSync('tar', ['-xf', '-'], { cwd: draft, input: archive });
    execFileSync('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: draft });
    execFileSync('npm', ['run', 'build'], { cwd: draft });
    rmSync(path.join(draft, 'node_modules'), { recursive: true });
    renameSync(draft, folder);
  } catch (error) {
    // Two test files may build the same release at once. The first to finish serves both.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}
