// What a change does to HyperShift's NodePools. They know no node disruption policies: any new config rolls the nodes.
import type { Change } from '../../../../shared/cli/preview/change.js';
import { worldOf } from '../../../../shared/cli/preview/overlay.js';
import { Remarks } from '../../../../shared/cli/session/invocation.js';
import { BrokenFile, parseDocuments } from '../../../../shared/cli/snapshot/documents.js';
import { objectsIn, type FileObject } from '../../../../shared/cli/snapshot/objects.js';
import { SnapshotReader } from '../../../../shared/cli/snapshot/reader.js';
import { groupBy } from '../../../../shared/data/group-by.js';
import { listOf, recordOf, valueAt, withoutZeroes } from '../../../../shared/data/loose-json.js';
import { sameJson } from '../../../../shared/data/merge-patch.js';
import { CONFIG_MAP, NODE } from '../../../../shared/kube/kinds.js';
import { keyOf, sameKind } from '../../../../shared/kube/objects.js';
import { POOL } from '../../../../shared/kube/pools.js';
import { Settings } from '../../../../shared/sdk/settings.js';
import { platformOf } from '../../platform/index.js';
import { PERFORMANCE_PROFILE, TUNED } from '../../tuneds/kinds.js';
import { atATime, doubt, verdictOf, type Cause, type Comparison, type Effect, type Side } from './comparison.js';
import { comparePools } from './index.js';
import { HOSTED_CLUSTER, NODE_POOL, stockPool } from './kinds.js';
import type { Stored } from './operator/generated.js';

const CLUSTER_FIELDS = [
  'pullSecret.name',
  'additionalTrustBundle.name',
  'imageContentSources',
  'configuration.proxy',
  'configuration.image',
];
const ROLLS: Effect = { action: 'reboot', reason: 'HyperShift rolls the nodes for any change of this' };

type Pair<T> = [before: T, after: T];

export async function compareNodePools(sides: Pair<Side>, { edits }: Pick<Change, 'edits'>): Promise<Comparison> {
  const [old, next] = await Promise.all([sides[0].world.list(NODE_POOL), sides[1].world.list(NODE_POOL)]);
  const earlier = new Map(old.map((pool) => [keyOf(pool.metadata), pool]));
  const files = new Map(
    edits.filter(({ kind }) => sameKind(kind, CONFIG_MAP)).map(({ target, file }) => [keyOf(target.metadata), file]),
  );
  const result: Comparison = { pools: [], faults: [], notes: [] };
  for (const pool of next) {
    const name = keyOf(pool.metadata);
    const stored = earlier.get(name);
    earlier.delete(name);
    const at = (path: string) => valueAt(pool, path);
    const upgradeType = at('spec.management.upgradeType') === 'InPlace' ? 'InPlace' : 'Replace';
    const { causes, tuning } = stored
      ? await causesOf(sides, [stored, pool], upgradeType, files)
      : { causes: [], tuning: undefined };
    const nodes = (at('status.replicas') ?? at('spec.replicas') ?? null) as number | null;
    const pace = at(
      `spec.management.${upgradeType === 'InPlace' ? 'inPlace.maxUnavailable' : 'replace.rollingUpdate.maxSurge'}`,
    );
    const [tuned] = tuning?.pools ?? [];
    result.faults.push(...(tuning?.faults ?? []).map((fault) => `NodePool ${name}: ${fault}`));
    result.notes.push(...(tuning?.notes ?? []));
    result.pools.push({
      name,
      nodes,
      atATime: atATime(pace as string | undefined, nodes),
      paused: at('spec.pausedUntil') === 'true',
      upgradeType,
      ...verdictOf([...causes, ...(tuned?.because ?? [])]),
      atRunTime: tuned?.atRunTime ?? [],
    });
  }
  for (const name of earlier.keys()) result.notes.push(`NodePool ${name} is deleted, and its nodes with it.`);
  return result;
}

async function causesOf(sides: Pair<Side>, pools: Pair<Stored>, upgradeType: string, files: Map<string, string>) {
  const { namespace } = pools[1].metadata;
  const causes: Cause[] = [];
  const both = <T>(read: (side: Side, pool: Stored) => T | Promise<T>) =>
    Promise.all([read(sides[0], pools[0]), read(sides[1], pools[1])]);
  const compare = (object: string, [before, after]: Pair<unknown>, effect = ROLLS) => {
    if (!sameJson(before, after)) causes.push({ ...effect, object, before, after });
  };
  const fields = (object: unknown, paths: string[]) =>
    withoutZeroes(Object.fromEntries(paths.map((path) => [path, valueAt(object, `spec.${path}`)])));

  const own = ['release.image', ...(upgradeType === 'Replace' ? ['platform'] : [])];
  compare(`NodePool ${keyOf(pools[1].metadata)}`, await both((_, pool) => fields(withoutTags(pool), own)));
  const clusterName = String(valueAt(pools[1], 'spec.clusterName'));
  const [was, now] = await both(({ world }) => world.get(HOSTED_CLUSTER, clusterName, { namespace }));
  const effect = was ? ROLLS : doubt('the base lacks this HostedCluster');
  if (now)
    compare(`HostedCluster ${keyOf(now.metadata)}`, [fields(was, CLUSTER_FIELDS), fields(now, CLUSTER_FIELDS)], effect);

  /** The documents in the ConfigMaps that a field names, unless those that are missing differ. */
  async function documentsOf(field: string, key: string) {
    const [old, next] = await both(async ({ world }, pool) => {
      const names = listOf(valueAt(pool, `spec.${field}`)).map((reference) => String(valueAt(reference, 'name')));
      const maps = await Promise.all(names.map((name) => world.get(CONFIG_MAP, name, { namespace })));
      const found = maps.flatMap((map) => (map ? { id: keyOf(map.metadata), text: map.data?.[key] ?? '' } : []));
      return { missing: names.filter((_, index) => !maps[index]).sort(), found };
    });
    if (sameJson(old, next)) return undefined;
    compare(`Missing ConfigMaps of spec.${field}`, [old.missing, next.missing], doubt('nothing tells what they hold'));
    if (!sameJson(old.missing, next.missing)) return undefined;
    return [old, next].map(({ found }) =>
      found.map(({ id, text }) => {
        const file = `${files.get(id) ?? 'the base'}: ConfigMap ${id}: data.${key}`;
        return { id, file, documents: parseDocuments(file, text).filter(Boolean) };
      }),
    );
  }

  const [old, next] = ((await documentsOf('config', 'config')) ?? []).map((maps) =>
    groupBy(
      maps.flatMap(({ documents }) => documents),
      (each) => [valueAt(each, 'kind'), valueAt(each, 'metadata.name')].join(' '),
    ),
  );
  for (const title of new Set([...(old?.keys() ?? []), ...(next?.keys() ?? [])])) {
    const shown = (objects?: unknown[]) => (objects?.length === 1 ? objects[0] : objects && { objects });
    compare(`${title}, in spec.config`, [shown(old?.get(title)), shown(next?.get(title))]);
  }

  const settings = new Settings({ RELEASE_VERSION: sides[1].settings.optional('RELEASE_VERSION') });
  const [tunedOld, tunedNext] = ((await documentsOf('tuningConfig', 'tuning')) ?? []).map((maps) =>
    maps.flatMap(({ file, documents }) => tuningIn(file, documents, platformOf(settings).namespace)),
  );
  if (!tunedOld || !tunedNext) return { causes };
  const edits = tunedNext.map((object) => ({ ...object, now: object.target }));
  const sideOf = (objects: FileObject[]) => ({ settings, world: asOnePool(objects, valueAt(pools[1], 'spec.arch')) });
  return {
    causes,
    tuning: await comparePools(sideOf(tunedOld), sideOf(tunedNext), { edits, unread: [], lacks: () => false }),
  };
}

const withoutTags = (pool: Stored): unknown =>
  JSON.parse(JSON.stringify(pool, (name, value: unknown) => (name === 'resourceTags' ? undefined : value)));

const STAND_IN = stockPool('worker');
const NODE_LABELS = STAND_IN.spec?.nodeSelector?.matchLabels;

/** A profile, and each rule without `match`, is for the whole NodePool. They are made to select a pool that stands for it. */
function tuningIn(file: string, documents: unknown[], namespace: string): FileObject[] {
  const onOther = () => {
    throw new BrokenFile(file, 'must hold only Tuneds or a PerformanceProfile');
  };
  return objectsIn(file, documents, { kinds: [TUNED, PERFORMANCE_PROFILE], onOther }).map(({ kind, target }) => {
    const { machineConfigLabel, machineConfigPoolSelector, recommend, ...spec } = recordOf(valueAt(target, 'spec'));
    if (kind === PERFORMANCE_PROFILE)
      return { kind, file, target: { ...target, spec: { ...spec, nodeSelector: NODE_LABELS } } };
    const rules = listOf(recommend)
      .map(recordOf)
      .map(({ machineConfigLabels, ...rule }) =>
        rule.match ? rule : { ...rule, machineConfigLabels: STAND_IN.spec?.machineConfigSelector?.matchLabels },
      );
    return { kind, file, target: { metadata: { ...target.metadata, namespace }, spec: { ...spec, recommend: rules } } };
  });
}

function asOnePool(objects: FileObject[], architecture: unknown) {
  const node = {
    metadata: { name: 'any', labels: { ...NODE_LABELS, 'kubernetes.io/os': 'linux' } },
    status: { nodeInfo: { architecture } },
  };
  const reader = new SnapshotReader([...objects, { kind: POOL, target: STAND_IN }, { kind: NODE, target: node }]);
  return worldOf({ remarks: new Remarks() }, reader);
}
