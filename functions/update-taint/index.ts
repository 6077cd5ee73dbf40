// Softly taints the nodes that await an update, so that drained pods move to nodes that have had theirs.
import { CONFIG_MAP, EVENT, NODE } from '../../shared/kube/kinds.js';
import { POOL } from '../../shared/kube/pools.js';
import { ALL, type Access, type Reconciler, type FunctionDefinition, type Watch } from '../../shared/sdk/contract.js';
import { decide, type Observed } from './decide.js';
import { describe } from './describe.js';
import { OS_BUILD, OS_CONFIG } from './images.js';
import { OUR_TAINTS } from './marks.js';
import { observe } from './observe.js';
import { release } from './release.js';
import { RULE_LABEL } from './rules.js';

const OPENSHIFT_KINDS = [POOL, OS_CONFIG, OS_BUILD];

const TAINT_FIELDS = OUR_TAINTS.map(({ key, effect }) => `spec.taints.${key}:${effect}`);

/** Any pool can change which pool a node follows, and any rule whether a taint is still asked for. */
const everyNode = () => [ALL];

/** It replaces no stock controller: it and the machine-config controller want the same taints. */
export const updateTaint: FunctionDefinition = {
  name: 'update-taint',
  declare: ({ namespace }) => ({
    watches: [
      { kind: NODE, keys: ({ name }) => [name], source: { component: 'watch-all-nodes' } },
      { kind: CONFIG_MAP, keys: everyNode, source: { namespace, selector: RULE_LABEL } },
      ...OPENSHIFT_KINDS.map((kind): Watch => ({ kind, keys: everyNode, source: { component: 'openshift' } })),
    ],
    access: [
      { kind: NODE, verbs: ['get', 'list', 'patch'], fields: TAINT_FIELDS },
      { kind: CONFIG_MAP, verbs: ['list'], namespace },
      { kind: EVENT, verbs: ['create'] },
      ...OPENSHIFT_KINDS.map((kind): Access => ({ kind, verbs: ['list'], component: 'openshift' })),
    ],
    release: {
      holds: 'nodes',
      access: [{ kind: NODE, verbs: ['list', 'patch'], fields: TAINT_FIELDS.map((field) => `-${field}`) }],
      observe: (_key, world) => world.list(NODE),
      decide: release,
    },
  }),
  create: ({ namespace }): Reconciler<Observed> => ({
    observe: (key, world) => observe(key, world, namespace),
    decide,
    describe,
  }),
};
