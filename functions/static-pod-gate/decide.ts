import { timeOf, timestamp } from '../../shared/kube/conditions.js';
import { CONFIG_MAP, NODE, type ConfigMap, type Node } from '../../shared/kube/kinds.js';
import { ALL, type EventStep, type Failure, type Plan } from '../../shared/sdk/contract.js';
import { releaseTime, type Config } from './config.js';
import type { Agents, Expected } from './expected.js';
import { heldSince, holding, isClosed, isGated, lift, recordSince, report } from './gate.js';
import { isUnresolved, messageFor, steadyMessage, type Obstacle } from './obstacles.js';

/** No source reports a DaemonSet's pod or a CSI driver, so a node that waits for them is polled. */
const WAITING_MS = 2000;
/** For a node that waits for a person, or for a read to work again. */
const STUCK_MS = 10_000;

export interface Gated {
  type: 'gated';
  node: Node;
  /** The node could not be read, so `node` is the copy from the last look. */
  outdated?: boolean;
  /** While the ConfigMap has never been read, `config`, `expected` and `agents` are absent. */
  config?: Config;
  expected?: Expected;
  agents?: Agents;
  obstacles: Obstacle[];
  /** When the hold began, if the node records that. */
  since?: number;
  /** How long ago the node was first found held. */
  foundAgoMs: number;
}

export type Observed =
  | Gated
  | { type: 'ungated'; node: Node }
  | { type: 'gone'; name: string }
  | { type: 'sweep'; gated: string[]; config?: Config; configMap?: ConfigMap };

export type Reason =
  | ('Registered' | 'Waiting' | 'Unresolved' | 'TimedOut' | 'Released')
  | ('NotGated' | 'NodeGone' | 'Swept' | 'InvalidConfig');

export function decide(observed: Observed, now: number, failure?: Failure): Plan<Reason>[] {
  switch (observed.type) {
    case 'gated':
      return [{ ...decideGate(observed, now, failure), dueAt: releaseTime(observed.since, observed.config) }];
    case 'ungated': {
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
  const plan = judge(gated, now, failure);
  // Back-off grows to minutes, and a node that is due to open must not wait it out.
  const mayFail = isClosed(gated.node) && (failure !== undefined || gated.outdated);
  return plan.hold?.ends && mayFail ? { ...plan, recheckAt: now + WAITING_MS } : plan;
}

function judge(gated: Gated, now: number, failure?: Failure): Plan<Reason> {
  const { node, config, obstacles } = gated;
  if (!obstacles.length) return opening(node, 'Registered', allPresent(gated), now);
  const message = messageFor(obstacles);
  if (!isClosed(node)) return opening(node, 'Released', message, now);

  // Round to whole seconds as the stored condition does, or later runs would compute a different deadline.
  const since = gated.since ?? wholeSeconds(now) - wholeSeconds(gated.foundAgoMs);
  // A ConfigMap that has never been read may say Hold.
  const deadline = config ? since + config.timeoutSeconds * 1000 : Infinity;
  const subject = { kind: NODE, target: node };
  // The Event comes after a conditional write that only one replica can win, so it is not sent twice.
  const event: EventStep = { do: 'event', ...subject, type: 'Warning', reason: 'StaticPodsTimedOut', message };
  const warning = now >= deadline && holding(node)?.reason !== 'TimedOut' ? [event] : [];
  if (now >= deadline && config?.onTimeout === 'Release') {
    return { ...opening(node, 'Released', message, now, warning), warn: true };
  }

  const waiting = obstacles.some(isUnresolved) ? 'Unresolved' : 'Waiting';
  const reason = now < deadline ? waiting : 'TimedOut';
  const stored = steadyMessage(message, holding(node)?.message);
  const condition = { status: 'False', reason, message: stored, lastTransitionTime: timestamp(since) };
  const record = gated.since === undefined && failedOnStatus(failure) ? [recordSince(node, since)] : [];
  return {
    key: node.metadata.name,
    reason,
    message,
    warn: reason === 'TimedOut',
    subject,
    hold: { since },
    steps: [...record, ...report(node, condition, now), ...warning],
    recheckAt: Math.min(now + (reason === 'Waiting' ? WAITING_MS : STUCK_MS), now < deadline ? deadline : Infinity),
  };
}

const wholeSeconds = (ms: number): number => Math.floor(ms / 1000) * 1000;

const failedOnStatus = (failure?: Failure): boolean =>
  failure?.write?.do === 'patch' && failure.write.subresource === 'status';

function allPresent({ agents }: Gated): string {
  const hasAgents = agents && [agents.daemonSets, agents.csiDrivers, agents.conditions].some(({ length }) => length);
  return hasAgents ? 'All that the node waited for is ready.' : 'Every expected mirror pod exists.';
}

/** The condition comes last: while it is `False` the node counts as gated, so a run that is cut short is repeated. */
function opening(
  node: Node,
  reason: 'Registered' | 'Released',
  message: string,
  now: number,
  events: EventStep[] = [],
): Plan<Reason> {
  const status = reason === 'Registered' ? 'True' : 'Unknown';
  return {
    key: node.metadata.name,
    reason,
    message,
    subject: { kind: NODE, target: node },
    hold: { since: heldSince(node), ends: true },
    steps: [...lift(node), ...events, ...report(node, { status, reason, message }, now)],
  };
}

function complaint(target: ConfigMap, message: string): Plan<Reason> {
  const subject = { kind: CONFIG_MAP, target };
  const reason = 'InvalidConfig';
  const steps: EventStep[] = [{ do: 'event', ...subject, type: 'Warning', reason, message, once: true }];
  return { key: ALL, reason, message, warn: true, subject, steps };
}

/** For `sluice release`. A node that the function never saw has been held since it registered. */
export function release(nodes: Node[], now: number): Plan<Reason>[] {
  return nodes.filter(isGated).map((node) => ({
    ...opening(node, 'Released', holding(node)?.message ?? 'Released before its static pods were checked.', now),
    hold: { since: heldSince(node) ?? timeOf(node.metadata.creationTimestamp), ends: true },
  }));
}
