# static-pod-gate. Node edge-1 expects two static pods, and the scheduler can see only one.
apiVersion: v1
kind: Node
metadata:
  name: edge-1
  uid: 00000000-0000-4000-8000-000000000001
  labels:
    kube-sluice.dev/static-pods-pending: 'true'
  annotations:
    kube-sluice.dev/static-pods: kube-system/haproxy, kube-system/keepalived
spec:
  taints:
    - key: kube-sluice.dev/static-pods-pending
      effect: NoSchedule
status:
  conditions:
    - type: kube-sluice.dev/StaticPodsRegistered
      status: 'False'
      reason: Waiting
      message: 'Missing: kube-system/haproxy-edge-1, kube-system/keepalived-edge-1'
      lastTransitionTime: '2026-03-02T09:58:20Z'
---
apiVersion: v1
kind: Pod
metadata:
  name: haproxy-edge-1
  namespace: kube-system
  annotations:
    kubernetes.io/config.mirror: a1b2c3
  ownerReferences:
    - apiVersion: v1
      kind: Node
      name: edge-1
      uid: 00000000-0000-4000-8000-000000000001
      controller: true
spec:
  nodeName: edge-1
  containers:
    - name: haproxy
      image: 127.0.0.1:5000/edge/haproxy:3
