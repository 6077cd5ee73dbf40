# Generated from the functions' declarations by `npm run manifests`.
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-static-pod-gate-nodes
  namespace: sluice-system
  labels:
    kube-sluice.dev/function: static-pod-gate
spec:
  serviceAccountName: sluice-sources
  mode: Reference
  resources:
    - apiVersion: v1
      kind: Node
      selector:
        matchExpressions:
          - key: kube-sluice.dev/static-pods-pending
            operator: Exists
    - apiVersion: v1
      kind: ConfigMap
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-static-pod-gate-pods
  namespace: sluice-system
  labels:
    kube-sluice.dev/function: static-pod-gate
spec:
  serviceAccountName: sluice-sources
  mode: Resource
  namespaceSelector: {}
  owner:
    apiVersion: v1
    kind: Node
  resources:
    - apiVersion: v1
      kind: Pod
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
