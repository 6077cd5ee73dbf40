// What the machine-config operator accepts in a KubeletConfig. While it refuses one, it renders nothing for the pool,
// whoever asks. Fields that are not listed here pass, as it ignores what it does not know.
import { all, between, fields, is, listOf, mapOf, matching, type Check } from './checks.js';

const isNumber = (value: unknown) => typeof value === 'number';
const isDuration = matching(/^[-+]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$/);
const isQuantity = matching(/^[-+]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$/);
const text = is('a string', (value) => typeof value === 'string');
const flag = is('true or false', (value) => typeof value === 'boolean');
const int32 = between(-(2 ** 31), 2 ** 31 - 1);
const int64 = is('a whole number', Number.isInteger);
const duration = is('a duration such as "30s"', isDuration);
const quantity = is('a quantity such as "1100Mi"', (value) => isNumber(value) || isQuantity(value));

const typeFaults = fields({
  ...all(
    text,
    `address cgroupDriver cgroupRoot clusterDomain configMapAndSecretChangeDetectionStrategy containerLogMaxSize
    containerRuntimeEndpoint contentType cpuManagerPolicy hairpinMode healthzBindAddress
    imagePullCredentialsVerificationPolicy imageServiceEndpoint kubeReservedCgroup kubeletCgroups memoryManagerPolicy
    memoryReservationPolicy podCIDR podLogsDir providerID reservedSystemCPUs resolvConf showHiddenMetricsForVersion
    staticPodPath staticPodURL systemCgroups systemReservedCgroup tlsCertFile tlsMinVersion tlsPrivateKeyFile
    topologyManagerPolicy topologyManagerScope volumePluginDir`,
  ),
  ...all(
    flag,
    `cgroupsPerQOS cpuCFSQuota enableContentionProfiling enableControllerAttachDetach enableDebugFlagsHandler
    enableDebuggingHandlers enableProfilingHandler enableServer enableSystemLogHandler enableSystemLogQuery failCgroupV1
    failSwapOn kernelMemcgNotification localStorageCapacityIsolation makeIPTablesUtilChains mergeDefaultEvictionSettings
    protectKernelDefaults registerNode rotateCertificates runOnce seccompDefault serializeImagePulls serverTLSBootstrap
    singleProcessOOMKill`,
  ),
  ...all(
    int32,
    `containerLogMaxFiles containerLogMaxWorkers eventBurst eventRecordQPS evictionMaxPodGracePeriod healthzPort
    imageGCHighThresholdPercent imageGCLowThresholdPercent iptablesDropBit iptablesMasqueradeBit kubeAPIBurst kubeAPIQPS
    maxParallelImagePulls maxPods nodeLeaseDurationSeconds nodeStatusMaxImages oomScoreAdj podsPerCore port readOnlyPort
    registryBurst registryPullQPS`,
  ),
  ...all(int64, 'maxOpenFiles podPidsLimit'),
  ...all(
    duration,
    `containerLogMonitorInterval cpuCFSQuotaPeriod cpuManagerReconcilePeriod evictionPressureTransitionPeriod
    fileCheckFrequency httpCheckFrequency imageMaximumGCAge imageMinimumGCAge nodeStatusReportFrequency
    nodeStatusUpdateFrequency runtimeRequestTimeout shutdownGracePeriod shutdownGracePeriodCriticalPods
    streamingConnectionIdleTimeout syncFrequency volumeStatsAggPeriod`,
  ),
  ...all(
    listOf(text),
    'allowedUnsafeSysctls clusterDNS enforceNodeAllocatable preloadedImagesVerificationAllowlist tlsCipherSuites',
  ),
  ...all(
    mapOf(text),
    `cpuManagerPolicyOptions evictionHard evictionMinimumReclaim evictionSoft evictionSoftGracePeriod kubeReserved
    qosReserved systemReserved topologyManagerPolicyOptions`,
  ),
  authentication: fields({
    anonymous: fields({ enabled: flag }),
    webhook: fields({ enabled: flag, cacheTTL: duration }),
    x509: fields({ clientCAFile: text }),
  }),
  authorization: fields({ mode: text, webhook: fields(all(duration, 'cacheAuthorizedTTL cacheUnauthorizedTTL')) }),
  crashLoopBackOff: fields({ maxContainerRestartPeriod: duration }),
  featureGates: mapOf(flag),
  logging: fields({
    flushFrequency: is('a duration, or nanoseconds', (value) => isDuration(value) || Number.isInteger(value)),
    format: text,
    options: fields({}),
    verbosity: between(0, 2 ** 32 - 1),
    vmodule: listOf(fields({ filePattern: text, verbosity: between(0, 2 ** 32 - 1) })),
  }),
  memorySwap: fields({ swapBehavior: text }),
  memoryThrottlingFactor: is('a number', isNumber),
  registerWithTaints: listOf(fields(all(text, 'effect key timeAdded value'))),
  reservedMemory: listOf(fields({ numaNode: int32, limits: mapOf(quantity) })),
  shutdownGracePeriodByPodPriority: listOf(fields({ priority: int32, shutdownGracePeriodSeconds: int64 })),
  staticPodURLHeader: mapOf(listOf(text)),
  tlsCurvePreferences: listOf(int32),
  tracing: fields({ endpoint: text, samplingRatePerMillion: int32 }),
  userNamespaces: fields({ idsPerPod: int64 }),
});

/** An empty string, list or object counts as unset. `false` does not. */
const forbidden: Check = (value, path) =>
  ['""', '[]', '{}'].includes(JSON.stringify(value)) ? [] : [`the machine-config operator forbids ${path}`];

const FORBIDDEN = {
  ...all(forbidden, 'cgroupDriver clusterDNS clusterDomain failSwapOn featureGates'),
  memorySwap: fields({ swapBehavior: forbidden }),
};

export function kubeletFaults(settings: Record<string, unknown>, upTo422: boolean): string[] {
  const malformed = typeFaults(settings, '');
  if (malformed.length > 0) return malformed;
  const { systemCgroups, systemReservedCgroup } = settings;
  const cgroupsDiffer = systemCgroups && systemReservedCgroup && systemCgroups !== systemReservedCgroup;
  return [
    ...fields({ ...FORBIDDEN, ...(upTo422 && { staticPodPath: forbidden }) })(settings, ''),
    ...(cgroupsDiffer ? ['systemReservedCgroup must equal systemCgroups'] : []),
  ];
}
