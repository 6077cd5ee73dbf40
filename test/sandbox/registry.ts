// A real OCI registry, over plain HTTP, and empty images of any architecture to put in it.
import { createHash } from 'node:crypto';
import { findTool } from './tools.js';
import { freePort, LOOPBACK, type Workspace } from './workspace.js';

const OCI = 'application/vnd.oci.image';

export class Registry {
  host = '';

  constructor(private readonly workspace: Workspace) {}

  async start(): Promise<this> {
    this.host = `${LOOPBACK}:${await freePort()}`;
    const child = this.workspace.start('registry', findTool('crane'), ['registry', 'serve', '--address', this.host]);
    await this.workspace.started('registry', child, () => this.#send('GET', ''));
    return this;
  }

  /** Pushes `repository:tag`, as an index if it has several architectures. Returns the reference that a pod would use. */
  async push(name: string, ...architectures: string[]): Promise<string> {
    const [repository, tag = 'latest'] = name.split(':');
    const store = async (mediaType: string, content: object, reference?: string) => {
      const body = JSON.stringify(content);
      const digest = `sha256:${createHash('sha256').update(body).digest('hex')}`;
      if (mediaType.includes('.config.'))
        await this.#send('POST', `${repository}/blobs/uploads/?digest=${digest}`, body);
      else await this.#send('PUT', `${repository}/manifests/${reference ?? digest}`, body, mediaType);
      return { mediaType, digest, size: body.length };
    };
    const manifest = (kind: string, content: object, reference?: string) => {
      const mediaType = `${OCI}.${kind}.v1+json`;
      return store(mediaType, { schemaVersion: 2, mediaType, ...content }, reference);
    };
    const image = async (architecture: string) => {
      const platform = { os: 'linux', architecture };
      const config = await store(`${OCI}.config.v1+json`, { ...platform, rootfs: { type: 'layers', diff_ids: [] } });
      return {
        ...(await manifest('manifest', { config, layers: [] }, architectures.length > 1 ? undefined : tag)),
        platform,
      };
    };

    const manifests = await Promise.all(architectures.map(image));
    if (manifests.length > 1) await manifest('index', { manifests }, tag);
    return `${this.host}/${repository}:${tag}`;
  }

  async #send(method: string, path: string, body?: string, type = 'application/octet-stream'): Promise<void> {
    const response = await fetch(`http://${this.host}/v2/${path}`, { method, body, headers: { 'content-type': type } });
    const text = await response.text();
    if (!response.ok) throw new Error(`the registry answered ${method} ${path} with ${response.status} ${text}`);
  }
}
