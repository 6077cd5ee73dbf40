# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (index .Values.functions "watch-mirror-pods")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-watch-mirror-pods-sources
  labels:
    kube-sluice.dev/function: watch-mirror-pods
rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-watch-mirror-pods-sources
  labels:
    kube-sluice.dev/function: watch-mirror-pods
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-watch-mirror-pods-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-watch-mirror-pods-pods
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: watch-mirror-pods
spec:
  serviceAccountName: sluice-sources
  mode: Resource
  namespaceSelector: {}
  owner:
    apiVersion: v1
    kind: Node
  resources:
    - apiVersion: v1
      kind: Pod
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
{{- end }}
