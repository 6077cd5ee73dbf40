# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (not .Values.dryRun) (or (index .Values.functions "pod-placement") (index .Values.functions "static-pod-gate") (index .Values.functions "update-taint"))) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-uninstall
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete,post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-uninstall
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete,post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
rules:
  - apiGroups: ['']
    resources: [nodes, pods]
    verbs: [list, patch]
  - apiGroups: [multiarch.openshift.io]
    resources: [clusterpodplacementconfigs]
    resourceNames: [cluster]
    verbs: [get]
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    verbs: [use]
  - apiGroups: ['']
    resources: [nodes/status]
    verbs: [patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicybindings, mutatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicybindings, mutatingwebhookconfigurations]
    resourceNames: [sluice-pod-gate, sluice-node-gate]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-uninstall
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete,post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-uninstall
subjects:
  - kind: ServiceAccount
    name: sluice-uninstall
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-uninstall
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete,post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
rules:
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [static-pod-gate]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-uninstall
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete,post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-uninstall
subjects:
  - kind: ServiceAccount
    name: sluice-uninstall
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sluice-pre-delete
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: '1'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  activeDeadlineSeconds: 270
  backoffLimit: 2
  template:
    spec:
      serviceAccountName: sluice-uninstall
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
          args:
            - release
            {{- if (not (or (index .Values.functions "pod-placement"))) }}
            - --nodes
            {{- end }}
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
        app.kubernetes.io/component: uninstall
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sluice-post-delete
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: '1'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  activeDeadlineSeconds: 270
  backoffLimit: 2
  template:
    spec:
      serviceAccountName: sluice-uninstall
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
          args:
            - release
            {{- if (not (or (index .Values.functions "pod-placement"))) }}
            - --nodes
            {{- end }}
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
        app.kubernetes.io/component: uninstall
{{- end }}
