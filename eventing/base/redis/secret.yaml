# Shipped empty, so that no password is in git. The Redis pod fills in `url` once, and an apply leaves it alone.
apiVersion: v1
kind: Secret
metadata:
  name: sluice-redis
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-redis
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-redis
rules:
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [sluice-redis]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-redis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-redis
subjects:
  - kind: ServiceAccount
    name: sluice-redis
