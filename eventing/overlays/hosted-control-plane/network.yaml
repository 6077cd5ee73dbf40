# HyperShift closes a control plane's namespace to other namespaces, and keeps its pods from the management cluster's
# API server. These open both for Sluice's pods alone.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sluice
spec:
  podSelector:
    matchLabels: { serving.knative.dev/service: sluice }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values: [knative-serving, knative-serving-ingress, kourier-system]
  egress: [{}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sluice-sources
spec:
  podSelector:
    matchLabels: { eventing.knative.dev/source: apiserver-source-controller }
  policyTypes: [Egress]
  egress: [{}]
---
# Its init container writes the password.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sluice-redis-egress
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: sluice-redis }
  policyTypes: [Egress]
  egress: [{}]
