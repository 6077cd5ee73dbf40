import { timestamp } from '../../shared/kube/conditions.js';
import { CONFIG_MAP, NODE, type ConfigMap, type Node } from '../../shared/kube/kinds.js';
import { ALL, type EventStep, type Failure, type Plan } from '../../shared/sdk/contract.js';
import type { Config } from './config.js';
import { recordSince, recordTimeout, releaseTime, type Timeout } from './deadline.js';
import type { Agents, Expected } from './expected.js';
import { holding, isClosed, isLabelled, report } from './gate.js';
import { isUnresolved, messageFor, steadyMessage, type Obstacle } from './obstacles.js';
import { opening, pausedUntil, putBack, type Opening } from './opening.js';

/** No source reports a DaemonSet's pod or a CSI driver, so a node that waits for them is polled. */
const WAITING_MS = 2000;
/** For a node that waits for a person, or for a read to work again. */
const STUCK_MS = 10_000;

export interface Gated {
  type: 'gated';
  node: Node;
  /** The node could not be read, so `node` is the copy from the last look. */
  outdated?: boolean;
  timeout: Timeout;
  /** While the ConfigMap has never been read, `expected` and `agents` are absent. */
  expected?: Expected;
  agents?: Agents;
  obstacles: Obstacle[];
  /** When the hold began, if the node shows that. */
  since?: number;
  /** How long ago the node was first found held. */
  foundAgoMs: number;
  /** The gate that the node has now may have been put back after a lift. */
  mayHaveOpened?: boolean;
}

export type Observed =
  | Gated
  | { type: 'ungated'; node: Node }
  | { type: 'gone'; name: string }
  | { type: 'sweep'; gated: string[]; config?: Config; configMap?: ConfigMap };

export type Reason =
  | ('Registered' | 'Waiting' | 'Unresolved' | 'TimedOut' | 'Released')
  | ('GatePutBack' | 'NotGated' | 'NodeGone' | 'Swept' | 'InvalidConfig');

export function decide(observed: Observed, now: number, failure?: Failure): Plan<Reason>[] {
  switch (observed.type) {
    case 'gated':
      return [decideGate(observed, now, failure)];
    case 'ungated': {
      if (isLabelled(observed.node)) return [putBack(observed.node)];
      const subject = { kind: NODE, target: observed.node };
      return [{ key: observed.node.metadata.name, reason: 'NotGated', message: 'The node carries no gate.', subject }];
    }
    case 'gone':
      return [{ key: observed.name, reason: 'NodeGone', message: 'The node does not exist.' }];
    case 'sweep': {
      const { gated, config, configMap } = observed;
      const wake = gated.map((key) => ({ key }));
      const complaints = configMap && config ? config.faults.map((fault) => complaint(configMap, fault)) : [];
      return [{ key: ALL, reason: 'Swept', message: `Gated nodes: ${gated.length}.`, wake }, ...complaints];
    }
  }
}

function decideGate(gated: Gated, now: number, failure?: Failure): Plan<Reason> {
  const { node, since, timeout } = gated;
  const plan = { ...judge(gated, now, failure), dueAt: releaseTime(since, timeout) };
  if (!plan.hold?.ends || !isClosed(node)) return plan;

  const dueAt = pausedUntil(node, now);
  if (dueAt) return { ...putBack(node), warn: true, hold: { since }, dueAt, recheckAt: dueAt };
  // Back-off grows to minutes, and a node that is due to open must not wait it out.
  return failure !== undefined || gated.outdated ? { ...plan, recheckAt: now + WAITING_MS } : plan;
}

function judge(gated: Gated, now: number, failure?: Failure): Plan<Reason> {
  const { node, timeout, obstacles } = gated;
  const open = (reason: Opening['reason'], message: string, events?: EventStep[]) =>
    opening(node, now, { reason, message, events, since: gated.since, isRepeat: gated.mayHaveOpened });
  if (!obstacles.length) return open('Registered', allPresent(gated));
  const message = messageFor(obstacles);
  if (!isClosed(node)) return open('Released', message);

  // Round to whole seconds as the stored condition does, or later runs would compute a different deadline.
  const since = gated.since ?? wholeSeconds(now) - wholeSeconds(gated.foundAgoMs);
  const deadline = since + timeout.timeoutSeconds * 1000;
  const subject = { kind: NODE, target: node };
  // The Event comes after a conditional write that only one replica can win, so it is not sent twice.
  const event: EventStep = { do: 'event', ...subject, type: 'Warning', reason: 'StaticPodsTimedOut', message };
  const warning = now >= deadline && holding(node)?.reason !== 'TimedOut' ? [event] : [];
  if (now >= deadline && timeout.onTimeout === 'Release') return { ...open('Released', message, warning), warn: true };

  const waiting = obstacles.some(isUnresolved) ? 'Unresolved' : 'Waiting';
  const reason = now < deadline ? waiting : 'TimedOut';
  const stored = steadyMessage(message, holding(node)?.message);
  const condition = { status: 'False', reason, message: stored, lastTransitionTime: timestamp(since) };
  const plan: Plan<Reason> = {
    key: node.metadata.name,
    reason,
    message,
    warn: reason === 'TimedOut',
    subject,
    hold: { since },
    steps: [...report(node, condition, now), ...warning],
    recheckAt: Math.min(now + (reason === 'Waiting' ? WAITING_MS : STUCK_MS), now < deadline ? deadline : Infinity),
  };
  const records = [
    ...recordTimeout(node, timeout),
    ...(gated.since === undefined && failedOnStatus(failure) ? recordSince(node, since) : []),
  ];
  return records.length ? { ...plan, steps: [...records, ...(plan.steps ?? [])], ifRefused: () => plan } : plan;
}

const wholeSeconds = (ms: number): number => Math.floor(ms / 1000) * 1000;

const failedOnStatus = (failure?: Failure): boolean =>
  failure?.write?.do === 'patch' && failure.write.subresource === 'status';

function allPresent({ agents }: Gated): string {
  const hasAgents = agents && [agents.daemonSets, agents.csiDrivers, agents.conditions].some(({ length }) => length);
  return hasAgents ? 'All that the node waited for is ready.' : 'Every expected mirror pod exists.';
}

function complaint(target: ConfigMap, message: string): Plan<Reason> {
  const subject = { kind: CONFIG_MAP, target };
  const reason = 'InvalidConfig';
  const steps: EventStep[] = [{ do: 'event', ...subject, type: 'Warning', reason, message, once: true }];
  return { key: ALL, reason, message, warn: true, subject, steps };
}
