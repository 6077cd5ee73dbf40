# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (has .Values.gates.nodes (list "webhook"))) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: sluice-node-gate
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: gate
  {{- if (and (or (has .Values.gates.pods (list "webhook")) (has .Values.gates.nodes (list "webhook"))) ((.Values.webhook).certManager).enabled) }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/sluice-gate
  {{- else }}
  {{- if (and .Values.openshift (not ((.Values.webhook).certManager).enabled)) }}
  annotations:
    service.beta.openshift.io/inject-cabundle: 'true'
  {{- end }}
  {{- end }}
webhooks:
  - name: nodes.kube-sluice.dev
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 2
    reinvocationPolicy: Never
    clientConfig:
      service:
        name: sluice-gate
        namespace: {{ .Release.Namespace | quote }}
        path: /nodes
    rules:
      - apiGroups: ['']
        apiVersions: [v1]
        resources: [nodes]
        operations: [CREATE]
    objectSelector:
      matchLabels:
        kube-sluice.dev/static-pod-gate: enabled
{{- end }}
