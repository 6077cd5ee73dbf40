import { expect, test } from 'vitest';
import { startupFaults } from './kubelet-values.js';

const staticMemory = (...amounts: string[]) => ({
  memoryManagerPolicy: 'Static',
  kubeReserved: { memory: '500Mi' },
  systemReserved: { memory: '1Gi' },
  evictionHard: { 'memory.available': '100Mi' },
  reservedMemory: amounts.map((memory, numaNode) => ({ numaNode, limits: { memory } })),
});

test.each<[object, string]>([
  [{ maxPods: -5 }, 'maxPods must be 0 or more'],
  [{ MAXPODS: -5 }, 'MAXPODS must be 0 or more'],
  [{ readOnlyPort: 70000 }, 'readOnlyPort must be'],
  [{ systemReserved: { cpu: 'two' } }, 'systemReserved.cpu must be a quantity'],
  [{ kubeReserved: { memory: '-1Gi' } }, 'kubeReserved.memory must be a quantity'],
  [{ kubeReserved: { ram: '1Gi' } }, 'kubeReserved.ram must be named'],
  [{ evictionHard: { 'memory.free': '1Gi' } }, 'evictionHard.memory.free must be named'],
  [{ evictionHard: { 'nodefs.available': '110%' } }, 'must be a percentage'],
  [{ evictionSoft: { 'memory.available': '1Gi' } }, 'must have an evictionSoftGracePeriod'],
  [{ topologyManagerScope: 'Pod' }, 'must be one of container, pod'],
  [{ enforceNodeAllocatable: ['pod'] }, 'enforceNodeAllocatable[0] must be one of'],
  [{ allowedUnsafeSysctls: ['net.core.*', 'vm.max_map_count'] }, 'allowedUnsafeSysctls[1] must be a namespaced'],
  [{ containerLogMaxSize: '50MB' }, 'containerLogMaxSize must be a quantity'],
  [{ containerLogMaxFiles: 1 }, 'must be 2 or more'],
  [{ cpuManagerPolicyOptions: { 'full-pcpus-only': 'yes' } }, 'must be "true" or "false"'],
  [{ cpuManagerPolicyOptions: { 'full-cpus-only': 'true' } }, 'full-cpus-only must be named'],
  [{ imageGCHighThresholdPercent: 70 }, 'imageGCLowThresholdPercent (80) must be below'],
  [{ shutdownGracePeriod: '30s', shutdownGracePeriodCriticalPods: '1m' }, 'must not be above'],
  [{ serializeImagePulls: true, maxParallelImagePulls: 2 }, 'must be 1 with'],
  [staticMemory('1Gi'), 'reservedMemory must come to 1624Mi'],
])('%j stops the kubelet', (settings, fault) => {
  expect(startupFaults({ ...settings }, true)).toEqual([expect.stringContaining(fault)]);
});

test.each<[object]>([
  [{ maxPods: 0, containerLogMaxFiles: 0, hairpinMode: '', podPidsLimit: -1, aFieldOfALaterKubelet: -1 }],
  [{ systemReserved: { cpu: '0.5', memory: '1e9', pid: '1000' }, evictionHard: { 'nodefs.available': '0%' } }],
  [{ evictionSoft: { 'memory.available': '1Gi' }, evictionSoftGracePeriod: { 'memory.available': '1m30s' } }],
  [{ allowedUnsafeSysctls: ['kernel.msg*', 'kernel/shmmax', 'fs.mqueue.*', 'net.*'] }],
  [{ shutdownGracePeriod: '90000ms', shutdownGracePeriodCriticalPods: '1m' }],
  [{ cpuManagerPolicyOptions: { 'an-option-of-a-later-kubelet': '3' } }],
  [staticMemory('1Gi', '600Mi')],
  [{ ...staticMemory('1Gi'), evictionHard: { 'memory.available': '5%' } }],
])('%j passes after 4.22', (settings) => {
  expect(startupFaults({ ...settings }, false)).toEqual([]);
});
