// Amazon ECR: the pod's identity, by IRSA or Pod Identity, signs a request for the registry's password.
import { once } from 'node:events';
import type { Settings } from '../../sdk/settings.js';
import { ImageError, TransientError, RefusedError } from '../failure.js';
import { cut } from '../reference.js';
import type * as AwsSdk from './aws-sdk.js';
import { REQUEST_MS, statusError, type Send } from './identity-client.js';
import { injected, unreadableFile, type Grant, type Provider } from './provider.js';

type Sdk = typeof AwsSdk;

/** As in `123456789012.dkr.ecr.eu-west-1.amazonaws.com`, and its FIPS, China and dual-stack forms. */
const REGION_IN_HOST = /^\d{12}\.dkr[.-]ecr(?:-fips)?\.([a-z0-9-]+)\./;
/** AWS answers 400 to these, though they pass. */
const PASSING_CODE = /\b(Throttling|ThrottlingException|IDPCommunicationError)\b/;
const AGENT = 'the Pod Identity agent';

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
      try {
        return await authorize(await import('./aws-sdk.js'), region, env, send);
      } catch (error) {
        throw error instanceof ImageError ? error : sdkError(error as NodeJS.ErrnoException);
      }
    },
  };
};

async function authorize(sdk: Sdk, region: string, env: Settings, send: Send): Promise<Grant> {
  const clientConfig = configFor(region, send);
  const credentials = await credentialsOf(sdk, env, clientConfig);
  const client = new sdk.ECRClient({ ...clientConfig, credentials });
  const { authorizationData } = await client.send(new sdk.GetAuthorizationTokenCommand({}));
  const { authorizationToken = '', expiresAt } = authorizationData?.[0] ?? {};
  const [username, password] = cut(Buffer.from(authorizationToken, 'base64').toString(), ':');
  if (!password || !expiresAt) throw new RefusedError('ECR sent no token');
  return { username, password, expiresAt: expiresAt.getTime() };
}

/** The SDK signs and parses. Our client sends, for its deadline and the proxy settings, and we pace the retries. */
function configFor(region: string, send: Send) {
  const handle = async ({ method, protocol, hostname, port, path, headers, body }: SdkRequest) => {
    const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}${path}`);
    const answer = await send({ method, url, headers, body });
    if (answer.status === 200) return { response: { statusCode: 200, headers: {}, body: answer.body } };
    const passing = PASSING_CODE.exec(answer.body.toString())?.[0];
    throw passing ? new TransientError(`${url.host} answered ${passing}`) : statusError(url.host, answer.status);
  };
  // In the mode `auto`, which the environment could choose, the SDK asks the instance metadata address for its region.
  return { region, maxAttempts: 1, defaultsMode: 'standard' as const, requestHandler: { handle } };
}

/** Never the SDK's default chain, which ends at the node's own role. */
async function credentialsOf(sdk: Sdk, env: Settings, clientConfig: ReturnType<typeof configFor>) {
  const webIdentityTokenFile = env.optional('AWS_WEB_IDENTITY_TOKEN_FILE');
  if (webIdentityTokenFile) {
    const roleArn = injected(env, 'AWS_ROLE_ARN');
    return sdk.fromTokenFile({ webIdentityTokenFile, roleArn, roleSessionName: 'sluice', clientConfig })();
  }
  const agent = env.optional('AWS_CONTAINER_CREDENTIALS_FULL_URI');
  if (!agent)
    throw new RefusedError('neither AWS_WEB_IDENTITY_TOKEN_FILE nor AWS_CONTAINER_CREDENTIALS_FULL_URI is set');
  const askAgent = sdk.fromHttp({
    awsContainerCredentialsFullUri: agent,
    awsContainerAuthorizationTokenFile: injected(env, 'AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE'),
    maxRetries: 0,
    timeout: REQUEST_MS,
  });
  // The SDK's timeout ends with the headers. A body that stalls would hold this login's one flight for ever.
  const stalled = once(AbortSignal.timeout(REQUEST_MS), 'abort').then(() => {
    throw new TransientError(`${AGENT} timed out`);
  });
  return Promise.race([askAgent(), stalled]);
}

/** In our own words, as the SDK's may quote an answer. Of the requests, only the agent's are not sent by our client. */
function sdkError(error: NodeJS.ErrnoException): Error {
  if (error.path) return unreadableFile(error.path, error);
  const status = /^Server responded with status: (\d+)$/.exec(error.message)?.[1];
  if (status) return statusError(AGENT, Number(status));
  const fault = /\b(E(CONN|HOST|NET)[A-Z]+|EPIPE|ETIMEDOUT|TimeoutError|socket hang up)\b/.exec(error.message)?.[0];
  if (fault) return new TransientError(`${AGENT} cannot be reached: ${fault}`);
  return new RefusedError(`the AWS SDK failed with ${error.name}`);
}
