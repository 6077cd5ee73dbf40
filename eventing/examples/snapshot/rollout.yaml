# update-taint. Pool worker rolls out: worker-1 is done, worker-2 has just been selected, worker-3 waits its turn.
apiVersion: v1
kind: List
items:
  - apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfigPool
    metadata:
      name: worker
    spec:
      configuration:
        name: rendered-worker-b
      nodeSelector:
        matchLabels:
          node-role.kubernetes.io/worker: ''
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-1
      labels:
        node-role.kubernetes.io/worker: ''
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-b
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-b
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-2
      labels:
        node-role.kubernetes.io/worker: ''
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-a
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-b
    spec:
      taints:
        - key: UpdateInProgress
          effect: PreferNoSchedule
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-3
      labels:
        node-role.kubernetes.io/worker: ''
      annotations:
        machineconfiguration.openshift.io/currentConfig: rendered-worker-a
        machineconfiguration.openshift.io/desiredConfig: rendered-worker-a
    spec:
      taints:
        - key: UpdateInProgress
          effect: PreferNoSchedule
