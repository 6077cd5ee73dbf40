// A model of OpenShift's machine-config operator: from a cluster's objects to the configs that each pool takes. Nothing
// in this folder reads or writes anything.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../../../../shared/data/group-by.js';
import { recordOf, withoutZeroes } from '../../../../../shared/data/loose-json.js';
import { controllerOf } from '../../../../../shared/kube/objects.js';
import { poolFinder } from '../../../../../shared/kube/pools.js';
import { clusterConfigs, numberedConfigs, type Sources, type Stored } from './generated.js';
import { readSpec, ROLE, type Config } from './merge.js';
import type { Rules } from './releases.js';

export interface Configs {
  byName: Map<string, Config>;
  byPool: Map<string, Config[]>;
  /** The titles of the KubeletConfigs and ContainerRuntimeConfigs. */
  owners: Set<string>;
}

export function configOf(object: Stored, rules: Rules): Config {
  const { name, labels = {} } = object.metadata;
  const owner = controllerOf(object);
  const isNumbered = owner?.kind === 'KubeletConfig' || owner?.kind === 'ContainerRuntimeConfig';
  // A client written in Go stores `fips: false` or `extensions: null` where the file in git has nothing.
  const content = { ...recordOf(withoutZeroes(object.spec)), config: recordOf(object.spec).config };
  return {
    name,
    labels,
    ...readSpec(object.spec, rules),
    origins: [{ title: `MachineConfig ${name}`, content }],
    generated: isNumbered ? { owner: `${owner.kind} ${owner.name}`, pool: labels[ROLE] ?? '' } : undefined,
  };
}

/** `earlier` is for the cluster without the edits. A config that has not changed since is the same object. */
export function configsOf(machineConfigs: Stored[], sources: Sources, earlier?: Configs): Configs {
  const stored = new Map(machineConfigs.map((object) => [object.metadata.name, configOf(object, sources.rules)]));
  const owners = new Set([
    ...sources.kubeletConfigs.map(({ metadata }) => `KubeletConfig ${metadata.name}`),
    ...sources.runtimeConfigs.map(({ metadata }) => `ContainerRuntimeConfig ${metadata.name}`),
  ]);
  const isDeleted = (owner: string) => earlier?.owners.has(owner) && !owners.has(owner);
  const numbered = [...(earlier?.byName ?? stored).values()].filter(
    ({ generated, labels }) => generated && labels[ROLE] && !isDeleted(generated.owner),
  );
  const all = [
    ...[...stored.values()].filter(({ generated }) => !generated),
    ...clusterConfigs(sources, stored),
    ...numberedConfigs(sources, numbered, earlier !== undefined),
  ];

  const byName = new Map<string, Config>();
  for (const config of all) {
    const old = earlier?.byName.get(config.name);
    const isSame = old && isDeepStrictEqual({ ...old, generated: 0 }, { ...config, generated: 0 });
    byName.set(config.name, isSame ? old : config);
  }
  const selecting = poolFinder(sources.pools, 'machineConfigSelector');
  const taken = [...byName.values()].flatMap((config) => {
    const { generated, labels } = config;
    const pools =
      generated && !labels[ROLE] ? [generated.pool] : selecting(labels).map(({ metadata }) => metadata.name);
    return pools.map((pool) => ({ pool, config }));
  });
  const byPool = [...groupBy(taken, ({ pool }) => pool)].map(
    ([pool, each]) => [pool, each.map(({ config }) => config)] as const,
  );
  return { byName, byPool: new Map(byPool), owners };
}
