# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (and .Values.openshift (index .Values.functions "pod-placement"))) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-pod-placement-openshift-read
  namespace: openshift-config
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
  name: sluice-pod-placement-openshift-read
  namespace: openshift-config
  labels:
    kube-sluice.dev/function: pod-placement
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-pod-placement-openshift-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-pod-placement-openshift-read
  namespace: openshift-config-managed
  labels:
    kube-sluice.dev/function: pod-placement
rules:
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [image-registry-ca]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-pod-placement-openshift-read
  namespace: openshift-config-managed
  labels:
    kube-sluice.dev/function: pod-placement
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-pod-placement-openshift-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-pod-placement-openshift-read
  labels:
    kube-sluice.dev/function: pod-placement
rules:
  - apiGroups: [config.openshift.io]
    resources: [images]
    resourceNames: [cluster]
    verbs: [get]
  - apiGroups: [config.openshift.io]
    resources: [imagedigestmirrorsets, imagetagmirrorsets]
    verbs: [list]
  - apiGroups: [operator.openshift.io]
    resources: [imagecontentsourcepolicies]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-pod-placement-openshift-read
  labels:
    kube-sluice.dev/function: pod-placement
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-pod-placement-openshift-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-pod-placement-openshift-write
  labels:
    kube-sluice.dev/function: pod-placement
    kube-sluice.dev/access: write
{{- if .Values.dryRun }}
rules: []
{{- else }}
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    verbs: [use]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-pod-placement-openshift-write
  labels:
    kube-sluice.dev/function: pod-placement
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-pod-placement-openshift-write
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
