# Generated from the functions' declarations by `npm run manifests`.
{{- if (or (has .Values.gates.pods (list "webhook")) (has .Values.gates.nodes (list "webhook"))) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-gate
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
{{- if (not .Values.openshift) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: sluice-gate
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-gate-read
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
rules:
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [multiarch.openshift.io]
    resources: [clusterpodplacementconfigs]
    resourceNames: [cluster]
    verbs: [get]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [sluice-pod-gate, sluice-node-gate]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-gate-read
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-gate-read
subjects:
  - kind: ServiceAccount
    name: sluice-gate
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-gate-read
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
rules:
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [sluice-gate]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-gate-read
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-gate-read
subjects:
  - kind: ServiceAccount
    name: sluice-gate
    namespace: {{ .Release.Namespace | quote }}
{{- if (not .Values.openshift) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-gate-write
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/access: write
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
rules:
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [sluice-gate]
    verbs: [patch]
{{- end }}
{{- if (not .Values.openshift) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-gate-write
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-gate-write
subjects:
  - kind: ServiceAccount
    name: sluice-gate
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- if (not .Values.openshift) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-gate-write
  labels:
    kube-sluice.dev/access: write
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [sluice-pod-gate, sluice-node-gate]
    verbs: [patch]
{{- end }}
{{- if (not .Values.openshift) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-gate-write
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-gate-write
subjects:
  - kind: ServiceAccount
    name: sluice-gate
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-gate
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: sluice-gate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sluice-gate
        app.kubernetes.io/part-of: sluice
        app.kubernetes.io/component: webhook
    spec:
      serviceAccountName: sluice-gate
      priorityClassName: sluice
      tolerations:
        - key: kube-sluice.dev/static-pods-pending
          operator: Exists
        - key: startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods
          operator: Exists
        - key: readiness.k8s.io/kube-sluice
          operator: Exists
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: sluice-gate
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: gate
          image: {{ .Values.image | quote }}
          command: [node, /app/dist/cli.cjs]
          args: [gate]
          env:
            - name: ADDRESS
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: PORT
              value: '10250'
            {{- if .Values.openshift }}
            - name: GATE_CERTIFICATE
              value: external
            {{- end }}
          ports:
            - name: https
              containerPort: 10250
          readinessProbe:
            httpGet:
              path: /health/readiness
              port: https
              scheme: HTTPS
            periodSeconds: 5
            timeoutSeconds: 2
          livenessProbe:
            httpGet:
              path: /health/liveness
              port: https
              scheme: HTTPS
            failureThreshold: 6
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 20m
              memory: 96Mi
            limits:
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      {{- if .Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice-gate
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: sluice-gate
---
apiVersion: v1
kind: Service
metadata:
  name: sluice-gate
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
  {{- if .Values.openshift }}
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: sluice-gate
  {{- end }}
spec:
  selector:
    app.kubernetes.io/name: sluice-gate
  ports:
    - name: https
      port: 443
      targetPort: https
{{- end }}
