// The report, from the workloads and what their images were found to hold. Pure. It is also what `-o json` prints.
import { groupBy } from '../../../../shared/data/group-by.js';
import type { Pod } from '../../../../shared/kube/kinds.js';
import { compareText, keyOf } from '../../../../shared/kube/objects.js';
import type { ImageAnswer, ImageQuery } from '../images.js';
import type { Accepted } from './accepted.js';
import { cpuMillisOf } from './cpu.js';
import { cpuOf, nameOf, type Gap, type Identity, type Workload } from './workloads.js';
import { rulesOut } from '../../affinity.js';
import { ARCH, ARCH_LABELS } from '../../names.js';
import { imagesOf, osOf, wasPlaced } from '../../pod.js';

export const VERDICTS = ['Blocked', 'Unknown', 'Pinned', 'Ready'] as const;
export type Verdict = (typeof VERDICTS)[number];

export type ImageUse = Omit<ImageQuery, 'pullSecrets'>;
export type ImageRow = ImageUse & ImageAnswer;

/** What has been found out, and how the placement function reads a pod. */
export interface Evidence {
  /** By `imageKey`. */
  images: Map<string, ImageRow>;
}

export interface WorkloadRow extends Identity {
  verdict: Verdict;
  cpuMillis: number;
  /** False for a DaemonSet, which grows with the nodes, and for a CronJob, which mostly rests. */
  inShare: boolean;
  blockedBy: string[];
  /** Those whose image blocks it or, if none does, could not be read. */
  containers: { name: string; image: string }[];
  /** What could not be judged, also of a workload that is blocked. */
  notJudged: Gap[];
  /** It is blocked or unknown, and `--accept` names it or all the images at fault. */
  accepted?: true;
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

/** An image may constrain less as a volume than as a container, so the two are asked about apart. */
export const imageKey = ({ image, os, volume }: ImageUse): string =>
  `${os} ${volume ? 'volume' : 'container'} ${image}`;

export const usesOf = (pod: Pod): ImageUse[] =>
  imagesOf(pod).map(({ name, volume }) => ({ image: name, os: osOf(pod), volume: volume || undefined }));

export const imageRowsOf = (pod: Pod, { images }: Evidence): ImageRow[] =>
  usesOf(pod).map((use) => images.get(imageKey(use)) ?? { ...use, error: 'not inspected' });

export const lacks = (row: ImageRow, wanted: string[]): row is Extract<ImageRow, { architectures: string[] }> =>
  'architectures' in row && !row.anyCpu && wanted.some((name) => !row.architectures.includes(name));

export const containersOf = ({ spec }: Pod): { name: string; image: string }[] =>
  [...(spec.initContainers ?? []), ...spec.containers].map(
    ({ name = '', image = '' }: { name?: string; image?: string }) => ({ name, image }),
  );

const volumesOf = ({ spec }: Pod): { name: string; image: string }[] =>
  spec.volumes?.map(({ name, image }) => ({ name, image: image?.reference ?? '' })) ?? [];

const isFaulty = ({ verdict }: WorkloadRow): boolean => verdict === 'Blocked' || verdict === 'Unknown';

export const failsCheck = (row: WorkloadRow): boolean => isFaulty(row) && !row.accepted;

/** Images for another operating system are not built for these architectures, and nobody could mend that. */
export function forLinux(workloads: Workload[]): { judged: Workload[]; leftOut: (Identity & { os: string })[] } {
  const leftOut = workloads.flatMap(({ identity, pods }) =>
    [...new Set(pods.map(osOf))].filter((os) => os !== 'linux').map((os) => ({ ...identity, os })),
  );
  const judged = workloads
    .map((workload) => ({ ...workload, pods: workload.pods.filter((pod) => osOf(pod) === 'linux') }))
    .filter(({ pods, gaps }) => pods.length || gaps.length);
  return { judged, leftOut: leftOut.sort((a, b) => compareText(nameOf(a), nameOf(b))) };
}

export const tally = (rows: WorkloadRow[]): Tally => ({
  workloads: rows.length,
  cpuMillis: rows.reduce((sum, row) => sum + (row.inShare ? row.cpuMillis : 0), 0),
});

/** An image must have all of `architectures`. */
export function reportOn(
  workloads: Workload[],
  architectures: string[],
  evidence: Evidence,
  accepted: Accepted,
): Report {
  const rows = workloads
    .map((workload) => judge(workload, architectures, evidence))
    .map((row) => (isAccepted(row, accepted) ? { ...row, accepted: true as const } : row))
    .sort(mostPressingFirst);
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

function judge(workload: Workload, wanted: string[], evidence: Evidence): WorkloadRow {
  const { identity, pods, gaps } = workload;
  const images = [...new Set(pods.flatMap((pod) => imageRowsOf(pod, evidence)))].sort((a, b) =>
    compareText(a.image, b.image),
  );
  const blockedBy = [...new Set(images.flatMap((row) => (lacks(row, wanted) ? row.image : [])))];
  const unread = images.flatMap((row) => ('error' in row ? { image: row.image, reason: row.error } : []));
  const atFault = blockedBy.length ? blockedBy : unread.map(({ image }) => image);
  const faulty = pods
    .flatMap((pod) => [...containersOf(pod), ...volumesOf(pod)])
    .filter(({ image }) => atFault.includes(image));
  const containers = [...new Map(faulty.map((each) => [`${each.name} ${each.image}`, each])).values()];
  const notJudged = [...gaps, ...unread];

  let verdict: Verdict = 'Ready';
  if (blockedBy.length) verdict = 'Blocked';
  else if (notJudged.length) verdict = 'Unknown';
  else if (pods.some((pod) => wanted.some((each) => isPinned(pod, each)))) verdict = 'Pinned';
  const inShare = identity.kind !== 'DaemonSet' && identity.kind !== 'CronJob';
  return { ...identity, verdict, cpuMillis: cpuOf(workload), inShare, blockedBy, containers, notJudged };
}

/** A placed pod's terms on kubernetes.io/arch are Sluice's, and its author never chose them. */
function isPinned(pod: Pod, architecture: string): boolean {
  const labels = ARCH_LABELS.filter((label) => label !== ARCH || !wasPlaced(pod));
  return rulesOut(pod, labels, architecture);
}

/** Undefined stands for a fault that has no image to name. */
const imagesAtFault = (row: WorkloadRow) => [...row.blockedBy, ...row.notJudged.map(({ image }) => image)];

const isAccepted = (row: WorkloadRow, { images, workloads }: Accepted): boolean =>
  isFaulty(row) &&
  (workloads.includes(nameOf(row)) || imagesAtFault(row).every((image) => image && images.includes(image)));

/** The entries that excuse nothing. */
export function needless({ images, workloads }: Accepted, rows: WorkloadRow[]): string[] {
  const needed = new Set(rows.filter(isFaulty).flatMap((row) => [nameOf(row), ...imagesAtFault(row)]));
  return [...images, ...workloads].filter((name) => !needed.has(name));
}

/** It would fail on every new node. */
export const isBlockedDaemonSet = ({ kind, verdict }: WorkloadRow): boolean =>
  kind === 'DaemonSet' && verdict === 'Blocked';

const mostPressingFirst = (a: WorkloadRow, b: WorkloadRow): number =>
  Number(failsCheck(b)) - Number(failsCheck(a)) ||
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
