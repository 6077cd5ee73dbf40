# OpenShift gives each namespace a range of user IDs, and refuses a pod that asks for another.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment, name: sluice-redis }
    patch: '[{ "op": "remove", "path": "/spec/template/spec/securityContext/runAsUser" }]'
