// Bundler plugins that keep what Sluice seldom or never runs off the start path.
import path from 'node:path';

/** We use only KubeConfig. Declaring the client's modules free of side effects drops its generated API. */
const slimKubernetesClient = {
  name: 'slim-kubernetes-client',
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ importer, path: file, resolveDir }) =>
      /@kubernetes[\\/]client-node/.test(importer) ? { path: path.join(resolveDir, file), sideEffects: false } : null,
    );
  },
};

/** In dist/seldom.cjs, which is read when one of these exports first is. */
const SELDOM = {
  // For a content type that express is left to guess.
  'mime-types': ['contentType', 'lookup'],
  // For prom-client's exemplars.
  '@opentelemetry/api': ['context', 'trace'],
  // For a kubeconfig with a SOCKS proxy or an auth provider.
  'socks-proxy-agent': ['SocksProxyAgent'],
  'openid-client': ['discovery', 'refreshTokenGrant'],
  'jsonpath-plus': ['JSONPath'],
  // For `sluice manifests`.
  yaml: ['Document', 'isDocument', 'isMap', 'isScalar', 'isSeq', 'parseAllDocuments', 'parseDocument', 'visit'],
};

/** Left out, as they would be almost half of the bundle. */
const NEVER = {
  // We send no request by fetch.
  'node-fetch': ['Headers'],
  // We log from the main thread.
  'thread-stream': [],
  // We serve no file, read no query, and take bodies as raw bytes.
  send: [],
  qs: ['parse'],
  'json-bigint': [],
  'iconv-lite': ['decode', 'encodingExists', 'getDecoder'],
};

const deferDependencies = {
  name: 'defer-dependencies',
  setup(bundler) {
    const exportsOf = { ...SELDOM, ...NEVER };
    const filter = new RegExp(`^(${Object.keys(exportsOf).join('|')})$`);
    bundler.onResolve({ filter, namespace: 'file' }, ({ path: name }) => ({ path: name, namespace: 'deferred' }));
    bundler.onResolve({ filter: /seldom/, namespace: 'deferred' }, () => ({ external: true }));
    bundler.onLoad({ filter, namespace: 'deferred' }, ({ path: name }) => {
      const read = (key) =>
        name in SELDOM
          ? `return require('./seldom.cjs')['${name}']().${key}`
          : `throw new Error('${name} is not in the bundle')`;
      const getters = exportsOf[name].map((key) => `get ${key}() { ${read(key)} }`);
      return { contents: `module.exports = { ${getters.join()} }` };
    });
  },
};

/** Modules that are imported late, each with the name of a bundle of its own: ECR's login, and making a certificate. */
export const LATE = { aws: 'shared/registry/cloud/aws-sdk.ts', certificates: 'shared/webhook/issue.ts' };

const splitLateModules = {
  name: 'split-late-modules',
  setup(bundler) {
    for (const [bundle, source] of Object.entries(LATE)) {
      const filter = new RegExp(`/${path.basename(source, '.ts')}\\.js$`);
      bundler.onResolve({ filter }, () => ({ path: `./${bundle}.cjs`, external: true }));
    }
  },
};

export const coldStartPlugins = [slimKubernetesClient, deferDependencies, splitLateModules];

/** The source of dist/seldom.cjs. */
export const seldomEntry = Object.keys(SELDOM)
  .map((name) => `exports['${name}'] = () => require('${name}');`)
  .join('\n');
