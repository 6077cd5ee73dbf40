# Deploys an image that is already built: `kn func deploy -n NAMESPACE --image REF --build=false --push=false`.
specVersion: 0.36.0
name: sluice
runtime: typescript
created: 2026-12-25T00:00:00Z
invoke: cloudevent
run:
  volumes:
    # The kubeconfig that HyperShift gives to its own Node Tuning Operator.
    - { secret: service-network-admin-kubeconfig, path: /etc/hosted }
  envs:
    - { value: '{{ configMap:sluice }}' }
    - { name: REDIS_URL, value: '{{ secret:sluice-redis:url }}' }
deploy:
  serviceAccountName: sluice
  labels:
    - { key: networking.knative.dev/visibility, value: cluster-local }
  annotations: { dapr.io/enabled: 'false' }
  options:
    # The hosted cluster sends no events, so it is polled and there is no sleeping.
    scale: { min: 1, max: 1 }
    resources:
      requests: { cpu: 20m, memory: 128Mi }
      limits: { memory: 512Mi }
