// Mirrors, registry lists and authorities: OpenShift's objects and our own settings, as one set of rules.
import * as v from 'valibot';
import { CONFIG_MAP, type ConfigMap } from '../../shared/kube/kinds.js';
import { byName, type Kind } from '../../shared/kube/objects.js';
import type { Config } from './configs.js';
import { isHost } from '../../shared/registry/reference.js';
import type { Mirroring, RegistryRules } from '../../shared/registry/routes.js';
import { FRESH, type Reads } from './reads.js';
import { OPENSHIFT_CONFIG, type PlacementSettings } from './settings.js';

const openShiftKind = (kind: string): Kind<Config> => ({
  apiVersion: 'config.openshift.io/v1',
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: false,
});
export const IMAGE_CONFIG = openShiftKind('Image');
export const DIGEST_MIRROR_SET = openShiftKind('ImageDigestMirrorSet');
export const TAG_MIRROR_SET = openShiftKind('ImageTagMirrorSet');
export const CONTENT_SOURCE_POLICY: Kind<Config> = {
  apiVersion: 'operator.openshift.io/v1alpha1',
  kind: 'ImageContentSourcePolicy',
  plural: 'imagecontentsourcepolicies',
  namespaced: false,
};
/** The CA of OpenShift's built-in registry, under the key `host..port`. */
export const REGISTRY_CA = { namespace: 'openshift-config-managed', name: 'image-registry-ca' };
/** The `additionalTrustBundle` that the cluster was installed with. */
const USER_CA_BUNDLE = { namespace: OPENSHIFT_CONFIG, name: 'user-ca-bundle' };

/** For what only adds trust or mirrors. It forbids nothing, so a role that may not read it still inspects images. */
const OPTIONAL = { ...FRESH, optional: true };

/** A malformed item is dropped, and its siblings stand. */
const listOf = <Item extends v.GenericSchema>(item: Item) =>
  v.pipe(
    v.fallback(v.array(v.unknown()), []),
    v.transform((items) => items.filter((each): each is v.InferOutput<Item> => v.is(item, each))),
  );
const Scopes = v.optional(listOf(v.string()), []);
const Mirrorings = v.optional(
  listOf(v.object({ source: v.string(), mirrors: v.array(v.string()), mirrorSourcePolicy: v.optional(v.string()) })),
  [],
);
const MirrorSetSpec = v.object({
  imageDigestMirrors: Mirrorings,
  imageTagMirrors: Mirrorings,
  repositoryDigestMirrors: Mirrorings,
});
const RegistrySources = v.object({
  blockedRegistries: Scopes,
  allowedRegistries: Scopes,
  insecureRegistries: Scopes,
  containerRuntimeSearchRegistries: Scopes,
});
const ImageSpec = v.object({
  registrySources: v.fallback(v.optional(RegistrySources), undefined),
  additionalTrustedCA: v.fallback(v.optional(v.object({ name: v.string() })), undefined),
});

/** `reads` must be for these rules alone: whatever it fails to read, unless optional, makes them unknown. */
export async function readRules(reads: Reads, settings: PlacementSettings): Promise<RegistryRules> {
  const configMap = async (namespace: string, name: string | undefined) =>
    name ? reads.get(CONFIG_MAP, name, { ...FRESH, namespace }) : undefined;
  const [image, digestSets, tagSets, policies, ownCAs] = await Promise.all([
    reads.get(IMAGE_CONFIG, 'cluster', FRESH),
    reads.list(DIGEST_MIRROR_SET, FRESH),
    reads.list(TAG_MIRROR_SET, FRESH),
    reads.list(CONTENT_SOURCE_POLICY, OPTIONAL),
    configMap(settings.namespace, settings.caConfigMap),
  ]);
  const { registrySources, additionalTrustedCA } = specOf(ImageSpec, image) ?? {};
  // Every OpenShift has the Image `cluster`. Elsewhere, these reads could only be refused.
  const bundles = image ? [REGISTRY_CA, USER_CA_BUNDLE] : [];
  const clusterCAs = await Promise.all([
    configMap(OPENSHIFT_CONFIG, additionalTrustedCA?.name),
    ...bundles.map(({ namespace, name }) => reads.get(CONFIG_MAP, name, { ...OPTIONAL, namespace })),
  ]);

  return {
    digestMirrors: [
      ...mirroringsIn(digestSets, 'imageDigestMirrors'),
      ...mirroringsIn(policies, 'repositoryDigestMirrors'),
      ...settings.mirrors,
    ],
    tagMirrors: [...mirroringsIn(tagSets, 'imageTagMirrors'), ...settings.mirrors],
    blocked: registrySources?.blockedRegistries ?? [],
    allowed: registrySources?.allowedRegistries ?? [],
    insecure: [...(registrySources?.insecureRegistries ?? []), ...settings.insecure],
    search: registrySources?.containerRuntimeSearchRegistries.filter((host) => isHost(host.toLowerCase())) ?? [],
    authorities: authoritiesIn([...clusterCAs, ownCAs]),
    unknown: reads.unread.find(({ optional }) => !optional)?.message,
  };
}

const mirroringsIn = (sets: Config[], field: keyof typeof MirrorSetSpec.entries): Mirroring[] =>
  sets.toSorted(byName).flatMap((set) => specOf(MirrorSetSpec, set)?.[field] ?? []);

function specOf<Schema extends v.GenericSchema>(schema: Schema, config: Config | undefined) {
  const result = v.safeParse(schema, config?.spec ?? {});
  return result.success ? result.output : undefined;
}

/** A ConfigMap key cannot hold a colon, hence `host..port`. One that is named like a file is for every host. */
function authoritiesIn(configMaps: (ConfigMap | undefined)[]): Map<string, string> {
  const byHost = new Map<string, string>();
  for (const [key, pem] of configMaps.flatMap((configMap) => Object.entries(configMap?.data ?? {}))) {
    const host = /\.(crt|pem)$/.test(key) ? '*' : key.toLowerCase().replace('..', ':');
    byHost.set(host, `${byHost.get(host) ?? ''}${pem}\n`);
  }
  return byHost;
}
