// `kubectl wait` reads a profile's status, which may still tell of the edit before: the CRD has no observedGeneration,
// and an annotation changes no generation. This command decides from the objects themselves, as the function does.
import type { Command } from 'commander';
import { setTimeout as sleep } from 'node:timers/promises';
import { clusterFlags, examples, parseDuration } from '../../../shared/cli/session/flags.js';
import { Remarks, type Invocation, type Options } from '../../../shared/cli/session/invocation.js';
import { openSession } from '../../../shared/cli/session/session.js';
import { openSource } from '../../../shared/cli/session/source.js';
import { parseTarget } from '../../../shared/cli/session/target.js';
import type { Plan } from '../../../shared/sdk/contract.js';
import { MANAGEMENT_CONFIG_MAP } from '../platform/config-maps.js';
import { profileKey } from '../protocol/wiring.js';
import { PERFORMANCE_PROFILE } from '../tuneds/kinds.js';

const FUNCTION = 'performance-profile';
const POLL_MS = 2000;

export function addWait(program: Command, cli: Invocation): void {
  const command = program
    .command('wait')
    .summary('wait until a PerformanceProfile is written')
    .description(
      'Waits until all objects of a PerformanceProfile, as it stands now, are written. Its pool then rolls out.',
    )
    .argument('<kind/name...>', 'the profile; on HyperShift, its ConfigMap')
    .option('--timeout <duration>', 'give up after this long (default: 10m)', parseDuration);
  clusterFlags(command, 'ignored')
    .addHelpText('after', examples(['sluice wait performanceprofile/realtime', 'Has my edit been written?']))
    .action((words: string[], options: Options & { timeout?: number }) => wait(cli, words, options));
}

/** Whether only a person can take the profile further. */
const isStuck = ({ reason, warn, hold }: Plan): boolean =>
  ['Paused', 'NoProfile', 'NotInstalled', 'TakeoverPending'].includes(reason) || (warn === true && !hold);

async function wait(cli: Invocation, words: string[], options: Options & { timeout?: number }): Promise<void> {
  const { name } = parseTarget(words, [PERFORMANCE_PROFILE, MANAGEMENT_CONFIG_MAP], undefined, 'waits for');
  const giveUpAt = Date.now() + (options.timeout ?? 600_000);
  const source = await openSource(cli, options);
  // Redis only tells when the function will write, so it is not read, and its absence is not remarked on.
  const quiet = { ...cli, env: { ...cli.env, REDIS_URL: '' }, remarks: new Remarks() };
  for (;;) {
    // A session sees the cluster at one moment, so each look needs its own.
    const {
      running: [fn],
      world,
      now,
    } = await openSession(quiet, options, { source, only: [FUNCTION] });
    if (!fn) throw new Error(`${FUNCTION} is off or lacks a setting: see sluice doctor`);
    const plans = fn.decide(await fn.observe(profileKey(name), world), now);
    const [{ reason, message } = { reason: 'Unknown', message: '' }] = plans;
    if (reason === 'UpToDate') {
      if (options.output === 'json') cli.out.json({ name, reason, message });
      else cli.out.line(`${name} is written.`);
      return;
    }
    if (plans.some(isStuck)) throw new Error(`${name} is not written: ${reason}: ${message}`);
    if (Date.now() >= giveUpAt) throw new Error(`${name} is still not written: ${reason}: ${message}`);
    await sleep(POLL_MS);
  }
}
