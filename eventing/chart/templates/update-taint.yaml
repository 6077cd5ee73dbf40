# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (index .Values.functions "update-taint")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-update-taint-read
  labels:
    kube-sluice.dev/function: update-taint
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-update-taint-read
  labels:
    kube-sluice.dev/function: update-taint
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-update-taint-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-update-taint-read
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: update-taint
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-update-taint-read
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: update-taint
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-update-taint-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-update-taint-write
  labels:
    kube-sluice.dev/function: update-taint
    kube-sluice.dev/access: write
{{- if .Values.dryRun }}
rules: []
{{- else }}
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [patch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-update-taint-write
  labels:
    kube-sluice.dev/function: update-taint
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-update-taint-write
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-update-taint-sources
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: update-taint
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-update-taint-sources
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: update-taint
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-update-taint-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
