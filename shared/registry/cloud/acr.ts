// Azure Container Registry: the pod's federated token buys one from Entra ID, which the registry exchanges for its own.
import * as v from 'valibot';
import type { Settings } from '../../sdk/settings.js';
import { RefusedError } from '../failure.js';
import { askForJson, type IdentityRequest, type Send } from './identity-client.js';
import { injected, parseUrl, readTokenFile, type Provider } from './provider.js';

/** Tells the registry that the password is a refresh token. */
const TOKEN_USER = '00000000-0000-0000-0000-000000000000';
/** For a refresh token that does not say when it ends. */
const ASSUMED_LIFE_MS = 10 * 60_000;

const Text = v.pipe(v.string(), v.nonEmpty());
const AccessToken = v.pipe(v.string(), v.parseJson(), v.object({ access_token: Text }));
const RefreshToken = v.pipe(v.string(), v.parseJson(), v.object({ refresh_token: Text }));
const Claims = v.pipe(v.string(), v.parseJson(), v.object({ exp: v.number() }));

export const acr: Provider = (registryHost, env, send) => ({
  id: ['acr', registryHost, env.optional('AZURE_TENANT_ID'), env.optional('AZURE_CLIENT_ID')].join(' '),
  async mint() {
    const tenant = injected(env, 'AZURE_TENANT_ID');
    const exchange = formPost(new URL(`https://${registryHost}/oauth2/exchange`), {
      grant_type: 'access_token',
      service: registryHost,
      tenant,
      access_token: await entraToken(tenant, env, send),
    });
    const { refresh_token: password } = await askForJson(send, exchange, RefreshToken);
    return { username: TOKEN_USER, password, expiresAt: endOf(password) };
  },
});

async function entraToken(tenant: string, env: Settings, send: Send): Promise<string> {
  const authority = injected(env, 'AZURE_AUTHORITY_HOST').replace(/\/$/, '');
  const url = parseUrl(`${authority}/${encodeURIComponent(tenant)}/oauth2/v2.0/token`, 'AZURE_AUTHORITY_HOST');
  if (url.protocol !== 'https:') throw new RefusedError('AZURE_AUTHORITY_HOST is not an HTTPS URL');
  const request = formPost(url, {
    grant_type: 'client_credentials',
    client_id: injected(env, 'AZURE_CLIENT_ID'),
    scope: 'https://containerregistry.azure.net/.default',
    client_assertion: await readTokenFile(injected(env, 'AZURE_FEDERATED_TOKEN_FILE')),
    client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
  });
  return (await askForJson(send, request, AccessToken)).access_token;
}

const formPost = (url: URL, fields: Record<string, string>): IdentityRequest => ({
  method: 'POST',
  url,
  headers: { 'content-type': 'application/x-www-form-urlencoded' },
  body: new URLSearchParams(fields).toString(),
});

function endOf(jwt: string): number {
  const [, payload = ''] = jwt.split('.');
  const claims = v.safeParse(Claims, Buffer.from(payload, 'base64url').toString());
  return claims.success ? claims.output.exp * 1000 : Date.now() + ASSUMED_LIFE_MS;
}
