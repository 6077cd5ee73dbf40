apiVersion: v1
kind: Service
metadata:
  name: sluice-redis
spec:
  ports:
    - { name: redis, port: 6379, targetPort: redis }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sluice-redis
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: sluice-redis }
  policyTypes: [Ingress]
  ingress:
    - from:
        # An expression, because kustomize would add the Redis pod's own label to `matchLabels`.
        - podSelector:
            matchExpressions:
              - { key: serving.knative.dev/service, operator: In, values: [sluice] }
      ports:
        - port: 6379
