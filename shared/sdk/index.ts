// What `kube-sluice` exports. Each name here is a promise: see docs/new-function.md.
export { timeOf } from '../kube/conditions.js';
export { CONFIG_MAP, EVENT, NODE, POD, type ConfigMap, type Node, type Pod } from '../kube/kinds.js';
export { keyOf, splitKey, type Kind, type KubeObject } from '../kube/objects.js';
export { editTaints, hasTaint } from '../kube/taints.js';
export {
  ALL,
  type Access,
  type Declaration,
  type Failure,
  type FunctionDefinition,
  type Plan,
  type Reconciler,
  type Release,
  type Step,
  type Subject,
  type Watch,
  type World,
} from './contract.js';
export { Settings } from './settings.js';
