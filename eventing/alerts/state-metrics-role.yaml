# What kube-state-metrics must read for kube-state-metrics.yaml. It grants nothing until you bind it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-state-metrics
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: [hypershift.openshift.io]
    resources: [hostedclusters]
    verbs: [list, watch]
  - apiGroups: [performance.openshift.io]
    resources: [performanceprofiles]
    verbs: [list, watch]
