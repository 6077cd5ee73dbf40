# What every install needs. It enables no function: components do.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, priority.yaml, accounts.yaml, rbac.yaml, confinement.yaml, sources.yaml, pings.yaml, redis]
configMapGenerator:
  - name: sluice
    namespace: sluice-system
    # func.yaml imports it by this name.
    options: { disableNameSuffixHash: true }
    literals: [LOG_LEVEL=info]
