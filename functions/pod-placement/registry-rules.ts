// Mirrors, registry lists and authorities: OpenShift's objects and our own settings, as one set of rules.
import * as v from 'valibot';
import { CONFIG_MAP, type ConfigMap } from '../../shared/kube/kinds.js';
import { byName, type Kind } from '../../shared/kube/objects.js';
import type { Config } from './configs.js';
import type { Mirroring, RegistryRules } from './image/routes.js';
import { RECENT, type Reads } from './reads.js';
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
const MirrorSetSpec = v.object({ imageDigestMirrors: Mirrorings, imageTagMirrors: Mirrorings });
const RegistrySources = v.object({ blockedRegistries: Scopes, allowedRegistries: Scopes, insecureRegistries: Scopes });
const ImageSpec = v.object({
  registrySources: v.fallback(v.optional(RegistrySources), undefined),
  additionalTrustedCA: v.fallback(v.optional(v.object({ name: v.string() })), undefined),
});

/** `reads` must be for these rules alone: whatever it fails to read makes them unknown. */
export async function readRules(reads: Reads, settings: PlacementSettings): Promise<RegistryRules> {
  const configMap = async (namespace: string, name: string | undefined) =>
    name ? reads.get(CONFIG_MAP, name, { ...RECENT, namespace }) : undefined;
  const [image, digestSets, tagSets, ownCAs] = await Promise.all([
    reads.get(IMAGE_CONFIG, 'cluster', RECENT),
    reads.list(DIGEST_MIRROR_SET, RECENT),
    reads.list(TAG_MIRROR_SET, RECENT),
    configMap(settings.namespace, settings.caConfigMap),
  ]);
  const { registrySources, additionalTrustedCA } = specOf(ImageSpec, image) ?? {};
  const clusterCAs = await configMap(OPENSHIFT_CONFIG, additionalTrustedCA?.name);

  const mirrorings = (sets: Config[], field: keyof typeof MirrorSetSpec.entries): Mirroring[] => [
    ...sets.toSorted(byName).flatMap((set) => specOf(MirrorSetSpec, set)?.[field] ?? []),
    ...settings.mirrors,
  ];
  return {
    digestMirrors: mirrorings(digestSets, 'imageDigestMirrors'),
    tagMirrors: mirrorings(tagSets, 'imageTagMirrors'),
    blocked: registrySources?.blockedRegistries ?? [],
    allowed: registrySources?.allowedRegistries ?? [],
    insecure: [...(registrySources?.insecureRegistries ?? []), ...settings.insecure],
    authorities: authoritiesIn([clusterCAs, ownCAs]),
    unknown: reads.unread[0]?.message,
  };
}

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
