// Pushes one image for amd64 and arm64. The bundles are plain JavaScript, so crane can append them to each base.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { pack } from 'tar-stream';

const DEFAULT_BASE = 'node:24-alpine';
const ARCHITECTURES = ['amd64', 'arm64'];
const BUILT = readdirSync(new URL('../../dist', import.meta.url)).filter((file) => !file.endsWith('.d.cts'));
const FILES = ['LICENSE', ...BUILT.sort().map((file) => `dist/${file}`)];
/** Numeric, because under `runAsNonRoot` the kubelet refuses a user that is given by name. */
const USER = '65532:65532';

const USAGE = `Usage: npm run image -- REGISTRY/NAME:TAG [--base IMAGE]

Pushes the image with crane, and prints its reference by digest.
The base must have \`node\` on its PATH for ${ARCHITECTURES.join(' and ')}. The default is ${DEFAULT_BASE}.`;

function exit(code, message) {
  console.error(message);
  process.exit(code);
}

function readArguments() {
  try {
    const options = { base: { type: 'string', default: DEFAULT_BASE }, help: { type: 'boolean', short: 'h' } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (values.help) exit(0, USAGE);
    const [reference] = positionals;
    if (positionals.length !== 1) throw new Error('Name one image to push.');
    // crane would take a bare name for one on its default registry.
    if (!/^[^/@\s]+\/[^@\s]+$/.test(reference)) throw new Error(`"${reference}" is not REGISTRY/NAME:TAG.`);
    return { reference, base: values.base };
  } catch (error) {
    exit(2, `${error.message}\n\n${USAGE}`);
  }
}

function crane(...args) {
  const { error, status, stdout } = spawnSync('crane', args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  if (error) exit(1, `crane cannot be run (${error.code}). Put it on the PATH: conda-forge has it as \`crane\`.`);
  if (status !== 0) exit(1, `\`crane ${args[0]} ${args[1]}\` failed, and the tag was not changed.`);
  return stdout.trim();
}

/** Given a base for one platform, crane ignores the platform that it is asked for. */
function checkBase(base, architecture) {
  const config = JSON.parse(crane('config', base, `--platform=linux/${architecture}`));
  if (config.os !== 'linux' || config.architecture !== architecture) exit(1, `${base} has no linux/${architecture}.`);
}

async function writeLayer() {
  const folder = mkdtempSync(path.join(tmpdir(), 'sluice-image-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  // A fixed owner, mode and time: the builder's own would give the same files a new digest at each build.
  const fixed = { uid: 0, gid: 0, mtime: new Date(0) };
  const archive = pack();
  for (const name of ['app/', 'app/dist/']) archive.entry({ ...fixed, name, type: 'directory', mode: 0o755 });
  for (const file of FILES) {
    const content = readFileSync(new URL(`../../${file}`, import.meta.url));
    archive.entry({ ...fixed, name: `app/${file}`, mode: 0o644 }, content);
  }
  archive.finalize();
  const layer = path.join(folder, 'layer.tar');
  writeFileSync(layer, await buffer(archive));
  return layer;
}

const { reference, base } = readArguments();
for (const architecture of ARCHITECTURES) checkBase(base, architecture);

const changes = [
  `--repo=${reference.replace(/:[^:/]*$/, '')}`,
  `--append=${await writeLayer()}`,
  `--user=${USER}`,
  '--workdir=/app',
  '--entrypoint=node',
  '--cmd=/app/dist/server.cjs',
  '--env=LISTEN_ADDRESS=0.0.0.0:8080',
];
const images = ARCHITECTURES.map((architecture) =>
  crane('mutate', base, `--platform=linux/${architecture}`, ...changes),
);
console.log(crane('index', 'append', `--tag=${reference}`, ...images.map((image) => `--manifest=${image}`)));
