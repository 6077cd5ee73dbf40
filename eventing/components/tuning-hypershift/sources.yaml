# Generated from the functions' declarations by `npm run manifests`.
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-tuning-hypershift-configmaps
  namespace: sluice-system
  labels:
    kube-sluice.dev/function: tuning
spec:
  serviceAccountName: sluice-sources
  mode: Reference
  resources:
    - apiVersion: v1
      kind: ConfigMap
      selector:
        matchExpressions:
          - key: hypershift.openshift.io/nodePool
            operator: Exists
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
