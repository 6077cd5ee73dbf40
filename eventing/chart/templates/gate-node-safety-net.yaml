# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (and (index .Values.functions "static-pod-gate") (not .Values.dryRun))) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-node-safety-net
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: node-safety-net
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-node-safety-net
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: node-safety-net
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [list, patch]
  - apiGroups: ['']
    resources: [nodes/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-node-safety-net
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: node-safety-net
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-node-safety-net
subjects:
  - kind: ServiceAccount
    name: sluice-node-safety-net
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-node-safety-net
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: node-safety-net
rules:
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [static-pod-gate]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-node-safety-net
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: node-safety-net
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-node-safety-net
subjects:
  - kind: ServiceAccount
    name: sluice-node-safety-net
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sluice-node-safety-net
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: node-safety-net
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
          serviceAccountName: sluice-node-safety-net
          priorityClassName: sluice
          restartPolicy: Never
          enableServiceLinks: false
          {{- if (.Values.safetyNet).nodeSelector }}
          nodeSelector: {{ mergeOverwrite (fromJson `{"kubernetes.io/os":"linux"}`) (.Values.safetyNet).nodeSelector | toJson }}
          {{- else }}
          nodeSelector:
            kubernetes.io/os: linux
          {{- end }}
          {{- if (.Values.safetyNet).tolerations }}
          tolerations: {{ concat (fromJsonArray `[{"key":"kube-sluice.dev/static-pods-pending","operator":"Exists"},{"key":"startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods","operator":"Exists"},{"key":"readiness.k8s.io/kube-sluice","operator":"Exists"},{"key":"node.cloudprovider.kubernetes.io/uninitialized","operator":"Exists"},{"key":"node.cluster.x-k8s.io/uninitialized","operator":"Exists"}]`) (.Values.safetyNet).tolerations | toJson }}
          {{- else }}
          tolerations:
            - key: kube-sluice.dev/static-pods-pending
              operator: Exists
            - key: startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods
              operator: Exists
            - key: readiness.k8s.io/kube-sluice
              operator: Exists
            - key: node.cloudprovider.kubernetes.io/uninitialized
              operator: Exists
            - key: node.cluster.x-k8s.io/uninitialized
              operator: Exists
          {{- end }}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: release
              image: {{ include "sluice.image" (list . .Values.image (print ":" .Chart.AppVersion)) | quote }}
              command: [node, /app/dist/cli.cjs]
              args: [release, --nodes, --function, static-pod-gate, --past-deadline]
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
          labels: {{ merge (fromJson `{"app.kubernetes.io/part-of":"sluice","app.kubernetes.io/component":"node-safety-net"}`) (.Values.safetyNet).podLabels | toJson }}
          {{- else }}
          labels:
            app.kubernetes.io/part-of: sluice
            app.kubernetes.io/component: node-safety-net
          {{- end }}
          {{- if (.Values.safetyNet).podAnnotations }}
          annotations: {{ toJson (.Values.safetyNet).podAnnotations }}
          {{- end }}
    metadata:
      labels:
        app.kubernetes.io/part-of: sluice
        app.kubernetes.io/component: node-safety-net
{{- end }}
