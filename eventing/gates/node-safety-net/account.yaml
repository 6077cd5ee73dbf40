apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-node-safety-net
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-node-safety-net
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [list, patch]
  - apiGroups: ['']
    resources: [nodes/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-node-safety-net
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-node-safety-net
subjects:
  - kind: ServiceAccount
    name: sluice-node-safety-net
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-node-safety-net
rules:
  # For `timeoutSeconds` and `onTimeout`.
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [static-pod-gate]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-node-safety-net
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-node-safety-net
subjects:
  - kind: ServiceAccount
    name: sluice-node-safety-net
