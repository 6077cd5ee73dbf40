# Generated from the functions' declarations by `npm run manifests`.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-tuning-hypershift-read
  namespace: sluice-system
  labels:
    kube-sluice.dev/function: tuning
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [cluster-node-tuning-operator]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-tuning-hypershift-read
  namespace: sluice-system
  labels:
    kube-sluice.dev/function: tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-tuning-hypershift-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: sluice-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-tuning-hypershift-write
  namespace: sluice-system
  labels:
    kube-sluice.dev/function: tuning
    kube-sluice.dev/access: write
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [create, delete, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-tuning-hypershift-write
  namespace: sluice-system
  labels:
    kube-sluice.dev/function: tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-tuning-hypershift-write
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: sluice-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-tuning-hypershift-sources
  namespace: sluice-system
  labels:
    kube-sluice.dev/function: tuning
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-tuning-hypershift-sources
  namespace: sluice-system
  labels:
    kube-sluice.dev/function: tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-tuning-hypershift-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: sluice-system
