# For a chart that has this one as a dependency, with `condition: sluice.enabled`.
enabled: true

# Required. It may also be one string, such as what `npm run image` printed.
image:
  repository: ''
  # By default the chart's version. Prefer a digest: Knative resolves a tag with logins of its own.
  tag: ''
  digest: ''
# For every pod, as in [{ name: NAME }]. Each workload may add its own.
imagePullSecrets: []

# 1 for a cluster that may be full, where a pod that scales from zero could not start.
minScale: 0

# The components of the same names.
functions:
  pod-placement: true
  # Only with pod-placement.
  placement-validation: true
  static-pod-gate: true
  update-taint: true
  cluster-sizing: false
  watch-all-nodes: false
  watch-mirror-pods: false

# Adds each function's OpenShift component, and takes the webhook's certificate from the service CA.
openshift: false

# off, policy (Kubernetes 1.36 and later), policy-v1beta1 (1.34 and 1.35, with the beta API) or webhook (any).
gates:
  pods: 'off'
  nodes: 'off'

# Merged into ConfigMap `sluice`, as in { LOG_LEVEL: debug }.
settings: {}

# Logs every plan and writes nothing. The gates must be off.
dryRun: false

# For a cloud identity, on the function's account.
serviceAccount:
  annotations: {}

# The function's pods. Tolerations are added to ours; a node selector and resources are merged over ours.
# Each of the first three needs its flag `enabled` in ConfigMap knative-serving/config-features.
tolerations: [] # kubernetes.podspec-tolerations
nodeSelector: {} # kubernetes.podspec-nodeselector
affinity: {} # kubernetes.podspec-affinity
resources: {}
podLabels: {}
podAnnotations: {}

# Further certificate authorities for Redis and registries: PEM text under `key` of a ConfigMap or of a Secret.
extraCACerts:
  configMap: ''
  secret: ''
  key: ca.crt

redis:
  # A Secret with the key `url`. With one, the chart runs no Redis.
  existingSecret: ''
  image: { repository: docker.io/library/redis, tag: '', digest: '' }
  # Writes the password before Redis starts.
  initImage: { repository: docker.io/library/node, tag: '', digest: '' }
  tolerations: []
  nodeSelector: {}
  affinity: {}
  resources: {}
  podLabels: {}
  podAnnotations: {}
  imagePullSecrets: []

# Runs if a gate is `webhook`.
webhook:
  # Where the API server cannot reach pod addresses. The namespace must then allow privileged pods.
  hostNetwork: false
  # 0 means 10250, or 10263 with hostNetwork.
  port: 0
  certManager:
    enabled: false
    # As in { kind: ClusterIssuer, name: NAME }. By default a self-signed Issuer.
    issuerRef: {}
  tolerations: []
  nodeSelector: {}
  affinity: {}
  resources: {}
  podLabels: {}
  podAnnotations: {}
  imagePullSecrets: []

# The CronJobs that open gates while the function is down, and the Jobs of an uninstall.
safetyNet:
  tolerations: []
  nodeSelector: {}
  affinity: {}
  resources: {}
  podLabels: {}
  podAnnotations: {}
  imagePullSecrets: []

# A PrometheusRule, which needs the Prometheus Operator.
alerts: false
