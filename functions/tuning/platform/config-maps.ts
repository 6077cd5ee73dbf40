// HyperShift's side of the protocol: objects travel as YAML in ConfigMaps of the management cluster.
import { isRecord } from '../../../shared/data/json.js';
import { sameJson, withoutNulls } from '../../../shared/data/merge-patch.js';
import { CONFIG_MAP, type ConfigMap } from '../../../shared/kube/kinds.js';
import { isLabelValue } from '../../../shared/kube/names.js';
import { splitKey, type Kind, type KubeObject, type Metadata } from '../../../shared/kube/objects.js';
import { allDocuments, toYaml } from '../../../shared/kube/yaml-text.js';
import { objectSlot, type Slot } from '../create-or-patch.js';

export const MANAGEMENT_CONFIG_MAP: Kind<ConfigMap> = { ...CONFIG_MAP, cluster: 'management' };

const PREFIX = 'hypershift.openshift.io/';

export const LABEL = {
  /** On Nodes and ConfigMaps. ConfigMaps have an annotation of the same name. */
  nodePool: `${PREFIX}nodePool`,
  /** On the Tuneds in the hosted cluster. */
  nodePoolName: `${PREFIX}nodePoolName`,
  profileName: `${PREFIX}performanceProfileName`,
  tuned: `${PREFIX}tuned-config`,
  performanceProfile: `${PREFIX}performanceprofile-config`,
  machineConfig: `${PREFIX}nto-generated-machine-config`,
  kubeletConfig: `${PREFIX}kubeletconfig-config`,
  status: `${PREFIX}nto-generated-performance-profile-status`,
};

export const statusName = (input: string): string => `status-${input}`;

export const NO_NODE_POOL = `it names no NodePool in the annotation ${LABEL.nodePool}`;

export function nodePoolOf({ metadata }: KubeObject): string | undefined {
  const { name } = splitKey(metadata.annotations?.[LABEL.nodePool] ?? metadata.labels?.[LABEL.nodePool] ?? '');
  return name && isLabelValue(name) ? name : undefined;
}

/** The documents of a YAML text, less the empty ones and, as on an API server, less nulls; or why it has none. */
export function readYaml(text: string): { documents: Record<string, unknown>[]; fault?: string } {
  try {
    const documents = allDocuments(text)
      .map(withoutNulls)
      .filter((value) => value !== null);
    return documents.every(isRecord) ? { documents } : { documents: [], fault: 'a document is not an object' };
  } catch (error) {
    return { documents: [], fault: (error as Error).message };
  }
}

const withoutAnnotations = (value: unknown): unknown =>
  isRecord(value) && isRecord(value.metadata)
    ? { ...value, metadata: { ...value.metadata, annotations: undefined } }
    : value;

/** A value kept under `key` of a ConfigMap. If the value is an object with annotations, the ConfigMap gets them too. */
export function configMapSlot<T extends object>(
  stored: ConfigMap | undefined,
  key: string,
  metadata: Metadata,
): Slot<T> {
  const text = stored?.data?.[key];
  const [content] = readYaml(text ?? '').documents;
  const carrier = objectSlot(MANAGEMENT_CONFIG_MAP, stored, { fields: ['data'] });
  return {
    stored: carrier.stored,
    content: content as T | undefined,
    createOrPatch(wanted) {
      const annotations = { ...(wanted as Partial<KubeObject>).metadata?.annotations, ...metadata.annotations };
      // HyperShift hashes the text to decide on a rollout, so rewriting it for equal data or for an annotation would
      // roll the nodes. Annotations are read from the ConfigMap.
      const isRight = text !== undefined && sameJson(withoutAnnotations(content), withoutAnnotations(wanted));
      const yaml = isRight ? text : toYaml(wanted);
      return carrier.createOrPatch({ metadata: { ...metadata, annotations }, data: { ...stored?.data, [key]: yaml } });
    },
  };
}
