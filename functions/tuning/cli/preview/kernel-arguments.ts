// Which TuneD profiles a pool takes its kernel arguments from, and what an edit does to those arguments.
import { sameJson } from '../../../../shared/data/merge-patch.js';
import type { Node } from '../../../../shared/kube/kinds.js';
import { poolSelects, type Pool } from '../../../../shared/kube/pools.js';
import { doubt, type Cause } from './comparison.js';
import { tunedProfileNames } from '../../performance-profile/profile.js';
import { managementState, NTO_PREFIX } from '../../platform/platform.js';
import { CMDLINE, isLinux } from '../../tuneds/kinds.js';
import type { Rule } from '../../tuneds/scope.js';
import { changedWords, commandLineOf, compareCommandLines, NO_COMMAND_LINE, type CommandLine } from './command-line.js';
import { flatten } from './flatten.js';
import type { Config } from './operator/merge.js';
import { membersOf, type Outcome } from './outcome.js';

/** What a pool's `50-nto-*` is made from. */
export interface Source {
  rule: Rule;
  outcome: Outcome;
}

const UNEXPANDED = doubt('all that differs is what only the node can expand');
const STAND_IN = '(from TuneD)';

/**
 * By pool. `earlier` is for the cluster without the edits: where no node computes a pool's arguments any more, yet a rule
 * still names them, they stay as they were.
 */
export function sourcesOf(outcome: Outcome, earlier?: Map<string, Source>): Map<string, Source> {
  const { tuning } = outcome;
  if (earlier && managementState(tuning) !== 'Managed') return earlier;
  const sources = new Map<string, Source>();
  for (const pool of tuning.pools) {
    const reaching = tuning.scope(pool).rules.filter((rule) => tuning.reach(rule, pool).pools.includes(pool));
    const [first] = reaching;
    if (!first) continue;
    const selections = membersOf(outcome, pool)
      .filter(isLinux)
      .map((node) => tuning.select(node));
    const picked = new Set(selections.map((selection) => selection?.by === 'pool' && selection.rule));
    const rule = reaching.find((each) => picked.has(each));
    const isLeftAlone = earlier !== undefined && selections.length > 0 && !rule;
    const source = isLeftAlone ? earlier.get(pool) : { rule: rule ?? first, outcome };
    if (source) sources.set(pool, source);
  }
  return sources;
}

/** MachineConfigs that keep the place of TuneD's arguments among the others, as a new order reboots too. */
export const standIns = (sources: Map<string, Source>) =>
  [...sources].map(([pool, { rule }]) => ({
    metadata: { name: NTO_PREFIX + pool, labels: rule.machineConfigLabels },
    spec: { kernelArguments: [STAND_IN] },
  }));

export const isStandIn = ({ parts }: Config): boolean => sameJson(parts.get('kernelArguments'), [STAND_IN]);

/** A pool boots with every `50-nto-*` that it selects, such as that of the workers. */
export const selectedBy = (pool: Pool | undefined, sources: Map<string, Source>): Map<string, Source> =>
  new Map(
    [...sources].filter(([, { rule }]) => poolSelects(pool?.spec?.machineConfigSelector, rule.machineConfigLabels)),
  );

/** `nodesOf` gives the nodes that compute a pool's arguments. */
export function compareArguments(
  before: Map<string, Source>,
  after: Map<string, Source>,
  nodesOf: (pool: string) => Node[],
): Cause[] {
  const changes = [...new Set([...before.keys(), ...after.keys()])].flatMap((pool) =>
    compareSources(`Kernel arguments ${NTO_PREFIX}${pool}`, before.get(pool), after.get(pool), nodesOf(pool)),
  );
  return distinct(changes);
}

/** Once without any of the profiles that the node may choose, such as Intel's, and once with each. */
function compareSources(object: string, before: Source | undefined, after: Source | undefined, nodes: Node[]) {
  const choices = new Set([before, after].flatMap((source) => (source ? flatOf(source).choices : [])));
  const compare = (chosen?: string): Cause[] => {
    const old = lineOf(before, chosen);
    const next = lineOf(after, chosen);
    const reboots = compareCommandLines(old, next);
    // What only the node can expand explains a maybe, and would only clutter a yes.
    const shown = ({ args, unknowns }: CommandLine) => (reboots === 'yes' ? args : [...args, ...unknowns]);
    const title = chosen ? `${object}, on nodes that take ${chosen}` : object;
    const effect =
      reboots === 'yes' ? ({ action: 'reboot', reason: 'the kernel command line changes' } as const) : UNEXPANDED;
    return reboots === 'no' ? [] : [{ ...effect, object: title, before: shown(old), after: shown(next) }];
  };
  const common = compare();
  const particular = distinct([...common, ...[...choices].filter((name) => suits(name, nodes)).flatMap(compare)]);
  // Each of the others shows the common part too.
  const others = particular.filter((change) => !common.includes(change));
  const isCovered = others.some(({ maybe }) => !maybe);
  return isCovered ? others : particular;
}

const flatOf = ({ rule, outcome }: Source, chosen?: string) => flatten(outcome.library, rule.profile, chosen);

const lineOf = (source: Source | undefined, chosen?: string): CommandLine =>
  source ? commandLineOf(flatOf(source, chosen), source.outcome.renderedNames) : NO_COMMAND_LINE;

/** Whether any of the nodes could choose the profile. A node that a profile has tuned shows its vendor in its report. */
function suits(profile: string, nodes: Node[]): boolean {
  const names = tunedProfileNames('');
  const vendor = (['intel', 'amd', 'arm'] as const).find((each) => profile.startsWith(names[each]));
  const couldBe = ({ metadata, status }: Node) => {
    const architecture = status?.nodeInfo?.architecture;
    const reported = /\b(intel|amd)_pstate=(?!disable)/.exec(metadata.annotations?.[CMDLINE] ?? '')?.[1];
    if (vendor === 'arm') return (architecture ?? 'arm64') === 'arm64';
    return (architecture ?? 'amd64') === 'amd64' && (reported ?? vendor) === vendor;
  };
  return !vendor || nodes.length === 0 || nodes.some(couldBe);
}

/** Of the changes that add and remove the same words, the first. */
function distinct(changes: Cause[]): Cause[] {
  const words = changes.map(({ before, after }) => JSON.stringify(changedWords(before as string[], after as string[])));
  return changes.filter((_, index) => words.findIndex((each) => each === words[index]) === index);
}
