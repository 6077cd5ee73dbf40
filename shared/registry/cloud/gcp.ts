// Artifact Registry and GCR: the metadata server's token for the pod's identity is the password.
import * as v from 'valibot';
import { askForJson } from './identity-client.js';
import { parseUrl, type Provider } from './provider.js';

/** By address, so that no search domain or DNS answer can stand in for it. */
const METADATA_HOST = '169.254.169.254';
const TOKEN_PATH = '/computeMetadata/v1/instance/service-accounts/default/token';

const Token = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ access_token: v.pipe(v.string(), v.nonEmpty()), expires_in: v.number() }),
);

export const gcp: Provider = (_registryHost, env, send) => ({
  id: 'gcp',
  async mint() {
    const host = env.optional('GCE_METADATA_HOST') ?? METADATA_HOST;
    // Google's libraries take the variable with or without a scheme.
    const url = new URL(TOKEN_PATH, parseUrl(host.includes('://') ? host : `http://${host}`, 'GCE_METADATA_HOST'));
    const token = await askForJson(send, { method: 'GET', url, headers: { 'metadata-flavor': 'Google' } }, Token);
    return {
      username: 'oauth2accesstoken',
      password: token.access_token,
      expiresAt: Date.now() + token.expires_in * 1000,
    };
  },
});
