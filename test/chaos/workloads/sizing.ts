import assert from 'node:assert/strict';
import { HOSTED_CLUSTER } from '../../../functions/cluster-sizing/kinds.js';
import { configureSizing, Guest, sizingState } from '../../actors/hosted-clusters.js';
import type { Setting, Workload } from '../workload.js';

const [FLEET, LIMIT, WINDOW_SECONDS] = [6, 2, 4];
const NODES = { small: 3, medium: 50, large: 150 };

export async function sizing({ sandbox: { cluster }, dice, violated }: Setting): Promise<Workload> {
  await configureSizing(cluster, { increase: '1s', decrease: '2s', limit: LIMIT, window: `${WINDOW_SECONDS}s` });
  const guests = [];
  while (guests.length < FLEET) {
    // The reported count is frozen, as it is once HyperShift's own sizer is off.
    const shape = { pools: [NODES.small], size: 'small', nodeCount: dice.pick(Object.values(NODES)) };
    guests.push(await Guest.create(cluster, `guest-${guests.length}`, shape));
  }
  const wanted = guests.map(() => 'small');

  const moves = [];
  const stop = await cluster.watch(HOSTED_CLUSTER, (_, each) => {
    const move = { name: each.metadata.name, at: sizingState(each).sizedAt };
    if (move.at < Date.now() - 3_600_000 || moves.some(({ name, at }) => name === move.name && at === move.at)) return;
    moves.push(move);
    // A slow write can land after one that is dated later, so every window that holds it is counted again.
    for (const { at: end } of moves.filter(({ at }) => at >= move.at)) {
      const inWindow = moves.filter(({ at }) => at <= end && at > end - WINDOW_SECONDS * 1000);
      if (inWindow.length > LIMIT) violated(`the sizing window held ${JSON.stringify(inWindow)}`);
    }
  });

  return {
    async step() {
      const index = dice.between(0, FLEET - 1);
      wanted[index] = dice.pick(Object.keys(NODES));
      await guests[index].scale(NODES[wanted[index]]);
      await dice.pause(0, 1000);
    },
    async verify() {
      const states = await Promise.all(guests.map((guest) => guest.state()));
      assert.deepEqual(
        states.map(({ label, size, obstacle }) => ({ label, size, obstacle })),
        wanted.map((size) => ({ label: size, size, obstacle: undefined })),
      );
      return `${moves.length} moves`;
    },
    stop,
  };
}
