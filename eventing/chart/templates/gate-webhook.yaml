# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (or (has .Values.gates.pods (list "webhook")) (has .Values.gates.nodes (list "webhook")))) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-gate
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: webhook
{{- if (not (or (and .Values.openshift (not ((.Values.webhook).certManager).enabled)) (and (or (has .Values.gates.pods (list "webhook")) (has .Values.gates.nodes (list "webhook"))) ((.Values.webhook).certManager).enabled))) }}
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
{{- if (not (or (and .Values.openshift (not ((.Values.webhook).certManager).enabled)) (and (or (has .Values.gates.pods (list "webhook")) (has .Values.gates.nodes (list "webhook"))) ((.Values.webhook).certManager).enabled))) }}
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
{{- if (not (or (and .Values.openshift (not ((.Values.webhook).certManager).enabled)) (and (or (has .Values.gates.pods (list "webhook")) (has .Values.gates.nodes (list "webhook"))) ((.Values.webhook).certManager).enabled))) }}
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
{{- if (not (or (and .Values.openshift (not ((.Values.webhook).certManager).enabled)) (and (or (has .Values.gates.pods (list "webhook")) (has .Values.gates.nodes (list "webhook"))) ((.Values.webhook).certManager).enabled))) }}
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
{{- if (not (or (and .Values.openshift (not ((.Values.webhook).certManager).enabled)) (and (or (has .Values.gates.pods (list "webhook")) (has .Values.gates.nodes (list "webhook"))) ((.Values.webhook).certManager).enabled))) }}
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
      {{- if (.Values.webhook).podLabels }}
      labels: {{ merge (fromJson `{"app.kubernetes.io/name":"sluice-gate","app.kubernetes.io/part-of":"sluice","app.kubernetes.io/component":"webhook"}`) (.Values.webhook).podLabels | toJson }}
      {{- else }}
      labels:
        app.kubernetes.io/name: sluice-gate
        app.kubernetes.io/part-of: sluice
        app.kubernetes.io/component: webhook
      {{- end }}
      {{- if (.Values.webhook).podAnnotations }}
      annotations: {{ toJson (.Values.webhook).podAnnotations }}
      {{- end }}
    spec:
      serviceAccountName: sluice-gate
      priorityClassName: sluice
      {{- if (.Values.webhook).tolerations }}
      tolerations: {{ concat (fromJsonArray `[{"key":"kube-sluice.dev/static-pods-pending","operator":"Exists"},{"key":"startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods","operator":"Exists"},{"key":"readiness.k8s.io/kube-sluice","operator":"Exists"}]`) (.Values.webhook).tolerations | toJson }}
      {{- else }}
      tolerations:
        - key: kube-sluice.dev/static-pods-pending
          operator: Exists
        - key: startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods
          operator: Exists
        - key: readiness.k8s.io/kube-sluice
          operator: Exists
      {{- end }}
      enableServiceLinks: false
      {{- if (.Values.webhook).nodeSelector }}
      nodeSelector: {{ mergeOverwrite (fromJson `{"kubernetes.io/os":"linux"}`) (.Values.webhook).nodeSelector | toJson }}
      {{- else }}
      nodeSelector:
        kubernetes.io/os: linux
      {{- end }}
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
          image: {{ include "sluice.image" (list . .Values.image (print ":" .Chart.AppVersion)) | quote }}
          command: [node, /app/dist/cli.cjs]
          args: [gate]
          env:
            - name: ADDRESS
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: PORT
              value: {{ include "sluice.webhookPort" . | quote }}
            {{- if (and .Values.openshift (not ((.Values.webhook).certManager).enabled)) }}
            - name: GATE_CERTIFICATE
              value: external
            {{- end }}
            {{- if (and (or (has .Values.gates.pods (list "webhook")) (has .Values.gates.nodes (list "webhook"))) ((.Values.webhook).certManager).enabled) }}
            - name: GATE_CERTIFICATE
              value: external
            {{- end }}
          ports:
            - name: https
              containerPort: {{ include "sluice.webhookPort" . }}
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
          {{- if (.Values.webhook).resources }}
          resources: {{ mergeOverwrite (fromJson `{"requests":{"cpu":"20m","memory":"96Mi"},"limits":{"memory":"256Mi"}}`) (.Values.webhook).resources | toJson }}
          {{- else }}
          resources:
            requests:
              cpu: 20m
              memory: 96Mi
            limits:
              memory: 256Mi
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      {{- if (.Values.webhook).affinity }}
      affinity: {{ toJson (.Values.webhook).affinity }}
      {{- end }}
      {{- if (or (.Values.global).imagePullSecrets .Values.imagePullSecrets (.Values.webhook).imagePullSecrets) }}
      imagePullSecrets: {{ include "sluice.pullSecrets" (list (.Values.global).imagePullSecrets .Values.imagePullSecrets (.Values.webhook).imagePullSecrets) }}
      {{- end }}
      {{- if (.Values.webhook).hostNetwork }}
      hostNetwork: true
      {{- end }}
      {{- if (.Values.webhook).hostNetwork }}
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
  {{- if (.Values.webhook).hostNetwork }}
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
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
  {{- if (and .Values.openshift (not ((.Values.webhook).certManager).enabled)) }}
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
