# Keeps `tuning` off while the Node Tuning Operator runs: two writers of one MachineConfig would reboot a pool again
# and again. The three functions do not start, have no right to write, and cost no adapter. List it after `tuning`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: sluice
    namespace: sluice-system
    behavior: merge
    literals:
      - ENABLE_TUNED_PROFILE=false
      - ENABLE_BOOTCMDLINE=false
      - ENABLE_PERFORMANCE_PROFILE=false
      # Not read while they are off; the overlay insists on one.
      - RELEASE_VERSION=standby
patches:
  - target: { labelSelector: 'kube-sluice.dev/function=tuning,kube-sluice.dev/access=write' }
    patch: '[{ "op": "replace", "path": "/rules", "value": [] }]'
  - target: { kind: ApiServerSource, labelSelector: kube-sluice.dev/function=tuning }
    patch: '{ $patch: delete, apiVersion: v1, kind: Any, metadata: { name: any } }'
