import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { GATE_TAINTS } from '../../functions/static-pod-gate/gate.js';
import { functions } from '../../functions/list.js';
import { declarations } from '../../shared/cli/session/functions.js';
import { apiGroup } from '../../shared/kube/objects.js';
import { blockingTaints } from '../../shared/kube/tolerations.js';
import { eventing, NAMESPACE } from '../sandbox/sandbox.js';

test.each([
  ['safety-net', 'pod-placement'],
  ['node-safety-net', 'static-pod-gate'],
])("the account of %s may do what %s's release takes, and nothing else", (folder, fn) => {
  const objects = parseAllDocuments(readFileSync(eventing('gates', folder, 'account.yaml'), 'utf8'));
  const each = (group, resource, verbs, names) => verbs.map((verb) => [verb, group, resource, names].join(' '));
  const granted = objects
    .flatMap((document) => document.toJS().rules ?? [])
    .flatMap(({ apiGroups, resources, verbs, resourceNames }) => each(apiGroups, resources, verbs, resourceNames));
  const needed = declarations(functions, NAMESPACE)
    .flatMap(({ name, release }) => (name === fn ? release.access : []))
    .flatMap(({ kind, verbs, subresource, names }) =>
      each(apiGroup(kind), [kind.plural, subresource].filter(Boolean).join('/'), verbs, names),
    );
  expect(granted.sort()).toEqual(needed.sort());
});

test.each([
  'gates/safety-net/cron-job.yaml',
  'gates/node-safety-net/cron-job.yaml',
  'gates/webhook/deployment.yaml',
  'base/redis/deployment.yaml',
])('the pod of %s tolerates the node gate and its aliases, but not a cordon', (file) => {
  const { spec } = parseAllDocuments(readFileSync(eventing(file), 'utf8'))[0].toJS();
  const { tolerations } = (spec.jobTemplate?.spec ?? spec).template.spec;
  const gates = GATE_TAINTS.flatMap(({ key }) =>
    ['NoSchedule', 'NoExecute'].map((effect) => ({ key, value: 'a', effect })),
  );
  const cordon = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };
  expect(blockingTaints(tolerations, [...gates, cordon])).toEqual([cordon]);
});
