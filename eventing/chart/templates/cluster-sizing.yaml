# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (index .Values.functions "cluster-sizing")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-cluster-sizing-read
  labels:
    kube-sluice.dev/function: cluster-sizing
rules:
  - apiGroups: [hypershift.openshift.io]
    resources: [hostedclusters, hostedcontrolplanes]
    verbs: [get, list]
  - apiGroups: [hypershift.openshift.io]
    resources: [nodepools]
    verbs: [list]
  - apiGroups: [scheduling.hypershift.openshift.io]
    resources: [clustersizingconfigurations]
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [operator]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-cluster-sizing-read
  labels:
    kube-sluice.dev/function: cluster-sizing
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-cluster-sizing-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-cluster-sizing-write
  labels:
    kube-sluice.dev/function: cluster-sizing
    kube-sluice.dev/access: write
{{- if .Values.dryRun }}
rules: []
{{- else }}
rules:
  - apiGroups: [hypershift.openshift.io]
    resources: [hostedclusters, hostedclusters/status]
    verbs: [patch]
  - apiGroups: [scheduling.hypershift.openshift.io]
    resources: [clustersizingconfigurations]
    verbs: [create]
  - apiGroups: [scheduling.hypershift.openshift.io]
    resources: [clustersizingconfigurations/status]
    resourceNames: [cluster]
    verbs: [patch]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-cluster-sizing-write
  labels:
    kube-sluice.dev/function: cluster-sizing
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-cluster-sizing-write
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-cluster-sizing-sources
  labels:
    kube-sluice.dev/function: cluster-sizing
rules:
  - apiGroups: [hypershift.openshift.io]
    resources: [hostedclusters, hostedcontrolplanes, nodepools]
    verbs: [get, list, watch]
  - apiGroups: [scheduling.hypershift.openshift.io]
    resources: [clustersizingconfigurations]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-cluster-sizing-sources
  labels:
    kube-sluice.dev/function: cluster-sizing
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-cluster-sizing-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-cluster-sizing-hostedclusters
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: cluster-sizing
spec:
  serviceAccountName: sluice-sources
  mode: Reference
  namespaceSelector: {}
  resources:
    - apiVersion: hypershift.openshift.io/v1beta1
      kind: HostedCluster
    - apiVersion: hypershift.openshift.io/v1beta1
      kind: HostedControlPlane
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-cluster-sizing-nodepools
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: cluster-sizing
spec:
  serviceAccountName: sluice-sources
  mode: Resource
  namespaceSelector: {}
  resources:
    - apiVersion: hypershift.openshift.io/v1beta1
      kind: NodePool
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-cluster-sizing-clustersizingconfigurations
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: cluster-sizing
spec:
  serviceAccountName: sluice-sources
  mode: Reference
  resources:
    - apiVersion: scheduling.hypershift.openshift.io/v1alpha1
      kind: ClusterSizingConfiguration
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
