// Clusters and repositories for sluice preview.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll } from 'vitest';
import { linuxNode, nodeRole, ROLE, tunablePool } from '../actors/tuning-objects.js';
import type { Json } from '../sandbox/cluster.js';
import { offline, type Result } from './sluice.fixtures.js';

export const MCO = 'machineconfiguration.openshift.io';
const root = mkdtempSync(path.join(tmpdir(), 'sluice-preview-'));
afterAll(() => rmSync(root, { recursive: true }));

/** A new folder with these files, each given as text or as objects. */
export function folder(files: Record<string, string | Json | Json[]>): string {
  const top = mkdtempSync(path.join(root, 'tree-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(top, name)), { recursive: true });
    writeFileSync(path.join(top, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return top;
}

export const saved = (...objects: Json[]): string => folder({ 'all.json': objects });

export const object = (apiVersion: string, kind: string, name: string, spec?: object, metadata?: object): Json => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  spec,
});

export const clusterConfig = (kind: string, spec: object, name = 'cluster') =>
  object('config.openshift.io/v1', kind, name, spec);

export const pool = (name: string, size: number, spec: object = {}, status?: object): Json[] => [
  {
    ...object(`${MCO}/v1`, 'MachineConfigPool', name, { ...tunablePool(name).spec, ...spec }),
    metadata: { name, labels: { ...tunablePool(name).metadata.labels, [`pools.operator.${MCO}/${name}`]: '' } },
    status,
  },
  ...Array.from({ length: size }, (_, at) => linuxNode(`${name}-${at}`, { ...nodeRole('worker'), ...nodeRole(name) })),
];

export const machineConfig = (name: string, role: string, spec: object) =>
  object(`${MCO}/v1`, 'MachineConfig', name, spec, { labels: { [ROLE]: role } });

export const ignition = (sections: object, version = '3.2.0') => ({ config: { ignition: { version }, ...sections } });

export const file = (path: string, text = '', more?: object) => ({
  path,
  contents: { source: `data:,${encodeURIComponent(text)}` },
  ...more,
});

export const files = (...all: object[]) => ignition({ storage: { files: all } });

const forPool = (kind: string) => (name: string, pool: string, spec: object, metadata?: object) => {
  const machineConfigPoolSelector = { matchLabels: { [`pools.operator.${MCO}/${pool}`]: '' } };
  return object(`${MCO}/v1`, kind, name, { machineConfigPoolSelector, ...spec }, metadata);
};
export const kubeletConfig = forPool('KubeletConfig');
export const runtimeConfig = forPool('ContainerRuntimeConfig');

export const disruptionPolicy = (nodeDisruptionPolicy: object, more?: object) =>
  object('operator.openshift.io/v1', 'MachineConfiguration', 'cluster', { nodeDisruptionPolicy, ...more });

export const actions = (...types: string[]) => types.map((type) => ({ type }));

export function preview(base: Json[], change: Json[], flags = '', env: object = { RELEASE_VERSION: '4.22.0' }) {
  const args = ['preview', '--base', saved(...base), '-f', '-', ...flags.split(' ').filter(Boolean)];
  return offline(args, { stdin: JSON.stringify(change), env: { ...env } });
}

export const check = (...args: string[]) =>
  offline(['preview', '--fail-on-reboot', '-o', 'json', ...args], { env: { RELEASE_VERSION: '4.22.0' } });

/** The pools to which something happens, as in `infra reboot, worker maybe`. */
export const verdicts = ({ json }: Result): string =>
  json.pools
    .filter(({ action }: Json) => action !== 'none')
    .map(
      ({ name, action, reboots }: Json) => `${name} ${action === 'reboot' && reboots === 'maybe' ? 'maybe' : action}`,
    )
    .join(', ');
