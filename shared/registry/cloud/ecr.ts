// Amazon ECR: the pod's identity, by IRSA or Pod Identity, signs a request for the registry's password.
import * as v from 'valibot';
import type { Settings } from '../../sdk/settings.js';
import { ImageError, TransientError, RefusedError } from '../failure.js';
import { cut } from '../reference.js';
import type * as AwsSdk from './aws-sdk.js';
import { askForJson, statusError, type Send } from './identity-client.js';
import { injected, parseUrl, readTokenFile, unreadableFile, type Grant, type Provider } from './provider.js';

type Sdk = typeof AwsSdk;

/** As in `123456789012.dkr.ecr.eu-west-1.amazonaws.com`, and its FIPS, China and dual-stack forms. */
const REGION_IN_HOST = /^\d{12}\.dkr[.-]ecr(?:-fips)?\.([a-z0-9-]+)\./;
/** These errors are transient, although AWS sends them with the status 400. */
const TRANSIENT_CODES = ['Throttling', 'ThrottlingException', 'IDPCommunicationErrorException'];
const AGENT_URL = 'AWS_CONTAINER_CREDENTIALS_FULL_URI';
/** The only hosts to which AWS lets the pod's token go over plain HTTP: loopback, and the agent's own addresses. */
const AGENT_HOST = /^(localhost|127(\.\d+){3}|\[::1\]|169\.254\.170\.23?|\[fd00:ec2::23\])$/;

const AgentKeys = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ AccessKeyId: v.string(), SecretAccessKey: v.string(), Token: v.string() }),
);

/** The part of the SDK's own request type that a handler needs. */
interface SdkRequest {
  method: string;
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export const ecr: Provider = (registryHost, env, send) => {
  const hostRegion = REGION_IN_HOST.exec(registryHost)?.[1];
  return {
    id: ['ecr', hostRegion ?? env.optional('AWS_REGION'), env.optional('AWS_ROLE_ARN')].join(' '),
    async mint() {
      const region = hostRegion ?? injected(env, 'AWS_REGION');
      const handler = new RequestHandler(send);
      // In the mode `auto`, which the environment could choose, the SDK asks the instance metadata address for its region.
      const config = { region, maxAttempts: 1, defaultsMode: 'standard', requestHandler: handler } as const;
      try {
        const sdk = await import('./aws-sdk.js');
        const webIdentityTokenFile = env.optional('AWS_WEB_IDENTITY_TOKEN_FILE');
        // Never the SDK's default chain, which ends at the node's own role.
        const credentials = webIdentityTokenFile
          ? await sdk.fromTokenFile({ webIdentityTokenFile, ...roleOf(env), clientConfig: config })()
          : await askPodIdentityAgent(env, send);
        return await authorize(sdk, new sdk.ECRClient({ ...config, credentials }));
      } catch (error) {
        throw error instanceof ImageError ? error : handler.explain(error as NodeJS.ErrnoException);
      }
    },
  };
};

const roleOf = (env: Settings) => ({ roleArn: injected(env, 'AWS_ROLE_ARN'), roleSessionName: 'sluice' });

async function authorize(sdk: Sdk, client: AwsSdk.ECRClient): Promise<Grant> {
  const { authorizationData } = await client.send(new sdk.GetAuthorizationTokenCommand({}));
  const { authorizationToken = '', expiresAt } = authorizationData?.[0] ?? {};
  const [username, password] = cut(Buffer.from(authorizationToken, 'base64').toString(), ':');
  if (!password || !expiresAt) throw new RefusedError('ECR sent no token');
  return { username, password, expiresAt: expiresAt.getTime() };
}

/** The SDK has a client for the agent, but that one reports a status or a network error only as text. */
async function askPodIdentityAgent(env: Settings, send: Send) {
  const address = env.optional(AGENT_URL);
  if (!address) throw new RefusedError(`neither AWS_WEB_IDENTITY_TOKEN_FILE nor ${AGENT_URL} is set`);
  const url = parseUrl(address, AGENT_URL);
  if (url.protocol !== 'https:' && !AGENT_HOST.test(url.hostname)) {
    throw new RefusedError(`${AGENT_URL} is neither an HTTPS URL nor on this node`);
  }
  const authorization = await readTokenFile(injected(env, 'AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE'));
  const keys = await askForJson(send, { method: 'GET', url, headers: { authorization } }, AgentKeys);
  return { accessKeyId: keys.AccessKeyId, secretAccessKey: keys.SecretAccessKey, sessionToken: keys.Token };
}

/** The SDK signs requests and parses answers. Our client sends them, with its deadline and the proxy settings. */
class RequestHandler {
  #last?: { host: string; status: number };

  constructor(private readonly send: Send) {}

  async handle({ method, protocol, hostname, port, path, headers, body }: SdkRequest) {
    const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}${path}`);
    const answer = await this.send({ method, url, headers, body });
    this.#last = { host: url.host, status: answer.status };
    return { response: { statusCode: answer.status, headers: {}, body: answer.body } };
  }

  /** Puts an error of the SDK in our own words, because its message may quote an answer. */
  explain(error: NodeJS.ErrnoException): Error {
    if (error.path) return unreadableFile(error.path, error);
    const { host = '', status = 200 } = this.#last ?? {};
    if (TRANSIENT_CODES.includes(error.name)) return new TransientError(`${host} answered ${error.name}`);
    return status === 200 ? new RefusedError(`the AWS SDK failed with ${error.name}`) : statusError(host, status);
  }
}
