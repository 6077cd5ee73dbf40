specVersion: 0.36.0
name: sluice
runtime: typescript
namespace: sluice-system
created: 2026-12-25T00:00:00Z
invoke: cloudevent
build:
  builder: pack
  buildEnvs:
    - name: BP_NODE_RUN_SCRIPTS
      value: build
    - name: BP_NODE_VERSION
      value: 24.*
run:
  envs:
    - value: '{{ configMap:sluice }}'
    - name: REDIS_URL
      value: '{{ secret:sluice-redis:url }}'
deploy:
  serviceAccountName: sluice
  labels:
    # Without this, the Service gets a public route.
    - key: networking.knative.dev/visibility
      value: cluster-local
  annotations:
    # Where Dapr is installed, func would ask for its sidecar.
    dapr.io/enabled: 'false'
  options:
    scale:
      min: 0
      max: 2
    resources:
      requests:
        cpu: 100m
        memory: 128Mi
      limits:
        memory: 1Gi
