// What must hold for all that eventing/ ships, whoever wrote or generated it.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { functions } from '../../functions/list.js';
import { selectFunctions } from '../../shared/runtime/enabled.js';
import { Settings } from '../../shared/sdk/settings.js';
import type { Json } from '../sandbox/cluster.js';
import { eventing } from '../sandbox/sandbox.js';
import { needs } from '../sandbox/vitest.js';
import { PROJECT, Workspace } from '../sandbox/workspace.js';
import { kustomizations, ofKind, render, settingsOf } from './rendered.js';

const TUNING = ['tuned-profile', 'bootcmdline', 'performance-profile'];
const GENERAL = ['pod-placement', 'static-pod-gate', 'update-taint'];

const rulesOf = (objects: Json[]) => ofKind(objects, 'Role', 'ClusterRole').flatMap(({ rules }) => rules);

const enabledBy = (objects: Json[]) =>
  selectFunctions(functions, new Settings({ ...settingsOf(objects), K_SERVICE: 'sluice' })).running.map(
    ({ name }) => name,
  );

describe('every role', () => {
  const rules = rulesOf(
    readdirSync(eventing(), { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.yaml') && !file.startsWith('chart'))
      .flatMap((file) => parseAllDocuments(readFileSync(eventing(file), 'utf8')).map((each) => each.toJS())),
  );

  test('has no wildcard, and no way to gain rights', () => {
    expect(rules.length).toBeGreaterThan(20);
    expect(rules.filter((rule) => /\*|"(bind|escalate|impersonate)"/.test(JSON.stringify(rule)))).toEqual([]);
  });

  test('can get a Secret but never list or watch them, and writes only those of Redis and the webhook', () => {
    const onSecrets = rules.filter(({ resources }) => resources.includes('secrets'));
    const stronger = onSecrets.filter(({ verbs }) => verbs.join() !== 'get');
    expect(stronger.map(({ resourceNames, verbs }) => `${resourceNames}: ${verbs}`).sort()).toEqual([
      'sluice-gate: patch',
      'sluice-redis: get,patch',
    ]);
  });
});

describe('an overlay', () => {
  needs('kubectl');
  const workspace = new Workspace();
  afterAll(() => workspace.destroy());

  test('starts the functions that it is meant to', () => {
    const enabled = kustomizations('overlays').map((name) => [name, enabledBy(render(eventing('overlays', name)))]);
    expect(Object.fromEntries(enabled)).toEqual({
      kubernetes: GENERAL,
      openshift: GENERAL,
      hypershift: ['cluster-sizing'],
      'hosted-control-plane': TUNING,
    });
    expect(enabledBy(render(eventing('base')))).toEqual([]);
  });

  test('keeps as many adapters as install-options.md says', () => {
    const page = readFileSync(path.join(PROJECT, 'docs/install-options.md'), 'utf8');
    const adapters = (name: string) => ofKind(render(eventing('overlays', name)), 'ApiServerSource').length;
    expect(adapters('kubernetes')).toBe(2);
    for (const name of kustomizations('overlays')) expect(page).toContain(`\`${name}\` ${adapters(name)}`);
  });

  test('takes components that share a source in any order, and each alone', () => {
    cpSync(eventing(), workspace.path('mixed'), { recursive: true });
    const watchedWith = (...names: string[]) => {
      const components = names.map((name) => `components/${name}`);
      workspace.write('mixed/kustomization.yaml', { resources: ['base'], components });
      const [core] = ofKind(render(workspace.path('mixed')), 'ApiServerSource');
      return core.spec.resources.map(({ kind }: Json) => kind);
    };
    expect(watchedWith()).toEqual(['Pod']);
    expect(watchedWith('update-taint')).toEqual(['Pod', 'ConfigMap']);
    expect(watchedWith('watch-all-nodes', 'static-pod-gate')).toEqual(['Pod', 'Node', 'Node', 'ConfigMap']);
    expect(watchedWith('tuning', 'update-taint', 'tuning-standby')).toEqual(['Pod', 'ConfigMap']);
  });

  test('for OpenShift chooses no user ID, and neither watches nor may write what tuning owns', () => {
    const objects = render(eventing('overlays/openshift'));
    expect(JSON.stringify(objects)).not.toContain('runAsUser');
    expect(JSON.stringify(ofKind(objects, 'ApiServerSource'))).not.toContain('Tuned');
    const onConfigs = rulesOf(objects).filter(({ resources }) => /tuneds|machineconfigs/.test(resources.join()));
    expect(new Set(onConfigs.flatMap(({ verbs }) => verbs))).toEqual(new Set(['get', 'list', 'watch']));
  });

  test('for OpenShift takes tuning over only with a version', () => {
    cpSync(eventing(), workspace.path('eventing'), { recursive: true });
    const file = workspace.path('eventing/overlays/openshift/kustomization.yaml');
    const takenOver = readFileSync(file, 'utf8').replace(/.*\/tuning-standby\n/, '');
    writeFileSync(file, takenOver);
    expect(() => render(path.dirname(file))).toThrow('RELEASE_VERSION');

    writeFileSync(file, takenOver.replace(/^# (?=configMapGenerator| {2})/gm, ''));
    expect(enabledBy(render(path.dirname(file)))).toEqual([...GENERAL, ...TUNING]);
  });

  test('for a hosted control plane stays inside its namespace, and begins as a dry run', () => {
    const objects = render(eventing('overlays/hosted-control-plane'));
    expect(objects.filter(({ metadata }) => metadata.namespace !== 'clusters-example')).toEqual([]);
    expect(JSON.stringify(objects)).not.toContain('sluice-system');
    expect(settingsOf(objects).DRY_RUN).toBe('true');
  });

  test('with `own-redis` has nothing of the shipped one', () => {
    cpSync(eventing(), workspace.path('own'), { recursive: true });
    workspace.write('own/kustomization.yaml', { resources: ['base'], components: ['components/own-redis'] });
    const own = render(workspace.path('own'));
    expect(own).toEqual(render(eventing('base')).filter(({ metadata }) => metadata.name !== 'sluice-redis'));
  });

  test.for([
    ['func.yaml', 'kubernetes'],
    ['eventing/overlays/hosted-control-plane/func.yaml', 'hosted-control-plane'],
  ])('holds all that %s refers to, whose Service is not public', ([file, overlay]) => {
    const { name, run, deploy } = parse(readFileSync(path.join(PROJECT, file), 'utf8'));
    const objects = render(eventing('overlays', overlay));
    const shipped = objects.map(({ kind, metadata }) => `${kind}:${metadata.name}`.toLowerCase());
    const imported = run.envs.map(({ value }: Json) => /\w+:[\w-]+/.exec(value)?.[0].toLowerCase());
    expect(shipped).toEqual(expect.arrayContaining([...imported, `serviceaccount:${deploy.serviceAccountName}`]));

    const sinks = ofKind(objects, 'ApiServerSource', 'PingSource').map(({ spec }) => spec.sink.ref.name);
    expect(new Set(sinks)).toEqual(new Set([name]));
    expect(deploy.labels).toContainEqual({ key: 'networking.knative.dev/visibility', value: 'cluster-local' });
  });
});
