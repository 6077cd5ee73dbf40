# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (index .Values.functions "static-pod-gate")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-static-pod-gate-read
  labels:
    kube-sluice.dev/function: static-pod-gate
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [get, list]
  - apiGroups: ['']
    resources: [pods]
    verbs: [list]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [get]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-static-pod-gate-read
  labels:
    kube-sluice.dev/function: static-pod-gate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-static-pod-gate-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-static-pod-gate-read
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: static-pod-gate
rules:
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [static-pod-gate]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-static-pod-gate-read
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: static-pod-gate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-static-pod-gate-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-static-pod-gate-write
  labels:
    kube-sluice.dev/function: static-pod-gate
    kube-sluice.dev/access: write
{{- if .Values.dryRun }}
rules: []
{{- else }}
rules:
  - apiGroups: ['']
    resources: [nodes, nodes/status]
    verbs: [patch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-static-pod-gate-write
  labels:
    kube-sluice.dev/function: static-pod-gate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-static-pod-gate-write
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-static-pod-gate-sources
  labels:
    kube-sluice.dev/function: static-pod-gate
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-static-pod-gate-sources
  labels:
    kube-sluice.dev/function: static-pod-gate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-static-pod-gate-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-static-pod-gate-sources
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: static-pod-gate
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-static-pod-gate-sources
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: static-pod-gate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-static-pod-gate-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
