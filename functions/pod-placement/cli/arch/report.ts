// The report, from the workloads and what their images were found to hold. Pure. It is also what `-o json` prints.
import { groupBy } from '../../../../shared/data/group-by.js';
import type { Pod } from '../../../../shared/kube/kinds.js';
import { compareText, keyOf } from '../../../../shared/kube/objects.js';
import type { ImageAnswer } from '../images.js';
import { cpuMillisOf } from './cpu.js';
import { rulesOut } from './pinned.js';
import type { Workload } from './workloads.js';
import { imagesOf, osOf, wasPlaced } from '../../pod.js';

export const VERDICTS = ['Blocked', 'Unknown', 'Pinned', 'Ready'] as const;
export type Verdict = (typeof VERDICTS)[number];

export type ImageRow = { image: string; os: string } & ImageAnswer;

/** What has been found out, and how the placement function reads a pod. */
export interface Evidence {
  /** By `imageKey`. */
  images: Map<string, ImageRow>;
}

export interface WorkloadRow {
  kind: string;
  namespace: string;
  name: string;
  verdict: Verdict;
  cpuMillis: number;
  /** False for a DaemonSet, which grows with the nodes, and for a CronJob, which mostly rests. */
  inShare: boolean;
  blockedBy: string[];
  /** Those whose image blocks it or, if none does, could not be read. */
  containers: { name: string; image: string }[];
}

export interface Blocker {
  image: string;
  architectures: string[];
  workloads: number;
  /** Of the workloads whose only blocker it is. */
  cpuMillis: number;
}

export interface Tally {
  workloads: number;
  cpuMillis: number;
}

export interface Report {
  architectures: string[];
  summary: Record<Verdict, Tally> & { withoutCpuRequest: number };
  blockers: Blocker[];
  workloads: WorkloadRow[];
}

export const imageKey = (image: string, os: string): string => `${os} ${image}`;

export function imageRowsOf(pod: Pod, { images }: Evidence): ImageRow[] {
  const os = osOf(pod);
  return imagesOf(pod).map(
    ({ name: image }) => images.get(imageKey(image, os)) ?? { image, os, error: 'not inspected' },
  );
}

export const lacks = (row: ImageRow, wanted: string[]): row is Extract<ImageRow, { architectures: string[] }> =>
  'architectures' in row && !row.anyCpu && wanted.some((name) => !row.architectures.includes(name));

export const containersOf = ({ spec }: Pod): { name: string; image: string }[] =>
  [...(spec.initContainers ?? []), ...spec.containers].map(({ name, image = '' }) => ({ name, image }));

export const tally = (rows: WorkloadRow[]): Tally => ({
  workloads: rows.length,
  cpuMillis: rows.reduce((sum, row) => sum + (row.inShare ? row.cpuMillis : 0), 0),
});

/** An image must have all of `architectures`. */
export function reportOn(workloads: Workload[], architectures: string[], evidence: Evidence): Report {
  const rows = workloads.map((workload) => judge(workload, architectures, evidence)).sort(mostPressingFirst);
  const withVerdict = (wanted: Verdict) => tally(rows.filter(({ verdict }) => verdict === wanted));
  const summary = {
    Ready: withVerdict('Ready'),
    Pinned: withVerdict('Pinned'),
    Blocked: withVerdict('Blocked'),
    Unknown: withVerdict('Unknown'),
    withoutCpuRequest: workloads.filter(({ pods }) => pods.every(({ spec }) => cpuMillisOf(spec) === 0)).length,
  };
  return { architectures, summary, blockers: blockersOf(rows, architectures, evidence), workloads: rows };
}

function judge(
  { kind, namespace, name, pods, cpuMillis }: Workload,
  wanted: string[],
  evidence: Evidence,
): WorkloadRow {
  const images = pods.flatMap((pod) => imageRowsOf(pod, evidence));
  const namesOf = (rows: ImageRow[]) => [...new Set(rows.map(({ image }) => image))].sort(compareText);
  const blockedBy = namesOf(images.filter((row) => lacks(row, wanted)));
  const atFault = blockedBy.length ? blockedBy : namesOf(images.filter((row) => 'error' in row));
  const faulty = pods.flatMap(containersOf).filter(({ image }) => atFault.includes(image));
  const containers = [...new Map(faulty.map((each) => [`${each.name} ${each.image}`, each])).values()];

  let verdict: Verdict = 'Ready';
  if (blockedBy.length) verdict = 'Blocked';
  else if (atFault.length) verdict = 'Unknown';
  else if (pods.some((pod) => wanted.some((each) => rulesOut(pod, each, wasPlaced(pod))))) verdict = 'Pinned';
  const inShare = kind !== 'DaemonSet' && kind !== 'CronJob';
  return { kind, namespace, name, verdict, cpuMillis, inShare, blockedBy, containers };
}

/** It would fail on every new node. */
export const isBlockedDaemonSet = ({ kind, verdict }: WorkloadRow): boolean =>
  kind === 'DaemonSet' && verdict === 'Blocked';

const mostPressingFirst = (a: WorkloadRow, b: WorkloadRow): number =>
  Number(isBlockedDaemonSet(b)) - Number(isBlockedDaemonSet(a)) ||
  VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
  b.cpuMillis - a.cpuMillis ||
  compareText(`${keyOf(a)} ${a.kind}`, `${keyOf(b)} ${b.kind}`);

function blockersOf(rows: WorkloadRow[], wanted: string[], { images }: Evidence): Blocker[] {
  const lacking = new Map([...images.values()].filter((row) => lacks(row, wanted)).map((row) => [row.image, row]));
  const blocks = rows.flatMap((row) => row.blockedBy.map((image) => ({ image, row })));
  return [...groupBy(blocks, ({ image }) => image)]
    .map(([image, blocked]) => ({
      image,
      architectures: lacking.get(image)?.architectures ?? [],
      workloads: blocked.length,
      cpuMillis: tally(blocked.map(({ row }) => row).filter(({ blockedBy }) => blockedBy.length === 1)).cpuMillis,
    }))
    .sort((a, b) => b.cpuMillis - a.cpuMillis || b.workloads - a.workloads || compareText(a.image, b.image));
}
