import { expect, test } from 'vitest';
import { container } from './arch.fixtures.js';
import { cpuMillisOf } from './cpu.js';

const app = (cpu?: string | number) => container('app', cpu);
const sidecar = (cpu: string | number) => container('sidecar', cpu, { restartPolicy: 'Always' });

test.each<[string, object, number]>([
  ['containers add up, as text or as numbers', { containers: [app('100m'), app(0.5), app(1), app()] }, 1600],
  ['a limit stands in for a request', { containers: [{ resources: { limits: { cpu: 2 } } }] }, 2000],
  ['but not for one of zero', { containers: [{ resources: { requests: { cpu: 0 }, limits: { cpu: 2 } } }] }, 0],
  ['a sidecar runs beside them', { containers: [app(1)], initContainers: [sidecar(2)] }, 3000],
  ['a small init container is hidden', { containers: [app(2)], initContainers: [app(1), app(1.5)] }, 2000],
  ['a large one counts with the sidecars before it', { initContainers: [sidecar(1), app(5), sidecar(2)] }, 6000],
  ["the pod's own request replaces them", { containers: [app(1)], resources: { requests: { cpu: 3 } } }, 3000],
  [
    "the pod's limit yields to a container's request",
    { containers: [app(1)], resources: { limits: { cpu: 3 } } },
    1000,
  ],
  ['and otherwise stands in', { resources: { limits: { cpu: 3 } } }, 3000],
  ['overhead comes on top', { resources: { requests: { cpu: 1 } }, overhead: { cpu: '250m' } }, 1250],
])('%s', (_name, spec, millis) => {
  expect(cpuMillisOf({ containers: [app()], ...spec })).toBe(millis);
});
