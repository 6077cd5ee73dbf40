# Softly taints each worker until its kubelet reports this version. Apply it before the first drain.
apiVersion: v1
kind: ConfigMap
metadata:
  name: worker-upgrade
  namespace: sluice-system
  labels:
    kube-sluice.dev/update-taint: rule
data:
  nodeSelector: '!node-role.kubernetes.io/control-plane'
  source: kubeletVersion
  target: v1.34.3
