# Generated from the functions' declarations by `npm run manifests`.
{{- if (has .Values.gates.pods (list "policy" "policy-v1beta1" "webhook")) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-safety-net
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: safety-net
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-safety-net
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: safety-net
rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, patch]
  - apiGroups: [multiarch.openshift.io]
    resources: [clusterpodplacementconfigs]
    resourceNames: [cluster]
    verbs: [get]
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-safety-net
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: safety-net
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-safety-net
subjects:
  - kind: ServiceAccount
    name: sluice-safety-net
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sluice-safety-net
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: safety-net
spec:
  schedule: '*/5 * * * *'
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      activeDeadlineSeconds: 270
      backoffLimit: 2
      template:
        spec:
          serviceAccountName: sluice-safety-net
          priorityClassName: sluice
          tolerations:
            - key: kube-sluice.dev/static-pods-pending
              operator: Exists
            - key: startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods
              operator: Exists
            - key: readiness.k8s.io/kube-sluice
              operator: Exists
          restartPolicy: Never
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: release
              image: {{ .Values.image | quote }}
              command: [node, /app/dist/cli.cjs]
              args: [release, --pods, --older-than, 5m]
              resources:
                requests:
                  cpu: '0'
                  memory: '0'
                limits:
                  memory: 512Mi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
          {{- if .Values.imagePullSecrets }}
          imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
          {{- end }}
        metadata:
          labels:
            app.kubernetes.io/part-of: sluice
            app.kubernetes.io/component: safety-net
    metadata:
      labels:
        app.kubernetes.io/part-of: sluice
        app.kubernetes.io/component: safety-net
{{- end }}
