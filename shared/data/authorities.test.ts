import 'reflect-metadata';
import { BasicConstraintsExtension, SubjectAlternativeNameExtension, X509CertificateGenerator } from '@peculiar/x509';
import { KeyObject } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import tls from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

async function certify(name: string, issuer?) {
  const { publicKey, privateKey } = await crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const certificate = await X509CertificateGenerator.create({
    subject: `CN=${name}`,
    issuer: `CN=${issuer?.name ?? name}`,
    publicKey,
    signingKey: issuer?.privateKey ?? privateKey,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new BasicConstraintsExtension(name !== 'server'),
      new SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }]),
    ],
  });
  return { name, privateKey, pem: `${certificate.toString('pem')}\n` };
}

const root = await certify('root');
const issuing = await certify('issuing', root);
const server = await certify('server', issuing);
const stranger = await certify('stranger');

/** Connects to a server with the whole chain, as a new process with these variables would. */
async function connectWith(variable: string, pem: string, more: string[] = []): Promise<string> {
  const folder = mkdtempSync(path.join(tmpdir(), 'sluice-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(path.join(folder, 'unreadable'));
  const file = path.join(folder, 'company.pem');
  writeFileSync(file, `\ufeff# A comment\n${pem}`.replaceAll('\n', '\r\n'));
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv(variable, variable === 'SSL_CERT_DIR' ? `/absent${path.delimiter}${folder}` : file).resetModules();
  const { secureContextFor, trustedAuthorities } = await import('./authorities.js');

  const key = KeyObject.from(server.privateKey).export({ type: 'pkcs8', format: 'pem' });
  const listener = tls.createServer({ key, cert: server.pem + issuing.pem }, (socket) => socket.end());
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const secureContext = secureContextFor({ ca: trustedAuthorities(more) });
  const socket = tls.connect({ host: '127.0.0.1', port: listener.address().port, secureContext });
  onTestFinished(() => void (socket.destroy(), listener.close()));
  return once(socket, 'secureConnect').then(
    () => 'trusted',
    ({ code }) => code,
  );
}

test.each([
  ['NODE_EXTRA_CA_CERTS', root],
  ['NODE_EXTRA_CA_CERTS', issuing],
  ['SSL_CERT_FILE', issuing],
  ['SSL_CERT_DIR', server],
])('%s may hold any certificate of the chain', async (variable, { pem }) => {
  expect(await connectWith(variable, pem)).toBe('trusted');
});

test("the environment's authorities and a host's own add up, and no other counts", async () => {
  expect(await connectWith('SSL_CERT_FILE', root.pem, [stranger.pem])).toBe('trusted');
  expect(await connectWith('SSL_CERT_FILE', stranger.pem, [issuing.pem])).toBe('trusted');
  expect(await connectWith('SSL_CERT_FILE', stranger.pem)).toBe('UNABLE_TO_GET_ISSUER_CERT_LOCALLY');
});
