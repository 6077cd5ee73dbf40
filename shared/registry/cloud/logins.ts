// Logins by the pod's workload identity, with no stored secret. A tenant chooses the registry that we ask, and a cloud's
// token may open far more than images, so only a host that the administrator has listed ever gets one.
import { SingleFlight } from '../../data/single-flight.js';
import type { Settings } from '../../sdk/settings.js';
import { TransientError, RefusedError } from '../failure.js';
import type { Credentials, Login, LoginSource } from '../auth/logins.js';
import { canonicalHost, cut } from '../reference.js';
import { isListed, isScope } from '../routes.js';
import { acr } from './acr.js';
import { ecr } from './ecr.js';
import { gcp } from './gcp.js';
import { send, type Send } from './identity-client.js';
import type { CloudLogin } from './provider.js';

const PROVIDERS = new Map(Object.entries({ ecr, gcp, acr }));
/** With this between them, a pod's five attempts outlast the 10 s that a metadata server may need on a new node. */
const PAUSE_MS = 3500;
/** A pod can name an image that no token opens, so refusals replace a token no more often than this. */
const REPLACE_EVERY_MS = 30_000;

/** Reads `REGISTRY_CLOUD_LOGINS`. Of several entries that cover a repository, the longest applies. */
export function cloudLogins(settings: Settings, client: Send = send): LoginSource {
  const tokens = new Tokens();
  const entries = settings.list('REGISTRY_CLOUD_LOGINS').map((entry) => {
    const [scope = '', name = ''] = cut(entry, '=').map((side) => side?.trim());
    const provider = PROVIDERS.get(name.toLowerCase());
    if (!provider || !isScope(scope) || scope.includes('*')) {
      return settings.refuse(
        'REGISTRY_CLOUD_LOGINS',
        'a list of host[/path]=ecr, gcp or acr, with no scheme or wildcard',
      );
    }
    const cloud = provider(canonicalHost(cut(scope, '/')[0]), settings, client);
    const login: Login = {
      id: cloud.id,
      obtain: () => tokens.get(cloud).catch(blame(name)),
      renew: () => tokens.refused(cloud),
    };
    return { scope, login };
  });
  entries.sort((a, b) => b.scope.length - a.scope.length);

  return (repository) => {
    const closest = entries.find(({ scope }) => isListed([scope], repository));
    return closest ? [closest.login] : [];
  };
}

/** Names the provider in the error. Without that, a reader of the pod would blame the registry. */
const blame =
  (provider: string) =>
  (error: unknown): never => {
    const message = `the ${provider} login failed: ${(error as Error).message}`;
    throw error instanceof TransientError
      ? new TransientError(message, Date.now() + PAUSE_MS)
      : new RefusedError(message);
  };

/** Each token is kept for half its life, and in the process alone: `world.cached` would write it to Redis. */
class Tokens {
  readonly #kept = new Map<string, { credentials: Credentials; renewAt: number }>();
  readonly #replacedAt = new Map<string, number>();
  readonly #minting = new SingleFlight();

  async get(login: CloudLogin): Promise<Credentials> {
    const kept = this.#kept.get(login.id);
    if (kept && Date.now() < kept.renewAt) return kept.credentials;
    return this.#minting.run(login.id, async () => {
      const { expiresAt, ...credentials } = await login.mint();
      this.#kept.set(login.id, { credentials, renewAt: (Date.now() + expiresAt) / 2 });
      return credentials;
    });
  }

  /** A token may be revoked before its time. False if there has been none to refuse. */
  refused({ id }: CloudLogin): boolean {
    const kept = this.#kept.get(id);
    if (kept && Date.now() - (this.#replacedAt.get(id) ?? -Infinity) >= REPLACE_EVERY_MS) {
      kept.renewAt = 0;
      this.#replacedAt.set(id, Date.now());
    }
    return kept !== undefined;
  }
}
