# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (and (or (has .Values.gates.pods (list "webhook")) (has .Values.gates.nodes (list "webhook"))) ((.Values.webhook).certManager).enabled)) }}
{{- if (not ((.Values.webhook).certManager).issuerRef) }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: sluice-gate
  namespace: {{ .Release.Namespace | quote }}
spec:
  selfSigned: {}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: sluice-gate
  namespace: {{ .Release.Namespace | quote }}
spec:
  secretName: sluice-gate
  dnsNames: [sluice-gate.{{ .Release.Namespace }}.svc]
  duration: 8760h0m0s
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  {{- if ((.Values.webhook).certManager).issuerRef }}
  issuerRef: {{ toJson ((.Values.webhook).certManager).issuerRef }}
  {{- else }}
  issuerRef:
    kind: Issuer
    name: sluice-gate
  {{- end }}
{{- end }}
