# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (index .Values.functions "pod-placement")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-pod-placement-read
  labels:
    kube-sluice.dev/function: pod-placement
rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, list]
  - apiGroups: [multiarch.openshift.io]
    resources: [clusterpodplacementconfigs]
    resourceNames: [cluster]
    verbs: [get]
  - apiGroups: [multiarch.openshift.io]
    resources: [podplacementconfigs]
    verbs: [list]
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-pod-placement-read
  labels:
    kube-sluice.dev/function: pod-placement
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-pod-placement-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-pod-placement-read
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: pod-placement
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-pod-placement-read
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: pod-placement
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-pod-placement-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-pod-placement-write
  labels:
    kube-sluice.dev/function: pod-placement
    kube-sluice.dev/access: write
{{- if .Values.dryRun }}
rules: []
{{- else }}
rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [patch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-pod-placement-write
  labels:
    kube-sluice.dev/function: pod-placement
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-pod-placement-write
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-pod-placement-sources
  labels:
    kube-sluice.dev/function: pod-placement
rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-pod-placement-sources
  labels:
    kube-sluice.dev/function: pod-placement
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-pod-placement-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-pod-placement-edit
  labels:
    kube-sluice.dev/function: pod-placement
    rbac.authorization.k8s.io/aggregate-to-edit: 'true'
    rbac.authorization.k8s.io/aggregate-to-admin: 'true'
rules:
  - apiGroups: [multiarch.openshift.io]
    resources: [podplacementconfigs]
    verbs: [create, delete, deletecollection, get, list, patch, update, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-pod-placement-view
  labels:
    kube-sluice.dev/function: pod-placement
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
rules:
  - apiGroups: [multiarch.openshift.io]
    resources: [podplacementconfigs]
    verbs: [get, list, watch]
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-pod-placement-pods
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: pod-placement
spec:
  serviceAccountName: sluice-sources
  mode: Reference
  namespaceSelector: {}
  resources:
    - apiVersion: v1
      kind: Pod
      selector:
        matchExpressions:
          - key: multiarch.openshift.io/scheduling-gate
            operator: In
            values: [gated]
    - apiVersion: v1
      kind: Pod
      selector:
        matchExpressions:
          - key: eventing.knative.dev/sourceName
            operator: In
            values: [sluice-pod-placement-pods, sluice-core]
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
{{- end }}
