# pod-placement. The images name a loopback host, which is refused before it is dialled.
apiVersion: multiarch.openshift.io/v1beta1
kind: ClusterPodPlacementConfig
metadata:
  name: cluster
spec:
  plugins:
    nodeAffinityScoring:
      enabled: true
      platforms:
        - architecture: arm64
          weight: 80
---
# Its image cannot be inspected, so the command cannot say where it would go.
apiVersion: v1
kind: Pod
metadata:
  name: checkout
  namespace: shop
  creationTimestamp: '2026-03-02T09:59:57Z'
  labels:
    multiarch.openshift.io/scheduling-gate: gated
spec:
  schedulingGates:
    - name: multiarch.openshift.io/scheduling-gate
  containers:
    - name: checkout
      image: 127.0.0.1:5000/shop/checkout:2.4
---
# It names its architectures itself, so it gets only the preference. The other gate is not ours, and stays.
apiVersion: v1
kind: Pod
metadata:
  name: report
  namespace: shop
  creationTimestamp: '2026-03-02T09:59:58Z'
  labels:
    multiarch.openshift.io/scheduling-gate: gated
spec:
  schedulingGates:
    - name: example.com/quota
    - name: multiarch.openshift.io/scheduling-gate
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - key: kubernetes.io/arch
                operator: In
                values: [amd64, arm64]
  containers:
    - name: report
      image: 127.0.0.1:5000/shop/report:1.0
