# tuned-profile, bootcmdline and performance-profile. A new PerformanceProfile selects pool realtime.
apiVersion: performance.openshift.io/v2
kind: PerformanceProfile
metadata:
  name: low-latency
  uid: 00000000-0000-4000-8000-000000000002
  generation: 1
spec:
  cpu:
    reserved: 0-1
    isolated: 2-15
  nodeSelector:
    node-role.kubernetes.io/realtime: ''
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: realtime
  labels:
    machineconfiguration.openshift.io/role: realtime
spec:
  configuration:
    name: rendered-realtime-a
  nodeSelector:
    matchLabels:
      node-role.kubernetes.io/realtime: ''
  machineConfigSelector:
    matchLabels:
      machineconfiguration.openshift.io/role: realtime
---
apiVersion: v1
kind: Node
metadata:
  name: rt-1
  labels:
    kubernetes.io/os: linux
    node-role.kubernetes.io/realtime: ''
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-realtime-a
    machineconfiguration.openshift.io/desiredConfig: rendered-realtime-a
---
apiVersion: tuned.openshift.io/v1
kind: Tuned
metadata:
  name: default
  namespace: openshift-cluster-node-tuning-operator
  uid: 00000000-0000-4000-8000-000000000003
  generation: 1
spec:
  profile:
    - name: openshift
      data: |
        [main]
        include=openshift
  recommend:
    - profile: openshift-node
      priority: 40
status:
  conditions:
    - { type: Valid, status: 'True', reason: AsExpected }
---
# It gives the pool kernel arguments, which bootcmdline writes only when the nodes have reported and Redis answers.
apiVersion: tuned.openshift.io/v1
kind: Tuned
metadata:
  name: hugepages
  namespace: openshift-cluster-node-tuning-operator
  uid: 00000000-0000-4000-8000-000000000004
  generation: 1
spec:
  profile:
    - name: hugepages
      data: |
        [bootloader]
        cmdline_hugepages=hugepagesz=2M hugepages=512
  recommend:
    - profile: hugepages
      priority: 30
      machineConfigLabels:
        machineconfiguration.openshift.io/role: realtime
status:
  conditions:
    - { type: Valid, status: 'True', reason: AsExpected }
