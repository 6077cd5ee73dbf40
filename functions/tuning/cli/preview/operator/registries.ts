// registries.conf: what the cluster's objects put in it, and which changes of it need no drain.
import { parse, stringify } from 'smol-toml';
import { listOf, recordOf } from '../../../../../shared/data/loose-json.js';
import { compareText } from '../../../../../shared/kube/objects.js';
import { decodeContents } from '../../../../../shared/kube/ignition.js';

const SEARCH = 'unqualified-search-registries';
const STOCK = { [SEARCH]: ['registry.access.redhat.com', 'docker.io'] };
const PULL = 'pull-from-mirror';
const MIRROR_LISTS = {
  repositoryDigestMirrors: 'digest-only',
  imageDigestMirrors: 'digest-only',
  imageTagMirrors: 'tag-only',
};

/** From the specs of the mirror sets and the Image's `registrySources`. Undefined if the stock file stays. */
export function registriesConf(mirrorSets: unknown[], sources: Record<string, unknown>): string | undefined {
  const registries = new Map<string, { mirror: Map<string, object>; blocked?: true; insecure?: true }>();
  const entry = (location: unknown) => {
    const found = registries.get(String(location)) ?? { mirror: new Map<string, object>() };
    registries.set(String(location), found);
    return found;
  };
  for (const [list, pull] of Object.entries(MIRROR_LISTS)) {
    for (const rule of mirrorSets.flatMap((spec) => listOf(recordOf(spec)[list]).map(recordOf))) {
      for (const location of listOf(rule.mirrors)) {
        entry(rule.source).mirror.set(`${pull} ${String(location)}`, { location, [PULL]: pull });
        if (rule.mirrorSourcePolicy === 'NeverContactSource') entry(rule.source).blocked = true;
      }
    }
  }
  for (const location of listOf(sources.blockedRegistries)) entry(location).blocked = true;
  for (const location of listOf(sources.insecureRegistries)) entry(location).insecure = true;
  const registry = [...registries]
    .sort(([a], [b]) => compareText(a, b))
    .map(([location, { mirror, ...flags }]) => ({ location, ...flags, mirror: [...mirror.values()] }));
  return registry.length > 0 ? stringify({ ...STOCK, registry }) : undefined;
}

/** Why the change of this Ignition file drains, if it does. Throws if either side cannot be read. */
export function drainFor(before: unknown, after: unknown): string | undefined {
  const [old, next] = [read(before), read(after)];
  if (old.search.some((name, index) => next.search[index] !== name)) return 'a search registry is removed or moved';
  for (const scope of new Set([...old.registries.keys(), ...next.registries.keys()])) {
    const [was, now] = [old.registries.get(scope), next.registries.get(scope)];
    if (!now || was?.mirrors.some((mirror) => !now.mirrors.includes(mirror)))
      return `${scope} loses a mirror or a rule`;
    const added = now.mirrors.filter((mirror) => !was?.mirrors.includes(mirror));
    if (added.some((mirror) => !mirror.startsWith('digest-only '))) return `${scope} gains a mirror for tags`;
    if (was ? was.access !== now.access : added.length === 0) return `the access to ${scope} changes`;
  }
  return undefined;
}

function read(file: unknown) {
  const conf: Record<string, unknown> = file
    ? parse(decodeContents(recordOf(recordOf(file).contents)).toString())
    : STOCK;
  const entries = listOf(conf.registry).map(recordOf);
  const registries = entries.map(({ prefix, location, blocked, insecure, mirror, ...rest }) => {
    const usual = rest['mirror-by-digest-only'] ? 'digest-only' : 'all';
    const mirrors = listOf(mirror).map((each) => [recordOf(each)[PULL] ?? usual, recordOf(each).location].join(' '));
    const access = [location, Boolean(blocked), Boolean(insecure)].join();
    return [String(prefix || location), { mirrors, access }] as const;
  });
  return { search: listOf(conf[SEARCH]), registries: new Map(registries) };
}
