// The report in words: the verdict, the evidence and the next step. Pure, and the same for a terminal and for Markdown.
import { keyOf } from '../../../../shared/kube/objects.js';
import { count } from '../../../../shared/cli/output/wording.js';
import type { Misplaced } from './misplaced.js';
import { failsCheck, isBlockedDaemonSet, type ImageRow, type Report, type Tally, type WorkloadRow } from './report.js';
import { nameOf, type Identity } from './workloads.js';

/** Words, among which a name from the cluster stands apart so that each format can protect it. */
export type Phrase = (string | { name: string })[];

export interface Table {
  header: string[];
  rows: Phrase[][];
}

export interface Step {
  advice: Phrase;
  /** Lines of YAML. */
  example?: string[];
}

export interface Findings extends Report {
  misplaced: Misplaced[];
  images: ImageRow[];
  leftOut: (Identity & { os: string })[];
}

export interface Story {
  /** Its sentences. */
  headline: string[];
  /** What must not be missed, even by someone who reads no table. */
  alarms: string[];
  tables: Table[];
  steps: Step[];
}

/** Those that a placement config may prefer. */
const PREFERABLE = ['amd64', 'arm64', 'ppc64le', 's390x'];

export const cpus = (millis: number): string => String(millis < 100_000 ? millis / 1000 : Math.round(millis / 1000));

/** Never rounds a part to all or to nothing. */
export function percent(part: number, whole: number): string {
  const rounded = Math.round((100 * part) / whole);
  if (part > 0 && rounded === 0) return '<1%';
  return `${part < whole ? Math.min(rounded, 99) : 100}%`;
}

const names = (all: string[]): Phrase => all.map((name) => ({ name }));
const located = (identity: Identity): Phrase => [
  { name: nameOf(identity) },
  ...[identity.within, identity.file].flatMap((name) => (name ? ['in', { name }] : [])),
];
const verdictOf = ({ verdict, accepted }: WorkloadRow): Phrase => [accepted ? `${verdict}, accepted` : verdict];
const are = (number: number): string => (number === 1 ? 'is' : 'are');

export function storyOf(findings: Findings, required: boolean): Story {
  const tables = [blockerTable, workloadTable, unknownTable, gapTable, leftOutTable, misplacedTable].map((table) =>
    table(findings),
  );
  return {
    headline: headlineOf(findings),
    alarms: alarmsOf(findings, required),
    tables: tables.filter(({ rows }) => rows.length),
    steps: stepsOf(findings, required),
  };
}

/** For images that were named on the command line, each of which is a workload. */
export function imageStoryOf(findings: Findings, required: boolean): Story {
  const { architectures, summary, workloads, images } = findings;
  const rows = workloads.map((row): Phrase[] => {
    const found = images.find(({ image }) => image === row.name);
    const has = found && 'architectures' in found && (found.anyCpu ? 'any' : found.architectures.join(','));
    return [names([row.name]), verdictOf(row), [has || (row.notJudged[0]?.reason ?? 'none')]];
  });
  return {
    headline: [`${architectures.join(', ')}: ${summary.Ready.workloads} of ${count(rows.length, 'image')} can run.`],
    alarms: alarmsOf(findings, required, 'image'),
    tables: [{ header: ['Image', 'Verdict', 'Has'], rows }],
    steps: [],
  };
}

function headlineOf({ architectures, summary, workloads }: Findings): string[] {
  const { Ready, Pinned, Blocked, Unknown } = summary;
  const total = Ready.cpuMillis + Pinned.cpuMillis + Blocked.cpuMillis + Unknown.cpuMillis;
  const share = ({ cpuMillis }: Tally) => (total ? ` (${percent(cpuMillis, total)})` : '');
  const cpu = total ? `, with ${cpus(Ready.cpuMillis)} of ${cpus(total)} requested CPUs${share(Ready)}` : '';
  const others = Object.entries({ pinned: Pinned, unknown: Unknown })
    .filter(([, tally]) => tally.workloads)
    .map(([word, tally]) => `${tally.workloads} ${are(tally.workloads)} ${word}${share(tally)}.`);
  const ready = `${Ready.workloads} of ${count(workloads.length, 'workload')} can run`;
  return [`${architectures.join(', ')}: ${ready}${cpu}.`, ...others];
}

function alarmsOf({ workloads, misplaced }: Findings, required: boolean, noun = 'workload'): string[] {
  const failing = workloads.filter(failsCheck).length;
  const daemons = workloads.filter(isBlockedDaemonSet).length;
  return [
    required && failing && `The check fails: ${count(failing, noun)} ${are(failing)} blocked or unknown.`,
    daemons && `${count(daemons, 'DaemonSet')} ${are(daemons)} blocked, which affects every new node.`,
    misplaced.length &&
      `${count(misplaced.length, 'pod')} ${are(misplaced.length)} on a node of the wrong architecture.`,
  ].filter((alarm) => typeof alarm === 'string');
}

const blockerTable = ({ blockers }: Findings): Table => ({
  header: ['Blocking image', 'Has', 'Workloads', 'CPU it alone blocks'],
  rows: blockers.map(({ image, architectures, workloads, cpuMillis }) => [
    names([image]),
    [architectures.join(',') || 'none'],
    [String(workloads)],
    [cpus(cpuMillis)],
  ]),
});

const workloadTable = ({ workloads }: Findings): Table => ({
  header: ['Cannot move', 'Verdict', 'CPU', 'Container=image'],
  rows: workloads
    .filter(({ verdict }) => verdict !== 'Ready')
    .map((row) => [
      located(row),
      verdictOf(row),
      [row.inShare ? cpus(row.cpuMillis) : '-'],
      row.verdict === 'Pinned'
        ? ['its node selector or affinity']
        : names(row.containers.map(({ name, image }) => `${name}=${image}`)),
    ]),
});

const unknownTable = ({ images }: Findings): Table => ({
  header: ['Unread image', 'Why'],
  rows: images.filter((row) => 'error' in row).map(({ image, error }) => [names([image]), [error]]),
});

/** An image that could not be read has its reason in the table of images. */
function gapTable({ workloads, images }: Findings): Table {
  const errors = new Set(images.flatMap((row) => ('error' in row ? row.error : [])));
  const rowsOf = (row: WorkloadRow) =>
    row.notJudged.flatMap(({ reason }): Phrase[][] => (errors.has(reason) ? [] : [[located(row), [reason]]]));
  return { header: ['Not judged', 'Why'], rows: workloads.flatMap(rowsOf) };
}

const leftOutTable = ({ leftOut }: Findings): Table => ({
  header: ['Left out', 'Why'],
  rows: leftOut.map((each) => [located(each), [`it has pods for ${each.os}`]]),
});

const misplacedTable = ({ misplaced }: Findings): Table => ({
  header: ['Misplaced pod', 'Node', 'Needs', 'Image without it'],
  rows: misplaced.map((pod) => [names([keyOf(pod)]), names([pod.node]), [pod.architecture], names(pod.images)]),
});

function stepsOf(findings: Findings, required: boolean): Step[] {
  const { architectures, summary, misplaced, images, workloads } = findings;
  const steps: Step[] = [];
  if (misplaced.length) {
    steps.push({ advice: ['Give each misplaced pod a node selector for an architecture that its images have.'] });
  }
  const build = buildAdvice(findings);
  if (build) steps.push({ advice: build });
  if (images.some((row) => 'error' in row)) {
    steps.push({
      advice: ['Check the names of the unread images. For a private registry, run docker login or podman login first.'],
    });
  }
  const failing = workloads.find(failsCheck);
  if (required && failing) {
    const example = [`workloads: [${JSON.stringify(nameOf(failing))}]`, 'images: []'];
    steps.push({
      advice: ['To pass over a fault that you know of, name it in a file and give that to --accept:'],
      example,
    });
  }
  if (required) return steps;

  const [architecture = ''] = architectures;
  if (summary.Pinned.workloads) {
    steps.push({ advice: [`Let the pinned workloads choose ${architecture} too: their images have it.`] });
  }
  if (summary.Ready.workloads && PREFERABLE.includes(architecture)) steps.push(preferring(architecture));
  return steps;
}

function buildAdvice({ architectures, blockers, workloads }: Findings): Phrase | undefined {
  const daemonImage = workloads.find(isBlockedDaemonSet)?.blockedBy[0];
  const blocker = blockers.find(({ image }) => image === daemonImage) ?? blockers[0];
  if (!blocker) return undefined;
  const missing = architectures.filter((name) => !blocker.architectures.includes(name)).join(' and ');
  const cpu = blocker.cpuMillis ? `, and is all that holds back ${cpus(blocker.cpuMillis)} of the CPUs` : '';
  const why = daemonImage ? 'a DaemonSet needs it' : `it blocks ${count(blocker.workloads, 'workload')}${cpu}`;
  return ['Build', { name: blocker.image }, `for ${missing}: ${why}.`];
}

const preferring = (architecture: string): Step => ({
  advice: [`To move the pods that can, install Sluice's pod-placement and prefer ${architecture}:`],
  example: [
    'apiVersion: multiarch.openshift.io/v1beta1',
    'kind: ClusterPodPlacementConfig',
    'metadata: { name: cluster }',
    'spec:',
    "  namespaceSelector: { matchLabels: { kube-sluice.dev/placement: 'on' } }",
    '  plugins:',
    '    nodeAffinityScoring:',
    '      enabled: true',
    `      platforms: [{ architecture: ${architecture}, weight: 50 }]`,
  ],
});
