# In the namespace that this is applied to, batch pods lean to arm64 nodes if their images allow.
apiVersion: multiarch.openshift.io/v1beta1
kind: PodPlacementConfig
metadata:
  name: batch-on-arm
spec:
  priority: 100
  labelSelector:
    matchLabels:
      tier: batch
  plugins:
    nodeAffinityScoring:
      enabled: true
      platforms:
        - { architecture: arm64, weight: 80 }
