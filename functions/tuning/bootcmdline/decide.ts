import type { Node } from '../../../shared/kube/kinds.js';
import type { Kind } from '../../../shared/kube/objects.js';
import { ALL, type SharedState, type Plan, type Wake } from '../../../shared/sdk/contract.js';
import { reportOf } from '../protocol/agreement.js';
import { managementState, type Generated, type TuningState, type StoredProfile } from '../platform/platform.js';
import { orphans } from '../protocol/pruning.js';
import type { Signal } from '../protocol/signal.js';
import { removal } from '../create-or-patch.js';
import { nextPoll, notInstalled, poolKey } from '../protocol/wiring.js';
import { decidePool, type PoolReason, type ObservedPool } from './decide-pool.js';

/**
 * A pool's run lists all its nodes. Events are batched for this long per node, or a large pool would list without
 * pause.
 */
const GATHER_MS_PER_MEMBER = 4;
const SMALL_POOL = 25;

interface ObservedSweep {
  type: 'sweep';
  key: string;
  pollMs?: number;
  tuning: TuningState;
  generated: Generated[];
  profiles: StoredProfile[];
  redisAnswers: boolean;
}

interface ObservedNode {
  type: 'node';
  key: string;
  node?: Node;
  /** The tuned pools that the node may be in. */
  pools: { pool: string; signal?: Signal }[];
}

interface ObservedIdle {
  type: 'idle';
  pool: string;
  tuning: TuningState;
  state?: SharedState<Signal>;
}

export type Observed =
  ObservedSweep | ObservedNode | ObservedIdle | ObservedPool | { type: 'missing'; key: string; missing: Kind };

export type Reason =
  PoolReason | 'NotInstalled' | 'Unmanaged' | 'Removed' | 'NotTuned' | 'PoolWoken' | 'Swept' | 'Pruned';

export function decide(observed: Observed, now: number): Plan<Reason>[] {
  switch (observed.type) {
    case 'missing':
      return [notInstalled(observed.key, observed.missing)];
    case 'sweep':
      return sweep(observed, now);
    case 'node':
      return [wakePools(observed, now)];
    case 'idle':
      return [idle(observed)];
    case 'pool':
      return [decidePool(observed, now)];
  }
}

function sweep(observed: ObservedSweep, now: number): Plan<Reason>[] {
  const { key, tuning, generated, profiles, redisAnswers } = observed;
  const recheckAt = nextPoll(observed, now);
  const state = managementState(tuning);
  if (state !== 'Managed') return [{ key, reason: state, message: `The Tuned default is ${state}.`, recheckAt }];

  const pruning = orphans(generated, tuning, profiles).map((subject): Plan<Reason> => {
    const unnamed = `No rule names ${subject.target.metadata.name}`;
    if (redisAnswers) return { key, reason: 'Pruned', message: `${unnamed}.`, subject, steps: removal(subject) };
    return {
      key,
      reason: 'RedisUnavailable',
      message: `${unnamed}; it is pruned once Redis answers.`,
      subject,
      hold: {},
      withheld: removal(subject),
    };
  });
  const wake = key === ALL ? tuning.pools.map((pool) => ({ key: poolKey(pool) })) : [];
  const message = `Pools: ${tuning.pools.length}. To prune: ${pruning.length}.`;
  return [{ key, reason: 'Swept', message, wake, recheckAt }, ...pruning];
}

function wakePools({ key, node, pools }: ObservedNode, now: number): Plan<Reason> {
  if (pools.length === 0) return { key, reason: 'NotTuned', message: 'The node is in no pool with kernel arguments.' };
  const isNews = ({ signal }: ObservedNode['pools'][number]) =>
    signal?.cmdline === undefined || (node !== undefined && reportOf(node, signal.fingerprint) !== signal.cmdline);
  const woken = pools.filter(isNews);
  if (woken.length === 0) return { key, reason: 'UpToDate', message: 'The node changes nothing for a ready pool.' };

  const wake = woken.map(({ pool, signal: { members = 0 } = {} }): Wake => ({
    key: poolKey(pool),
    at: members > SMALL_POOL ? now + members * GATHER_MS_PER_MEMBER : undefined,
  }));
  return { key, reason: 'PoolWoken', message: `Checking pool ${woken.map(({ pool }) => pool).join(', ')}.`, wake };
}

/** An untuned or unmanaged pool sets no timer: one dead node in it would keep Sluice from scaling to zero. */
function idle({ pool, tuning, state }: ObservedIdle): Plan<Reason> {
  const management = managementState(tuning);
  const managed = management === 'Managed';
  return {
    key: poolKey(pool),
    reason: managed ? 'NotTuned' : management,
    message: managed ? `No rule gives pool ${pool} kernel arguments.` : `The Tuned default is ${management}.`,
    steps: state?.value ? [{ do: 'compareAndSet', was: state, value: undefined }] : [],
  };
}
