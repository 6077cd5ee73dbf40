# Generated from the functions' declarations by `npm run manifests`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-cluster-sizing-read
  labels:
    kube-sluice.dev/function: cluster-sizing
rules:
  - apiGroups: [hypershift.openshift.io]
    resources: [hostedclusters, hostedcontrolplanes]
    verbs: [get, list]
  - apiGroups: [hypershift.openshift.io]
    resources: [nodepools]
    verbs: [list]
  - apiGroups: [scheduling.hypershift.openshift.io]
    resources: [clustersizingconfigurations]
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [operator]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-cluster-sizing-read
  labels:
    kube-sluice.dev/function: cluster-sizing
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-cluster-sizing-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: sluice-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-cluster-sizing-write
  labels:
    kube-sluice.dev/function: cluster-sizing
    kube-sluice.dev/access: write
rules:
  - apiGroups: [hypershift.openshift.io]
    resources: [hostedclusters, hostedclusters/status]
    verbs: [patch]
  - apiGroups: [scheduling.hypershift.openshift.io]
    resources: [clustersizingconfigurations]
    verbs: [create]
  - apiGroups: [scheduling.hypershift.openshift.io]
    resources: [clustersizingconfigurations/status]
    resourceNames: [cluster]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-cluster-sizing-write
  labels:
    kube-sluice.dev/function: cluster-sizing
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-cluster-sizing-write
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: sluice-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-cluster-sizing-sources
  labels:
    kube-sluice.dev/function: cluster-sizing
rules:
  - apiGroups: [hypershift.openshift.io]
    resources: [hostedclusters, hostedcontrolplanes, nodepools]
    verbs: [get, list, watch]
  - apiGroups: [scheduling.hypershift.openshift.io]
    resources: [clustersizingconfigurations]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-cluster-sizing-sources
  labels:
    kube-sluice.dev/function: cluster-sizing
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-cluster-sizing-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: sluice-system
