// Runs before Redis starts: gives the Secret a URL with a random password if it has none, and writes the ACL to match.
import { Buffer } from 'node:buffer';
import { createHash, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';

const NAME = 'sluice-redis';
const [accountFolder, aclFile] = process.argv.slice(2);

const account = (file) => readFileSync(`${accountFolder}/${file}`, 'utf8').trim();

async function callSecret(method, patch) {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
  const response = await globalThis.fetch(`${server}/api/v1/namespaces/${account('namespace')}/secrets/${NAME}`, {
    method,
    headers: { authorization: `Bearer ${account('token')}`, 'content-type': 'application/merge-patch+json' },
    body: JSON.stringify(patch),
    signal: globalThis.AbortSignal.timeout(10_000),
  });
  if (!response.ok) throw new Error(`the API server answered ${response.status} to ${method}`);
  return response.json();
}

async function storedUrl() {
  let secret = await callSecret('GET');
  if (!secret.data?.url) {
    // Conditional, so that a URL which someone sets meanwhile is never replaced. The kubelet retries after a conflict.
    const metadata = { resourceVersion: secret.metadata.resourceVersion };
    const url = `redis://:${randomBytes(32).toString('hex')}@${NAME}:6379`;
    secret = await callSecret('PATCH', { metadata, stringData: { url } });
  }
  return Buffer.from(secret.data.url, 'base64').toString();
}

try {
  const password = decodeURIComponent(URL.parse(await storedUrl())?.password ?? '');
  if (!password) throw new Error('`url` must have the form redis://:PASSWORD@HOST; remove it to get a new one');
  const hash = createHash('sha256').update(password).digest('hex');
  writeFileSync(aclFile, `user default on #${hash} ~sluice:* +@all -@dangerous +info\n`);
} catch (error) {
  console.error(`Secret ${NAME}: ${error.cause?.message ?? error.message}`);
  process.exitCode = 1;
}
