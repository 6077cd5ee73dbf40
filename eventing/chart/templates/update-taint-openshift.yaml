# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (and .Values.openshift (index .Values.functions "update-taint"))) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-update-taint-openshift-read
  labels:
    kube-sluice.dev/function: update-taint
rules:
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigpools, machineosbuilds, machineosconfigs]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-update-taint-openshift-read
  labels:
    kube-sluice.dev/function: update-taint
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-update-taint-openshift-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-update-taint-openshift-sources
  labels:
    kube-sluice.dev/function: update-taint
rules:
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigpools, machineosbuilds, machineosconfigs]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-update-taint-openshift-sources
  labels:
    kube-sluice.dev/function: update-taint
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-update-taint-openshift-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-update-taint-openshift-machineconfigpools
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: update-taint
spec:
  serviceAccountName: sluice-sources
  mode: Reference
  resources:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfigPool
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineOSConfig
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineOSBuild
    - apiVersion: v1
      kind: Pod
      selector:
        matchExpressions:
          - key: eventing.knative.dev/source
            operator: In
            values: [apiserver-source-controller]
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
{{- end }}
