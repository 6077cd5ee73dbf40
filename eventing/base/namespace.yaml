apiVersion: v1
kind: Namespace
metadata:
  name: sluice-system
  labels:
    # Uninstalling skips what has this label: your own ConfigMaps and Secrets live here too.
    kube-sluice.dev/keep: 'true'
    pod-security.kubernetes.io/enforce: restricted
    # Pinned, so that no Kubernetes upgrade can refuse the pod that a cold start needs. Newer rules only warn.
    pod-security.kubernetes.io/enforce-version: v1.30
    pod-security.kubernetes.io/warn: restricted
    # Knative's adapters ask for an Istio sidecar, whose init container the standard would refuse.
    istio-injection: disabled
