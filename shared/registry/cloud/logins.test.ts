// Every cloud here is a stand-in: a function in place of the client, so that no address is dialled.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Settings } from '../../sdk/settings.js';
import { TransientError, RefusedError } from '../failure.js';
import { inspecting } from '../inspector.fixtures.js';
import { parseReference } from '../reference.js';
import { TestRegistry } from '../registry.fixtures.js';
import { base64 } from '../logins.fixtures.js';
import type { IdentityRequest } from './identity-client.js';
import { cloudLogins } from './logins.js';

const HOUR_MS = 3_600_000;
const ECR = '123456789012.dkr.ecr.eu-west-1.amazonaws.com';

type Answer = object | string | number;

function cloud(env: Record<string, string>, answer: (request: IdentityRequest) => Answer = () => 500) {
  const requests: IdentityRequest[] = [];
  const source = cloudLogins(new Settings({ POD_NAMESPACE: 'own', ...env }), async (request) => {
    requests.push(request);
    const given = answer(request);
    if (typeof given === 'number') return { status: given, body: Buffer.from('a secret in a body') };
    const { status = 200, body = given } = given as { status?: number; body?: Answer };
    return { status, body: Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)) };
  });
  const loginsFor = (image: string) => source(parseReference(image));
  return { source, requests, loginsFor, obtain: (image: string) => loginsFor(image)[0].obtain() };
}

function tokenFile(text: string): string {
  const folder = mkdtempSync(path.join(tmpdir(), 'sluice-token-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(path.join(folder, 'token'), text);
  return path.join(folder, 'token');
}

async function expectFailure(failure: Promise<unknown>, type: typeof RefusedError, message: string) {
  const error = await failure.catch((error) => error);
  expect([error.constructor, error.message]).toEqual([type, message]);
}

const formOf = ({ body }: IdentityRequest) => Object.fromEntries(new URLSearchParams(String(body)));

describe('REGISTRY_CLOUD_LOGINS', () => {
  test.each(['a.io', 'a.io=', '=gcp', 'a.io=aws', 'a.io=constructor', '*.a.io=acr', 'a.io/*=acr', 'https://a.io=gcp'])(
    'refuses %s',
    (value) =>
      expect(() => cloud({ REGISTRY_CLOUD_LOGINS: `b.io=gcp,${value}` })).toThrow(/^REGISTRY_CLOUD_LOGINS must be .*$/),
  );

  test.each([
    ['a.io/team/app', 'gcp'],
    ['A.IO/team/azure/app', 'acr'],
    ['b.io:5000/app', 'ecr'],
    ['a.io/teammate/app', undefined],
    ['a.io:5000/team/app', undefined],
    ['x.a.io/team/app', undefined],
    ['a.io.example.com/team/app', undefined],
    ['b.io/app', undefined],
    [`${ECR}/app`, undefined],
  ])('gives %s the login %s', (image, provider) => {
    const { loginsFor, requests } = cloud({
      REGISTRY_CLOUD_LOGINS: 'a.io/team=gcp, A.io/team/azure = acr,b.io:5000=ECR',
    });
    expect(loginsFor(image).map(({ id }) => id.split(' ')[0])).toEqual(provider ? [provider] : []);
    expect(requests).toEqual([]);
  });
});

test.each([
  ['is what the pod is told', { login: 'some:one' }, 403, 'final: the gcp login failed: metadata.test answered 403'],
  [
    'is tried again if it may pass',
    { login: 'some:one' },
    503,
    'retry: the gcp login failed: metadata.test answered 503',
  ],
  ['does not keep a public image unread', {}, 403, 'amd64,arm64'],
])("a cloud's failure %s", async (_name, options, status, outcome) => {
  const registry = await TestRegistry.start({ auth: 'bearer', ...options });
  const { source } = cloud(
    { REGISTRY_CLOUD_LOGINS: `${registry.host}=gcp`, GCE_METADATA_HOST: 'metadata.test' },
    () => status,
  );
  expect(await inspecting()(registry.image, { moreLogins: source })).toBe(outcome);
});

describe('a token', () => {
  const google = (registry: TestRegistry, answer: () => Answer) => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const env = { REGISTRY_CLOUD_LOGINS: `${registry.host}=gcp`, GCE_METADATA_HOST: 'metadata.test' };
    const { source, requests } = cloud(env, answer);
    const inspect = inspecting();
    return { requests, inspect: () => inspect(registry.image, { fresh: true, moreLogins: source }) };
  };

  test.each([401, 403])('that gets a %s is replaced for the same pod, and at most twice a minute', async (status) => {
    const registry = await TestRegistry.start();
    let [minted, wanted] = [0, 1];
    registry.intercept = ({ headers: { authorization } }, response) =>
      authorization !== `Basic ${base64(`oauth2accesstoken:${wanted}`)}` &&
      response.writeHead(authorization ? status : 401, { 'www-authenticate': 'Basic' }).end();
    const { inspect } = google(registry, () => ({ access_token: `${++minted}`, expires_in: 3600 }));
    expect([await inspect(), minted]).toEqual(['amd64,arm64', 1]);
    wanted = 2;
    expect([await inspect(), minted]).toEqual(['amd64,arm64', 2]);
    wanted = 3;
    expect([await inspect(), minted]).toEqual([expect.stringMatching(/^final/), 2]);
    vi.advanceTimersByTime(30_000);
    expect([await inspect(), minted]).toEqual(['amd64,arm64', 3]);
  });

  test('is waited for while a metadata server takes 10 s to start', async () => {
    const registry = await TestRegistry.start({ auth: 'basic', login: 'oauth2accesstoken:late' });
    const { inspect } = google(registry, () => (Date.now() < readyAt ? 503 : { access_token: 'late', expires_in: 60 }));
    const readyAt = Date.now() + 10_000;
    let outcome;
    while ((outcome = await inspect()).startsWith('retry')) vi.advanceTimersByTime(100);
    expect(outcome).toBe('amd64,arm64');
  });
});

describe('Google', () => {
  const env = { REGISTRY_CLOUD_LOGINS: 'a.io=gcp,b.io=gcp' };

  test("asks the metadata server once for all hosts, and again at half the token's life", async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    let minted = 0;
    const { obtain, requests } = cloud(env, () => ({ access_token: `token-${++minted}`, expires_in: 3600 }));
    const first = { username: 'oauth2accesstoken', password: 'token-1' };
    expect(await Promise.all([obtain('a.io/app'), obtain('b.io/app')])).toEqual([first, first]);
    expect([requests[0].url.href, requests[0].headers]).toEqual([
      'http://169.254.169.254/computeMetadata/v1/instance/service-accounts/default/token',
      { 'metadata-flavor': 'Google' },
    ]);
    vi.advanceTimersByTime(HOUR_MS / 2 - 1);
    expect(await obtain('a.io/app')).toEqual(first);
    vi.advanceTimersByTime(1);
    expect(await obtain('a.io/app')).toMatchObject({ password: 'token-2' });
  });

  test.each<[Answer, typeof TransientError, string]>([
    [503, TransientError, 'answered 503'],
    [429, TransientError, 'answered 429'],
    [403, RefusedError, 'answered 403'],
    [302, RefusedError, 'answered 302'],
    ['a secret in a body', RefusedError, 'sent no token'],
    [{ access_token: 'secret' }, RefusedError, 'sent no token'],
  ])('the answer %j is an error that quotes no body, and is not remembered', async (answer, type, words) => {
    const answers = [answer, { access_token: 'token', expires_in: 60 }];
    const { obtain } = cloud({ ...env, GCE_METADATA_HOST: 'metadata.test:80' }, () => answers.shift() ?? 500);
    await expectFailure(obtain('a.io/app'), type, `the gcp login failed: metadata.test ${words}`);
    expect(await obtain('a.io/app')).toMatchObject({ password: 'token' });
  });
});

describe('Azure', () => {
  const envWith = (file: string) => ({
    REGISTRY_CLOUD_LOGINS: 'a.io/team=acr',
    AZURE_CLIENT_ID: 'client',
    AZURE_TENANT_ID: 'tenant',
    AZURE_AUTHORITY_HOST: 'https://entra.test/',
    AZURE_FEDERATED_TOKEN_FILE: file,
  });

  test('exchanges the token that is in the file at the time', async () => {
    const file = tokenFile('first\n');
    const expired = `head.${Buffer.from('{"exp":1}').toString('base64url')}.signature`;
    const { obtain, requests } = cloud(envWith(file), ({ url }) =>
      url.host === 'a.io' ? { refresh_token: expired } : { access_token: 'entra' },
    );
    expect(await obtain('a.io/team/app')).toEqual({
      username: '00000000-0000-0000-0000-000000000000',
      password: expired,
    });
    expect(requests.map(({ url }) => url.href)).toEqual([
      'https://entra.test/tenant/oauth2/v2.0/token',
      'https://a.io/oauth2/exchange',
    ]);
    expect(requests.map(formOf)).toMatchObject([
      { client_id: 'client', client_assertion: 'first', scope: 'https://containerregistry.azure.net/.default' },
      { grant_type: 'access_token', service: 'a.io', tenant: 'tenant', access_token: 'entra' },
    ]);
    writeFileSync(file, 'second');
    await obtain('a.io/team/app');
    expect(formOf(requests[2]).client_assertion).toBe('second');
  });

  test.each([
    [{ AZURE_CLIENT_ID: '' }, 'AZURE_CLIENT_ID is not set'],
    [{ AZURE_AUTHORITY_HOST: 'http://entra.test' }, 'AZURE_AUTHORITY_HOST is not an HTTPS URL'],
    [{ AZURE_FEDERATED_TOKEN_FILE: '/absent/token' }, '/absent/token cannot be read: ENOENT'],
  ])('with %j, nothing is sent', async (change, words) => {
    const { obtain, requests } = cloud({ ...envWith(tokenFile('token')), ...change });
    await expect(obtain('a.io/team/app')).rejects.toStrictEqual(new RefusedError(`the acr login failed: ${words}`));
    expect(requests).toEqual([]);
  });
});

describe('Amazon', { timeout: 60_000 }, () => {
  const keys = { AccessKeyId: 'KEY', SecretAccessKey: 'secret', Expiration: new Date(Date.now() + HOUR_MS).toJSON() };
  const element = (name: string, inner: string) => `<${name}>${inner}</${name}>`;
  const fields = Object.entries({ ...keys, SessionToken: 'session' }).map(([name, value]) => element(name, value));
  const assumed = ['Credentials', 'AssumeRoleWithWebIdentityResult', 'AssumeRoleWithWebIdentityResponse'].reduce(
    (inner, name) => element(name, inner),
    fields.join(''),
  );
  const stsError = (code: string) => ({
    status: 400,
    body: element('ErrorResponse', element('Error', element('Code', code) + element('Message', 'not Throttling'))),
  });
  const authorized = {
    authorizationData: [{ authorizationToken: base64('AWS:pass:word'), expiresAt: Date.now() / 1000 + 3600 }],
  };
  const aws = ({ url }: IdentityRequest) => (url.host.startsWith('sts') ? assumed : authorized);
  const byRole = (host = ECR) => ({
    REGISTRY_CLOUD_LOGINS: `${host}=ecr`,
    AWS_REGION: 'us-east-2',
    AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/reader',
    AWS_WEB_IDENTITY_TOKEN_FILE: tokenFile('identity'),
  });
  const byAgent = (url = 'http://127.0.0.1:1/v1/credentials') => ({
    REGISTRY_CLOUD_LOGINS: `${ECR}=ecr`,
    AWS_CONTAINER_CREDENTIALS_FULL_URI: url,
    AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: tokenFile('identity'),
  });

  test.each([
    [ECR, 'eu-west-1', 'amazonaws.com'],
    ['123456789012.dkr.ecr.cn-north-1.amazonaws.com.cn', 'cn-north-1', 'amazonaws.com.cn'],
    ['123456789012.dkr-ecr.ap-south-1.on.aws', 'ap-south-1', 'amazonaws.com'],
    ['images.example.com', 'us-east-2', 'amazonaws.com'],
  ])('a role signs for %s in %s', async (host, region, domain) => {
    const { obtain, requests } = cloud(byRole(host), aws);
    expect(await obtain(`${host}/app`)).toEqual({ username: 'AWS', password: 'pass:word' });
    expect(requests.map(({ url }) => url.origin)).toEqual([
      `https://sts.${region}.${domain}`,
      `https://api.ecr.${region}.${domain}`,
    ]);
    expect(formOf(requests[0])).toMatchObject({ Action: 'AssumeRoleWithWebIdentity', WebIdentityToken: 'identity' });
    expect(requests[1].headers.authorization).toMatch(new RegExp(`Credential=KEY/\\d+/${region}/ecr/`));
  });

  test('Pod Identity signs with what its agent gives', async () => {
    const { obtain, requests } = cloud(byAgent(), ({ method, headers }) =>
      method === 'GET' ? { ...keys, Token: headers.authorization } : authorized,
    );
    expect(await obtain(`${ECR}/app`)).toMatchObject({ username: 'AWS' });
    expect(requests).toMatchObject([{}, { headers: { 'x-amz-security-token': 'identity' } }]);
  });

  test.each<[Answer, typeof TransientError, string]>([
    [500, TransientError, 'answered 500'],
    [stsError('Throttling'), TransientError, 'answered Throttling'],
    [stsError('IDPCommunicationError'), TransientError, 'answered IDPCommunicationErrorException'],
    [stsError('AccessDenied'), RefusedError, 'answered 400'],
    [400, RefusedError, 'answered 400'],
  ])('the answer %j is not tried again by the SDK', async (answer, type, words) => {
    const { obtain, requests } = cloud(byRole(), () => answer);
    await expectFailure(obtain(`${ECR}/app`), type, `the ecr login failed: sts.eu-west-1.amazonaws.com ${words}`);
    expect(requests).toHaveLength(1);
  });

  test('ECR may throttle', async () => {
    const throttled = { status: 400, __type: 'ThrottlingException' };
    const { obtain } = cloud(byRole(), ({ url }) => (url.host.startsWith('sts') ? assumed : throttled));
    const words = 'the ecr login failed: api.ecr.eu-west-1.amazonaws.com answered ThrottlingException';
    await expectFailure(obtain(`${ECR}/app`), TransientError, words);
  });

  test.each<[Answer, typeof TransientError, string]>([
    [503, TransientError, 'answered 503'],
    [403, RefusedError, 'answered 403'],
    ['a secret in a body', RefusedError, 'sent no token'],
  ])('an agent that answers %j', async (answer, type, words) => {
    const failure = cloud(byAgent(), () => answer).obtain(`${ECR}/app`);
    await expectFailure(failure, type, `the ecr login failed: 127.0.0.1:1 ${words}`);
  });

  test("the pod's token does not leave the node over plain HTTP", async () => {
    const { obtain, requests } = cloud(byAgent('http://agent.test/v1/credentials'));
    await expect(obtain(`${ECR}/app`)).rejects.toThrow('is neither an HTTPS URL nor on this node');
    expect(requests).toEqual([]);
  });

  test.each([
    [{ AWS_WEB_IDENTITY_TOKEN_FILE: '' }, 'neither AWS_WEB_IDENTITY_TOKEN_FILE nor'],
    [{ AWS_WEB_IDENTITY_TOKEN_FILE: '/absent/token' }, '/absent/token cannot be read: ENOENT'],
    [{ AWS_REGION: '' }, 'AWS_REGION is not set'],
  ])('with %j, nothing is sent', async (change, words) => {
    const { obtain, requests } = cloud({ ...byRole('a.io'), ...change });
    await expect(obtain('a.io/app')).rejects.toThrow(words);
    expect(requests).toEqual([]);
  });
});
