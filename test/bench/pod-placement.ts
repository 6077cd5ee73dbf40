import assert from 'node:assert/strict';
import pLimit from 'p-limit';
import { isGated } from '../../functions/pod-placement/pod.js';
import { POD } from '../../shared/kube/kinds.js';
import { clusterConfig, gatedPod, requiredOf, scoring, type PodOptions } from '../actors/placement.js';
import type { Json } from '../sandbox/cluster.js';
import { sleep, until } from '../sandbox/wait.js';
import { measure, median, round, type Benchmark } from './measure.js';

const [SINGLES, IMAGES, WRITERS] = [50, 20, 16];
/** For the requirement, the cluster's preference and the release. */
const EVENTS_PER_POD = 3;

export default {
  title: 'from creating a pod to its release, alone and in bursts over 20 new images',
  sandbox: { components: ['pod-placement'] },
  async run(sandbox) {
    const { cluster, registry } = sandbox;
    await cluster.create(clusterConfig(scoring(['arm64', 50])));
    const waiting = new Map<string, (pod: Json) => void>();
    await cluster.watch(POD, (_, pod) => isGated(pod) || waiting.get(pod.metadata.name)?.(pod));
    const writer = pLimit(WRITERS);

    async function place(name: string, image: string, pull?: PodOptions['pull']): Promise<number> {
      const released = new Promise<Json>((resolve) => waiting.set(name, resolve));
      let start = 0;
      await writer(() => {
        start = performance.now();
        return cluster.create(gatedPod('default', image, { name, pull }));
      });
      assert.deepEqual(requiredOf(await released), ['amd64', 'arm64']);
      return performance.now() - start;
    }

    async function row(pods: number, work: () => Promise<number[]>) {
      const events = () => sandbox.writes().filter(({ resource }) => resource === 'events').length;
      const before = { calls: sandbox.apiCalls().length, events: events() };
      let times: number[] = [];
      const { seconds, peakMB } = await measure(sandbox, async () => (times = await work()));
      await until(() => events() >= before.events + pods * EVENTS_PER_POD, { everyMs: 1000, timeoutMs: 120_000 });
      const apiCallsPerPod = round((sandbox.apiCalls().length - before.calls) / pods);
      return { seconds, medianMs: round(median(times)), apiCallsPerPod, peakMB };
    }

    async function burst(pods: number, pull: PodOptions['pull']) {
      const name = (i: number) => `${pull?.toLowerCase()}-${pods}-${i}`;
      const push = (_: unknown, i: number) => registry.push(`${name(i)}:1`, 'amd64', 'arm64');
      const images = await Promise.all(Array.from({ length: IMAGES }, push));
      return row(pods, () =>
        Promise.all(Array.from({ length: pods }, (_, i) => place(name(i), images[i % IMAGES], pull))),
      );
    }

    const image = await registry.push('warm:1', 'amd64', 'arm64');
    async function oneByOne() {
      const times: number[] = [];
      for (; times.length < SINGLES; await sleep(20)) times.push(await place(`single-${times.length}`, image));
      return times;
    }

    return {
      [`${SINGLES} pods, one by one`]: await row(SINGLES, oneByOne),
      '100 pods': await burst(100, 'IfNotPresent'),
      '1,000 pods': await burst(1000, 'IfNotPresent'),
      '1,000 pods, Always': await burst(1000, 'Always'),
    };
  },
} satisfies Benchmark;
