// The tables of the install docs, against what they describe.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createMetrics } from '../../shared/runtime/metrics.js';
import { eventing } from '../sandbox/sandbox.js';
import { PROJECT } from '../sandbox/workspace.js';
import { kustomizations } from './rendered.js';

const read = (...parts: string[]) => readFileSync(path.resolve(PROJECT, ...parts), 'utf8');
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, name]) => name);

test('every setting that the functions and the runtime read is in settings.md', () => {
  const source = ['functions', 'shared']
    .flatMap((top) =>
      readdirSync(path.join(PROJECT, top), { recursive: true, encoding: 'utf8' }).map((file) => `${top}/${file}`),
    )
    .filter((file) => /(?<!\.test|\.fixtures)\.ts$/.test(file))
    .map((file) => read(file));
  const names = found(source.join(), /\bsettings\s*\.\w+\('([A-Z_]+)'/g);
  expect(names).toContain('REDIS_URL');
  expect(found(read('docs/settings.md'), /`([A-Z_]+)`/g)).toEqual(expect.arrayContaining(names));
});

test.for(kustomizations('components'))('install-options.md counts the adapters of %s', (name) => {
  const file = eventing('components', name, 'sources.yaml');
  const sources = existsSync(file) ? found(read(file), /^kind: (ApiServerSource)$/gm).length : 0;
  expect(read('docs/install-options.md')).toMatch(new RegExp(`^\\| \`${name}\` .*\\| ${sources} +\\|$`, 'm'));
});

test('monitoring.md lists exactly the alerts and metrics that there are', () => {
  const { registry } = createMetrics({ queueDepth: () => 0, redisUp: () => true });
  const metrics = registry.getMetricsAsArray().map(({ name }) => name);
  const alerts = found(read(eventing('alerts/rules.yaml')), /alert: (\w+)/g);
  expect(found(read('docs/monitoring.md'), /^\| `(sluice\w+)`/gim).sort()).toEqual([...alerts, ...metrics].sort());
});
