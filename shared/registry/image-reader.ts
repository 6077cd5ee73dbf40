// Finds what an image runs on, starting from its top manifest. Each request may count against a quota, so it makes few.
import { ARCHITECTURES } from '../kube/architectures.js';
import { parseConfig, parseManifest, type Config, type Manifest } from './documents.js';
import { ImageError, NotFoundError } from './failure.js';
import { ANY_CPU, forPodOs, supportOf, type Platform, type Support } from './platforms.js';

const DEEPEST = 8;
const MOST_MANIFESTS = 64;

type Fetch = (what: 'manifests' | 'blobs', digest: string) => Promise<Buffer>;

/** One platform's image. Either its config has been read, or only an index has named it. */
type Build = Platform & ({ isBundle: boolean } | { digest: string });

const namesPlatforms = (manifest: Manifest): boolean =>
  'entries' in manifest && manifest.entries.some(({ platform }) => platform);

/** Reads one image. */
export class ImageReader {
  #manifestsRead = 0;
  #lastAbsence?: Error;

  constructor(
    private readonly fetch: Fetch,
    private readonly podOs: string,
  ) {}

  /** The registry lacked something that an index lists. It may have it a moment later. */
  get metAbsence(): boolean {
    return this.#lastAbsence !== undefined;
  }

  async supportOf(top: Manifest, asVolume = false): Promise<Support> {
    // A volume is mounted and not run, so it fits any node, unless its index makes the node choose a platform.
    if (asVolume && !namesPlatforms(top)) return ANY_CPU;
    const builds = forPodOs(await this.#buildsIn(top, 1));
    // A mirror may hold only some of an index's images. The first that it has shows whether this is a bundle.
    for (const [position, build] of builds.entries()) {
      const isBundle = 'isBundle' in build ? build.isBundle : await this.#unlessAbsent(this.#isBundle(build.digest));
      // An operator bundle holds manifests and no program, whatever platform it was built on.
      if (isBundle) return { architectures: [...ARCHITECTURES] };
      if (isBundle === false) return supportOf(builds.slice(position), builds);
    }
    throw this.#lastAbsence ?? new ImageError(`its ${'config' in top ? 'config' : 'index'} names no architecture`);
  }

  async #buildsIn(manifest: Manifest, depth: number): Promise<Build[]> {
    if ('config' in manifest) {
      const { platform, isBundle } = await this.#config(manifest.config);
      // A bundle need not name a platform.
      return platform || isBundle ? [{ os: 'unnamed', ...platform, isBundle }] : [];
    }
    if (depth > DEEPEST) throw new ImageError(`its indexes are nested more than ${DEEPEST} deep`);

    const opensAll = !namesPlatforms(manifest);
    const builds: Build[] = [];
    for (const { digest, isIndex, platform } of manifest.entries) {
      if (platform) builds.push({ ...platform, digest });
      else if (isIndex || opensAll) builds.push(...((await this.#unlessAbsent(this.#open(digest, depth))) ?? []));
    }
    return builds;
  }

  async #open(digest: string, depth: number): Promise<Build[]> {
    return this.#buildsIn(await this.#manifest(digest), depth + 1);
  }

  async #isBundle(digest: string): Promise<boolean> {
    const manifest = await this.#manifest(digest);
    return 'config' in manifest && (await this.#config(manifest.config)).isBundle;
  }

  async #manifest(digest: string): Promise<Manifest> {
    if (++this.#manifestsRead > MOST_MANIFESTS) throw new ImageError(`it takes more than ${MOST_MANIFESTS} manifests`);
    return parseManifest(await this.fetch('manifests', digest), this.podOs);
  }

  async #config(digest: string): Promise<Config> {
    return parseConfig(await this.fetch('blobs', digest), this.podOs);
  }

  async #unlessAbsent<T>(reading: Promise<T>): Promise<T | undefined> {
    try {
      return await reading;
    } catch (error) {
      if (!(error instanceof NotFoundError)) throw error;
      this.#lastAbsence = error;
      return undefined;
    }
  }
}
