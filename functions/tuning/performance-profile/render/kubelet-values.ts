// Values that the machine-config operator accepts, and with which the kubelet then does not start. Only those that every
// supported kubelet refuses are listed. The operator takes a zero or an empty string for unset, so those pass.
import { durationMs } from '../../../../shared/data/duration.js';
import { formatBytes, parseBytes, parseMillis } from '../../../../shared/kube/quantity.js';
import { all, between, entries, fields, is, listOf, matching, type Check } from './checks.js';
import type { KubeletSettings } from './kubelet-annotation.js';

const words = (text: string) => text.split(/\s+/);
const oneOf = (choices: string) =>
  is(`one of ${words(choices).join(', ')}`, (value) => value === '' || words(choices).includes(String(value)));

/** A map that may have only these keys. */
const keyedBy = (keys: string, check: Check): Check =>
  entries((key) =>
    words(keys).includes(key) ? check : (_, path) => [`${path} must be named one of ${words(keys).join(', ')}`],
  );

const amountOf = (value: unknown) => parseMillis(String(value)) ?? NaN;
const isPercentage = (value: unknown) => /^\+?[\d.]+%$/.test(String(value)) && parseFloat(String(value)) <= 100;
const amount = is('a quantity such as "500m" or "1Gi", and not negative', (value) => amountOf(value) >= 0);
const threshold = is('a percentage, or a quantity above 0', (value) => isPercentage(value) || amountOf(value) > 0);
const isSwitch = matching(/^(1|t|T|true|True|TRUE|0|f|F|false|False|FALSE)$/);

const SIGNALS = `memory.available allocatableMemory.available pid.available nodefs.available nodefs.inodesFree
  imagefs.available imagefs.inodesFree containerfs.available containerfs.inodesFree`;

const valueFaults = fields({
  ...all(
    is('0 or more', (value) => Number(value) >= 0),
    `containerLogMaxWorkers eventBurst eventRecordQPS kubeAPIBurst kubeAPIQPS maxOpenFiles maxPods
    nodeLeaseDurationSeconds podsPerCore registryBurst registryPullQPS`,
  ),
  ...all(between(0, 65535), 'healthzPort port readOnlyPort'),
  ...all(between(0, 100), 'imageGCHighThresholdPercent imageGCLowThresholdPercent'),
  ...all(between(0, 31), 'iptablesDropBit iptablesMasqueradeBit'),
  ...all(keyedBy('cpu memory ephemeral-storage pid', amount), 'kubeReserved systemReserved'),
  ...all(keyedBy(SIGNALS, threshold), 'evictionHard evictionSoft'),
  allowedUnsafeSysctls: listOf(
    is('a namespaced sysctl', matching(/^(kernel[./](shm|msg|sem|domainname)|fs[./]mqueue|net|user)/)),
  ),
  authorization: fields({ mode: oneOf('AlwaysAllow Webhook') }),
  configMapAndSecretChangeDetectionStrategy: oneOf('Get Cache Watch'),
  containerLogMaxFiles: is('2 or more', (value) => value === 0 || Number(value) >= 2),
  containerLogMaxSize: is('a quantity such as "50Mi"', (value) => value === '' || amountOf(value) >= 0),
  cpuManagerPolicy: oneOf('none static'),
  enforceNodeAllocatable: listOf(
    oneOf('none pods system-reserved system-reserved-compressible kube-reserved kube-reserved-compressible'),
  ),
  evictionSoftGracePeriod: keyedBy(
    SIGNALS,
    is('a duration such as "30s"', matching(/^\+?(0|([\d.]+(ns|us|µs|μs|ms|s|m|h))+)$/)),
  ),
  hairpinMode: oneOf('promiscuous-bridge hairpin-veth none'),
  imagePullCredentialsVerificationPolicy: oneOf(
    'NeverVerify NeverVerifyPreloadedImages NeverVerifyAllowlistedImages AlwaysVerify',
  ),
  logging: fields({ format: oneOf('text json') }),
  maxParallelImagePulls: is('1 or more', (value) => Number(value) >= 1),
  memoryManagerPolicy: oneOf('None Static'),
  memoryThrottlingFactor: is('above 0 and at most 1', (value) => Number(value) > 0 && Number(value) <= 1),
  nodeStatusMaxImages: is('-1 or more', (value) => Number(value) >= -1),
  oomScoreAdj: between(-1000, 1000),
  tlsMinVersion: oneOf('VersionTLS10 VersionTLS11 VersionTLS12 VersionTLS13'),
  topologyManagerPolicy: oneOf('none best-effort restricted single-numa-node'),
  topologyManagerScope: oneOf('container pod'),
});

/** A kubelet after OpenShift 4.22 may know more options than these. */
function optionFaults(upTo422: boolean): Check {
  const options = (known: string, check: Check) => (upTo422 ? keyedBy(known, check) : fields(all(check, known)));
  return fields({
    cpuManagerPolicyOptions: options(
      `full-pcpus-only distribute-cpus-across-numa distribute-cpus-across-cores align-by-socket strict-cpu-reservation
      prefer-align-cpus-by-uncorecache`,
      is('"true" or "false"', isSwitch),
    ),
    topologyManagerPolicyOptions: options('prefer-closest-numa-nodes max-allowable-numa-nodes', () => []),
  });
}

/** The memory that pods cannot have; undefined unless each of its three parts is given in bytes. */
export function withheldBytes({ kubeReserved, systemReserved, evictionHard }: KubeletSettings): bigint | undefined {
  return sumOf([kubeReserved?.memory, systemReserved?.memory, evictionHard?.['memory.available']]);
}

function sumOf(amounts: (string | number | undefined)[]): bigint | undefined {
  const bytes = amounts.map((each) => parseBytes(String(each)));
  return bytes.every((each) => each !== undefined) ? bytes.reduce((sum, each) => sum + each, 0n) : undefined;
}

function* contradictions(settings: KubeletSettings): Iterable<string> {
  const {
    imageGCLowThresholdPercent: low = 80,
    imageGCHighThresholdPercent: high = 85,
    evictionSoftGracePeriod = {},
  } = settings;
  if (Number(low) >= Number(high))
    yield `imageGCLowThresholdPercent (${Number(low)}) must be below imageGCHighThresholdPercent (${Number(high)})`;
  for (const [signal, value] of Object.entries(settings.evictionSoft ?? {})) {
    const isOff = value === '0%' || value === '100%';
    if (!isOff && !Object.hasOwn(evictionSoftGracePeriod, signal))
      yield `evictionSoft.${signal} must have an evictionSoftGracePeriod`;
  }
  const ms = (value: unknown = '0s') => durationMs(String(value), ['h', 'm', 's']) ?? NaN;
  if (ms(settings.shutdownGracePeriodCriticalPods) > ms(settings.shutdownGracePeriod)) {
    yield 'shutdownGracePeriodCriticalPods must not be above shutdownGracePeriod';
  }
  if (settings.serializeImagePulls === true && Number(settings.maxParallelImagePulls) > 1)
    yield 'maxParallelImagePulls must be 1 with serializeImagePulls';
  if (settings.reservedSystemCPUs && settings.kubeReservedCgroup)
    yield 'kubeReservedCgroup must not be set beside reserved CPUs';

  const withheld = withheldBytes(settings);
  const perNode = (settings.reservedMemory ?? []) as ({ limits?: { memory?: string | number } } | null)[];
  const reserved = sumOf(perNode.map((each) => each?.limits?.memory ?? 0));
  if (settings.memoryManagerPolicy === 'Static' && withheld !== undefined && (reserved ?? withheld) !== withheld) {
    yield `reservedMemory must come to ${formatBytes(withheld)}, the sum of kubeReserved, systemReserved and evictionHard`;
  }
}

/** For settings that have passed `kubeletFaults`, so that each field has its type. */
export const startupFaults = (settings: KubeletSettings, upTo422: boolean): string[] => [
  ...valueFaults(settings, ''),
  ...optionFaults(upTo422)(settings, ''),
  ...contradictions(settings),
];
