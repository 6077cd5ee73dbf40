# Generated from the functions' declarations by `npm run manifests`.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-tuning-read
  namespace: openshift-cluster-node-tuning-operator
  labels:
    kube-sluice.dev/function: tuning
rules:
  - apiGroups: [tuned.openshift.io]
    resources: [profiles, tuneds]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [cluster-node-tuning-operator]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-tuning-read
  namespace: openshift-cluster-node-tuning-operator
  labels:
    kube-sluice.dev/function: tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-tuning-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: sluice-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-tuning-read
  labels:
    kube-sluice.dev/function: tuning
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [get, list]
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigpools]
    verbs: [list]
  - apiGroups: ['']
    resources: [pods]
    verbs: [list]
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [kubeletconfigs, machineconfigs]
    verbs: [get, list]
  - apiGroups: [performance.openshift.io]
    resources: [performanceprofiles]
    verbs: [list]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get, list]
  - apiGroups: [config.openshift.io]
    resources: [infrastructures]
    resourceNames: [cluster]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-tuning-read
  labels:
    kube-sluice.dev/function: tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-tuning-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: sluice-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-tuning-write
  namespace: openshift-cluster-node-tuning-operator
  labels:
    kube-sluice.dev/function: tuning
    kube-sluice.dev/access: write
rules:
  - apiGroups: [tuned.openshift.io]
    resources: [profiles, tuneds]
    verbs: [create, delete, patch]
  - apiGroups: [tuned.openshift.io]
    resources: [tuneds/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-tuning-write
  namespace: openshift-cluster-node-tuning-operator
  labels:
    kube-sluice.dev/function: tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-tuning-write
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: sluice-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-tuning-write
  labels:
    kube-sluice.dev/function: tuning
    kube-sluice.dev/access: write
rules:
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [kubeletconfigs, machineconfigs]
    verbs: [create, delete, patch]
  - apiGroups: [performance.openshift.io]
    resources: [performanceprofiles, performanceprofiles/status]
    verbs: [patch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [create, delete, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-tuning-write
  labels:
    kube-sluice.dev/function: tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-tuning-write
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: sluice-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-tuning-sources
  namespace: openshift-cluster-node-tuning-operator
  labels:
    kube-sluice.dev/function: tuning
rules:
  - apiGroups: [tuned.openshift.io]
    resources: [profiles, tuneds]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-tuning-sources
  namespace: openshift-cluster-node-tuning-operator
  labels:
    kube-sluice.dev/function: tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-tuning-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: sluice-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-tuning-sources
  labels:
    kube-sluice.dev/function: tuning
rules:
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [kubeletconfigs, machineconfigpools, machineconfigs]
    verbs: [get, list, watch]
  - apiGroups: [performance.openshift.io]
    resources: [performanceprofiles]
    verbs: [get, list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-tuning-sources
  labels:
    kube-sluice.dev/function: tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-tuning-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: sluice-system
