# Generated from the functions' declarations by `npm run manifests`.
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-watch-all-nodes-nodes
  namespace: sluice-system
  labels:
    kube-sluice.dev/function: watch-all-nodes
spec:
  serviceAccountName: sluice-sources
  mode: Reference
  resources:
    - apiVersion: v1
      kind: Node
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
