# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (has .Values.gates.pods (list "webhook"))) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: sluice-pod-gate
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
  - name: pods.kube-sluice.dev
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 2
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: sluice-gate
        namespace: {{ .Release.Namespace | quote }}
        path: /pods
    rules:
      - apiGroups: ['']
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
    matchConditions:
      - name: outside-exempt-namespaces
        expression: "!(request.namespace in ['{{ .Release.Namespace }}', 'knative-serving', 'knative-serving-ingress', 'knative-eventing', 'kourier-system'])"
      - name: outside-platform-namespaces
        expression: "!request.namespace.startsWith('kube-')"
      - name: needs-the-gate-added-or-removed
        expression: |-
          object.spec.?nodeName.orValue('') != ''
            ? object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'multiarch.openshift.io/scheduling-gate')
            : !(object.spec.?priorityClassName.orValue('') in ['system-node-critical', 'system-cluster-critical']) &&
              !['master', 'control-plane'].exists(role,
                  ('node-role.kubernetes.io/' + role) in object.spec.?nodeSelector.orValue({})) &&
              !object.metadata.?ownerReferences.orValue([]).exists(owner,
                  owner.kind == 'DaemonSet' && owner.?controller.orValue(false))
{{- end }}
