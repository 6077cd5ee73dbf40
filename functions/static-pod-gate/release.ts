// For `sluice release` and the safety net. It judges nothing, and reads only the nodes and the ConfigMap.
import { within } from '../../shared/data/deadline.js';
import { timeOf } from '../../shared/kube/conditions.js';
import { CONFIG_MAP, NODE, type Node } from '../../shared/kube/kinds.js';
import type { Plan, World } from '../../shared/sdk/contract.js';
import { CONFIG_NAME, parseConfig, type Config } from './config.js';
import { heldSince, recordSince, releaseTime, timeoutOf, unseenSince } from './deadline.js';
import { holding, isGated } from './gate.js';
import { opening } from './opening.js';

const CONFIG_PATIENCE_MS = 10_000;

export interface Held {
  nodes: Node[];
  /** Absent if the ConfigMap could not be read. */
  config?: Config;
}

export async function observeHeld(world: World, namespace: string): Promise<Held> {
  const held: Held = { nodes: (await world.list(NODE)).filter(isGated) };
  if (!held.nodes.length) return held;
  const read = world.get(CONFIG_MAP, CONFIG_NAME, { namespace, optional: true });
  await within(
    CONFIG_PATIENCE_MS,
    read.then(
      (configMap) => (held.config = parseConfig(configMap)),
      () => undefined,
    ),
  );
  return held;
}

export function release({ nodes, config }: Held, now: number): Plan[] {
  return nodes.map((node) => {
    const message = holding(node)?.message ?? 'Released before anything that it waits for was checked.';
    const since = heldSince(node) ?? unseenSince(node);
    const timeout = timeoutOf(node, config);
    return {
      ...opening(node, now, { reason: 'Released', message, since: since ?? timeOf(node.metadata.creationTimestamp) }),
      dueAt: releaseTime(since, timeout),
      // The node had opened, and nothing shows when its taint came back.
      startsDeadline: since === undefined && timeout.onTimeout === 'Release' ? recordSince(node, now) : undefined,
    };
  });
}
