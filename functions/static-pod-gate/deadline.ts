// When a held node's time is up, what happens then, and how the node records both.
import { findCondition, timeOf, timestamp } from '../../shared/kube/conditions.js';
import { NODE, type Node } from '../../shared/kube/kinds.js';
import type { Write } from '../../shared/sdk/contract.js';
import { parseConfig, type Config } from './config.js';
import { CONDITION, HELD_SINCE, holding, ON_TIMEOUT, TIMEOUT_SECONDS } from './gate.js';

export type Timeout = Pick<Config, 'timeoutSeconds' | 'onTimeout'>;

const DEFAULT: Timeout = parseConfig(undefined);

/** When the hold began, if the node records it. A condition with the time `spent` is from an earlier hold. */
export function heldSince(node: Node, spent?: string): number | undefined {
  const time = holding(node)?.lastTransitionTime;
  return timeOf(node.metadata.annotations?.[HELD_SINCE]) ?? (time === spent ? undefined : timeOf(time));
}

/** A node without our condition has never been seen, so it has had the gate since it registered. */
export const unseenSince = (node: Node): number | undefined =>
  findCondition(node, CONDITION) ? undefined : timeOf(node.metadata.creationTimestamp);

/** What the ConfigMap says. If that could not be read: what the node records, or else the default. */
export function timeoutOf({ metadata }: Node, config: Config | undefined): Timeout {
  const { [TIMEOUT_SECONDS]: timeoutSeconds, [ON_TIMEOUT]: onTimeout } = metadata.annotations ?? {};
  return config ?? parseConfig({ data: { timeoutSeconds, onTimeout } });
}

/** When a node that is held from `since` opens at the latest. With `onTimeout: Hold` there is no such time. */
export const releaseTime = (since: number | undefined, { timeoutSeconds, onTimeout }: Timeout): number | undefined =>
  since === undefined || onTimeout === 'Hold' ? undefined : since + timeoutSeconds * 1000;

/** For a run that cannot read the ConfigMap. A default is recorded by leaving the annotation out, which takes no write. */
export function recordTimeout(node: Node, { timeoutSeconds, onTimeout }: Timeout): Write[] {
  return annotate(node, {
    [TIMEOUT_SECONDS]: timeoutSeconds === DEFAULT.timeoutSeconds ? null : String(timeoutSeconds),
    [ON_TIMEOUT]: onTimeout === DEFAULT.onTimeout ? null : onTimeout,
  });
}

export const recordSince = (node: Node, since: number): Write[] => annotate(node, { [HELD_SINCE]: timestamp(since) });

function annotate(target: Node, annotations: Record<string, string | null>): Write[] {
  const differs = Object.entries(annotations).some(
    ([key, value]) => (target.metadata.annotations?.[key] ?? null) !== value,
  );
  return differs ? [{ do: 'patch', kind: NODE, target, body: { metadata: { annotations } } }] : [];
}
