# Says which static pods a gated node must show before it takes work.
apiVersion: v1
kind: ConfigMap
metadata:
  name: static-pod-gate
  namespace: sluice-system
data:
  timeoutSeconds: '300'
  onTimeout: Release
  rules: |
    - pods: [kube-system/kube-proxy]
    - nodeSelector:
        matchLabels: { example.com/pool: edge }
      pods: [kube-system/haproxy]
