# The node gate for Kubernetes 1.36 and later. It acts on nodes that register with kube-sluice.dev/static-pod-gate=enabled.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - policy.yaml
  - ../node-safety-net
