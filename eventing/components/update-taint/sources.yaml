# Generated from the functions' declarations by `npm run manifests`.
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-update-taint-configmaps
  namespace: sluice-system
  labels:
    kube-sluice.dev/function: update-taint
spec:
  serviceAccountName: sluice-sources
  mode: Reference
  resources:
    - apiVersion: v1
      kind: ConfigMap
      selector:
        matchExpressions:
          - key: kube-sluice.dev/update-taint
            operator: In
            values: [rule]
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
