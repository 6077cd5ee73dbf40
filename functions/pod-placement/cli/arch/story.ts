// The report in words: the verdict, the evidence and the next step. Pure, and the same for a terminal and for Markdown.
import { keyOf } from '../../../../shared/kube/objects.js';
import { count } from '../../../../shared/cli/output/wording.js';
import type { Misplaced } from './misplaced.js';
import { isBlockedDaemonSet, type ImageRow, type Report, type Tally, type WorkloadRow } from './report.js';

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
const nameOf = (row: WorkloadRow): string => `${row.kind.toLowerCase()}/${keyOf(row)}`;
const are = (number: number): string => (number === 1 ? 'is' : 'are');

export function storyOf(findings: Findings, required: boolean): Story {
  const tables = [blockerTable, workloadTable, unknownTable, misplacedTable].map((table) => table(findings));
  return {
    headline: headlineOf(findings),
    alarms: alarmsOf(findings, required),
    tables: tables.filter(({ rows }) => rows.length),
    steps: stepsOf(findings, required),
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

function alarmsOf({ summary: { Blocked, Unknown }, workloads, misplaced }: Findings, required: boolean): string[] {
  const failing = Blocked.workloads + Unknown.workloads;
  const daemons = workloads.filter(isBlockedDaemonSet).length;
  return [
    required && failing && `The check fails: ${count(failing, 'workload')} ${are(failing)} blocked or unknown.`,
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
      names([nameOf(row)]),
      [row.verdict],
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

const misplacedTable = ({ misplaced }: Findings): Table => ({
  header: ['Misplaced pod', 'Node', 'Needs', 'Image without it'],
  rows: misplaced.map((pod) => [names([keyOf(pod)]), names([pod.node]), [pod.architecture], names(pod.images)]),
});

function stepsOf(findings: Findings, required: boolean): Step[] {
  const { architectures, summary, misplaced } = findings;
  const steps: Step[] = [];
  if (misplaced.length) {
    steps.push({ advice: ['Give each misplaced pod a node selector for an architecture that its images have.'] });
  }
  const build = buildAdvice(findings);
  if (build) steps.push({ advice: build });
  if (summary.Unknown.workloads) {
    steps.push({ advice: ['Check the names of the unread images. For a private registry, run docker login first.'] });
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
