# Generated from the functions' declarations by `npm run manifests`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-update-taint-openshift-read
  labels:
    kube-sluice.dev/function: update-taint
rules:
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigpools, machineosbuilds, machineosconfigs]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-update-taint-openshift-read
  labels:
    kube-sluice.dev/function: update-taint
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-update-taint-openshift-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: sluice-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-update-taint-openshift-sources
  labels:
    kube-sluice.dev/function: update-taint
rules:
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigpools, machineosbuilds, machineosconfigs]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-update-taint-openshift-sources
  labels:
    kube-sluice.dev/function: update-taint
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-update-taint-openshift-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: sluice-system
