# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (has .Values.gates.pods (list "policy" "policy-v1beta1" "webhook"))) }}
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
          {{- if (.Values.safetyNet).nodeSelector }}
          nodeSelector: {{ mergeOverwrite (fromJson `{"kubernetes.io/os":"linux"}`) (.Values.safetyNet).nodeSelector | toJson }}
          {{- else }}
          nodeSelector:
            kubernetes.io/os: linux
          {{- end }}
          {{- if (.Values.safetyNet).tolerations }}
          tolerations: {{ concat (fromJsonArray `[{"key":"kube-sluice.dev/static-pods-pending","operator":"Exists"},{"key":"startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods","operator":"Exists"},{"key":"readiness.k8s.io/kube-sluice","operator":"Exists"}]`) (.Values.safetyNet).tolerations | toJson }}
          {{- else }}
          tolerations:
            - key: kube-sluice.dev/static-pods-pending
              operator: Exists
            - key: startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods
              operator: Exists
            - key: readiness.k8s.io/kube-sluice
              operator: Exists
          {{- end }}
          restartPolicy: Never
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: release
              image: {{ include "sluice.image" (list . .Values.image (print ":" .Chart.AppVersion)) | quote }}
              command: [node, /app/dist/cli.cjs]
              args: [release, --pods, --older-than, 5m]
              {{- if (.Values.safetyNet).resources }}
              resources: {{ mergeOverwrite (fromJson `{"requests":{"cpu":"0","memory":"0"},"limits":{"memory":"512Mi"}}`) (.Values.safetyNet).resources | toJson }}
              {{- else }}
              resources:
                requests:
                  cpu: '0'
                  memory: '0'
                limits:
                  memory: 512Mi
              {{- end }}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
          {{- if (.Values.safetyNet).affinity }}
          affinity: {{ toJson (.Values.safetyNet).affinity }}
          {{- end }}
          {{- if (or (.Values.global).imagePullSecrets .Values.imagePullSecrets (.Values.safetyNet).imagePullSecrets) }}
          imagePullSecrets: {{ include "sluice.pullSecrets" (list (.Values.global).imagePullSecrets .Values.imagePullSecrets (.Values.safetyNet).imagePullSecrets) }}
          {{- end }}
        metadata:
          {{- if (.Values.safetyNet).podLabels }}
          labels: {{ merge (fromJson `{"app.kubernetes.io/part-of":"sluice","app.kubernetes.io/component":"safety-net"}`) (.Values.safetyNet).podLabels | toJson }}
          {{- else }}
          labels:
            app.kubernetes.io/part-of: sluice
            app.kubernetes.io/component: safety-net
          {{- end }}
          {{- if (.Values.safetyNet).podAnnotations }}
          annotations: {{ toJson (.Values.safetyNet).podAnnotations }}
          {{- end }}
    metadata:
      labels:
        app.kubernetes.io/part-of: sluice
        app.kubernetes.io/component: safety-net
{{- end }}
