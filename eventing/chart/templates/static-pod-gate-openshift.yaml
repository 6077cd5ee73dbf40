# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (and .Values.openshift (index .Values.functions "static-pod-gate"))) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-static-pod-gate-openshift-read
  labels:
    kube-sluice.dev/function: static-pod-gate
rules:
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigs]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-static-pod-gate-openshift-read
  labels:
    kube-sluice.dev/function: static-pod-gate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-static-pod-gate-openshift-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
